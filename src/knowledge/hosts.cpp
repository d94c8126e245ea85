#include "knowledge/hosts.h"

#include <array>

namespace libdoctor {
namespace {

constexpr auto kinds = std::to_array<HostKind>({
    {.name = "Python",
     .entry_points = "PyInit_* PyModExport_*",
     .api = "Py* _Py*",
     .programs = "bin/python bin/python3 bin/python?.* bin/pypy3",
     .versioned = "python",
     .home_variable = "VIRTUAL_ENV"},
    {.name = "Node.js",
     .entry_points = "napi_register_module_v* node_register_module_v* node_api_module_get_api_version_v*",
     .api = "napi_* node_api_* node_module_register uv_* _ZN2v8* _ZNK2v8* _ZT?N2v8* _ZN4node* _ZNK4node* _ZT?N4node*",
     .common_api = "uv_*",
     .programs = "bin/node bin/nodejs",
     .opens_lazily = true},
    {.name = "Lua",
     .entry_points = "luaopen_*",
     .api = "lua_* luaL_* luaJIT_*",
     .programs = "bin/lua bin/lua5* bin/luajit",
     .versioned = "lua"},
    {.name = "Perl",
     .entry_points = "boot_*",
     .api = "Perl_* PL_* PerlIO* perl_* perlsio_*",
     .common_api = "PL_*",
     .programs = "bin/perl",
     .has_common_entry_point = true,
     .opens_lazily = true,
     .asks_for_global = "dl_load_flags"},
    {.name = "Ruby",
     .entry_points = "Init_*",
     .api = "rb_* ruby_* rbimpl_* st_* onig_* Onig*",
     .common_api = "st_* onig_* Onig*",
     .programs = "bin/ruby",
     .libraries = "libruby*",
     .has_common_entry_point = true,
     .opens_lazily = true,
     .opens_globally = true},
    {.name = "PHP",
     .entry_points = "get_module zend_extension_entry",
     .api = "zend_* _zend_* php_* _php_* zval_* _e*alloc* _efree* _estr* *_globals spl_* object_* add_assoc_*",
     .programs = "bin/php bin/php?.*",
     .has_irregular_api = true,
     .has_common_entry_point = true,
     .opens_lazily = true,
     .opens_globally = true,
     .opens_deeply = true},
    {.name = "R",
     .entry_points = "R_init_*",
     .api = "Rf_* R_* Rprintf REprintf REAL INTEGER LOGICAL RAW STRING_ELT VECTOR_ELT SET_*",
     .programs = "bin/exec/R lib/R/bin/exec/R lib64/R/bin/exec/R",
     .libraries = "libR.so libRblas.so libRlapack.so",
     .library_path = "../../lib",
     .home_variable = "R_HOME",
     .has_irregular_api = true},
    {.name = "PostgreSQL",
     .entry_points = "Pg_magic_func",
     .api = "pg_* palloc* pfree repalloc errstart* errfinish errmsg* errcode SPI_* *MemoryContext* *_to_text text_to_*",
     .programs = "bin/postgres lib/postgresql/*/bin/postgres",
     .versioned = "postgresql",
     .has_irregular_api = true,
     .opens_globally = true},
    {.name = "Java",
     .entry_points = "JNI_OnLoad* Java_* Agent_OnLoad",
     .api = "JNI_* JVM_* JNU_* jio_*",
     .programs = "bin/java",
     .libraries = "libjvm.so libjava.so",
     .first_global = "../lib/server/libjvm.so ../lib/*/server/libjvm.so",
     .first_local = "../lib/libjava.so ../lib/*/libjava.so",
     .home_variable = "JAVA_HOME",
     .opens_lazily = true},
    {.name = "Tcl", .entry_points = "*_SafeInit Tcl*_Init", .api = "Tcl_*", .programs = "bin/tclsh bin/tclsh?.*"},
    {.name = "zsh",
     .entry_points = "enables_",
     .programs = "bin/zsh",
     .has_irregular_api = true,
     .opens_lazily = true,
     .opens_globally = true},
    {.name = "PackageKit",
     .entry_points = "pk_backend_get_description",
     .programs = "libexec/packagekitd",
     .has_irregular_api = true,
     .opens_globally = true},
    {.name = "tc",
     .entry_points = "*_qdisc_util *_action_util *_filter_util",
     .programs = "sbin/tc",
     .has_irregular_api = true,
     .opens_lazily = true},
    // The C compiler has much of the same API, and is often installed without it.
    {.name = "GCC's C++ compiler",
     .entry_points = "plugin_is_GPL_compatible",
     .api = "cp_* scope_chain _Z?cp_* _Z??cp_*",
     .programs = "cc1plus",
     .has_irregular_api = true,
     .has_common_entry_point = true,
     .opens_globally = true},
    // Each program carries the runtime and the modules that it uses. The shared runtime needs such a program too.
    {.name = "a native OCaml program",
     .entry_points = "caml_plugin_header caml_start_program",
     .api = "caml* Caml_state",
     .global_libraries = "libm.so.6",
     .has_irregular_api = true,
     .opens_globally = true},
    // These hosts are libraries, so any program may be the one.
    {.name = "Open MPI",
     .entry_points = "mca_*_component",
     .api = "mca_* opal_* orte_* ompi_* MPI_* PMPI_*",
     .has_irregular_api = true,
     .opens_lazily = true,
     .opens_globally = true},
    {.name = "hwloc", .entry_points = "hwloc_*_component", .api = "hwloc_*", .has_irregular_api = true},
});

constexpr auto split_family_rows = std::to_array<SplitFamily>({
    {"libmkl_*", "", {.name = "a program that links MKL's layers", .api = "*"}},
    {"libthread_db*", "", {.name = "a debugger", .api = "ps_*"}},
    {"lib*", "libjava.so", {.name = "the rest of the JDK", .api = "*", .libraries = "libjvm.so"}},
});

}  // namespace

std::span<const HostKind> host_kinds() { return kinds; }
const HostKind& python_host() { return kinds[0]; }
std::span<const SplitFamily> split_families() { return split_family_rows; }

std::string_view dlopen_and_wrappers() {
    return "dlopen dlmopen lt_dlopen lt_dlopenext lt_dlopenadvise g_module_open g_module_open_full apr_dso_load "
           "uv_dlopen PR_LoadLibrary PR_LoadLibraryWithFlags _ZN8QLibrary4loadEv _ZN13QPluginLoader4loadEv "
           "_ZN13QPluginLoader8instanceEv";
}

}  // namespace libdoctor
