"""What loads and then misbehaves, with small stand-ins. Each fault has a healthy twin that must stay silent."""

import pytest
from workshop import CUDA, MAIN, ORIGIN, calls, defines, needs, runpath

MKL_LAYERS = {
    "rt": ["dgemm_", "mkl_free"],
    "intel_lp64": ["dgemm_", "mkl_free"],
    "intel_ilp64": ["dgemm_", "mkl_free"],
    "sequential": ["mkl_blas_run"],
    "gnu_thread": ["mkl_blas_run"],
    "core": ["mkl_serv_lock"],
}


def link(shop, *libraries, main=MAIN):
    shop.program("app", main, *libraries, ORIGIN, "-Wl,-rpath-link,.")
    return shop.check("./app")


def cure_works(shop, finding):
    """The program misbehaves for real, and stops doing so under the verified fix."""
    assert shop.witness(["./app"]).returncode != 0
    assert shop.witness(["./app"], first=finding.cures[0]["command"]).returncode == 0
    shop.check("./app", env=finding.cures[0]["env"]).is_healthy()


def mkl(shop, line):
    """A word such as core.3 names a layer and its version."""
    words = [(word + ".2").split(".")[:2] for word in line.split()]
    return [shop.library(f"libmkl_{layer}.so.{version}", defines(*MKL_LAYERS[layer])) for layer, version in words]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("rt intel_lp64 sequential core", "at exit"),
        ("intel_lp64 sequential core rt", "libmkl_intel_lp64.so.2 is loaded first"),
        ("intel_ilp64 intel_lp64 sequential core", "two interface layers"),
        ("intel_lp64 sequential gnu_thread core", "two threading layers"),
        ("intel_lp64 sequential core.3", "different versions"),
        ("rt rt.3", "different versions"),
    ],
)
def test_mkl_linked_wrongly(shop, line, says):
    link(shop, *mkl(shop, line), main=calls("main", "dgemm_")).has_only("runtime-conflict/mkl", says=[says, "-lmkl_rt"])


@pytest.mark.parametrize("line", ["rt", "intel_lp64 sequential core", "intel_ilp64 gnu_thread core"])
def test_mkl_linked_well(shop, line):
    link(shop, *mkl(shop, line), main=calls("main", "dgemm_")).is_healthy()


@pytest.mark.pinned
def test_layers_of_two_releases_lack_symbols_for_one_reason(shop):
    interface = shop.library("libmkl_intel_lp64.so.2", calls("dgemm_", "mkl_serv_old", "inflate"))
    target = link(shop, interface, *mkl(shop, "sequential core.3"), "-Wl,--allow-shlib-undefined")
    assert target.kinds == ["undefined-symbol/removed", "runtime-conflict/mkl"]


def test_conflicts_are_judged_per_scope(shop):
    shop.library("single.so", calls("a", "dgemm_"), *mkl(shop, "rt"), ORIGIN)
    shop.library("layered.so", calls("b", "dgemm_"), *mkl(shop, "intel_lp64 sequential core"), ORIGIN)
    assert "runtime-conflict/mkl" not in [
        note.kind for note in shop.opens("./single.so", "./layered.so").is_healthy().notes
    ]
    assert "runtime-conflict/mkl" in [
        note.kind for note in shop.opens("+./single.so", "./layered.so").is_healthy().notes
    ]


@pytest.mark.pinned
def test_two_openmp_runtimes(shop):
    pool = "static int threads; int {} (void) {{ return ++threads; }}".format
    gnu = shop.library("libgnu.so", pool("GOMP_parallel"))
    llvm = shop.library("libllvm.so", pool("GOMP_parallel") + "int __kmpc_fork_call(void) { return ++threads; }")
    left = shop.library("libleft.so", calls("left", "GOMP_parallel"), gnu, ORIGIN)
    right = shop.library("libright.so", calls("right", "__kmpc_fork_call"), llvm, ORIGIN)
    main = "int left(void), right(void); int main(void) { left(); return right() != 2; }"
    cure_works(
        shop,
        link(shop, left, right, main=main).has_only("runtime-conflict/openmp", says="app -> libright.so -> libllvm.so"),
    )
    shop.remove("libgnu.so")
    shop.link("libgnu.so", "libllvm.so")
    shop.starts("./app").is_healthy()


@pytest.mark.parametrize(
    ("cause", "marker", "names"),
    [
        ("blas", "dgemm_", ("libfast.so", "libplain.so")),
        ("mpi", "MPI_Init", ("libone.so", "libother.so")),
        ("cxx-runtime", "__cxa_throw", ("libc++abi.so.9", "libstdc++.so.9")),
    ],
)
@pytest.mark.pinned
def test_rivals_count_only_if_they_cross_bind(shop, cause, marker, names):
    def build(tags):
        users = []
        for number, (name, tag) in enumerate(zip(names, tags, strict=True)):
            runtime = shop.library(name, defines(marker), shop.versions(f"{tag} {{ *; }};"))
            users.append(shop.library(f"lib{'ab'[number]}.so", calls(f"use{number}", marker), runtime, ORIGIN))
        return link(shop, *users)

    assert build(["V", "V"]).has_only(f"runtime-conflict/{cause}").symbols == [marker]
    build(["V", "W"]).is_healthy()


