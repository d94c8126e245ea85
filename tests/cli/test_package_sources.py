"""A fix keeps each package's source and build, and a report shows no secret."""

import json

import pytest
from installing import conda_install, conda_prefix, dpkg_install, extension, pip_install, venv
from workshop import ORIGIN, calls, defines, needs


def cut_short(shop, path):
    shop.write(path, (shop / path).read_bytes()[:2000])
    return shop / path


def first_command(shop, path):
    return shop.check(path).findings[0].first_command


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        (
            {"url": "ssh://git@git.corp.invalid/acme.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "git+ssh://git@git.corp.invalid/acme.git@abc",
        ),
        ({"url": "file:///srv/wheels/acme-1.0-py3-none-any.whl", "archive_info": {}}, "/srv/wheels/acme-1.0"),
        ({"url": "https://me:hunter2@corp.invalid/acme-1.0-py3-none-any.whl", "archive_info": {}}, "corp.invalid"),
    ],
)
def test_a_wheel_from_an_address_is_reinstalled_from_there(shop, origin, expected):
    site = venv(shop)
    module = extension(shop, f"{site}/acme/_x.so")
    pip_install(shop, site, "acme")
    shop.write(f"{site}/acme-1.0.dist-info/direct_url.json", json.dumps(origin))
    finding = shop.check(cut_short(shop, module)).findings[0]
    assert (expected in finding.first_command, finding.says("acme==1.0"), finding.says("hunter2")) == (
        True,
        False,
        False,
    )


def test_a_cuda_build_is_reinstalled_from_its_index(shop):
    site = venv(shop)
    module = extension(shop, f"{site}/torch/_x.so")
    pip_install(shop, site, "torch", version="2.5.1+cu118")
    command = first_command(shop, cut_short(shop, module))
    assert ("torch==2.5.1+cu118" in command, "/whl/cu118" in command) == (True, True)


@pytest.mark.parametrize(
    ("channel", "expected"),
    [
        ("https://repo.corp.invalid/conda/internal", "https://repo.corp.invalid/conda/internal"),
        ("https://me:hunter2@repo.corp.invalid/internal", "https://repo.corp.invalid/internal"),
        ("https://repo.corp.invalid/t/hunter2/internal", "https://repo.corp.invalid/internal"),
        ("file:///srv/conda-bld", "/srv/conda-bld"),
    ],
)
def test_a_private_channel_is_kept(shop, channel, expected):
    library = shop.library("env/lib/libacme.so", defines("acme"))
    record = {"channel": f"{channel}/linux-64", "depends": [], "files": ["lib/libacme.so"], "name": "acme"}
    shop.write("env/conda-meta/acme-1.0-0.json", json.dumps({**record, "url": f"{channel}/linux-64/acme-1.0-0.conda"}))
    finding = shop.check(cut_short(shop, library)).findings[0]
    assert (expected in finding.first_command, finding.says("hunter2")) == (True, False)


def addon(shop, folder, version):
    shop.write(f"{folder}/package.json", json.dumps({"name": "kit", "version": version}))
    return shop.library(f"{folder}/addon.node", defines("napi_register_module_v1"))


def test_an_npm_package_from_git_is_not_fetched_by_name(shop):
    shop.write("package.json", '{"dependencies": {"kit": "git+ssh://git@git.corp.invalid/kit.git"}}')
    assert "kit@" not in first_command(shop, cut_short(shop, addon(shop, "node_modules/kit", "1.0.0")))


def test_a_nested_npm_package_does_not_replace_the_projects_own(shop):
    shop.write("package.json", '{"dependencies": {"kit": "^4.0.9", "dep": "1"}}')
    addon(shop, "node_modules/kit", "4.0.9")
    shop.write("node_modules/dep/package.json", '{"version": "1.0.0"}')
    nested = addon(shop, "node_modules/dep/node_modules/kit", "4.0.7")
    assert "kit@4.0.7" not in first_command(shop, cut_short(shop, nested))


def test_a_recreated_conda_environment_keeps_what_pip_installed(shop):
    site = conda_prefix(shop)
    conda_install(shop, "python", "bin")
    shop.write(f"{site}/kit/__init__.py", "")
    pip_install(shop, site, "kit")
    shop.write("env/bin/tool", f"#!{shop / 'former/bin/python'}\n", 0o755)
    assert "kit==1.0" in first_command(shop, "env/bin/tool")


def test_an_environment_that_pythonpath_reaches_is_left_alone(shop):
    needs("/usr/bin/python3")
    site = "other/lib/python3.4/site-packages"
    extension(shop, f"{site}/arr/_core.cpython-34-x86_64-linux-gnu.so")
    shop.write(f"{site}/arr/__init__.py", "from . import _core\n")
    conda_install(shop, "arr", "lib", prefix="other")
    shop.env["PYTHONPATH"] = shop / site
    finding = shop.check("--import", "arr", "--host", "/usr/bin/python3").findings[0]
    assert ("PYTHONPATH" in finding.first_command, finding.says("--prefix")) == (True, False)


def test_a_folder_is_not_taken_for_a_library_of_that_name(shop):
    root = shop.make_root()
    (root / "lib/acme").mkdir()
    assert "in place of" not in shop.doctor("check", "acme", "--root", root).stdout


def test_a_folder_in_dpkgs_lists_is_not_a_lost_module(shop):
    needs("/usr/bin/python3")
    root = shop.make_root()
    shop.program("root/usr/bin/python3.11", defines("Py_Initialize", "PyModule_Create2", "main"), "-rdynamic")
    shop.write("root/usr/lib/python3.11/os.py", "")
    shop.write("root/usr/share/tool/yaml/rules", "")
    dpkg_install(shop, "tool", "usr/share")
    shop.write("root/var/lib/dpkg/info/tool.list", "/usr/share/tool/yaml\n/usr/share/tool/yaml/rules\n")
    target = shop.check("--import", "yaml", "--host", "/usr/bin/python3.11", "--root", root)
    assert (target["verdict"], target.findings[0].says("--reinstall")) == ("fails", False)


@pytest.mark.parametrize(
    "words",
    [
        ["env", "API_TOKEN=hunter2", "./app"],
        ["./app", "--password=hunter2"],
        ["./app", "--password", "hunter2"],
        ["./app", "https://me:hunter2@corp.invalid/db"],
        ["sh", "-c", "TOKEN=hunter2 ./app"],
    ],
)
@pytest.mark.parametrize("form", ["json", "text", "sarif", "junit"])
def test_a_report_of_a_run_has_no_secret(shop, words, form):
    shop.program("app", calls("main", "v"), shop.library("libv.so", defines("v")), ORIGIN)
    shop.remove("libv.so")
    done = shop.doctor("run", "--report", "report", "--format", form, "--", *words)
    report = (shop / "report").read_text()
    assert ("libv.so" in report, "hunter2" in report + done.stderr) == (True, False)


def test_pythonpath_is_not_blamed_for_a_library_that_is_absent(shop):
    needs("/usr/bin/python3")
    site = "unpacked/lib/python3/dist-packages"
    extension(shop, f"{site}/arr.so", shop.library("gone/libinhouse.so.2", ""))
    shop.remove("gone")
    shop.env["PYTHONPATH"] = shop / site
    finding = shop.check("--import", "arr", "--host", "/usr/bin/python3").has_only("library-not-found/absent")
    assert not finding.says("PYTHONPATH")
