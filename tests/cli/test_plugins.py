"""Libraries that cannot be opened by themselves, and the evidence that excuses them."""

import re

import pytest
from installing import conda_install
from workshop import MAIN, ORIGIN, calls, defines, needs, rpath

HOSTS = {
    "Python": (
        "bin/python3.9",
        "lib/python3.9/site-packages/m.cpython-39-x86_64-linux-gnu.so",
        "PyInit_m",
        "PyList_New",
    ),
    "Node.js": ("bin/node", "lib/node_modules/m/m.node", "napi_register_module_v1", "napi_create_object"),
    "Lua": ("bin/luajit", "lib/lua/5.1/m.so", "luaopen_m", "lua_pushnil"),
    "Perl": ("bin/perl", "lib/perl5/auto/M/M.so", "boot_M", "Perl_newXS"),
    "Ruby": ("bin/ruby", "lib/ruby/m.so", "Init_m", "rb_define_module"),
    "PHP": ("bin/php8.2", "lib/php/m.so", "get_module", "zend_parse_parameters"),
    "R": ("lib/R/bin/exec/R", "lib/R/library/m/libs/m.so", "R_init_m", "R_registerRoutines"),
    "PostgreSQL": (
        "lib/postgresql/15/bin/postgres",
        "lib/postgresql/15/lib/m.so",
        "Pg_magic_func",
        "DefineCustomIntVariable",
    ),
    "Java": ("bin/java", "lib/libm1.so", "Java_M_run", "JNU_ThrowByName"),
    "Tcl": ("bin/tclsh8.6", "lib/m1.0/libm1.0.so", "M_SafeInit", "Tcl_CreateObjCommand"),
    "zsh": ("bin/zsh", "lib/zsh/m.so", "enables_", "featuresarray"),
    "PackageKit": ("libexec/packagekitd", "lib/pk/m.so", "pk_backend_get_description", "pk_backend_job_finished"),
    "tc": ("sbin/tc", "lib/tc/q_m.so", "m_qdisc_util", "addattr_l"),
    "GCC's C++ compiler": ("lib/gcc/cc1plus", "lib/gcc/plugin/m.so", "plugin_is_GPL_compatible", "cp_global_trees"),
}


@pytest.mark.parametrize("name", HOSTS)
def test_a_plugin_is_judged_in_the_host_of_its_prefix(shop, name):
    program, plugin, entry, api = HOSTS[name]
    root = shop.make_root()
    shop.library(f"root/srv/{plugin}", calls(entry, api))
    alone = shop.check(f"/srv/{plugin}", "--root", root)
    assert (alone["verdict"], alone.findings, name in alone["remarks"][0]) == ("needs-host", [], True)

    shop.must(shop.host(f"root/srv/{program}", api), root / "srv" / plugin)
    hosted = shop.check(f"/srv/{plugin}", "--root", root).is_healthy()
    assert (hosted["host"], "was assumed" in hosted["remarks"][0]) == (f"/srv/{program}", True)


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize("has_host", [False, True])
def test_an_underlinked_plugin_still_fails(shop, name, has_host):
    program, plugin, entry, api = HOSTS[name]
    root = shop.make_root()
    shop.library(f"root/srv/{plugin}", calls(entry, api, "__cudaRegisterFatBinary"))
    shop.library("root/usr/local/cuda/lib64/libcudart.so.12", defines("__cudaRegisterFatBinary"))
    if has_host:
        shop.host(f"root/srv/{program}", api)
    assert shop.check(f"/srv/{plugin}", "--root", root).has_only("undefined-symbol/missing-link").symbols == [
        "__cudaRegisterFatBinary"
    ]


@pytest.mark.pinned
def test_a_module_for_another_python_fails(shop):
    shop.host("env/bin/python3.9", "PyList_New")
    site = "env/lib/python3.9/site-packages"
    newer = shop.library(f"{site}/new.abi3.so", calls("PyInit_new", "PyList_New", "PyList_Later"))
    assert shop.check(newer).has_only("undefined-symbol/host-version").symbols == ["PyList_Later"]
    tagged = shop.library(f"{site}/m.cpython-312-x86_64-linux-gnu.so", calls("PyInit_m", "PyList_New"))
    shop.check(tagged).has_only("undefined-symbol/host-version", says=["Python 3.12", "Python 3.9"])


