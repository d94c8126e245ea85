"""Who opens a library of no known host. Each rule that excuses has a fault beside it that it must not hide."""

import pytest
from installing import conda_install, dpkg_install
from mac import Mac
from workshop import MAIN, ORIGIN, calls, defines, rpath

OPENS = "#include <dlfcn.h>\nvoid *open_driver(const char *path) { return dlopen(path, RTLD_NOW); }\n"
BESIDE_BIN = rpath("$ORIGIN/../lib")


@pytest.fixture
def server(shop):
    """A program with a library, a plugin, and a plugin that uses all three."""
    runtime = shop.library("env/lib/librun.so.0", defines("run_alloc"))
    shop.library("env/lib/modules/cache.so", calls("cache_name", "srv_log"))
    shop.library("env/lib/modules/disk.so", calls("disk", "srv_log", "run_alloc", "cache_name"))
    return shop.host("env/bin/server", "srv_log", flags=[runtime, BESIDE_BIN])


def test_the_hosts_library_and_an_earlier_plugin_supply_the_rest(shop, server):
    shop.must(server, "+env/lib/modules/cache.so", "env/lib/modules/disk.so")
    disk = shop.sweep("env")["env/lib/modules/disk.so"]
    assert (disk["verdict"], disk.findings, disk["host"]) == ("needs-host", [], str(server))
    assert "cache.so" in disk["remarks"][-1]


def test_one_open_symbol_is_all_that_is_reported(shop, server):
    shop.library("env/lib/modules/disk.so", calls("disk", "srv_log", "run_alloc", "nowhere_at_all"))
    disk = shop.sweep("env")["env/lib/modules/disk.so"]
    assert (disk["host"], disk.has_only("undefined-symbol/unknown").symbols) == (str(server), ["nowhere_at_all"])


def test_a_helper_library_among_the_plugins_must_be_linked(shop, server):
    shop.library("env/lib/modules/libhelp.so", defines("help"))
    shop.library("env/lib/modules/disk.so", calls("disk", "srv_log", "help"))
    shop.sweep("env")["env/lib/modules/disk.so"].has_only("undefined-symbol/missing-link", related="libhelp.so")


@pytest.mark.parametrize(("is_installed", "kinds"), [(True, []), (False, ["library-not-found/off-path"])])
def test_an_installed_plugin_may_link_to_a_sibling_without_a_path(shop, is_installed, kinds):
    basic = shop.library("env/lib/cl/libdevice-basic.so", defines("basic_run"))
    threads = shop.library("env/lib/cl/libdevice-threads.so", calls("threads_run", "basic_run"), basic)
    shop.must(shop.opener, basic, threads)
    if is_installed:
        conda_install(shop, "cl", "lib")
    assert shop.sweep("env")["env/lib/cl/libdevice-threads.so"].kinds == kinds


@pytest.mark.parametrize(
    ("uses", "host_version", "verdict"),
    [
        (["srv_log", "srv_open"], "2.0", "loads"),
        (["pool_register"], "2.0", "needs-host"),
        (["host_is_absent"], "2.0", "needs-host"),
        (["srv_log", "srv_open", "srv_dropped"], "2.0", "fails"),
        (["srv_log", "srv_open", "of_another_daemon"], "1.0", "needs-host"),
        (["host_is_absent", "inflateEnd"], "2.0", "fails"),
        (["__cudaRegisterFatBinary"], "2.0", "fails"),
    ],
)
def test_an_installed_plugin_fails_only_for_what_no_host_could_cure(shop, uses, host_version, verdict):
    shop.host("env/bin/server", "srv_log", "srv_open")
    shop.library("env/lib/drivers/libstorage.so", defines("pool_register"))
    conda_install(shop, "server", "bin", "lib", version=host_version)
    shop.library("env/lib/backends/disk.so", calls("disk", *uses), "-fno-builtin")
    conda_install(shop, "disk", "lib/backends", requires=["server"])
    alone = shop.check("env/lib/backends/disk.so")
    assert [shop.sweep("env", "--jobs", jobs)["env/lib/backends/disk.so"]["verdict"] for jobs in "14"] == [verdict] * 2
    assert alone["verdict"] == verdict


