"""Where glibc looks, rule by rule. The witness runs in every `starts` and `opens`."""

import os
import re

import pytest
from workshop import GLIBC_LOADER, ORIGIN, calls, defines, needs, rpath, runpath

USES_PICK = calls("main", "pick")


def right_copy(shop, directory, name="libpick.so"):
    return shop.library(f"{directory}/{name}", defines("pick"))


def wrong_copy(shop, directory, name="libpick.so"):
    """It loads as well, but makes the program fail, so that the witness shows which copy it got."""
    return shop.library(f"{directory}/{name}", "int pick(void) { return 1; }")


def test_rpath_goes_before_the_environment_and_runpath_after(shop):
    shop.program("old", USES_PICK, right_copy(shop, "a"), rpath("$ORIGIN/a"))
    shop.program("new", USES_PICK, wrong_copy(shop, "b"), runpath("$ORIGIN/b"))
    shop.env["LD_LIBRARY_PATH"] = shop / "b"
    assert shop.starts("./old").is_healthy().via_of("libpick.so") == "RPATH"
    shop.env["LD_LIBRARY_PATH"] = shop / "a"
    assert shop.starts("./new").is_healthy().via_of("libpick.so") == "LD_LIBRARY_PATH"


def test_first_asker_in_breadth_first_order_decides(shop):
    deep = shop.library("libdeep.so", calls("deep", "pick"), wrong_copy(shop, "a"), runpath("$ORIGIN/a"))
    first = shop.library("libfirst.so", defines("first"), deep, ORIGIN)
    second = shop.library("libsecond.so", calls("second", "pick"), right_copy(shop, "b"), runpath("$ORIGIN/b"))
    shop.program("app", calls("main", "second"), first, second, ORIGIN)
    assert shop.starts("./app").is_healthy().path_of("libpick.so") == str(shop / "b/libpick.so")


@pytest.mark.parametrize(
    ("step", "found"),
    [("folder", "lib"), ("folder/./inner/..", "lib"), ("link", "far/lib"), ("absent", ""), ("file", ""), ("shut", "")],
)
def test_two_dots_go_up_from_where_the_way_has_really_led(shop, step, found):
    """Spellings of one path share their answers, and so must not be taken for one where they are not."""
    for directory in ("lib", "far/lib", "spare"):
        shop.library(f"{directory}/libpick.so", defines("pick" if directory == (found or "spare") else "other"))
    for path in ("folder/inner/x", "far/end/x", "shut/x", "file"):
        shop.write(path, "")
    shop.link("link", "far/end")
    shop.program("app", USES_PICK, right_copy(shop, "built"), runpath(f"$ORIGIN/{step}/../lib", "$ORIGIN/spare"))
    (shop / "shut").chmod(0o600)
    shop.give_up_roots_rights()
    assert shop.starts("./app").is_healthy().path_of("libpick.so") == str(
        shop / ("lib" if found else "spare") / "libpick.so"
    )


@pytest.mark.parametrize("token", ["$LIB", "${PLATFORM}"])
def test_tokens_expand_as_the_loader_expands_them(shop, token):
    shop.program("app", USES_PICK, right_copy(shop, "link"), runpath(f"$ORIGIN/x/{token}"))
    tried = re.findall(r"trying file=(\S*/x/\S+)", shop.run("./app", env={"LD_DEBUG": "libs"}).stderr)
    shop.move("link/libpick.so", tried[-1])
    assert shop.starts("./app").is_healthy().path_of("libpick.so") == tried[-1]


def test_subdirectories_are_tried_in_the_loaders_order(shop):
    shop.program("app", USES_PICK, right_copy(shop, "link"), runpath("$ORIGIN/x"))
    tried = list(
        dict.fromkeys(re.findall(r"trying file=(\S*/x/\S+)", shop.run("./app", env={"LD_DEBUG": "libs"}).stderr))
    )
    for path in reversed(tried):
        shop.copy("link/libpick.so", path)
        assert shop.check("./app").path_of("libpick.so") == path