def test_a_loose_module_finds_its_python_by_its_tag(shop):
    shop.env["PATH"] = (
        f"{shop.host('old/python3.8', 'PyList_New').parent}:{shop.host('new/python3.9', 'PyList_New').parent}"
    )
    shop.env["PATH"] += ":/usr/bin"
    for tag, found in (("39", str(shop / "new/python3.9")), ("399", None)):
        module = shop.library(f"m.cpython-{tag}-x86_64-linux-gnu.so", calls("PyInit_m", "PyList_New"))
        assert shop.check(module).get("host") == found


def test_a_library_that_lacks_only_the_real_pythons_api(shop):
    needs("/usr/bin/python3")
    shop.library("libglue.so", calls("glue", "PyList_New"))
    shop.must(shop.check("./libglue.so").is_healthy()["host"], "-c", "import ctypes; ctypes.CDLL('./libglue.so')")


def test_a_jni_library_gets_the_jvm_that_the_launcher_opens(shop):
    shop.library(
        "jdk/lib/libnet.so",
        calls("Java_Net_open", "JVM_Yield"),
        shop.library("jdk/lib/server/libjvm.so", defines("JVM_Yield")),
    )
    shop.opens("+jdk/lib/server/libjvm.so", "jdk/lib/libnet.so", host=shop.host("jdk/bin/java"))
    assert shop.check("jdk/lib/libnet.so").is_healthy()["host"] == str(shop / "jdk/bin/java")


def test_a_jni_library_cannot_borrow_from_libjava(shop):
    java, library = shop.host("jdk/bin/java"), shop.library("jdk/lib/libjava.so", defines("JNU_Throw"))
    glue = shop.library("jdk/lib/libglue.so", calls("JNI_OnLoad", "JNU_Throw"))
    assert shop.run(java, library, glue).returncode == 1
    shop.check(glue).has_only("undefined-symbol/local-scope", related="libjava.so", says="Java opens it with RTLD_LAZY")


@pytest.mark.parametrize(("name", "is_global"), [("PHP", True), ("Ruby", True), ("Lua", False), ("Node.js", False)])
def test_a_plugin_may_use_another_only_if_its_host_opens_globally(shop, name, is_global):
    program, plugin, entry, api = HOSTS[name]
    shop.host(f"top/{program}", api)
    user = shop.library(f"top/{plugin}", calls(entry, api, "base_register"))
    shop.library(user.with_name("base.so"), calls(entry, api) + defines("base_register"))
    assert shop.check(user)["verdict"] == ("needs-host" if is_global else "fails")


@pytest.mark.parametrize(("script", "verdict"), [("sub dl_load_flags { 1 }", "needs-host"), ("1;", "fails")])
def test_a_perl_module_may_ask_to_serve_others_with_its_libraries(shop, script, verdict):
    shop.host("top/bin/perl", "Perl_newXS")
    portable = shop.library("top/lib/libportable.so.1", defines("apr_now"))
    shop.library("top/lib/perl5/auto/APR/APR.so", calls("boot_APR", "Perl_newXS"), portable, rpath(portable.parent))
    shop.write("top/lib/perl5/APR.pm", script)
    date = shop.library("top/lib/perl5/auto/APR/Date/Date.so", calls("boot_APR__Date", "Perl_newXS", "apr_now"))
    assert shop.check(date)["verdict"] == verdict


def test_phps_extensions_prefer_their_own_libraries(shop):
    shop.host("top/bin/php", "zend_parse", "pack")
    own = shop.library("top/lib/libpack.so.1", defines("pack"))
    module = shop.library("top/lib/php/m.so", calls("get_module", "zend_parse", "pack"), own, rpath(own.parent))
    assert [each["to"] for each in shop.check(module, "--bindings")["bindings"] if each["symbol"] == "pack"] == [
        str(own)
    ]


@pytest.mark.parametrize(("mark", "is_loose"), [("conda-meta/history", False), ("bin/psql", False), ("README", True)])
def test_a_host_on_path_is_assumed_only_for_a_loose_plugin(shop, mark, is_loose):
    shop.env["PATH"] += f":{shop.host('other/postgres', 'palloc').parent}"
    shop.write(f"env/{mark}", "")
    target = shop.check(shop.library("env/lib/plugin.so", calls("Pg_magic_func", "palloc", "OfANewerRelease")))
    assert target["verdict"] == ("fails" if is_loose else "needs-host")


def test_one_other_symbol_does_not_hide_that_it_is_pythons(shop):
    shop.host("env/bin/python3.9", "PyList_New", "PyDict_New")
    target = shop.check(shop.library("env/lib/ops.so", calls("op", "PyList_New", "PyDict_New", "nowhere_at_all")))
    assert target.has_only("undefined-symbol/unknown").symbols == ["nowhere_at_all"]


