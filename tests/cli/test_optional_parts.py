"""What is installed is judged for its user: optional parts, builds for other systems, and the packager's untidiness."""

import zipfile

import pytest
from installing import conda_install, dpkg_install, pip_install, venv
from mac import Mac
from watching import watch
from workshop import MAIN, MUSL_LOADER, ORIGIN, calls, defines, needs, runpath

TRIES = "try:\n    from . import pool\nexcept ImportError:\n    pass\n"


def back_end(shop, path, library="libtasks.so.12"):
    """A file that needs a library which is nowhere."""
    built = shop.library(path, calls("PyInit_pool", "task"), shop.library(f"gone/{library}", defines("task")))
    shop.remove("gone")
    return built


@pytest.fixture
def site(shop):
    site = venv(shop)
    shop.library(f"{site}/jit/core.abi3.so", defines("PyInit_core"))
    shop.write(f"{site}/jit/__init__.py", TRIES)
    back_end(shop, f"{site}/jit/pool.abi3.so")
    pip_install(shop, site, "jit")
    return site


def is_inactive(target):
    assert target["verdict"] == "fails"
    marks = [note.get("inactive", False) for note in target.notes]
    assert any(marks) == (target.findings == [])
    return any(marks)


def test_an_optional_part_is_listed_and_fails_no_gate(shop, site):
    shop.must("venv/bin/python", "-c", "import jit")
    assert is_inactive(shop.sweep("venv")[f"{site}/jit/pool.abi3.so"])
    done = shop.doctor("check", "venv", "--fail-on", "warning")
    assert done.returncode == 0
    assert done.stdout.endswith(
        "inactive: 1 optional part needs something that is not available\n  jit 1.0  pool.abi3.so  libtasks.so.12\n"
    )
    assert shop.doctor("check", "venv", "-q").stdout == ""
    assert "is an optional part that cannot load here" in shop.doctor("check", "venv", "-v").stdout
    shop.check(f"{site}/jit/pool.abi3.so").has_only("library-not-found/absent")


@pytest.mark.parametrize(("module", "kinds"), [("jit", []), ("jit.pool", ["library-not-found/absent"])])
def test_run_shows_whether_it_matters(shop, site, module, kinds):
    assert watch(shop, "venv/bin/python", "-B", "-c", f"import {module}").kinds == kinds


def it_is_the_only_module(shop, site):
    shop.remove(f"{site}/jit/core.abi3.so")
    shop.library(f"{site}/jit/libhelper.so", "")


def most_modules_lack_it(shop, site):
    back_end(shop, f"{site}/jit/other.abi3.so")


def the_package_always_imports_it(shop, site):
    shop.write(f"{site}/jit/__init__.py", "from .api import start\n")
    shop.write(f"{site}/jit/api.py", "from jit.pool import *\n")


def a_record_lists_the_library(shop, site):
    shop.library(f"{site}/tasks/libtasks.so.12", "")
    pip_install(shop, site, "tasks")
    shop.remove(f"{site}/tasks/libtasks.so.12")


def a_required_package_has_another_version(shop, site):
    shop.library(f"{site}/tasks/libtasks.so.11", "")
    pip_install(shop, site, "tasks")
    pip_install(shop, site, "jit", requires=["tasks"])


def a_required_package_is_missing(shop, site):
    pip_install(shop, site, "jit", requires=["tasks>=12"])


def nobody_installed_it(shop, site):
    shop.remove(f"{site}/jit-1.0.dist-info/INSTALLER")


def a_program_needs_it(shop, site):
    shop.program(
        "venv/bin/tool",
        MAIN,
        shop / site / "jit/pool.abi3.so",
        "-Wl,--allow-shlib-undefined",
        runpath(shop / site / "jit"),
    )