def test_a_tunable_turns_subdirectories_off(shop):
    wrong_copy(shop, "x/glibc-hwcaps/x86-64-v2")
    shop.program("app", USES_PICK, right_copy(shop, "x"), runpath("$ORIGIN/x"))
    shop.env["GLIBC_TUNABLES"] = "glibc.cpu.hwcaps=-SSE4_2"
    assert shop.starts("./app").is_healthy().path_of("libpick.so") == str(shop / "x/libpick.so")


def test_origin_in_a_needed_name(shop):
    library = shop.library("lib/libpick.so", defines("pick"), soname="$ORIGIN/lib/libpick.so")
    shop.program("app", USES_PICK, library)
    shop.starts("./app").is_healthy()


def test_origin_is_resolved_for_a_program_and_not_for_a_library(shop):
    shop.library("real/libouter.so", calls("outer", "pick"), right_copy(shop, "real"), ORIGIN)
    shop.program("real/app", calls("main", "outer"), "real/libouter.so", ORIGIN)
    shop.link("links/app", "../real/app")
    shop.link("links/libouter.so", "../real/libouter.so")
    shop.starts("links/app").is_healthy()
    shop.opens("links/libouter.so").has_only("library-not-found/off-path", cured=True)


@pytest.mark.pinned
def test_an_empty_entry_is_the_working_directory(shop):
    shop.program("bin/app", USES_PICK, right_copy(shop, "."))
    shop.env["LD_LIBRARY_PATH"] = "/nowhere;"
    assert shop.starts("bin/app")["verdict"] == "loads"
    shop.env["LD_LIBRARY_PATH"] = ""
    assert shop.starts("bin/app")["verdict"] == "fails"


def test_a_preload_answers_to_its_soname(shop):
    shop.program("app", USES_PICK, wrong_copy(shop, "gone"))
    shop.env["LD_PRELOAD"] = shop.library("other-name.so", defines("pick"), soname="libpick.so")
    objects = shop.starts("./app").is_healthy()["objects"]
    assert (objects[1]["path"], objects[1]["via"]) == (str(shop / "other-name.so"), "LD_PRELOAD")


@pytest.mark.pinned
def test_a_missing_preload_is_only_a_warning(shop):
    shop.program("app")
    target = shop.starts("./app", "--env", "LD_PRELOAD=libnowhere.so")
    assert (target["verdict"], target.has_only("library-not-found/absent")["severity"]) == ("loads", "warning")


def test_a_filtee_goes_before_its_filter(shop):
    right_copy(shop, ".", "libfiltee.so")
    shop.library("libfilter.so", "int pick(void) { return 1; }", "-Wl,-F,libfiltee.so,-f,libabsent.so", ORIGIN)
    shop.program("app", USES_PICK, "libfilter.so", ORIGIN)
    assert [each["name"] for each in shop.starts("./app").is_healthy()["objects"]][1:3] == [
        "libfiltee.so",
        "libfilter.so",
    ]
    shop.remove("libfiltee.so")
    assert shop.starts("./app").has_only("library-not-found/absent")["library"] == "libfiltee.so"


@pytest.mark.pinned
def test_nodefaultlib_rules_out_the_system(shop):
    shop.library("libown.so", defines("own"), "-lm", "-Wl,-z,nodefaultlib")
    shop.opens("./libown.so").has_only("library-not-found/off-path", says="nodefaultlib", cured=True)


def test_a_link_loop_ends_its_list_but_not_the_search(shop):
    wrong_copy(shop, "behind")
    shop.link("loop/libpick.so", "libpick.so")
    shop.program("app", USES_PICK, right_copy(shop, "own"), runpath("$ORIGIN/own"))
    shop.env["LD_LIBRARY_PATH"] = f"{shop / 'loop'}:{shop / 'behind'}"
    assert shop.starts("./app").is_healthy().via_of("libpick.so") == "RUNPATH"


def test_a_dependency_cycle_loads(shop):
    shop.library("liba.so", defines("a"))
    shop.library("libb.so", calls("b", "a"), "liba.so", ORIGIN)
    shop.library("liba.so", defines("a") + calls("c", "b"), "libb.so", ORIGIN)
    assert [each["name"] for each in shop.opens("./liba.so").is_healthy()["objects"]][:2] == ["liba.so", "libb.so"]
    assert shop.doctor("tree", "./liba.so").stdout.count("libb.so =>") == 1