@pytest.mark.parametrize(("other", "verdict"), [("hash_create", "needs-host"), ("errstart", "fails")])
def test_a_stranger_may_have_one_name_of_a_wide_host(shop, other, verdict):
    shop.write("env/conda-meta/history", "")
    shop.library("env/lib/libtext.so.1", defines("hash_destroy"))
    plugin = shop.library("env/lib/plugin.so", calls("Pg_magic_func", "hash_destroy", other))
    assert shop.check(plugin)["verdict"] == verdict


@pytest.mark.parametrize("entry", ["caml_plugin_header", "caml_start_program"])
def test_ocamls_bytecode_runner_is_not_the_host_of_native_code(shop, entry):
    shop.host("env/bin/ocamlrun", "caml_alloc")
    plugin = shop.library(
        "env/lib/ocaml/str.cmxs", calls(entry, "caml_alloc", "camlStdlib__List", "jn"), "-fno-builtin"
    )
    conda_install(shop, "ocaml", "bin", "lib")
    shop.must(shop.host("native", "caml_alloc", "camlStdlib__List", flags=["-lm"]), plugin)
    assert shop.sweep("env")["env/lib/ocaml/str.cmxs"]["verdict"] == "needs-host"

    shop.library("env/lib/ocaml/str.cmxs", calls(entry, "caml_alloc", "camlStdlib__List", "inflateEnd"))
    assert shop.sweep("env")["env/lib/ocaml/str.cmxs"].has_only("undefined-symbol/missing-link").symbols == [
        "inflateEnd"
    ]


def test_a_component_of_open_mpi_leaves_mpi_itself_to_its_host(shop):
    mpi = shop.library("env/lib/libmpi.so.40", defines("MPI_Get", "PMPI_Wait"))
    name = "env/lib/openmpi/mca_io_romio.so"
    component = shop.library(name, calls("mca_io_romio_component", "MPI_Get", "PMPI_Wait"))
    shop.library("env/lib/libtrace.so.1", calls("trace", "MPI_Get", "PMPI_Wait"))
    conda_install(shop, "openmpi", "lib")
    shop.must(shop.opener, f"+{mpi}", component)
    targets = shop.sweep("env")
    assert (targets[name]["verdict"], targets[name].findings) == ("needs-host", [])
    targets["env/lib/libtrace.so.1"].has_only("undefined-symbol/missing-link", related="libmpi.so.40")

    shop.library(name, calls("mca_io_romio_component", "MPI_Get", "inflateEnd"))
    assert shop.sweep("env")[name].has_only("undefined-symbol/missing-link").symbols == ["inflateEnd"]


def test_a_program_with_a_librarys_name_may_be_a_loader(shop):
    loader = shop.program("tree/lib/klibc-1.so", MAIN, "-static")
    shop.program("tree/bin/cat")
    shop.sweep("tree")["tree/lib/klibc-1.so"].has_only("not-loadable/executable")

    shop.program("tree/bin/cat", MAIN, f"-Wl,--dynamic-linker={loader}")
    assert shop.sweep("tree")["tree/lib/klibc-1.so"].is_healthy()["kind"] == "static-program"
    shop.check(loader).has_only("not-loadable/executable")


def test_bytecode_in_elf_is_not_a_damaged_library(shop):
    shop.library("tree/libwhole.so", defines("f"))
    for name in ("module.go", "libno-processor.so", "libno-system.so"):
        data = shop.library(f"tree/{name}", defines("f")).read_bytes()
        dynamic = re.search(r"offset (0x\w+)", shop.must("readelf", "-d", f"tree/{name}"))
        shop.patch(f"tree/{name}", int(dynamic[1], 16), bytes(16))
        shop.patch(f"tree/{name}", 7, data[7:8] if name == "libno-processor.so" else b"\xff")
        shop.patch(f"tree/{name}", 18, data[18:20] if name == "libno-system.so" else bytes(2))
    assert {path: target["verdict"] for path, target in shop.sweep("tree").items()} == {
        "tree/libno-processor.so": "fails",
        "tree/libno-system.so": "fails",
        "tree/libwhole.so": "loads",
    }
    shop.check("tree/module.go").has_only("bad-file/wrong-format", says=["bytecode"])


