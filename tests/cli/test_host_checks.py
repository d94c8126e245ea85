"""Plugins that the loader accepts, and their host then refuses."""

import pytest
from installing import extension, pip_install, venv
from watching import watch
from workshop import MAIN, OPENER, ORIGIN, calls, defines, needs

ADDON = "node_modules/heap/build/Release/addon.node"
REGISTERED = """static void start(void) {}
static struct { int version; unsigned flags; void *handle; char *file; void *init, *in_context; char *name; void *own, *next; }
    module = {%s, 0, 0, "addon.cc", start, 0, "addon"};
void node_module_register(void *);
__attribute__((constructor)) static void announce(void) { node_module_register(&module); }"""
EXPORTED = "void *uv_default_loop(void); void node_register_module_v%s(void) { uv_default_loop(); }"
REFUSED = "not-loadable/host-version"


def node_abi(shop):
    needs("node")
    return shop.must("node", "-p", "process.versions.modules").strip()


def add_on(shop, source, path=ADDON):
    shop.write("node_modules/heap/package.json", '{"name": "heap", "version": "1.0.0"}')
    shop.library(path, source, soname="")
    return shop.run("node", "-e", f"require('./{path}')")


@pytest.mark.parametrize("source", [REGISTERED, EXPORTED])
def test_an_add_on_for_another_node(shop, source):
    own = node_abi(shop)
    assert add_on(shop, source % own).returncode == 0
    shop.check(ADDON).is_healthy()
    real = add_on(shop, source % 83)
    assert real.returncode != 0
    shop.check(ADDON).has_only(REFUSED, says=["83", own, "rebuild"])
    shop.report("explain", real.stderr).has_only(REFUSED, file="addon.node", says="83")
    assert REFUSED in watch(shop, "node", "-e", f"try {{ require('./{ADDON}') }} catch {{ process.exit(1) }}").kinds


def test_node_api_has_no_such_number(shop):
    node_abi(shop)
    assert add_on(shop, "void *napi_register_module_v1(void *env, void *exports) { return exports; }").returncode == 0
    shop.check(ADDON).is_healthy()


def test_a_package_with_a_build_for_each_node(shop):
    own = node_abi(shop)
    path = "node_modules/heap/prebuilds/linux-x64/node.abi{}.node"
    add_on(shop, EXPORTED % 83, path.format(83))
    shop.check(path.format(83)).has_only(REFUSED)
    add_on(shop, EXPORTED % own, path.format(own))
    assert [target.findings for target in shop.sweep("node_modules").values()] == [[], []]


@pytest.mark.pinned
def test_postgresqls_magic_block(shop):
    banner = 'char *banner = "postgres (PostgreSQL) 16.4";'
    shop.program("postgres", defines("load_external_function") + banner + OPENER, "-rdynamic")
    block = "void *Pg_magic_func(void) { static const int block[] = {56, %d, 100, 32, 64, 1}; return block; }"
    shop.library("ext.so", block % 1600)
    shop.check("ext.so", "--host", "./postgres").is_healthy()
    shop.library("ext.so", block % 1500)
    shop.check("ext.so", "--host", "./postgres").has_only(REFUSED, says=["version 15", "has 16"])
    # What is remembered of a host for one plugin must serve the next, and excuse none.
    for number, version in enumerate([1600, 1500, 1600, 1700]):
        shop.library(f"tree/ext{number}.so", block % version)
    targets = shop.sweep("tree", "--host", "./postgres")
    assert [targets[f"tree/ext{number}.so"].kinds for number in range(4)] == [[], [REFUSED]] * 2


@pytest.mark.parametrize(("build", "fits"), [("20220829,NTS", True), ("20230831,NTS", False), ("20220829,TS", False)])
def test_phps_build_id(shop, build, fits):
    shop.program("php", defines("zend_register_module_ex") + 'char *id = "API20220829,NTS";' + OPENER, "-rdynamic")
    shop.library("ext.so", f'char *get_module(void) {{ return "API{build}"; }}')
    assert shop.check("ext.so", "--host", "./php").kinds == ([] if fits else [REFUSED])


