"""Whoever installed a file is told the cause and the fix in terms of packages."""

import json
import shlex

import pytest
from installing import conda_install, conda_prefix, dpkg_install, extension, pip_install, venv
from workshop import ORIGIN, calls, defines, needs, runpath

LIB = "usr/lib/x86_64-linux-gnu"


def pair(shop, folder, user_folder=None):
    """libuser.so, which finds libbedrock.so.1 by its own search path."""
    base = shop.library(f"{folder}/libbedrock.so.1", defines("base_op", "base_init"))
    path = runpath(shop / folder) if user_folder else ORIGIN
    return base, shop.library(f"{user_folder or folder}/libuser.so", calls("use", "base_op", "base_init"), base, path)


def first_error(shop, library, **options):
    finding = shop.opens(str(library), **options).findings[0]
    assert not finding["fixes"][0]["verified"]
    return finding


def words_of_fix(shop, finding):
    return shlex.split(finding.first_command.replace(f"{shop.dir}/", ""))


# Damage


@pytest.mark.pinned
def test_a_lost_file_is_installed_again_and_not_borrowed(shop):
    for prefix in ("home/miniforge3/envs/a", "home/miniforge3/envs/b"):
        base, user = pair(shop, f"{prefix}/lib")
        conda_install(shop, "base", "lib/libbedrock.so.1", prefix=prefix)
        conda_install(shop, "user", "lib/libuser.so", prefix=prefix, requires=["base"])
    base.unlink()
    finding = shop.check(user).has_only("library-not-found/absent", says="base 1.0")
    assert len(finding["fixes"]) == 1
    assert words_of_fix(shop, finding)[:4] == ["conda", "install", "--prefix", "home/miniforge3/envs/b"]


@pytest.mark.parametrize("client", ["conda", "mamba", "micromamba"])
def test_the_command_is_of_the_client_that_made_the_environment(shop, client):
    conda_prefix(shop, client=client)
    base, user = pair(shop, "env/lib")
    conda_install(shop, "base", "lib")
    base.unlink()
    expected = f"{client} install --prefix env --channel conda-forge --force-reinstall base=1.0=h0_0"
    assert words_of_fix(shop, first_error(shop, user)) == expected.split()


@pytest.mark.parametrize(
    ("installer", "start"),
    [("pip", "venv/bin/python -m pip install"), ("uv", "uv pip install --python venv/bin/python")],
)
@pytest.mark.parametrize("harm", ["delete", "cut"])
def test_the_command_is_of_the_installer_of_the_wheel(shop, installer, start, harm):
    site = venv(shop)
    base, user = pair(shop, f"{site}/kit")
    pip_install(shop, site, "kit", installer=installer)
    base.unlink() if harm == "delete" else base.write_bytes(base.read_bytes()[:900])
    assert (
        words_of_fix(shop, first_error(shop, user))
        == f"{start} --force-reinstall --no-deps {'--no-cache ' * (installer == 'uv')}kit==1.0".split()
    )


@pytest.mark.parametrize("name", ["--index-url=x", "a;touch b", "$(touch b)"])
def test_a_records_text_stays_a_name(shop, name):
    base, user = pair(shop, "env/lib")
    conda_install(shop, name, "lib")
    base.unlink()
    commands = [shlex.split(fix.get("command", "")) for fix in shop.check(user).findings[0]["fixes"]]
    assert [word for words in commands for word in words if name in word] == (
        [] if name[0] == "-" else [f"{name}=1.0=h0_0"]
    )


@pytest.mark.pinned
def test_the_health_of_an_environment_lists_what_is_lost(shop):
    pair(shop, "env/lib")
    shop.library("env/lib/libspare.so.2", "")
    conda_install(shop, "base", "lib")
    assert not any(target["findings"] for target in shop.sweep("env").values())
    shop.remove("env/lib/libspare.so.2")
    assert shop.sweep("env")["env/lib/libspare.so.2"].kinds == ["package-damaged/missing-file"]
    shop.pin("./env")


@pytest.mark.pinned
def test_one_package_has_overwritten_another(shop):
    site = venv(shop)
    _, user = pair(shop, f"{site}/kit")
    pip_install(shop, site, "kit")
    shop.library(f"{site}/kit/libbedrock.so.1", defines("base_init", "lean_a", "lean_b", "lean_c"))
    pip_install(shop, site, "kit_lean", "kit/libbedrock.so.1")
    finding = shop.opens(str(user)).has_only("package-damaged/overwritten", says="kit_lean")
    assert words_of_fix(shop, finding)[-1] == "kit==1.0"


def test_a_stripped_file_is_not_called_overwritten(shop):
    site = venv(shop)
    user = shop.library(f"{site}/kit/libuser.so", calls("use", "nowhere"))
    pip_install(shop, site, "kit")
    shop.must("strip", user)
    assert first_error(shop, user)["code"] == "undefined-symbol"