@pytest.mark.pinned
def test_twins_that_are_in_no_table(shop):
    names = [f"query{number}" for number in range(30)]
    one, other = shop.library("libalpha.so", defines(*names)), defines(*names, "extra", result=1)
    link(shop, one, shop.library("libbeta.so", other)).has_only("runtime-conflict/twins", says="30 names")
    link(shop, shop.library("libbeta.so", other, one, ORIGIN), one).is_healthy()


@pytest.mark.parametrize(("tags", "says"), [("VV", "do not keep them apart"), ("VW", "versions keep them apart")])
@pytest.mark.pinned
def test_two_versions(shop, tags, says):
    old, new = (
        shop.library(f"libzip{n}.so.{n}", defines("zip_open", "zip_read"), shop.versions(f"{tag} {{ *; }};"))
        for n, tag in enumerate(tags, 1)
    )
    target = link(shop, new, shop.library("libreader.so", calls("read_all", "zip_open"), old, ORIGIN))
    target.has_only("duplicate-library/two-versions", says=[says, "app -> libreader.so -> libzip1.so.1"])


@pytest.mark.pinned
def test_two_copies(shop):
    names = ("liblog.so.1", "liblog-0a1b2c3d.so.1.0.0")
    copies = [shop.library(name, defines("log_write", result=len(name))) for name in names]
    link(shop, *copies).has_only("duplicate-library/two-copies")
    link(shop, copies[0], shop.library("liblog.so.2", defines("unrelated"))).is_healthy()


WHOLE = "int db_open(void) { return 1; } int db_get(void) { return 1; } int db_close(void) { return 1; } int db_scan(int h) { return h != 1; }"
PART = "int db_open(void) { return 2; } int db_get(void) { return 2; } int db_close(void) { return 2; }"
USES_DB = "int db_open(void), db_get(void), db_close(void), db_scan(int); int main(void) { db_get(); db_close(); return db_scan(db_open()); }"


@pytest.mark.pinned
def test_an_api_split_between_libraries(shop):
    whole, part = shop.library("libstore.so", WHOLE), shop.library("libsuite.so", PART)
    cure_works(
        shop,
        link(shop, part, whole, main=USES_DB).has_only(
            "symbol-conflict/split-api", says=["db_scan", "-l:libstore.so -l:libsuite.so"]
        ),
    )
    link(shop, whole, part, main=USES_DB).is_healthy()


def test_an_api_split_between_the_program_and_a_library(shop):
    whole = shop.library("libstore.so", WHOLE)
    assert (
        "db_open" in link(shop, whole, main=PART + USES_DB).has_only("symbol-conflict/split-api", cured=False).symbols
    )
    link(shop, whole, main="int db_get(void) { return 2; }" + USES_DB).is_healthy()


@pytest.mark.pinned
def test_a_stranger_takes_a_librarys_own_call(shop):
    stranger = shop.library("libstranger.so", "int checksum(void) { return 1; }")
    source = defines("checksum") + calls("verify", "checksum")
    main = calls("main", "verify")
    cure_works(
        shop,
        link(shop, stranger, shop.library("libown.so", source), main=main).has_only(
            "symbol-conflict/hijacked", file="libown.so"
        ),
    )
    link(shop, stranger, shop.library("libown.so", source, "-Wl,-Bsymbolic"), main=main).is_healthy()


def test_the_same_objects_under_two_names_are_no_hijack(shop):
    source = "int valid(void) { return ANSWER; }" + calls("prefix", "valid")
    first = shop.library("librange.so", source, "-DANSWER=0")
    link(shop, first, shop.library("libvalidity.so", source, "-DANSWER=0")).is_healthy()
    link(shop, first, shop.library("libvalidity.so", source, "-DANSWER=1")).has_only("symbol-conflict/hijacked")


def test_no_fix_is_offered_that_only_swaps_the_victim(shop):
    sources = {
        name: f"int helper(void) {{ return {len(name)}; }}" + calls(name, "helper") for name in ("left", "right")
    }
    both = [shop.library(f"lib{name}.so", source) for name, source in sources.items()]
    link(shop, *both).has_only("symbol-conflict/hijacked", cured=False)