@pytest.mark.parametrize(
    ("common", "telling"), [("uv_run", "napi_wrap"), ("onig_new", "rb_raise"), ("PL_halt", "Perl_croak")]
)
def test_names_that_others_have_too_show_no_host(shop, common, telling):
    root = shop.make_root()
    shop.library("root/usr/lib/libprovider.so.1", defines(common))
    shop.library("root/usr/lib/libuser.so", calls("use", common))
    shop.check("/usr/lib/libuser.so", "--root", root).has_only(
        "undefined-symbol/missing-link", related="libprovider.so.1"
    )
    shop.library("root/usr/lib/libuser.so", calls("use", common, telling))
    assert shop.check("/usr/lib/libuser.so", "--root", root)["verdict"] == "needs-host"


def test_a_program_in_the_tree_excuses_its_plugin(shop):
    shop.host("tree/bin/editor", "editor_log")
    shop.library("tree/plugins/spell.so", calls("spell", "editor_log"))
    shop.library("tree/plugins/broken.so", calls("broken", "editor_log", "nowhere_at_all"))
    assert shop.check("tree/plugins/spell.so")["verdict"] == "fails"
    targets = shop.sweep("tree")
    assert targets["tree/plugins/spell.so"].is_healthy()["host"] == str(shop / "tree/bin/editor")
    assert targets["tree/plugins/broken.so"]["verdict"] == "fails"


def test_a_library_may_rely_on_its_programs_rpath(shop):
    outer = shop.library(
        "tree/lib/libouter.so", calls("outer", "inner"), shop.library("tree/lib/libinner.so", defines("inner"))
    )
    assert shop.sweep("tree")["tree/lib/libouter.so"]["verdict"] == "fails"
    shop.program("tree/app", calls("main", "outer"), outer, "-Wl,-rpath-link,tree/lib", rpath("$ORIGIN/lib"))
    shop.sweep("tree")["tree/lib/libouter.so"].is_healthy()


def test_a_library_that_forgot_its_sibling_fails_in_a_tree(shop):
    sloppy = shop.library("tree/libsloppy.so", calls("sloppy", "core"))
    shop.library("tree/libtop.so", "", sloppy, shop.library("tree/libcore.so", defines("core")), ORIGIN)
    shop.sweep("tree")["tree/libsloppy.so"].has_only("undefined-symbol/missing-link", related="libcore.so")


def test_mkl_layers_are_excused_only_in_a_directory(shop):
    shop.library("mkl/libmkl_core.so.2", calls("mkl_serv_lock", "mkl_blas_run"))
    shop.library("mkl/libmkl_sequential.so.2", calls("mkl_blas_run", "mkl_serv_lock"))
    assert [target["verdict"] for target in shop.sweep("mkl").values()] == ["needs-host", "needs-host"]
    assert shop.check("mkl/libmkl_core.so.2")["verdict"] == "fails"


def test_libthread_db_needs_a_debugger_even_where_there_is_none(shop):
    shop.library("tree/libthread_db.so.1", calls("td_ta_new", "ps_no_debugger_has_this"))
    assert [target["verdict"] for target in shop.sweep("tree").values()] == ["needs-host"]


def test_the_jdk_and_sanitizers_are_excused_in_a_directory(shop):
    shop.library("tree/jdk/lib/libjava.so", "")
    shop.library("tree/jdk/lib/libfonts.so", calls("Java_Font_load", "AWTLoadFont"))
    shop.copy(shop.must("gcc", "-print-file-name=libasan.so").strip(), "tree/libasan.so.8")
    assert [target["verdict"] for target in shop.sweep("tree").values()] == ["needs-host", "loads", "loads"]


def test_a_directory_is_read_by_content(shop):
    shop.library("tree/no-suffix", defines("f"))
    shop.link("tree/alias.so", "no-suffix")
    shop.write("tree/libtext.so", "INPUT(libm.so.6)")
    shop.write("tree/script", "#!/no/such/shell\n", mode=0o755)
    shop.library("tree/arm.so", defines("f"), "-nostdlib", cc="aarch64-linux-gnu-gcc")
    shop.must("gcc", "-c", "-x", "c", "-", "-o", "tree/unit.o", input=MAIN)
    shop.must("objcopy", "--only-keep-debug", "tree/no-suffix", "tree/half.debug")
    assert {path: target["verdict"] for path, target in shop.sweep("tree").items()} == {
        "tree/arm.so": "unknown",
        "tree/no-suffix": "loads",
    }
    shop.remove("tree/no-suffix")
    assert shop.doctor("tree/").returncode == 2
    shop.remove("tree/arm.so")
    assert shop.doctor("tree/").returncode == 2
