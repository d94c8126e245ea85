"""A fixed file moves no address, and survives what a packager does to it. LIBDOCTOR_SEEDS=0:1000 tries more."""

import random
import re
import resource
import struct

import pytest
from workshop import FIXTURES, IS_SANITIZED, ORIGIN, calls, defines, needs, rpath, runpath, seeds

SEEDS = seeds(12)
LINKERS = {"bfd": "ld.bfd", "gold": "ld.gold", "lld": "ld.lld-19", "mold": "mold"}
MODES = ["-pie", "-no-pie", "-shared"]
OPTIONS = [
    "-O2",
    "-Wl,-z,now",
    "-Wl,-z,norelro",
    "-Wl,--gc-sections",
    "-Wl,--build-id=none",
    "-Wl,--hash-style=both",
    "-Wl,-z,max-page-size=65536",
    "-rdynamic",
]
NEWER_OPTIONS = ["-Wl,-z,noseparate-code", "-Wl,-z,pack-relative-relocs"]
SELF_CHECK = (FIXTURES / "self_check.c").read_text()
ANSWER = "int answer(void) { return 42; }"


def linked_by(shop, linker):
    needs(LINKERS[linker])
    shop.link(f".{linker}/ld", shop.must("sh", "-c", f"command -v {LINKERS[linker]}").strip())
    return f"-B{shop / f'.{linker}'}"


def addresses(shop, path):
    return sorted(line for line in shop.nm("--defined-only", path).splitlines() if "__abi_tag" not in line)


def line_of(shop, path, symbol):
    address = next(line.split()[0] for line in addresses(shop, path) if line.endswith(f" {symbol}"))
    return shop.must("addr2line", "-e", path, address)


def build_with_faults(shop, chance, linker, mode):
    """Builds ./file, which cannot load. Returns the command that puts it to use."""
    options = OPTIONS + ([] if linker == "gold" else NEWER_OPTIONS[: 1 if linker == "mold" else 2])
    flags = [linked_by(shop, linker), mode, "-g", *chance.sample(options, chance.randrange(4))]
    faults = ["off-path", "mangled-path", "build-path"] + ["missing-links"] * (mode == "-shared")
    fault = chance.choice(faults)
    source = SELF_CHECK + ("" if mode == "-shared" else calls("main", "probe"))
    soname = "" if fault == "build-path" else None
    library = shop.library("lib/libanswer.so", ANSWER, shop.versions("V1 { answer; };"), soname=soname)
    if fault == "missing-links":
        more = [f"more{number}" for number in range(chance.choice([1, 9]))]
        for name in more:
            shop.library(f"lib/lib{name}.so", defines(name))
        source += calls("use", *more)
    else:
        flags += [library, *[chance.choice([rpath, runpath])("/keep", "RIGIN/lib")] * (fault == "mangled-path")]
    shop.program("file", source, *flags, *["-Wl,-z,execstack"] * (chance.random() < 0.2))
    if fault == "build-path":
        shop.move("lib/libanswer.so", "libanswer.so")
    if mode != "-shared":
        return []
    opens = "#include <dlfcn.h>\nint main(int n, char **v) { void *h = dlopen(v[1], RTLD_NOW);"
    return [shop.program("user", opens + ' return !h ? 1 : ((int (*)(void))dlsym(h, "probe"))(); }')]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_linker_mode_and_edit(shop, seed):
    needs("strip", "llvm-strip-19", "patchelf")
    chance = random.Random(seed)
    user = build_with_faults(shop, chance, list(LINKERS)[seed % 4], MODES[seed % 3])
    assert shop.witness([*user, "./file"]).returncode != 0
    shop.must_fix("./file", "-o", "once")
    shop.must_fix("./once", "--add-path", "/" + "long" * chance.choice([1, 900]), "-o", "twice")

    for fixed in ("once", "twice"):
        assert addresses(shop, fixed) == addresses(shop, "file")
        assert shop.run("readelf", "--all", "--wide", fixed).stderr == shop.run("readelf", "-aW", "file").stderr
        shop.must("objcopy", "--only-keep-debug", fixed, "debug")
        assert line_of(shop, "debug", "probe") == line_of(shop, fixed, "probe") == line_of(shop, "file", "probe")
        for tool in (["true"], ["strip"], ["llvm-strip-19"], ["patchelf", "--add-needed", "libm.so.6"]):
            done = shop.run(*tool, shop.copy(fixed, "packaged"))
            assert (done.returncode, done.stderr) == (0, ""), tool
            # patchelf itself moves the headers of any file.
            assert shop.witness([*user, "./packaged"]).returncode in (0, 2 * ("patchelf" in tool)), (fixed, tool)
            assert shop.check("./packaged")["verdict"] == "loads", (fixed, tool)
            assert "patchelf" in tool or shop.nm("-D", "packaged") == shop.nm("-D", "file")