def test_intended_overrides_are_silent(shop):
    base = shop.library("libbase.so", defines("hook") + calls("base", "hook"))
    link(shop, base, main=defines("hook") + MAIN).is_healthy()
    link(shop, shop.library("libtop.so", defines("hook") + calls("top", "base"), base, ORIGIN)).is_healthy()
    inline = (
        "#include <map>\ninline int &one() { static int n; return n; } int %s() { return std::map<int, int>()[one()]; }"
    )
    link(shop, *(shop.library(f"lib{name}.so", inline % name, cc="g++") for name in ("left", "right"))).is_healthy()
    link(shop, base)
    shop.check("./app", env={"LD_PRELOAD": shop.library("libspy.so", defines("hook"))}).is_healthy()


@pytest.mark.parametrize("size", [2, 16])
@pytest.mark.pinned
def test_a_copied_variable_changed_size(shop, size):
    link(
        shop,
        shop.library("libt.so", "int table[4];"),
        "-fno-pic",
        "-no-pie",
        main="extern int table[]; int main(void) { return table[0]; }",
    ).is_healthy()
    shop.library("libt.so", f"int table[{size}];")
    shop.starts("./app").has_only("symbol-conflict/size-mismatch", says=f"had 16 bytes, and now has {4 * size}")
    assert ("different size" in shop.run("./app").stderr) == (size > 4)


def driver(shop, directory, is_real):
    body = '__asm__(".text; .skip 90000, 0x90");' if is_real else ""
    return shop.library(f"{directory}/libcuda.so.1", defines("cuInit", "cuDeviceGet") + body)


@pytest.mark.pinned
def test_a_stub_in_place_of_the_driver(shop):
    shop.program("app", calls("main", "cuInit"), driver(shop, "real", True), runpath("$ORIGIN/real"))
    shop.starts("./app").is_healthy()
    shop.env["LD_LIBRARY_PATH"] = driver(shop, "aids", False).parent
    shop.starts("./app").has_only("stub-library/cuda", file="aids/libcuda.so.1", cured=True)


@pytest.mark.parametrize("name", ["libcudart.so.12", "libwith-static-cudart.so"])
def test_a_stub_that_would_be_opened_by_name(shop, name):
    opener = '#include <dlfcn.h>\nint start(void) { return !dlopen("libcuda.so.1", RTLD_NOW); }'
    driver(shop, "aids", False)
    link(shop, shop.library(name, opener, runpath("$ORIGIN/aids")), main=calls("main", "start"))
    shop.starts("./app").has_only("stub-library/cuda", says=f"{name} opens it by name")
    link(shop, shop.library(name.replace("cudart", "other"), defines("start"), runpath("$ORIGIN/aids"))).is_healthy()


def test_nvidias_own_stub(shop):
    needs(CUDA / "lib64/stubs/libcuda.so", CUDA / "lib64/libnccl.so", installable=False)
    shop.env["LD_LIBRARY_PATH"] = shop.copy(CUDA / "lib64/stubs/libcuda.so", "aids/libcuda.so.1").parent
    shop.check(CUDA / "lib64/libnccl.so").has_only("stub-library/cuda", cured=True)


@pytest.mark.pinned
def test_underlinked_is_a_warning_only_for_the_target(shop):
    bringer = shop.library(
        "libpic.so", calls("pic", "squeeze"), shop.library("libsqueeze.so", defines("squeeze")), ORIGIN
    )
    sloppy = shop.library("libsloppy.so", calls("sloppy", "pic", "squeeze"), bringer, ORIGIN)
    shop.opens("./libsloppy.so").has_only(
        "underlinked/borrowed", related="libsqueeze.so", says=["libpic.so happens", "-lsqueeze"]
    )
    assert [note.kind for note in link(shop, sloppy, main=calls("main", "sloppy")).is_healthy().notes] == [
        "underlinked/borrowed"
    ]


@pytest.mark.pinned
def test_an_unused_library_is_a_note(shop):
    target = link(
        shop,
        shop.library("libused.so", defines("used")),
        shop.library("libidle.so", defines("idle")),
        main=calls("main", "used"),
    )
    assert [(note.kind, note["library"]) for note in target.is_healthy().notes] == [("unused-library", "libidle.so")]
    assert ["libidle.so" in shop.doctor("./app", *flags).stdout for flags in ([], ["-v"])] == [False, True]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("lib", "relative"),
        ("/usr/lib:", "relative"),
        ("$ORIGIN/open", "world-writable"),
        ("$ORIGIN/open/unmade", "world-writable"),
    ],
)
@pytest.mark.pinned
def test_an_unsafe_search_path(shop, entry, cause):
    (shop / "open").mkdir()
    (shop / "open").chmod(0o1777)
    library = shop.library("libf.so", defines("f"), runpath(entry))
    shop.opens("./libf.so").has_only(f"unsafe-search-path/{cause}")
    assert [note.kind for note in link(shop, library, main=calls("main", "f")).is_healthy().notes] == [
        f"unsafe-search-path/{cause}"
    ]


