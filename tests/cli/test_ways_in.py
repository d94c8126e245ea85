"""What `libdoctor WORDS` does without a command, and how it finds the user's Python."""

import base64
import hashlib
import json
import os
import platform

import pytest
from installing import addon, extension, npm_install, pip_install, venv
from reports import parse_report
from workshop import LIBDOCTOR, calls, defines, needs


@pytest.fixture
def message(shop):
    gone = shop.library("gone/libgone.so.1", defines("gone"))
    shop.program("app", calls("main", "gone"), gone)
    return shop.run("./app").stderr


def test_a_message_pasted_piped_or_saved(shop, message):
    shop.write("job", message)
    piped = shop.run("sh", "-c", './app 2>&1 | "$0" --json', LIBDOCTOR)
    for done in (piped, *(shop.doctor("--json", *words) for words in ([message], message.split(), ["job"]))):
        assert json.loads(done.stdout)["targets"][0]["findings"][0]["cause"] == "off-path"


@pytest.mark.parametrize("words", ["sh -c true", "sh job.py", "ls no-such-word", "./app --help-me"])
def test_a_command_with_its_arguments(shop, message, words):
    done = shop.doctor(*words.split())
    assert (done.returncode, done.stderr.endswith(f"libdoctor run -- {words}\n")) == (2, True)


def test_several_programs_are_still_targets(shop):
    assert shop.doctor("sh", "ls").stdout.count("ok:") == 2


def test_options_may_come_before_the_command(shop):
    assert shop.doctor("--format", "json", "-j", "1", "tree", "sh").stdout == shop.doctor("tree", "sh", "--json").stdout


def test_an_unknown_word_gets_near_names(shop):
    shop.write(f"{venv(shop)}/sprocket/__init__.py", "")
    finding = shop.report("sprokcet", "--host", "venv").findings[0]
    assert (finding.first_command, "PATH" in finding["searched"]) == ("libdoctor sprocket", True)


def test_a_python_script_is_checked_by_its_imports(shop):
    venv(shop)
    gone = shop.library("libgone.so", defines("gone"))
    extension(shop, "src/fast.so", gone, f"-Wl,-rpath,{shop.dir}", uses=["gone"])
    shop.write("src/train.py", "import helper")
    shop.write("src/helper.py", "import fast")
    shop.write("src/tool", f"#!{shop.dir}/venv/bin/python\nimport helper").chmod(0o755)
    for status in (0, 1):
        assert shop.run("venv/bin/python", "-B", "src/train.py").returncode == status
        assert shop.doctor("src/train.py", "--host", "venv").returncode == shop.doctor("src/tool").returncode == status
        gone.unlink(missing_ok=True)


def test_a_node_script_is_checked_by_what_it_requires(shop):
    needs("node")
    path = addon(shop, npm_install(shop, "kit", main="kit.node") + "/kit.node")
    shop.write("main.js", "const fs = require('fs')\n// require('absent')\nrequire('./lib/more')")
    shop.write("lib/more.js", 'require("kit")')
    for status in (0, 1):
        assert shop.run("node", "main.js").returncode == shop.doctor("main.js").returncode == status
        path.unlink(missing_ok=True)


def python_found(shop, **variables):
    return shop.doctor(env={"HOME": shop.dir, "PATH": f"{shop.dir}/manager/shims", **variables}).stdout


@pytest.mark.parametrize(
    ("installed", "setting", "text"),
    [
        ("versions/3.11.9", ".python-version", "3.11\r\n"),
        ("versions/3.11.9", "manager/version", "3.11.9"),
        ("installs/python/3.11.9", ".tool-versions", "nodejs 20\npython 3.11.9 # pinned"),
        ("installs/python/3.11.9", "mise.toml", '[tools]\npython = "3.11"'),
    ],
)
def test_python_behind_a_shim(shop, installed, setting, text):
    shop.write("manager/shims/python", "#!/bin/sh\nexit 1").chmod(0o755)
    shop.program(f"manager/{installed}/bin/python", defines("main"))
    assert "none was found" in python_found(shop)
    shop.write(setting, text)
    assert f"{installed}/bin/python" in python_found(shop)


@pytest.mark.parametrize("prefix", [".venv", ".pixi/envs/default", ".cache/pypoetry/virtualenvs/kit-HASH-py3.11"])
def test_the_projects_python(shop, prefix):
    digest = hashlib.sha256(os.path.realpath(shop.dir).encode()).digest()
    prefix = prefix.replace("HASH", base64.urlsafe_b64encode(digest).decode()[:8])
    shop.write("pyproject.toml", "")
    shop.program(f"{prefix}/bin/python", defines("main"))
    assert f"{prefix}/bin/python" in python_found(shop)


def test_a_healthy_checkup_is_short(shop):
    venv(shop)
    done = shop.doctor(env={"VIRTUAL_ENV": shop / "venv"})
    assert (done.returncode, len(done.stdout.splitlines()) <= 10, "ok: " in done.stdout) == (0, True, True)


def checkup(shop, *words, **variables):
    report = parse_report(shop.doctor("--json", *words, env={"VIRTUAL_ENV": shop / "venv", **variables}).stdout)
    assert report["checkup"]
    return [
        f"{each['code']}/{each['cause']}"
        for target in report["targets"]
        for each in target["findings"]
        if each["severity"] != "note"
    ]


def test_a_checkup_finds_damage_in_the_environment(shop):
    site = venv(shop)
    module = extension(shop, f"{site}/kit/_core.so")
    pip_install(shop, site, "kit")
    module.unlink()
    assert checkup(shop) == ["package-damaged/missing-file"]


@pytest.mark.pinned
def test_a_checkup_finds_variables_that_shadow_or_point_nowhere(shop):
    venv(shop)
    shop.library("own/libown.so.1", defines("own"))
    assert checkup(shop, "--env", f"LD_LIBRARY_PATH={shop.dir}/own") == []
    shop.library("own/libanl.so.1", defines("own"))
    words = ["--env", f"LD_LIBRARY_PATH={shop.dir}/own:/no/such:"]
    assert checkup(shop, *words) == [
        "duplicate-library/shadowed",
        "library-not-found/bad-search-path",
        "unsafe-search-path/relative",
    ]
    shop.texts.append(shop.doctor("-q", *words[:1], words[1].split(":")[0], env={"VIRTUAL_ENV": shop / "venv"}).stdout)


def test_a_checkup_finds_a_cpu_build_on_a_gpu_machine(shop):
    root = shop.make_root()
    shop.program("root/env/bin/python", defines("main"))
    shop.write("root/env/pyvenv.cfg", "version = 3.11.2")
    shop.write("root/env/lib/python3.11/site-packages/torch/version.py", "")
    words = ["--root", root, "--host", "/env/bin/python"]
    assert checkup(shop, *words) == []
    shop.write("root/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.15  Tue")
    assert "gpu-mismatch/cpu-only" in checkup(shop, *words)
    shop.library("root/env/lib/python3.11/site-packages/torch/lib/libtorch_cuda.so", "")
    assert "gpu-mismatch/cpu-only" not in checkup(shop, *words)


def test_markdown_masks_names_and_keeps_text_as_text(shop, message):
    shop.copy("app", "```<b>/app")
    variables = {"HOME": shop.dir, "LD_PRELOAD": "", "CONDA_PREFIX": f"/home/ada/{platform.node()}/`x`"}
    page = shop.doctor(shop / "```<b>/app", "--format", "markdown", env=variables).stdout
    assert "````text\nerror: app " in page and "~/```<b>/app" in page and "### System" in page
    assert "`` /home/USER/HOST/`x` ``" in page and str(shop.dir) not in page