@pytest.mark.parametrize(
    "change",
    [
        it_is_the_only_module,
        most_modules_lack_it,
        the_package_always_imports_it,
        a_record_lists_the_library,
        a_required_package_has_another_version,
        a_required_package_is_missing,
        nobody_installed_it,
        a_program_needs_it,
    ],
)
def test_it_is_an_error_if(shop, site, change):
    change(shop, site)
    if change in (it_is_the_only_module, most_modules_lack_it):
        pip_install(shop, site, "jit")
    assert not is_inactive(shop.sweep("venv")[f"{site}/jit/pool.abi3.so"])


def test_a_wheel_is_judged_for_its_builder(shop, site):
    with zipfile.ZipFile(shop / "jit.zip", "w") as wheel:
        for path in (shop / site).rglob("*"):
            wheel.write(path, path.relative_to(shop / site))
    assert not is_inactive(shop.sweep("jit.zip")["jit/pool.abi3.so"])


def test_a_library_that_lacks_a_driver_is_inactive_and_a_program_is_not(shop):
    driver = shop.library("gone/libnvoptix.so.1", defines("trace"))
    shop.library("env/lib/librays.so.1", calls("rays", "trace"), driver)
    shop.program("env/bin/rays", calls("main", "trace"), driver)
    shop.remove("gone")
    conda_install(shop, "rays", "bin", "lib")
    if shop.check("libnvoptix.so.1")["verdict"] == "loads":
        pytest.skip("this machine has the driver")
    assert [is_inactive(target) for target in shop.sweep("env").values()] == [False, True]


def test_what_only_the_packager_could_change_is_a_note(shop):
    middle = shop.library("env/lib/libmiddle.so.1", "", shop.library("env/lib/libpack.so.1", defines("pack")), ORIGIN)
    path = shop.library("env/lib/libtop.so.1", calls("top", "pack"), middle, runpath("$ORIGIN", "build"))
    kinds = ["underlinked/borrowed", "unsafe-search-path/relative"]
    assert shop.sweep("env")["env/lib/libtop.so.1"].kinds == kinds
    conda_install(shop, "kit", "lib")
    assert shop.sweep("env")["env/lib/libtop.so.1"].is_healthy()["package"]["name"] == "kit"
    assert shop.check(path).kinds == kinds


def test_two_openmp_runtimes_stay_a_warning_when_installed(shop):
    runtimes = [shop.library(f"env/lib/lib{name}.so.1", defines("GOMP_parallel")) for name in ("gomp", "omp")]
    shop.library("env/lib/libtop.so.1", calls("top", "GOMP_parallel"), *runtimes, ORIGIN)
    conda_install(shop, "kit", "lib")
    shop.sweep("env")["env/lib/libtop.so.1"].has_only("runtime-conflict/openmp")


def test_a_conflict_within_one_package_is_a_note_unless_the_user_made_it(shop):
    sides = [
        shop.library(f"env/lib/lib{name}.so.1", defines("helper", result=len(name)) + calls(name, "helper"))
        for name in ("left", "right")
    ]
    both = shop.library("env/lib/libboth.so.1", calls("both", "left", "right"), *sides, ORIGIN)
    conda_install(shop, "kit", "lib")
    shop.check(shop.program("app", calls("main", "both"), both, runpath(both.parent))).is_healthy()
    shop.program("app", calls("main", "left", "right"), *sides, runpath(both.parent))
    shop.check("./app").has_only("symbol-conflict/hijacked")


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_conflict_that_installed_files_chose_is_a_note(shop, is_installed):
    root = shop.make_root()
    api = ["db_open", "db_get", "db_close"]
    store = shop.library("root/usr/lib/libstore.so.0", defines(*api, "db_scan"))
    shop.program("root/usr/bin/daemon", defines(*api, result=2) + calls("main", "db_scan"), store)
    dpkg_install(shop, "libstore", "usr/lib/libstore.so.0")
    if is_installed:
        dpkg_install(shop, "daemon", "usr/bin/daemon")
    target = shop.check("/usr/bin/daemon", "--root", root)
    assert [each.kind for each in (target.notes if is_installed else target.findings)] == ["symbol-conflict/split-api"]


