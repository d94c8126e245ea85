"""A downloaded program has its own copy of a library, which does not fit the system's others."""

import pytest
from installing import dpkg_install
from workshop import calls, defines


def set_up(shop, old_side):
    """libtop needs a function that only the new libbase has. One side has the old one, and the system has both names."""
    shop.make_root()
    new = shop.library("new/libbase.so.1", defines("base_old", "base_new"))
    top = shop.library("new/libtop.so.1", calls("top", "base_new"), new)
    shop.program("root/opt/kit/bin/app", calls("main", "top"), top, "-Wl,-rpath-link,new")
    if old_side == "bundle":
        shop.library("root/opt/kit/lib/libbase.so.1", defines("base_old"))
        shop.copy(new, "root/usr/lib/libbase.so.1")
        shop.copy(top, "root/usr/lib/libtop.so.1")
    else:
        shop.copy(top, "root/opt/kit/lib/libtop.so.1")
        old = shop.library("root/usr/lib/libbase.so.1", defines("base_old"))
        shop.library("root/usr/lib/libtop.so.1", calls("top", "base_old"), old)
    dpkg_install(shop, "libs", "usr/lib")


def first_fix(shop):
    target = shop.check("--root", "root", "/opt/kit/bin/app", "--env", "LD_LIBRARY_PATH=/opt/kit/lib")
    return target.findings[0]["fixes"][0]


@pytest.mark.parametrize(("old_side", "copy"), [("bundle", "libbase.so.1"), ("system", "libtop.so.1")])
def test_fix_1_renames_the_copy(shop, old_side, copy):
    set_up(shop, old_side)
    start = ["chroot", "root", "/opt/kit/bin/app"]
    settings = {"LD_LIBRARY_PATH": "/opt/kit/lib", "LD_BIND_NOW": "1"}
    assert shop.run(*start, env=settings).returncode != 0
    fix = first_fix(shop)
    assert (fix["command"], fix["verified"]) == (f"mv -n /opt/kit/lib/{copy} /opt/kit/lib/{copy}.disabled", True)
    shop.must("sh", "-c", fix["command"].replace(" /opt", " root/opt"))
    shop.must(*start, env=settings)


@pytest.mark.parametrize(("old_side", "copy"), [("bundle", "libbase.so.1"), ("system", "libtop.so.1")])
def test_an_archive_should_leave_the_copy_out(shop, old_side, copy):
    set_up(shop, old_side)
    shop.must("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", "root/opt/kit/bin/app")
    shop.must("tar", "cf", "kit.tar", "-C", "root/opt", "kit")
    shop.remove("root/opt")
    findings = [each for target in shop.sweep("--root", "root", "kit.tar").values() for each in target.findings]
    assert findings[0]["fixes"][0]["summary"].startswith(f"Leave kit/lib/{copy} out of the package")


def test_what_its_user_built_is_not_renamed(shop):
    set_up(shop, "bundle")
    shop.write("root/opt/kit/CMakeCache.txt", "")
    assert "mv " not in first_fix(shop).get("command", "")


def test_a_copy_that_the_system_cannot_replace_is_not_renamed(shop):
    set_up(shop, "system")
    shop.remove("root/usr/lib/libtop.so.1")
    assert "mv " not in first_fix(shop).get("command", "")