@pytest.mark.parametrize("form", ["new", "compat", "old"])
def test_every_cache_format(shop, form):
    root = shop.make_root()
    for number in (9, 10, 11):
        right_copy(shop, "root/opt/first", f"libpick.so.{number}")
        wrong_copy(shop, "root/opt/second", f"libpick.so.{number}")
    right_copy(shop, "root/opt/first/glibc-hwcaps/x86-64-v2", "libpick.so.10")
    shop.library("root/opt/narrow/libpick.so.10", "int other;", "-m32", "-nostdlib")
    shop.program("root/app", USES_PICK, root / "opt/first/libpick.so.10")
    shop.write("root/etc/ld.so.conf", "/opt/narrow\n/opt/first\n/opt/second\n")
    shop.must("ldconfig", "-r", root, "-c", form)

    target = shop.starts("/app", root=root).is_healthy()
    real = shop.must("chroot", root, GLIBC_LOADER, "--list", "/app")
    assert target.via_of("libpick.so.10") == "cache"
    assert f"libpick.so.10 => {target.path_of('libpick.so.10')} " in real


@pytest.mark.parametrize("damage", [b"", b"garbage" * 20, b"glibc-ld.so.cache1.1" + b"\xff" * 60])
def test_a_corrupt_cache_is_no_cache(shop, damage):
    root = shop.make_root()
    shop.program("root/app", USES_PICK, right_copy(shop, "root/opt/lib"))
    shop.program("root/plain")
    shop.write("root/etc/ld.so.conf", "/opt/lib\n")
    shop.write("root/etc/ld.so.cache", damage)
    shop.starts("/plain", root=root).is_healthy()
    shop.starts("/app", root=root).has_only("library-not-found/stale-cache", says="damaged")


def test_the_preload_file(shop):
    root = shop.make_root()
    shop.program("root/app", USES_PICK, wrong_copy(shop, "root/lib"))
    right_copy(shop, "root/opt", "libhook.so")
    shop.write("root/etc/ld.so.preload", "# a comment\n\t/opt/libhook.so\n")
    assert shop.starts("/app", root=root).is_healthy().via_of("/opt/libhook.so") == "ld.so.preload"


def test_the_loaders_own_default_directories(shop):
    needs("/lib32/libc.so.6")
    shop.library("libnarrow.so", "int x;", "-m32", "-nostdlib", shop.library("libnone.so", "", "-m32", "-nostdlib"))
    places = shop.report("why", "./libnarrow.so", "libnone.so")["why"]["searches"][0]["places"]
    listed = re.findall(r"(\S+) \(system search path\)", shop.must("/lib/ld-linux.so.2", "--help"))
    assert [os.path.dirname(place["path"]) for place in places if place["via"] == "default"] == listed


@pytest.fixture
def make_privileged(shop):
    def make(path):
        if shop.run("sh", "-c", 'chgrp 65534 "$1" && chmod g+s "$1"', "sh", path).returncode:
            pytest.skip("needs the right to make a setgid program")

    shop.program("probe", "#include <sys/auxv.h>\nint main(void) { return !getauxval(AT_SECURE); }")
    make("probe")
    shop.needs_right_to("./probe")
    return make


@pytest.mark.pinned
def test_secure_mode_ignores_the_environment(shop, make_privileged):
    make_privileged(shop.program("app", USES_PICK, right_copy(shop, "lib")))
    shop.env["LD_LIBRARY_PATH"] = shop / "lib"
    shop.starts("./app").has_only("library-not-found/environment-ignored", says="LD_LIBRARY_PATH", cured=False)


def test_secure_mode_trusts_origin_in_a_library_only(shop, make_privileged):
    outer = shop.library("lib/libouter.so", calls("outer", "pick"), right_copy(shop, "lib"), ORIGIN)
    make_privileged(shop.program("absolute", calls("main", "outer"), outer, runpath(shop / "lib")))
    make_privileged(shop.program("relative", calls("main", "outer"), outer, runpath("$ORIGIN/lib")))
    shop.starts("./absolute").is_healthy()
    shop.starts("./relative").has_only("library-not-found/environment-ignored", says="$ORIGIN")
