"""`run` after a command that failed, or that cleared its files away."""

import pytest
from watching import host, watch
from workshop import MAIN, ORIGIN, calls, defines


@pytest.mark.parametrize("ending", ["return 3", "abort()", "raise(SIGKILL)", 'dlsym(0, "nothing"); return 1'])
@pytest.mark.parametrize("command", [["./host"], ["sh", "-c", "exec 2>&-; ./host; exit 9"]])
def test_a_failed_command_is_never_ok(shop, ending, command):
    host(shop, f'dlopen("libm.so.6", RTLD_NOW); {ending}')
    said = watch(shop, *command)["said"]
    assert ("ok:" in said, "unknown:" in said, "Checked" in said, "Not checked" in said) == (False, True, True, True)


@pytest.fixture
def image(shop):
    """What an AppImage holds."""
    kit = shop.library("image/lib/libkit.so.1.0", defines("kit_open"), soname="libkit.so.1")
    shop.link("image/lib/libkit.so.1", "libkit.so.1.0")
    shop.program("image/bin/app", calls("main", "kit_open"), kit, "-Wl,-rpath,$ORIGIN/../lib")
    shop.link("image/AppRun", "bin/app")
    return "exec 2>&-; cp -a image unpacked; unpacked/AppRun; status=$?; rm -r unpacked; exit $status"


def test_a_program_that_the_loader_killed_and_that_is_gone(shop, image):
    assert "ok:" in watch(shop, "sh", "-c", image)["said"]
    shop.library("image/lib/libkit.so.1.0", defines("kit_close"), soname="libkit.so.1")
    finding = watch(shop, "sh", "-c", image).has_only(
        "undefined-symbol/removed", file="unpacked/bin/app", says=["kit_open", "has deleted these files"]
    )
    assert not any("command" in fix for fix in finding["fixes"])


def test_a_mount_has_old_files(shop, image):
    shop.remove("image/lib")
    shop.must("sleep", "0.02")
    done = shop.doctor("run", "--", "sh", "-c", "mv image .mount_a; $PWD/.mount_a/AppRun; mv .mount_a image; false")
    assert "error: AppRun " in done.stderr
    assert "[library-not-found" in done.stderr


def test_a_trial_program_that_could_not_start_is_a_note(shop, image):
    shop.remove("image/lib")
    assert watch(shop, "sh", "-c", image).kinds == ["library-not-found/absent"]
    target = watch(shop, "sh", "-c", image.replace("$status", "0"))
    assert (target.findings, len(target.notes)) == ([], 1)


def test_a_library_that_is_unpacked_opened_and_removed(shop):
    shop.library("jar/libjni.so", calls("run", "f"), shop.library("sdk/libdep.so", defines("f")))
    host(shop, 'system("cp jar/libjni.so t.so"); void *it = dlopen("./t.so", RTLD_NOW); unlink("t.so"); return !it')
    watch(shop, "./host").has_only("library-not-found/off-path", file="t.so", related="sdk/libdep.so")


def test_nothing_is_left_behind(shop):
    shop.program("app", MAIN, shop.library("libkit.so", ""), ORIGIN)
    shop.place("scratch/file")
    watch(shop, "sh", "-c", "cp app new; ./new; rm new", env={"TMPDIR": shop / "scratch"})
    assert list((shop / "scratch").iterdir()) == []