@pytest.mark.parametrize("is_pips", [True, False])
def test_pip_and_conda_both_installed_it(shop, is_pips):
    site = conda_prefix(shop)
    extension(shop, f"{site}/kit/_core.so")
    shop.write(f"{site}/kit/__init__.py", "")
    pip_install(shop, site, "kit")  # conda's packages carry pip's record.
    conda_install(shop, "kit", site.removeprefix("env/"))
    if is_pips:
        shop.remove(f"{site}/kit-1.0.dist-info")
        pip_install(shop, site, "kit", version="2.0")
    notes = [note for target in shop.sweep("env").values() for note in target.notes if "package-damaged" in note.kind]
    assert [note["headline"] for note in notes] == ["pip and conda both installed kit"] * is_pips
    assert all(" -m pip uninstall kit && conda install " in note.first_command for note in notes)


@pytest.mark.pinned
def test_a_moved_environment(shop):
    venv(shop)
    shop.write("venv/bin/tool", f"#!{shop / 'venv/bin/python'}\n", 0o755)
    shop.must("cp", "-a", "venv", "copy")
    assert [note.kind for note in shop.sweep("copy")["copy/bin/tool"].notes] == ["package-damaged/moved"]
    shop.move("venv", "moved")
    finding = shop.starts("moved/bin/tool").findings[0]
    assert finding["headline"] == "the environment was moved"
    shop.must("sh", "-c", finding["fixes"][1]["command"])
    assert shop.sweep("moved")["moved/bin/tool"].kinds == ["package-damaged/moved"]
    shop.pin("moved")


# Skew


@pytest.mark.pinned
@pytest.mark.parametrize("requires", [["frame (==1.0)"], ["frame"]])
def test_an_extension_for_another_release_of_its_framework(shop, requires):
    site = venv(shop)
    _, user = pair(shop, f"{site}/frame", f"{site}/vision")
    shop.library(f"{site}/frame/libbedrock.so.1", defines("base_init"))
    pip_install(shop, site, "frame", version="2.0")
    pip_install(shop, site, "vision", requires=requires)
    finding = first_error(shop, user)
    assert finding["headline"] == "it was built for another frame"
    assert all(part in finding["message"] for part in ("vision 1.0", "2.0"))
    assert ("frame==1.0" if "==" in requires[0] else "vision==1.0") in words_of_fix(shop, finding)


def test_an_unmet_requirement_that_has_no_part_in_the_error_is_not_blamed(shop):
    site = venv(shop)
    base, user = pair(shop, "opt", f"{site}/vision")
    base.unlink()
    shop.write(f"{site}/colours/__init__.py", "")
    pip_install(shop, site, "colours", version="2.0")
    pip_install(shop, site, "vision", requires=["colours<2"])
    assert not first_error(shop, user).says("colours")


@pytest.mark.parametrize("version", ["2.0", "2.1"])
def test_a_conda_package_whose_library_has_moved_on(shop, version):
    base, user = pair(shop, "env/lib")
    base.unlink()
    shop.library("env/lib/libbedrock.so.2", defines("base_op", "base_init"))
    conda_install(shop, "base", "lib/libbedrock.so.2", version=version)
    conda_install(shop, "user", "lib/libuser.so", requires=["base >=1.4,<2.0a0"])
    finding = first_error(shop, user)
    assert finding["message"] == f"user 1.0 requires base >=1.4,<2.0a0, and base {version} is installed"
    assert words_of_fix(shop, finding)[-2:] == ["user=1.0", "base >=1.4,<2.0a0"]


def test_a_half_upgraded_system(shop):
    shop.make_root()
    base = shop.library(f"root/{LIB}/libbedrock.so.1", defines("base_new", "base_init"))
    shop.program("root/usr/bin/tool", calls("main", "base_new", "base_init"), base)
    shop.library(f"root/{LIB}/libbedrock.so.1", defines("base_init"))
    dpkg_install(shop, "libbedrock1", LIB, Version="1.2-1")
    dpkg_install(shop, "tool", "usr/bin", Depends="libbedrock1 (>= 1.10)")
    finding = shop.starts("/usr/bin/tool", root="root").findings[0]
    assert finding["message"] == "tool 1.0 requires libbedrock1 >= 1.10, and libbedrock1 1.2-1 is installed"
    assert finding.first_command == "apt-get install --fix-broken"


@pytest.mark.parametrize(
    ("version", "relation"),
    [
        ("72.1-3+deb12u1", ">= 72.1~rc-1~"),
        ("1.0~rc1-1", ">= 1.0"),
        ("1.0-1", ">= 1.0-1~"),
        ("1.0-1+b1", "= 1.0-1"),
        ("1.0-1", "<< 1.0.1"),
        ("1.0a-1", "<< 1.0+dfsg"),
        ("1.0", ">= 1.0.0"),
        ("0:1.01-0", "= 1.1"),
        ("1:1.0-1", ">= 2.0"),
        ("1.2-1", ">> 1.2-1"),
        ("1-2-3", "<= 1-10"),
    ],
)
def test_a_debian_requirement_is_met_where_dpkg_says_so(shop, version, relation):
    needs("dpkg")
    is_met = shop.run("dpkg", "--compare-versions", version, *relation.split()).returncode == 0
    root = shop.make_root()
    base = shop.library(f"root/{LIB}/libbedrock.so.1", defines("base_new", "base_init"))
    shop.program("root/usr/bin/tool", calls("main", "base_new", "base_init"), base)
    shop.library(f"root/{LIB}/libbedrock.so.1", defines("base_init"))
    dpkg_install(shop, "libbedrock1", LIB, Version=version)
    dpkg_install(shop, "tool", "usr/bin", Depends=f"libbedrock1 ({relation})")
    assert ("requires libbedrock1" in shop.check("/usr/bin/tool", "--root", root).findings[0]["message"]) != is_met


