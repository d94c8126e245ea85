"""`explain` with the messages of hosts and linkers, which are evidence about files that they do not always name."""

import fnmatch
import json
import struct
from pathlib import Path

import pytest
from installing import addon, extension, npm_install, pip_install, venv
from workshop import MAIN, calls, defines, needs

SAMPLES = [line.split(" | ", 2) for line in Path(__file__).with_name("messages.txt").read_text().splitlines()[1:]]


def explained(shop, *command, options=()):
    done = shop.run(*command)
    assert done.returncode != 0
    return shop.report("explain", done.stdout + done.stderr, *options)


@pytest.mark.parametrize(("host", "kind", "message"), SAMPLES, ids=[f"{row[0]}-{i}" for i, row in enumerate(SAMPLES)])
def test_a_message_alone_gives_a_cause_and_a_fix(shop, host, kind, message):
    finding = shop.report("explain", message, "--root", shop.make_root()).findings[0]
    assert fnmatch.fnmatch(finding.kind, kind), host
    assert finding["fixes"] and "{}" not in finding["message"]


@pytest.mark.pinned
def test_messages_about_the_machine(shop):
    for message in (
        "Torch not compiled with CUDA enabled",
        "/x/libs.so: ELF load command address/offset not page-aligned",
    ):
        assert shop.report("explain", message).status == 1


def test_python_does_not_see_an_extension_for_another_release(shop):
    site = venv(shop)
    extension(shop, f"{site}/kit/_core.cpython-36m-x86_64-linux-gnu.so")
    shop.write(f"{site}/kit/__init__.py", "from ._core import *")
    pip_install(shop, site, "kit")
    explained(shop, "venv/bin/python", "-Bc", "import kit").has_only("undefined-symbol/host-version", says="_core")


def test_a_traceback_is_enough_where_the_words_are_unknown(shop):
    site = venv(shop)
    module = extension(shop, f"{site}/kit/_core.so")
    shop.write(
        f"{site}/kit/__init__.py",
        "try:\n    from . import _core\nexcept ImportError:\n    raise OSError('no') from None",
    )
    pip_install(shop, site, "kit")
    module.unlink()
    explained(shop, "venv/bin/python", "-Bc", "import kit").has_only("package-damaged/missing-file")


def test_a_bug_in_a_healthy_package_is_not_a_finding(shop):
    shop.write(f"{venv(shop)}/kit/__init__.py", "1 / 0")
    assert shop.doctor("explain", shop.run("venv/bin/python", "-Bc", "import kit").stderr).returncode == 2


def test_node_lacks_the_platform_package(shop):
    needs("node")
    folder = npm_install(shop, "kit", optionalDependencies={"@kit/linux-x64-gnu": "1", "@kit/linux-arm64-gnu": "1"})
    shop.write(f"{folder}/index.js", "require('@kit/linux-x64-gnu')")
    explained(shop, "node", "-e", "require('kit')").has_only("package-damaged/missing-package")


@pytest.mark.pinned
def test_a_library_left_in_an_asar_archive(shop):
    needs("node")
    vips = shop.library("libvips.so.8", defines("vips"))
    path = addon(shop, "resources/app.asar.unpacked/node_modules/kit/kit.node", "-Wl,--no-as-needed", vips)
    vips.unlink()
    shop.check(path).has_only("library-not-found/absent")
    index = json.dumps({"files": {"libvips.so.8": {"size": 0, "offset": "0"}}}, separators=(",", ":")).encode()
    (shop / "resources/app.asar").write_bytes(struct.pack("<4I", 4, len(index) + 8, len(index) + 4, len(index)) + index)
    shop.check(path).has_only("library-not-found/packaging", says="asarUnpack")


def test_dotnets_last_guess_is_not_followed(shop):
    needed = shop.library("gone/libneeded.so.1", defines("needed"))
    shop.library("libSkia.so", calls("draw", "needed"), needed)
    needed.unlink()
    message = (
        "Unable to load shared library 'libSkia' or one of its dependencies: liblibSkia: cannot open shared object file"
    )
    assert shop.report("explain", message).findings[0]["library"] == "libneeded.so.1"


@pytest.mark.pinned
@pytest.mark.parametrize(
    ("source", "compiler", "kind"),
    [
        ("int start() { return 0; }", "g++", "c-linkage"),
        ('__attribute__((visibility("hidden"))) int start(void) { return 0; }', "gcc", "not-exported"),
        ("int other;", "gcc", "entry-point"),
    ],
    ids=["mangled", "hidden", "absent"],
)
def test_dlsym_misses_a_function(shop, source, compiler, kind):
    path = shop.library("plug.so", source, cc=compiler)
    shop.report("explain", f"{path}: undefined symbol: start").has_only(f"undefined-symbol/{kind}")


def test_the_linkers_fixes_work(shop):
    shop.library("vendor/libacme.so", defines("acme"))
    shop.write("main.c", "int acme(void); int main(void) { return acme(); }")
    shop.write("plain.c", MAIN)
    for command in (["gcc", "plain.c", "-lacme"], ["gcc", "main.c"]):
        fix = explained(shop, *command, options=["--search", "vendor"]).findings[0]["fixes"][0]
        shop.must(*command, fix["flags"])


def test_a_symbol_that_binds_here_points_to_another_copy(shop):
    good = shop.library("lib/libline.so.8", defines("newer"))
    shop.library("bundle/libline.so.8", defines("older"))
    shop.program("app", calls("main", "newer"), good, "-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib")
    explained(shop, "env", "LD_LIBRARY_PATH=bundle", "./app").has_only(
        "undefined-symbol/shadowed", says="LD_LIBRARY_PATH"
    )


def test_dylds_reason_and_release_are_kept(shop):
    reason = "Reason: tried: '/a/libx.dylib' (no such file), '/b/libx.dylib' (code signature invalid)"
    finding = shop.report("explain", f"Library not loaded: @rpath/libx.dylib\n  {reason}").findings[0]
    assert finding["explanation"][0] == "dyld's reason: '/b/libx.dylib' (code signature invalid)"
    message = "dyld: Symbol not found: _f\n  Referenced from: /app (which was built for Mac OS X 10.13)"
    assert "10.13" in shop.report("explain", message).findings[0]["fixes"][0]["summary"]


def test_nixos_has_a_stub_for_a_loader(shop):
    root = shop.make_root()
    shop.program("root/nix/store/aaaa-stub-ld-x86_64", MAIN, "-static")
    shop.link("root/opt/ld.so", "/nix/store/aaaa-stub-ld-x86_64")
    shop.program("root/agent", MAIN, "-Wl,--dynamic-linker,/opt/ld.so")
    shop.check("/agent", "--root", root).has_only("interpreter-not-found/other-libc", says="nix-ld")