def test_a_symbol_that_its_own_library_has_lost_is_not_left_to_a_host(shop):
    codec = shop.library("env/lib/libcodec.so.1", defines("decode"))
    shop.library("env/lib/modules/video.so", calls("video", "decode"), codec, rpath("$ORIGIN/.."))
    shop.library(codec, defines("other"))
    conda_install(shop, "kit", "lib")
    assert shop.sweep("env")["env/lib/modules/video.so"]["verdict"] == "fails"


def test_a_broken_host_is_one_fault(shop, server):
    shop.library("env/lib/modules/needy.so", calls("needy", "srv_log"), shop.library("libown.so.1", ""))
    shop.remove("libown.so.1")
    shop.remove("env/lib/librun.so.0")
    targets = shop.sweep("env")
    assert targets["env/bin/server"].has_only("library-not-found/absent")
    assert [targets[f"env/lib/modules/{name}.so"]["verdict"] for name in ("cache", "disk")] == ["needs-host"] * 2
    assert targets["env/lib/modules/needy.so"].has_only("library-not-found/absent")["library"] == "libown.so.1"


def test_a_plugin_that_is_named_alone_has_the_host_that_its_package_shows(shop, server):
    cache = "env/lib/modules/cache.so"
    conda_install(shop, "server", "bin", "lib/librun.so.0")
    conda_install(shop, "server-cache", "lib/modules/cache.so")
    assert shop.check(cache)["verdict"] == "needs-host"
    conda_install(shop, "server-cache", "lib/modules/cache.so", requires=["server >=1"])
    assert shop.check(cache).is_healthy()["host"] == str(server)
    assert shop.check(cache, "--host", shop.opener)["verdict"] == "fails"


def test_a_package_may_require_its_host_by_another_name_inside_a_root(shop):
    root = shop.make_root()
    shop.host("root/usr/sbin/web", "web_log")
    shop.library("root/usr/lib/web/geo.so", calls("geo", "web_log"))
    dpkg_install(shop, "web-bin", "usr/sbin", Provides="web-abi-1 (= 1.0)")
    dpkg_install(shop, "web-geo", "usr/lib/web", Depends="gone | web-abi-1:any (>= 1)")
    shop.must("chroot", root, "/usr/sbin/web", "/usr/lib/web/geo.so")
    assert shop.check("/usr/lib/web/geo.so", "--root", root).is_healthy()["host"] == "/usr/sbin/web"


@pytest.mark.parametrize(
    ("plugin", "host_code", "verdict"),
    [
        ("drivers/sql.so", OPENS, "needs-host"),
        ("drivers/sql.so", "", "fails"),
        ("drivers/libsql.so", OPENS, "fails"),
        ("drivers/libsql.so.2", OPENS + 'const char *folder = "/usr/lib/drivers";', "fails"),
        ("libsql.so", OPENS + 'const char *file = "libsql.so";', "fails"),
        ("../elsewhere/sql.so", OPENS, "fails"),
    ],
)
def test_a_library_may_be_the_host(shop, plugin, host_code, verdict):
    library = shop.library("env/lib/libdb.so.0", host_code + defines("db_lock"))
    path = shop.library(f"env/lib/{plugin}", calls("driver", "db_lock")).resolve()
    shop.must(shop.opener, f"+{library}", path)
    target = shop.sweep("env")[str(path.relative_to(shop.dir))]
    assert (target["verdict"], target.kinds) == (verdict, ["undefined-symbol/missing-link"] * (verdict == "fails"))


