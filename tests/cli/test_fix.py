"""`fix`: every fixed file is then given to the real loader."""

import os
import resource
from pathlib import Path

import pytest
from workshop import MUSL_LOADER, calls, defines, needs, rpath, runpath

CHECKS_AT_LOAD = (
    "int answer(void); __attribute__((constructor)) static void start(void) { if (answer() != 42) __builtin_trap(); }"
)


@pytest.fixture
def ext(shop):
    shop.library("rt/librt9.so", "int answer(void) { return 42; }")
    return shop.library("ext.so", CHECKS_AT_LOAD)


def files_in(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def test_a_missing_link_is_added_relative_to_origin(shop, ext):
    before = ext.read_bytes()
    assert shop.must_fix(ext, "--output", "fixed.so")["written"] == str(shop / "fixed.so")
    assert ext.read_bytes() == before
    for name in ("fixed.so", "rt"):
        shop.move(name, f"moved/{name}")
    assert shop.opens("moved/fixed.so").is_healthy()["objects"][0]["needs"][-1]["name"] == "librt9.so"


def test_a_copy_elsewhere_keeps_its_libraries(shop, ext):
    shop.library(
        "ext.so",
        CHECKS_AT_LOAD + calls("use", "own"),
        shop.library("own/libown.so", defines("own")),
        runpath("$ORIGIN/own"),
    )
    shop.must_fix(ext, "-o", shop.place("far/away/ext.so"))
    shop.opens("far/away/ext.so").is_healthy()


@pytest.mark.parametrize("kind", [["-pie"], ["-no-pie"]])
@pytest.mark.parametrize("cc", ["gcc", "musl-gcc"])
def test_a_mangled_search_path_is_corrected(shop, cc, kind):
    needs(MUSL_LOADER)
    shop.program(
        "bin/app",
        calls("main", "f"),
        shop.library("lib/libf.so", defines("f"), cc=cc),
        rpath("/keep", "RIGIN/../lib"),
        *kind,
        cc=cc,
    )
    assert shop.must_fix("bin/app", "-o", "bin/new")["edits"] == ["set the RPATH to /keep:$ORIGIN/../lib"]
    shop.starts("bin/new").is_healthy()


def test_the_needs_of_its_libraries_are_met_too(shop):
    inner = shop.library("deep/libinner.so", defines("inner"))
    shop.program(
        "app",
        calls("main", "outer"),
        shop.library("lib/libouter.so", calls("outer", "inner"), inner),
        "-Wl,-rpath-link,deep",
    )
    shop.must_fix("./app", "-o", "new")
    shop.starts("./new").is_healthy()


def test_a_build_path_is_replaced(shop):
    library = shop.library("out/libv.so", defines("f"), shop.versions("V1 { f; };"), soname="")
    shop.program("dist/app", calls("main", "f"), library)
    shop.move("out/libv.so", "dist/libv.so")
    shop.must_fix("dist/app", "--in-place")
    assert shop.starts("dist/app").is_healthy().via_of("libv.so") == "RUNPATH"


def test_an_executable_stack_is_cleared_only_if_needless(shop):
    nested = "int apply(int (*)(void)); int use(int x) { int get(void) { return x; } return apply(get); } int apply(int (*f)(void)) { return f(); }"
    shop.env["GLIBC_TUNABLES"] = "glibc.rtld.execstack=2"  # Or else no such copy loads from glibc 2.41 on.
    for source, flags in ((defines("f"), "RW "), (nested, "RWE")):
        shop.must_fix(shop.library("libf.so", source, "-Wl,-z,execstack"), "-o", "new.so")
        assert flags in next(line for line in shop.must("readelf", "-lW", "new.so").splitlines() if "GNU_STACK" in line)
        shop.opens("./new.so")


def test_a_copy_that_would_still_fail_is_not_kept(shop, ext):
    shop.library("ext.so", CHECKS_AT_LOAD + calls("use", "nowhere_at_all"))
    shop.copy(ext, "earlier.so")
    before = files_in(shop.dir)
    for words in (["-o", "earlier.so"], ["--in-place"]):
        done = shop.doctor("fix", ext, *words)
        assert (done.returncode, "would still fail" in done.stdout, "nowhere_at_all" in done.stdout) == (1, True, True)
    assert files_in(shop.dir) == before


def test_a_dry_run_prints_the_plan(shop, ext):
    before = files_in(shop.dir)
    done = shop.doctor("fix", ext, "--dry-run", "--in-place")
    assert (done.returncode, "add librt9.so" in done.stdout, "$ORIGIN/rt" in done.stdout) == (0, True, True)
    assert files_in(shop.dir) == before


def test_a_copy_that_cannot_be_judged_is_not_called_checked(shop):
    shop.copy(shop.library("libplain.so", defines("plain")), "ld-other.so")
    app = shop.program("app", "int main(void) { return 0; }", f"-Wl,--dynamic-linker={shop / 'ld-other.so'}")
    done = shop.doctor("fix", app, "--add-path", "/opt/lib", "--output", "edited")
    assert (done.returncode, "unknown" in done.stdout, "(checked)" in done.stdout) == (0, True, False), done


def test_in_place_keeps_backup_mode_links_and_the_cache(shop, ext):
    before = ext.read_bytes()
    ext.chmod(0o750)
    os.link(ext, shop.place("cache/ext.bin"))
    shop.link("alias.so", "ext.so")
    shop.write("ext.so.orig", "an older backup")
    backup = Path(shop.must_fix("./alias.so", "--in-place")["backup"])
    shop.opens("./alias.so").is_healthy()
    assert (backup.read_bytes(), (shop / "cache/ext.bin").read_bytes()) == (before, before)
    assert ((shop / "alias.so").is_symlink(), ext.stat().st_mode & 0o7777) == (True, 0o750)
    assert (shop / "ext.so.orig").read_text() == "an older backup"
    assert shop.must_fix(ext, "--in-place") == {"edits": [], "written": None, "backup": None, "obstacle": None}


def test_in_place_inside_a_root(shop):
    root = shop.make_root()
    shop.program("root/usr/bin/app", calls("main", "f"), shop.library("root/opt/f/libf.so", defines("f")))
    assert shop.must_fix("/usr/bin/app", "--root", root, "--in-place")["edits"] == ["set the RUNPATH to /opt/f"]
    shop.starts("/usr/bin/app", root=root).is_healthy()


def test_a_full_disk_leaves_the_original_whole(shop, ext):
    before = files_in(shop.dir)
    done = shop.doctor(
        "fix", ext, "--in-place", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    )
    assert (done.returncode, "Nothing was changed" in done.stderr, files_in(shop.dir)) == (2, True, before)


@pytest.mark.parametrize("call", ["write", "fsync", "link", "rename"])
def test_a_kill_leaves_the_original_whole(shop, ext, call):
    before = ext.read_bytes()
    shop.use_strace("-e", f"inject=/^{call}(at2?)?$:signal=KILL")
    assert shop.doctor("fix", ext, "--in-place").returncode == -9
    assert ext.read_bytes() == before


@pytest.mark.parametrize(
    "words", [[], ["-o", "ext.so"], ["-o", "rt"], ["-o", "no/such/dir/x.so"], ["-o", "x.so", "--in-place"]]
)
def test_bad_destinations(shop, ext, words):
    before = files_in(shop.dir)
    assert (shop.doctor("fix", ext, *words).returncode, files_in(shop.dir)) == (2, before)


def test_what_is_no_library_cannot_be_fixed(shop):
    assert shop.doctor("fix", shop.write("text.so", "text"), "-o", "new.so").returncode == 1


def test_python_opens_the_fixed_nccl(shop, underlinked_nccl):
    needs("/usr/bin/python3")
    opens = ["/usr/bin/python3", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])"]
    assert shop.run(*opens, underlinked_nccl).returncode == 1
    shop.must_fix(underlinked_nccl, "-o", "libnccl.so")
    shop.must(*opens, "./libnccl.so")


def test_installed_libraries_survive_a_new_search_path(shop):
    """LIBDOCTOR_REWRITES=1000 takes more."""
    found = sorted(path for path in Path("/usr/lib/x86_64-linux-gnu").glob("lib*.so.*") if not path.is_symlink())
    small = [path for path in found if path.stat().st_size < 600_000 or "LIBDOCTOR_REWRITES" in os.environ]
    rewritten = 0
    for library in small:
        if (
            rewritten == int(os.environ.get("LIBDOCTOR_REWRITES", 100))
            or shop.run(shop.opener, shop.copy(library, "plain.so")).returncode
        ):
            continue
        assert "/added" in shop.must_fix("./plain.so", "--add-path", "/added", "-o", "new.so")["edits"][0], library
        assert shop.run(shop.opener, "./new.so").returncode == 0, library
        exports = [shop.nm("-D", "--defined-only", "--format=just-symbols", path) for path in (library, "new.so")]
        assert exports[0] == exports[1], library
        shop.remove("new.so")
        rewritten += 1
    assert rewritten >= min(100, len(small) // 2)
