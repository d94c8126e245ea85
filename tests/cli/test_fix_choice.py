"""Where a fix is looked for, and what no fix may do however well it would work."""

import re

import pytest
from installing import conda_install, dpkg_install
from mac import Mac
from snapshots import SNAPSHOTS
from workshop import ORIGIN, calls, defines, runpath

NEVER = {
    "removes or replaces a system library": r"(?i)\b(remove|rm|replace|downgrade|mv) (/usr)?/lib",
    "installs another libc": r"(?i)\b(install|copy|put)\b.* libc\.so\.6",
    "switches a backup on": r"(ln -s|LD_PRELOAD=|cp |mv )\S*\.(bak|orig)\b",
    "links one soname to another": r"ln -s \S*\.so\.(\d+)\S* \S*\.so\.(?!\1\b)\d",
    "exports an environment's lib": r"export LD_LIBRARY_PATH=\S*(env|conda)\S*/lib\b",
    "calls a manager's command checked": r"\(checked[^)]*\):\n.*\b(pip|conda|apt-get|dnf|zypper|apk|npm|brew) ",
}


@pytest.mark.parametrize("harm", NEVER)
def test_no_pinned_report_advises_harm(harm):
    text = "".join(path.read_text() for path in SNAPSHOTS.rglob("*.txt"))
    fixes = re.findall(r"(?m)^  fix.*(?:\n {9}.*)*", text)
    assert len(fixes) > 100
    assert [fix for fix in fixes if re.search(NEVER[harm], fix)] == []


def commands(target):
    return " ".join(fix.get("command", "") + fix.get("flags", "") for each in target.findings for fix in each["fixes"])


@pytest.mark.parametrize("is_systems", [True, False])
def test_a_system_library_is_never_removed(shop, is_systems):
    shop.make_root()
    old = "usr/lib/x86_64-linux-gnu" if is_systems else "opt/old"
    shop.library(f"root/{old}/libzip.so.1", defines("zip_open"))
    new = shop.library("root/opt/new/libzip.so.1", defines("zip_open", "zip_new"))
    shop.program("root/opt/app", calls("main", "zip_open", "zip_new"), new, runpath(f"/{old}", "/opt/new"))
    dpkg_install(shop, "libzip1", "usr")
    finding = shop.starts("/opt/app", root="root").has_only("undefined-symbol/shadowed")
    assert finding.says(f"remove /{old}") != is_systems


@pytest.mark.parametrize("is_environment", [True, False])
def test_nothing_is_borrowed_from_another_environment(shop, is_environment):
    base = shop.library("home/.conda/envs/b/lib/libbase.so.1", defines("base"))
    user = shop.library("envs/a/lib/libuser.so", calls("use", "base"), base)
    for prefix in ["envs/a", "home/.conda/envs/b"][: 1 + is_environment]:
        conda_install(shop, "kit", "lib", prefix=prefix)
    assert ("envs/b" in commands(shop.opens(str(user)))) != is_environment


@pytest.mark.parametrize("name", ["libbase.so.1.bak", "libbase.so.1.orig", "libbase.so.1.0"])
def test_a_backup_is_not_switched_on(shop, name):
    base = shop.library(name, defines("base"), soname="libbase.so.1")
    shop.program("app", calls("main", "base"), base, ORIGIN)
    assert (name in commands(shop.starts("./app"))) == name.endswith(".0")


def test_an_environments_lib_is_set_for_one_command(shop):
    base = shop.library("env/lib/libbase.so.1", defines("base"))
    shop.library("env/lib/libz.so.1", "")
    conda_install(shop, "base", "lib")
    shop.program("app", calls("main", "base"), base)
    [finding] = shop.starts("./app", "--env", f"CONDA_PREFIX={shop / 'env'}").findings
    [fix] = finding.cures
    assert fix["command"].startswith(f"LD_LIBRARY_PATH={shop / 'env/lib'} ")
    assert finding.says("it also hides the system's libz.so.1")


def test_a_fix_in_an_archive_counts_from_the_file(shop):
    shop.program("pack/bin/app", calls("main", "sdk"), shop.library("pack/lib/libsdk.so", defines("sdk")))
    shop.must("tar", "-C", "pack", "-cf", "app.tar", "bin", "lib")
    advised = commands(shop.check("app.tar"))
    assert "$ORIGIN/../lib" in advised
    assert "LD_LIBRARY_PATH" not in advised


def test_a_bare_macho_name_is_changed_since_no_rpath_serves_it(shop):
    mac = Mac(shop)
    mac.program(
        "bin/app", calls("main", "plain"), mac.dylib("bin/libplain.dylib", defines("plain"), name="libplain.dylib")
    )
    finding = shop.check("bin/app").findings[0]
    assert finding.says("-change libplain.dylib @")
    shop.must_fix("bin/app", "--output", "bin/fixed")


def test_a_library_that_as_needed_dropped_is_found_in_the_search_path(shop):
    code = "#include <string>\nvoid fail(const std::string &)"
    shop.library("far/away/libcore.so", code + " {}", cc="g++")
    flags = ["-D_GLIBCXX_USE_CXX11_ABI=0", "-Wl,--as-needed", "-Lfar/away", "-lcore", runpath(shop / "far/away")]
    shop.library("build/ext/ext.so", code + '; void f() { fail("x"); }', *flags, cc="g++")
    shop.opens("build/ext/ext.so").has_only("undefined-symbol/cxx-abi", related="libcore.so")


def test_a_copy_that_loses_only_for_want_of_its_link(shop):
    shop.library("sys/libtls.so.3", defines("tls_init", "tls_new"))
    shop.library("old/libtls.so.3", defines("tls_init"))
    shop.program("app", calls("main", "tls_init", "tls_new"), "sys/libtls.so.3", runpath("$ORIGIN/sys", "$ORIGIN/old"))
    shop.move("sys/libtls.so.3", "sys/libtls.so.3.2.0")
    assert shop.starts("./app").findings[0].first_command.startswith("ln -s libtls.so.3.2.0 ")


def test_a_source_file_that_was_left_out(shop):
    source = defines("mesh_open", "mesh_close", "mesh_read") + calls("mesh_save", "mesh_write")
    assert shop.opens(str(shop.library("libmesh.so", source, ORIGIN))).findings[0].says("source file")


def test_a_fix_never_takes_another_library_away(shop):
    old, own = shop.library("app/libkit.so", defines("old")), shop.library("app/libown.so", defines("own"))
    app = shop.program("app/main", calls("main", "new", "own"), shop.library("good/libkit.so", defines("new")), own)
    finding = shop.check(app, "--env", f"LD_LIBRARY_PATH={old.parent}:{shop / 'good'}").findings[0]
    (setting,) = (fix for fix in finding["fixes"] if "env" in fix)
    assert str(old.parent) in setting["env"]["LD_LIBRARY_PATH"] and setting["verified"]


def test_a_library_elsewhere_in_the_checkout_is_found(shop):
    shop.program("tools/one/two/app", calls("main", "f"), shop.library("src/libkit.so", defines("f")))
    shop.check("./app", cwd=shop / "tools/one/two").has_only("library-not-found/absent")
    shop.write(".git/HEAD", "")
    shop.check("./app", cwd=shop / "tools/one/two").has_only("library-not-found/off-path", related="src/libkit.so")