@pytest.mark.parametrize("linker", LINKERS)
def test_a_library_with_next_to_no_headers(shop, linker):
    shop.library("lib/libanswer.so", ANSWER)
    shop.library("file", calls("use", "answer"), "-nostdlib", "-Wl,--build-id=none", linked_by(shop, linker))
    shop.must_fix("./file", "-o", "fixed")
    for tool in (["strip"], ["patchelf", "--add-needed", "libm.so.6"]):
        shop.must(*tool, shop.copy("fixed", "packaged"))
        shop.opens("./packaged").is_healthy()


def test_another_processor_and_word_size(shop):
    needs("qemu-aarch64", "/lib/ld-linux.so.2")
    cross = {"cc": "aarch64-linux-gnu-gcc"}
    for name in ("ld-linux-aarch64.so.1", "libc.so.6"):
        shop.copy(f"/usr/aarch64-linux-gnu/lib/{name}", f"root/lib/{name}")
    library = shop.library("root/app/lib/libanswer.so", ANSWER, **cross)
    shop.program("root/app/file", SELF_CHECK + calls("main", "probe"), library, **cross)
    shop.must_fix("/app/file", "--root", "root", "--in-place")
    shop.must("aarch64-linux-gnu-strip", "root/app/file")
    shop.must("qemu-aarch64", "-L", "root", "root/app/file")

    start = 'int answer(void); void _start(void) { __asm__("int $0x80" :: "a"(1), "b"(answer())); }'
    narrow = ["-m32", "-nostdlib"]
    shop.program("narrow", start, shop.library("lib32/libanswer.so", ANSWER, *narrow), *narrow)
    shop.must_fix("./narrow", "-o", "fixed")
    shop.must("strip", "fixed")
    assert shop.run("./fixed").returncode == 42


@pytest.fixture
def app(shop):
    library = shop.library("lib/libanswer.so", ANSWER)
    return shop.program("app", SELF_CHECK + calls("main", "probe"), library)


@pytest.mark.parametrize("mode", ["-pie", "-no-pie"])
def test_a_file_that_patchelf_has_changed(shop, mode):
    needs("patchelf")
    app = shop.program("app", calls("main", "f"), shop.library("lib/libf.so", defines("f")), mode)
    shop.must("patchelf", "--set-rpath", "/elsewhere", app)
    shop.must_fix(app, "-o", "fixed")
    shop.starts("./fixed").is_healthy()


def test_appended_data_is_never_moved(shop, app):
    app.write_bytes(app.read_bytes() + b"PAYLOAD")
    done = shop.doctor("fix", app, "-o", "fixed")
    assert (done.returncode, "7 bytes of data are appended" in done.stdout) == (1, True)
    assert not (shop / "fixed").exists()

    library = shop.library("libstack.so", defines("f"), "-Wl,-z,execstack")
    library.write_bytes(library.read_bytes() + b"PAYLOAD")
    shop.must_fix(library, "-o", "fixed")
    assert (shop / "fixed").read_bytes().index(b"PAYLOAD") == library.stat().st_size - 7 > 0


def test_lost_rights_are_named(shop, app):
    shop.needs_right_to("chown", "1234:1234", app)
    app.chmod(0o4755)
    assert "chmod 4755" in shop.doctor("fix", app, "-o", "copy").stdout
    said = shop.doctor("fix", app, "--add-path", "/first", "--in-place").stdout
    assert ("not kept" in said, app.stat().st_uid, app.stat().st_mode & 0o7777) == (False, 1234, 0o4755)
    shop.prefix = ["setpriv", "--bounding-set", "-chown"]
    said = shop.doctor("fix", app, "--add-path", "/second", "--in-place").stdout
    assert ("chown 1234:1234" in said, "chmod 4755" in said, app.stat().st_mode & 0o7777) == (True, True, 0o755)


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs far more address space")
def test_one_copy_of_the_file_is_all_the_memory_it_needs(shop):
    size = 100 << 20
    shop.library("lib/libanswer.so", ANSWER)
    shop.library("big.so", f'__asm__(".data; .space {size}, 1; .text");' + calls("use", "answer"))
    limit = size * 3 // 2
    shop.must_fix(
        "./big.so",
        "--jobs",
        "1",
        "-o",
        "new.so",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit,) * 2),
    )
    shop.opens("./new.so").is_healthy()


def patch_last_load(shop, path, offset, value):
    data = (shop / path).read_bytes()
    headers = [64 + 56 * index for index in range(struct.unpack_from("<H", data, 56)[0])]
    last = [header for header in headers if struct.unpack_from("<I", data, header) == (1,)][-1]
    shop.patch(path, last + offset, struct.pack("<Q", value(struct.unpack_from("<QQ", data, last + 32))))


@pytest.mark.pinned
def test_zeroed_data_that_no_segment_loads(shop):
    source = "volatile char zeroed[{0}]; int main(void) {{ zeroed[{0} - 1] = 1; return 0; }}"
    for size, crashes in ((70000, True), (8, False)):
        shop.program("app", source.format(size), ORIGIN)
        patch_last_load(shop, "app", 40, lambda sizes: sizes[0])
        target = shop.starts("./app")
        assert target.kinds == ["bad-file/corrupt"] * crashes
        shop.texts = [re.sub(r"\d+ bytes|0x\w+", "N", text) for text in shop.texts]
