"""Files that are found and turned down: bad-file, not-loadable and interpreter-not-found."""

import gzip
import os
import struct

import pytest
from workshop import GLIBC_LOADER, MAIN, MUSL_LOADER, ORIGIN, calls, defines, needs, runpath


@pytest.fixture
def app(shop):
    shop.program(
        "app", calls("main", "part"), shop.library("libpart.so", defines("part") + "char pad[90000] = {1};"), ORIGIN
    )
    return "./app"


@pytest.mark.parametrize(
    ("content", "cause", "says"),
    [
        (b"", "truncated", "empty"),
        (bytes(8192), "corrupt", "zeros"),
        (b"\x7fELF\2\1\1", "truncated", "cut short"),
        (b"INPUT(libpart.so.1 -lm)\n", "linker-script", "libpart.so.1"),
        (b"/* GROUP is only mentioned (here) */" * 3, "wrong-format", "text"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "lfs-pointer", "git lfs pull"),
        (b"../lib/libpart.so.1.2", "flattened-link", "libpart.so.1.2"),
        (b"XSym\n0012\n00ff\nlibpart.so.1\n" + b" " * 900, "flattened-link", "libpart.so.1"),
        (b"\xcf\xfa\xed\xfe" + bytes(99), "wrong-format", "Mach-O"),
        (b"MZ" + bytes(99), "wrong-format", "Windows"),
        (b"!<arch>\n" + bytes(99), "wrong-format", "static archive"),
        (b"<!DOCTYPE html><title>404</title>", "wrong-format", "web page"),
        (gzip.compress(b"x", mtime=0), "wrong-format", "gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.pinned
def test_something_else_under_the_librarys_name(shop, app, content, cause, says):
    shop.write("libpart.so", content)
    shop.starts(app).has_only(f"bad-file/{cause}", file="libpart.so", says=says)
    shop.opens("./libpart.so", host=shop.opener).has_only(f"bad-file/{cause}", file="libpart.so")


@pytest.mark.pinned
def test_a_flattened_link_is_made_again(shop, app):
    shop.move("libpart.so", "libpart.so.1.2")
    shop.write("libpart.so", "libpart.so.1.2")
    shop.starts(app).has_only("bad-file/flattened-link", cured=True)


@pytest.mark.parametrize(
    ("offset", "data", "kind"),
    [
        (5, b"\2", "bad-file/wrong-architecture"),
        (6, b"\2", "bad-file/corrupt"),
        (7, b"\6", "not-loadable/platform"),
        (8, b"\1", "bad-file/corrupt"),
        (12, b"\1", "bad-file/corrupt"),
        (16, b"\1", "bad-file/wrong-format"),
        (16, b"\2", "not-loadable/executable"),
        (20, b"\0", "bad-file/corrupt"),
        (54, b"\1", "bad-file/corrupt"),
        (56, b"\0", "bad-file/corrupt"),
        (64 + 56 + 8, b"\x10", "bad-file/corrupt"),
    ],
)
def test_each_check_of_the_header_in_the_loaders_words(shop, app, offset, data, kind):
    shop.patch("libpart.so", offset, data)
    assert shop.starts(app).has_only(kind, file="libpart.so")["loader_says"]


@pytest.mark.parametrize("size", [100, 5000, 60000])
def test_truncated(shop, app, size):
    os.truncate(shop / "libpart.so", size)
    shop.starts(app).has_only("bad-file/truncated", file="libpart.so")


def test_a_slipped_segment_is_named_before_the_tables_that_it_garbles(shop, app):
    # As on ARM, the second segment holds the dynamic section.
    shop.library("libpart.so", defines("part"), "-Wl,-z,noseparate-code")
    field = 64 + 56 + 8
    (offset,) = struct.unpack_from("<Q", (shop / "libpart.so").read_bytes(), field)
    shop.patch("libpart.so", field, struct.pack("<Q", offset - 200))
    shop.starts(app).has_only("bad-file/corrupt", says="not aligned alike")


def test_losing_only_the_section_headers_is_harmless(shop, app):
    os.truncate(shop / "libpart.so", (shop / "libpart.so").stat().st_size - 500)
    shop.starts(app).is_healthy()


@pytest.mark.parametrize("name", ["libpart.so", "app"])
@pytest.mark.pinned
def test_debug_only(shop, app, name):
    shop.must("objcopy", "--only-keep-debug", name, name)
    shop.check(app).has_only("bad-file/debug-only", file=name)
    assert shop.witness([app]).returncode != 0


@pytest.mark.pinned
def test_a_bad_file_hides_a_good_one(shop):
    shop.program(
        "app", calls("main", "part"), shop.library("good/libpart.so", defines("part")), runpath("$ORIGIN/good")
    )
    (shop / "bad/libpart.so").mkdir(parents=True)
    shop.env["LD_LIBRARY_PATH"] = shop / "bad"
    shop.starts("./app").has_only("bad-file/wrong-format", related="good/libpart.so", says="directory", cured=True)


@pytest.mark.pinned
def test_a_program_is_no_library(shop, app):
    shop.program("libpart.so", defines("part") + MAIN, "-pie", "-rdynamic")
    shop.starts(app).has_only("not-loadable/executable", file="libpart.so")
    shop.opens("./libpart.so").has_only("not-loadable/executable")


@pytest.mark.pinned
def test_nodlopen_forbids_only_dlopen(shop, app):
    shop.library("libpart.so", defines("part"), "-Wl,-z,nodlopen")
    shop.starts(app).is_healthy()
    shop.opens("./libpart.so").has_only("not-loadable/no-dlopen", cured=True)


def static_tls_library(shop, name, size, alignment=16):
    source = (
        f"static __thread char room[{size}] __attribute__((aligned({alignment}))); char *get(void) {{ return room; }}"
    )
    shop.library(name, source, "-ftls-model=initial-exec")
    return f"./{name}"


@pytest.mark.parametrize("with_libc", [False, True])
def test_an_audit_module_leaves_little_static_tls_for_the_start(shop, with_libc):
    source = "unsigned la_version(unsigned version) { return version; }"
    module = shop.library("audit.so", source, *[] if with_libc else ["-nostdlib"])
    room = 1696 if with_libc else 1840
    for size in (room, room + 16):
        shop.env.pop("LD_AUDIT", None)
        shop.program("app", MAIN, static_tls_library(shop, "big.so", size), ORIGIN)
        shop.starts("./app").is_healthy()
        shop.env["LD_AUDIT"] = module
        target = shop.starts("./app")
        assert (target["verdict"] == "loads") == (size == room)
    assert target.has_only("not-loadable/static-tls", cured=True).first_command == "unset LD_AUDIT"


def test_static_tls_to_the_byte(shop):
    verdicts = [shop.opens(static_tls_library(shop, "one.so", size))["verdict"] for size in (1664, 1712, 1713, 1800)]
    assert (verdicts[0], verdicts[-1]) == ("loads", "fails")
    shop.opens(static_tls_library(shop, "wide.so", 8, alignment=128)).has_only(
        "not-loadable/static-tls", says="aligned"
    )


@pytest.mark.pinned
def test_static_tls_is_one_pool_that_a_tunable_enlarges(shop):
    first, second = static_tls_library(shop, "first.so", 1000), static_tls_library(shop, "second.so", 1000)
    shop.opens(first, second).has_only("not-loadable/static-tls", file="second.so", cured=True)
    shop.env["GLIBC_TUNABLES"] = "glibc.rtld.optional_static_tls=0x1000"
    shop.opens(first, second).is_healthy()


@pytest.mark.pinned
def test_an_executable_stack_is_refused_from_glibc_2_41(shop):
    root = shop.make_root()
    loader = (shop / f"root{GLIBC_LOADER}").read_bytes()
    shop.library("root/core.so", defines("step"), "-Wl,-z,execstack")
    # This machine's loader is relabelled. test_releases.py has the real ones.
    for trace_of_later_release in (b"glibc.rtld.execstack", b"as tunable requires"):
        loader = loader.replace(trace_of_later_release, trace_of_later_release.upper())
    for release, kinds in ((b"40", []), (b"41", ["not-loadable/executable-stack"])):
        shop.write(f"root{GLIBC_LOADER}", loader)
        shop.patch(f"root{GLIBC_LOADER}", loader.index(b"release version 2.") + 18, release)
        assert shop.check("/core.so", "--root", root).kinds == kinds
    done = shop.doctor("check", "/missing.so", "--after", "/core.so", "--root", root)
    assert (done.returncode, "executable-stack" in done.stdout, "missing.so was not found" in done.stdout) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize("level", [2, 3, 4])
def test_cpu_level(shop, app, level):
    shop.library("libpart.so", defines("part"), f"-Wl,-z,x86-64-v{level}")
    is_supported = f"x86-64-v{level} (supported" in shop.must(GLIBC_LOADER, "--help")
    assert shop.starts(app).kinds == ([] if is_supported else ["not-loadable/cpu-level"])


@pytest.mark.pinned
def test_a_level_that_no_processor_has(shop, app):
    level_four = bytes.fromhex("028000c0 04000000 08")
    library = shop.library("libpart.so", defines("part"), "-Wl,-z,x86-64-v4")
    shop.patch(library, library.read_bytes().index(level_four) + 8, b"\x10")
    shop.starts(app).has_only("not-loadable/cpu-level")


@pytest.mark.pinned
def test_a_host_that_cannot_be_read(shop, app):
    shop.give_up_roots_rights()
    shop.program("host").chmod(0o111)
    shop.check("./libpart.so", "--host", "./host").has_only("bad-file/permission", file="host")


@pytest.mark.pinned
def test_noexec_mount(shop):
    shop.library("libpart.so", defines("part"))
    (shop / "mount").mkdir()
    shop.needs_right_to("unshare", "-m", "mount", "-t", "tmpfs", "none", "mount")
    shop.prefix = [
        "unshare",
        "-m",
        "sh",
        "-c",
        'mount -t tmpfs -o noexec none mount && cp libpart.so mount && exec "$@"',
        "sh",
    ]
    shop.opens("mount/libpart.so").has_only("not-loadable/noexec-mount")


@pytest.mark.pinned
def test_a_version_for_a_library_that_is_no_longer_needed(shop):
    needs("patchelf")
    shop.library(
        "user.so", calls("use", "f"), shop.library("libv.so", defines("f"), shop.versions("V1 { f; };")), ORIGIN
    )
    shop.must("patchelf", "--remove-needed", "libv.so", "user.so")
    assert "bad-file/corrupt" in shop.opens("./user.so").kinds


@pytest.mark.pinned
def test_a_library_that_is_too_old(shop):
    new = shop.library("libv.so", defines("f", "g"), shop.versions("V_9 { f; }; V_10 { g; } V_9;"))
    shop.program("app", calls("main", "f", "g"), new, ORIGIN)
    shop.library("libv.so", defines("f"), shop.versions("V_9 { f; };"))
    assert shop.starts("./app").has_only("version-not-found/too-old", says=["V_10", "is V_9"]).symbols == ["g"]


@pytest.mark.pinned
def test_a_loader_under_another_prefix(shop):
    shop.program("app", MAIN, "-Wl,--dynamic-linker,/builder/ld.so")
    shop.starts("./app").has_only("interpreter-not-found/absent", related=GLIBC_LOADER)


@pytest.mark.pinned
def test_a_program_for_the_other_libc(shop):
    needs(MUSL_LOADER)
    root = shop.make_root()
    shop.program("root/app", MAIN, cc="musl-gcc")
    shop.starts("/app", root=root).has_only("interpreter-not-found/other-libc", says="musl")


@pytest.mark.pinned
def test_a_program_for_another_processor(shop):
    root = shop.make_root()
    shop.program("root/app", MAIN, cc="aarch64-linux-gnu-gcc")
    shop.check("/app", "--root", root).has_only("interpreter-not-found/wrong-architecture", says="aarch64")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("#!/bin/sh\r", "Windows"),
        ("#!/usr/bin/env sh\r", "Windows"),
        ("#!/no/such/sh", "#!/usr/bin/sh"),
        ("#!/usr/bin/env nothing-here", "PATH"),
        ("#!/usr/bin/env true now", "-S"),
        ("#!./script", "never"),
    ],
)
@pytest.mark.pinned
def test_a_script_without_its_interpreter(shop, line, says):
    shop.write("script", f"{line}\nexit 0\n", mode=0o755)
    shop.starts("./script").has_only("interpreter-not-found/script", file="script", says=says)


def test_a_script_is_as_healthy_as_its_interpreter(shop, app):
    shop.env["PATH"] += f":{shop.dir}"
    shop.write("script", "#!/usr/bin/env -S X=1 app -x\n", mode=0o755)
    assert [each["name"] for each in shop.starts("./script").is_healthy()["objects"]][:3] == [
        "script",
        "app",
        "libpart.so",
    ]
    shop.remove("libpart.so")
    shop.starts("./script").has_only("library-not-found/absent", file="app")