@pytest.mark.parametrize(
    ("folder", "records", "command"),
    [
        ("R/library/text/libs", {"../Meta/package.rds": "", "../DESCRIPTION": "Version: 1.7\r\n"}, 'packages("text"'),
        (
            "app/node_modules/text/build",
            {"../package.json": json.dumps({"name": "text", "version": "1.7"})},
            "npm rebuild",
        ),
        ("brew/Cellar/text/1.7/lib", {}, "brew upgrade text"),
    ],
)
def test_what_was_built_here_is_built_again(shop, folder, records, command):
    base, user = pair(shop, "icu/lib", folder)
    for path, text in records.items():
        shop.write(f"{folder}/{path}", text)
    base.unlink()
    shop.library("icu/lib/libbedrock.so.2", defines("base_op", "base_init"))
    finding = first_error(shop, user)
    assert "text 1.7 was built for another libbedrock" in finding["message"]
    assert command in finding.first_command


@pytest.mark.parametrize("platform", ["linux_x86_64", "manylinux2014_x86_64"])
def test_only_a_wheel_that_pip_compiled_here_is_compiled_again(shop, platform):
    site = venv(shop)
    base, user = pair(shop, "icu/lib", f"{site}/text")
    pip_install(shop, site, "text")
    shop.write(f"{site}/text-1.0.dist-info/WHEEL", f"Tag: cp311-cp311-{platform}\n")
    base.unlink()
    shop.library("icu/lib/libbedrock.so.2", defines("base_op", "base_init"))
    command = first_error(shop, user)["fixes"][0].get("command", "")
    assert ("--no-cache-dir" in command) == (platform == "linux_x86_64")


def test_a_wheel_that_was_published_without_its_bundled_library(shop):
    site = venv(shop)
    bundled = shop.library("builder/libpq-3d107b13.so.5", defines("connect_db"))
    user = shop.library(f"{site}/kit/libuser.so", calls("use", "connect_db"), bundled)
    pip_install(shop, site, "kit")
    shop.remove("builder")
    assert words_of_fix(shop, first_error(shop, user))[-2:] == ["--upgrade", "kit"]


@pytest.mark.pinned
def test_a_wheel_that_needs_a_newer_runtime_gets_condas(shop):
    site = conda_prefix(shop)
    newer = shop.library("elsewhere/libstdc++.so.6", defines("newer"), shop.versions("GLIBCXX_3.4.32 { *; };"))
    shop.library("env/lib/libstdc++.so.6", defines("older"), shop.versions("GLIBCXX_3.4 { *; };"))
    conda_install(shop, "libstdcxx", "lib/libstdc++.so.6")
    wheel = shop.library(f"{site}/fold/libfold.so", calls("fold", "newer"), newer, runpath("$ORIGIN/../../.."))
    pip_install(shop, site, "fold")
    finding = shop.check(wheel, "--search", "elsewhere").findings[0]
    assert words_of_fix(shop, finding)[:4] == ["conda", "install", "--prefix", "env"]
    assert words_of_fix(shop, finding)[-1].startswith("libstdcxx")


# Who reads it


def test_the_builder_gets_the_link_line_and_the_user_gets_it_last(shop):
    site = venv(shop)
    shop.library(f"{site}/kit/libbedrock.so.1", defines("base_op"))
    user = shop.library(f"{site}/kit/libuser.so", calls("use", "base_op"))
    assert shop.opens(str(user)).findings[0]["fixes"][0]["kind"] == "rebuild"
    pip_install(shop, site, "kit")
    fixes = shop.opens(str(user)).findings[0]["fixes"]
    assert (fixes[0]["kind"], fixes[-1]["kind"]) == ("install", "rebuild")
    assert fixes[-1]["summary"].startswith("For the package's maintainer: ")


def test_a_cxx_function_that_an_installed_package_lacks_is_of_another_release(shop):
    site = venv(shop)
    core = shop.library(f"{site}/tensor/libtensor.so", "namespace tensor { int old() { return 0; } }", cc="g++")
    source = "namespace tensor { int old(), added(); } int use() { return tensor::old() + tensor::added(); }"
    user = shop.library("ext.so", source, core, f"-Wl,-rpath,{core.parent}", cc="g++")
    shop.check(user).has_only("undefined-symbol/missing-definition")
    pip_install(shop, site, "tensor")
    shop.check(user).has_only("undefined-symbol/removed", says="against the installed tensor")