def test_a_program_with_the_drivers_soname_is_no_stub(shop):
    shop.starts(shop.program("app", MAIN, "-Wl,-soname,libcuda.so.1")).is_healthy()


def two_with(shop, first, second):
    """Each uses its own helper, and lies at other addresses than the other."""
    uses = "int %s(void) { return (int)(long)helper(); }"
    padding = 'const char *more(void) { return "more"; }'
    sources = {"left": first + uses % "left", "right": padding + second + uses % "right"}
    return link(shop, *(shop.library(f"lib{name}.so", source, "-O1") for name, source in sources.items()))


@pytest.mark.parametrize(
    ("source", "one", "other"),
    [
        ('int puts(const char *); int helper(void) { return puts("text") + %s; }', "1000", "2000"),
        ('const char *helper(void) { return "%s"; }', "1.0", "2.0"),
        ("int limit = %s; int helper(void) { return limit; }", "1", "2"),
        ("int table[%s]; int helper(void) { return table[0]; }", "4", "8"),
        ('const char *word = "%s"; int helper(void) { return *word; }', "one", "two"),
    ],
)
def test_the_same_code_in_two_libraries_is_a_note(shop, source, one, other):
    notes = two_with(shop, source % one, source % one).is_healthy().notes
    assert "symbol-conflict/hijacked" in [note.kind for note in notes]
    two_with(shop, source % one, source % other).has_only("symbol-conflict/hijacked")


def test_equal_variables_alone_are_no_proof_of_the_same_code(shop):
    source = "int verbose; static int helper(void) { return verbose; }"
    assert two_with(shop, source, source).has_only("symbol-conflict/hijacked").symbols == ["verbose"]


def test_an_api_split_between_copies_of_the_same_code(shop):
    whole, part = shop.library("libstore.so", WHOLE), shop.library("libsuite.so", PART.replace("2", "1"))
    link(shop, part, whole, main=USES_DB)
    assert "symbol-conflict/split-api" in [note.kind for note in shop.starts("./app").is_healthy().notes]


@pytest.mark.parametrize(
    ("path", "has_cache", "warns"), [("/opt:::", True, False), ("/opt:::", False, True), (":/opt:", True, True)]
)
def test_cmakes_padding_in_a_build_tree(shop, path, has_cache, warns):
    shop.write("build/CMakeCache.txt" if has_cache else "build/other.txt", "")
    shop.program("build/bin/app", MAIN, runpath(path))
    assert shop.check("build/bin/app").kinds == ["unsafe-search-path/relative"] * warns


def test_the_same_code_makes_notes_of_twins_and_copies(shop):
    source = defines(*(f"query{number}" for number in range(30)))
    for names, kind in (
        (("libalpha.so", "libbeta.so"), "runtime-conflict/twins"),
        (("liblog.so.1", "liblog-0a1b2c3d.so.1"), "duplicate-library/two-copies"),
    ):
        assert kind in [each.kind for each in link(shop, *(shop.library(n, source) for n in names)).is_healthy().notes]


def test_a_functions_static_variables_are_meant_to_be_merged(shop):
    source = 'int count __asm__("_ZZ4nextvE5count") = %d; static int helper(void) { return count; }'
    two_with(shop, source % 1, source % 2).is_healthy()
    two_with(shop, *(source.replace("_ZZ4nextvE5count", "_ZN3app5countE") % n for n in (1, 2))).has_only(
        "symbol-conflict/hijacked"
    )


@pytest.mark.parametrize(("newer", "kinds"), [([], []), (["GOMP_scope_start"], ["runtime-conflict/openmp"])])
def test_two_copies_of_one_runtime_are_a_note_if_the_first_serves_everybody(shop, newer, kinds):
    first = shop.library("libgomp.so.1", defines("GOMP_parallel"))
    second = shop.library("libgomp-0a1b2c3d.so.1.0.0", defines("GOMP_parallel", *newer, result=1))
    user = shop.library("libuser.so", calls("use", "GOMP_parallel", *newer), second, ORIGIN)
    assert link(shop, first, user).kinds == kinds


@pytest.mark.parametrize(("library", "count", "is_quiet"), [("z", 5, True), ("z", 1, False), ("crypto", 5, False)])
def test_a_static_copy_of_a_stable_library_is_a_note(shop, library, count, is_quiet):
    names = ["crc32", "adler32", "inflate", "inflateEnd", "inflateReset"]
    shared = shop.library(f"lib{library}.so.9", defines(*names))
    parser = shop.library("libparser.so", defines(*names[:count], result=1) + calls("parse", *names[:count]))
    assert link(shop, shared, parser).kinds == ([] if is_quiet else ["symbol-conflict/hijacked"])