@pytest.mark.parametrize(
    ("installed", "built_for", "fits"), [("_core", "core", False), ("_core", "_core", True), ("core", "core", True)]
)
def test_an_extension_for_numpy_1(shop, installed, built_for, fits):
    site = venv(shop)
    shop.write(f"{site}/numpy/__init__.py", "")
    extension(shop, f"{site}/numpy/{installed}/_multiarray_umath.so")
    pip_install(shop, site, "numpy", version="2.1" if installed == "_core" else "1.26")
    texts = [
        "module compiled against ABI version 0x%x",
        "numpy.core.multiarray",
        f"numpy.{built_for}._multiarray_umath",
    ]
    shop.write("texts.c", "char *texts[] = {" + ",".join(f'"{text}"' for text in texts) + "};")
    shop.write(f"{site}/fast/__init__.py", "import numpy\nfrom . import _sum\n")
    path = extension(shop, f"{site}/fast/_sum.so", "texts.c")
    pip_install(shop, site, "fast")
    if fits:
        shop.check(path).is_healthy()
        return
    shop.check(path).has_only(REFUSED, says=["NumPy 1", "numpy<2", "--upgrade"])
    log = f'  File "{shop / site}/fast/__init__.py", line 2, in <module>\nAttributeError: _ARRAY_API not found\n'
    shop.report("explain", log).has_only(REFUSED, file="_sum.so")


def qt_library(shop, folder, name, release, *flags):
    soname = f"libQt{release[0]}{name}.so.{release[0]}"
    shop.library(f"{folder}/{soname}{release[1:]}", "", *flags, soname=soname)
    shop.link(f"{folder}/{soname}", soname + release[1:])
    return shop / folder / soname


def test_a_plugin_for_another_qt(shop):
    five, six = qt_library(shop, ".", "Core", "5.15.2"), qt_library(shop, ".", "Core", "6.5.0")
    shop.host("app", flags=[six, ORIGIN])
    shop.library("libqxcb.so", defines("qt_plugin_instance"), six, ORIGIN)
    shop.check("libqxcb.so", "--host", "./app").is_healthy()
    shop.library("libqxcb.so", defines("qt_plugin_instance"), five, ORIGIN)
    assert shop.check("libqxcb.so", "--host", "./app").kinds[0] == REFUSED


@pytest.mark.pinned
def test_two_qts_in_one_process(shop):
    five, six = qt_library(shop, ".", "Core", "5.15.2"), qt_library(shop, ".", "Core", "6.5.0")
    shop.program("app", MAIN, five, six, ORIGIN)
    shop.starts("./app").has_only("runtime-conflict/qt", says="Qt 5 and Qt 6")


@pytest.mark.parametrize(("release", "kinds"), [("5.15.2", []), ("5.15.8", ["runtime-conflict/qt"])])
def test_parts_of_two_releases_of_qt(shop, release, kinds):
    core, gui = qt_library(shop, ".", "Core", "5.15.2"), qt_library(shop, "other", "Gui", release)
    shop.program("app", MAIN, core, gui, "-Wl,-rpath,$ORIGIN:$ORIGIN/other")
    assert shop.starts("./app").kinds == kinds


@pytest.mark.parametrize(("export", "kinds"), [("ompi_mpi_comm_world", []), ("MPIR_Dup_fn", ["runtime-conflict/mpi"])])
def test_a_program_under_open_mpis_launcher(shop, export, kinds):
    needs("mpirun.openmpi")
    shop.program("app", MAIN, shop.library("libmpi.so.12", defines(export, "MPI_Init")), ORIGIN)
    shop.check("./app").is_healthy()
    assert watch(shop, "mpirun.openmpi", "--allow-run-as-root", "-n", "1", "./app").kinds == kinds


def test_an_addon_that_is_a_link_to_another_name(shop):
    needs("node")
    shop.library("libkit.so", "void *napi_register_module_v1(void *env, void *exports) { return exports; }")
    shop.link("kit.node", "libkit.so")
    require = ("node", "-e", "require('./kit.node')")
    assert shop.run(*require).returncode != 0
    shop.must("sh", "-c", shop.check("kit.node", "--host", "node").has_only("not-loadable/packaging").first_command)
    shop.must(*require)
    shop.check("kit.node", "--host", "node").is_healthy()


def test_an_addon_may_link_only_to_the_libnode_of_its_host(shop):
    runtime = shop.library("libnode.so.108", defines("napi_create_object"))
    shop.library("kit.node", calls("napi_register_module_v1", "napi_create_object"), runtime, ORIGIN)
    shop.check("kit.node", "--host", shop.host("shared/node", flags=[runtime, "-Wl,-rpath,$ORIGIN/.."])).is_healthy()
    static = shop.host("static/node", "napi_create_object")
    shop.check("kit.node", "--host", static).has_only("not-loadable/host-version", says="a second Node.js")