@pytest.mark.parametrize("path", ["lib/libnccl.so.2", "lib/libnccl.so", "lib/net/nccl.so"])
def test_a_forgotten_runtime_is_no_host(shop, path):
    runtime = shop.library("env/lib/libcudart.so.13", OPENS + defines("__cudaRegisterFatBinary"))
    shop.host("env/bin/tool", flags=[runtime, BESIDE_BIN])
    shop.library(f"env/{path}", calls("ncclInit", "__cudaRegisterFatBinary"))
    shop.sweep("env")[f"env/{path}"].has_only("undefined-symbol/missing-link", related="libcudart.so.13")
    conda_install(shop, "cudart", "lib/libcudart.so.13", "bin")
    conda_install(shop, "nccl", path, requires=["cudart"])
    shop.sweep("env")[f"env/{path}"].has_only("undefined-symbol/missing-link")
    shop.check(f"env/{path}").has_only("undefined-symbol/missing-link")


def test_a_private_part_is_judged_with_the_library_that_loads_it(shop):
    part = shop.library("env/lib/libpart.so.1", calls("part", "core"))
    shop.library("env/lib/libcore.so.1", defines("core"), part, ORIGIN)
    assert shop.sweep("env")["env/lib/libpart.so.1"]["verdict"] == "fails"
    conda_install(shop, "kit", "lib")
    shop.sweep("env")["env/lib/libpart.so.1"].is_healthy()
    assert shop.check(part)["verdict"] == "fails"

    shop.library("env/lib/libuser.so.1", calls("use", "part"), part, ORIGIN)
    conda_install(shop, "user", "lib/libuser.so.1", requires=["kit"])
    assert shop.sweep("env")["env/lib/libpart.so.1"]["verdict"] == "fails"


def test_a_private_part_that_is_named_alone(shop):
    inner = shop.library("env/lib/kit/libinner.so.1", defines("inner"))
    part = shop.library("env/lib/kit/libpart.so.1", calls("part", "inner"), inner)
    shop.program("env/bin/kit", calls("main", "part"), part, inner, rpath("$ORIGIN/../lib/kit"))
    assert shop.check(part)["verdict"] == "fails"
    conda_install(shop, "kit", "bin", "lib")
    assert shop.check(part).is_healthy()["host"] == str(shop / "env/bin/kit")


def test_a_library_that_only_a_program_can_have_is_judged_in_one(shop):
    source = '__thread char room[1 << 16] __attribute__((tls_model("initial-exec"))); int take(void) { return *room; }'
    library = shop.library("env/lib/liballoc.so.2", source)
    shop.opens(str(library)).has_only("not-loadable/static-tls")
    shop.program("env/bin/app", calls("main", "take"), library, BESIDE_BIN)
    shop.sweep("env")["env/lib/liballoc.so.2"].is_healthy()


def test_the_plugins_of_a_macos_app(shop):
    mac, inside = Mac(shop), "Viewer.app/Contents"
    draw = mac.dylib(f"{inside}/Frameworks/libdraw.dylib", defines("draw"))
    plugin = mac.program(f"{inside}/PlugIns/png.dylib", calls("show", "draw"), "-bundle", draw)
    program = mac.program(f"{inside}/MacOS/Viewer", MAIN, "-rpath", "@executable_path/../Frameworks")
    assert shop.check(plugin).is_healthy()["host"] == str(program)
    mac.program(program, MAIN)
    assert shop.sweep("Viewer.app")[f"{inside}/PlugIns/png.dylib"].kinds == ["library-not-found/off-path"]


def test_the_configuration_gives_a_host_for_a_pattern(shop):
    editor = shop.host("tools/editor", "editor_log")
    for path in ("build/plugins/spell.so", "build/other/spell.so"):
        shop.library(path, calls("spell", "editor_log"))
    shop.program("build/plugins/helper")
    shop.write("libdoctor.toml", '[[plugins]]\nfiles = "plugins/*"\nhost = "tools/editor"\n')
    assert shop.check("build/plugins/spell.so").is_healthy()["host"].endswith(editor.name)
    assert {path: (target["verdict"], "host" in target) for path, target in shop.sweep("build").items()} == {
        "build/other/spell.so": ("fails", False),
        "build/plugins/helper": ("loads", False),
        "build/plugins/spell.so": ("loads", True),
    }
    shop.write("libdoctor.toml", '[[plugins]]\nfiles = "plugins/*"\n')
    assert "line 1: [[plugins]] needs both files and host" in shop.doctor("build").stderr