@pytest.mark.parametrize("has_one_maker", [True, False])
def test_a_distributions_blas_may_come_in_two_forms(shop, has_one_maker):
    root = shop.make_root()
    routines = [f"{kind}{name}_" for kind in "sdcz" for name in ("gemm", "gemv", "axpy", "copy", "scal", "swap")]
    sides = [
        shop.library(f"root/usr/lib/{name}", defines(*routines, result=len(name)) + calls(f"run{len(name)}", "dgemm_"))
        for name in ("libblas.so.3", "libf77blas.so.3")
    ]
    shop.program("root/usr/bin/dsp", calls("main", "dgemm_"), *sides)
    dpkg_install(shop, "dsp", "usr/bin/dsp")
    dpkg_install(shop, "atlas", "usr/lib/libf77blas.so.3", *["usr/lib/libblas.so.3"] * has_one_maker)
    if not has_one_maker:
        dpkg_install(shop, "netlib", "usr/lib/libblas.so.3")
    target = shop.check("/usr/bin/dsp", "--root", root)
    assert (target.notes if has_one_maker else target.findings)[0].kind == "runtime-conflict/blas"


@pytest.mark.parametrize("names", [("add.glibc.node", "add.musl.node"), ("linux-x64/a.node", "linuxmusl-x64/a.node")])
def test_a_prebuilt_file_for_the_other_libc(shop, names):
    needs(MUSL_LOADER)
    native, foreign = (f"kit/{name}" for name in names)
    libc = shop.library("gone/libc.musl-x86_64.so.1", "", "-nostdlib")
    shop.library(foreign, "", "-nostdlib", libc, shop.library("gone/libcxx.so.6", "", "-nostdlib"))
    shop.library("kit/unrelated.so", "")
    assert shop.sweep("kit")[foreign]["verdict"] == "fails"
    back_end(shop, native)
    targets = shop.sweep("kit")
    assert (targets[native]["verdict"], targets[foreign]["verdict"]) == ("fails", "unknown")
    assert shop.check(foreign)["verdict"] == "fails"


def test_a_macos_file_in_software_for_linux(shop):
    mac = Mac(shop)
    mac.dylib("env/data/libtest.dylib", calls("test", "gone"), mac.dylib("gone/libgone.dylib", defines("gone")))
    shop.remove("gone")
    conda_install(shop, "kit", "data")
    assert shop.sweep("env")["env/data/libtest.dylib"]["verdict"] == "fails"
    for name in "ab":
        shop.program(f"env/bin/{name}")
    assert shop.sweep("env")["env/data/libtest.dylib"]["verdict"] == "unknown"
    shop.remove("env/conda-meta")
    assert shop.sweep("env")["env/data/libtest.dylib"]["verdict"] == "fails"


@pytest.mark.parametrize(
    ("name", "requires", "inactive"),
    [("bridge.abi3.so", [], True), ("bridge.abi3.so", ["tensor"], False), ("libbridge.so", [], False)],
)
def test_a_back_end_for_software_that_the_package_does_not_require(shop, name, requires, inactive):
    site = venv(shop)
    shop.library(f"{site}/tensor/lib/libtensor.so", defines("tensor_op"))
    shop.write(f"{site}/tensor/__init__.py", "")
    pip_install(shop, site, "tensor")
    for own in ("core.abi3.so", "libown.so"):
        shop.library(f"{site}/kit/{own}", defines("PyInit_core"))
    shop.library(f"{site}/kit/{name}", calls("PyInit_bridge", "tensor_op"))
    shop.write(f"{site}/kit/__init__.py", "")
    pip_install(shop, site, "kit", requires=requires)
    assert is_inactive(shop.sweep("venv")[f"{site}/kit/{name}"]) == inactive
