"""`run` finds causes that no failed dlopen shows."""

import sys

import pytest
from installing import addon, extension, npm_install, pip_install, venv
from watching import host, watch
from workshop import MAIN, ORIGIN, calls, defines, needs

FAULT = "*(volatile int *)0 = 1;"
CONSTRUCTOR = "__attribute__((constructor)) static void start(void) { %s }"
CALL = '((void (*)(void))dlsym(dlopen("libboom.so", RTLD_NOW), "work"))()'


@pytest.mark.pinned
@pytest.mark.parametrize("ending", [FAULT, "__builtin_abort();"], ids=["fault", "abort"])
def test_a_crash_in_a_constructor(shop, ending):
    shop.library("libboom.so", CONSTRUCTOR % ending)
    host(shop, 'dlopen("libboom.so", RTLD_NOW)')
    watch(shop, "./host").has_only("crash/constructor", says="libboom.so")
    shop.texts.append(shop.doctor("run", "./host").stderr)
    shop.texts.append(shop.doctor("explain", "Illegal instruction").stdout)


def test_a_crash_before_main(shop):
    shop.program("app", MAIN, "-Wl,--no-as-needed", shop.library("libboom.so", CONSTRUCTOR % FAULT), ORIGIN)
    watch(shop, "./app").has_only("crash", says="libboom.so")


@pytest.mark.parametrize(
    ("body", "kind"),
    [(FAULT, "crash"), ("__builtin_trap();", "crash"), ('asm(".byte 0x62, 0, 0, 0");', "crash/cpu-level")],
)
def test_a_crash_after_dlopen_has_returned(shop, body, kind):
    shop.library("libboom.so", f"void work(void) {{ {body} }}")
    host(shop, CALL)
    watch(shop, "./host").has_only(kind, says="libboom.so")


def test_a_program_sees_no_handler_and_keeps_its_own(shop):
    before = "static void own(int number) { _exit(number); }"
    body = 'struct sigaction old; sigaction(SIGSEGV, 0, &old); printf("%p %p", old.sa_handler, signal(SIGSEGV, own)); fflush(0);'
    host(shop, body + FAULT, before=before)
    assert watch(shop, "./host").findings == []


@pytest.mark.parametrize("name", ["SEGV", "ABRT", "ILL"])
def test_a_signal_that_is_sent_still_kills(shop, name):
    assert watch(shop, "sh", "-c", f"kill -{name} $$; echo survived").findings == []


def test_dlsym_misses_a_mangled_entry_point(shop):
    shop.library("libplug.so", "int start() { return 0; }", cc="g++")
    host(shop, 'if (!dlsym(dlopen("./libplug.so", RTLD_NOW), "start")) return 1')
    watch(shop, "./host").has_only("undefined-symbol/c-linkage")


def test_an_optional_function_is_not_blamed(shop):
    shop.library("libplug.so", defines("start"))
    host(shop, 'dlsym(dlopen("./libplug.so", RTLD_NOW), "maybe"); return 1')
    assert watch(shop, "./host").findings == []


def test_python_never_asks_for_a_lost_extension(shop):
    site = venv(shop)
    module = extension(shop, f"{site}/kit/_core.so")
    shop.write(f"{site}/kit/__init__.py", "from kit import _core")
    pip_install(shop, site, "kit")
    module.unlink()
    watch(shop, "venv/bin/python", "-Bc", "import kit").has_only("package-damaged/missing-file")
    assert watch(shop, "venv/bin/python", "-Bc", "1 / 0").findings == []


def test_node_never_asks_for_a_lost_addon(shop):
    needs("node")
    addon(shop, npm_install(shop, "kit", main="kit.node") + "/kit.node").unlink()
    watch(shop, "node", "-e", "require('kit')").has_only("package-damaged/missing-file")


def test_java_looks_in_its_own_path(shop):
    needs("java", installable=False)
    shop.write("App.java", 'class App { public static void main(String[] a) { System.loadLibrary("acme"); } }')
    shop.library("native/libacme.so", "int acme;")
    errors = [each for each in watch(shop, "java", "App.java").findings if each["severity"] == "error"]
    shop.must("java", errors[0]["fixes"][0]["flags"], "App.java")


def test_find_library_finds_nothing(shop):
    shop.library("lib/libacme.so", "int acme;")
    script = "import ctypes.util, sys; sys.exit(not ctypes.util.find_library('acme'))"
    watch(shop, sys.executable, "-c", script).has_only("library-not-found/off-path", says="find_library")


def test_a_launchers_probe_is_not_blamed_but_its_childs_fault_is(shop):
    shop.program("app", "int main(void) { return 1; }")
    host(shop, 'dlopen("./librealpath.so", RTLD_NOW); dlerror(); execl("./app", "app", NULL)')
    assert watch(shop, "./host").findings == []
    gone = shop.library("libgone.so", defines("gone"))
    shop.program("app", calls("main", "gone"), gone)
    gone.unlink()
    assert [each["library"] for each in watch(shop, "./host").findings if each["severity"] == "error"] == ["libgone.so"]


def test_the_kernel_refuses_a_child(shop):
    shop.program("child", MAIN).chmod(0o644)
    host(shop, 'execl("./child", "child", NULL); return 1')
    watch(shop, "./host").has_only("not-loadable/permission")


def test_a_child_gets_a_library_that_is_gone_by_the_end(shop):
    good = shop.library("lib/libline.so.8", defines("newer"))
    shop.library("payload/libline.so.8", defines("older"))
    shop.program("app", calls("main", "newer"), good, "-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib")
    script = 'cp -r payload unpacked; LD_LIBRARY_PATH="$PWD/unpacked" ./app; status=$?; rm -r unpacked; exit $status'
    watch(shop, "sh", "-c", script).has_only("undefined-symbol/shadowed", says="LD_LIBRARY_PATH")


def test_an_installed_librarys_unbound_call_counts_only_if_it_is_made(shop):
    site = venv(shop)
    path = shop.library(f"{site}/kit/libboom.so", calls("work", "sqrt_of_nothing"), "-Wl,-z,lazy")
    pip_install(shop, site, "kit")
    for body, expected in (("", []), ('((void (*)(void))dlsym(it, "work"))()', ["error"])):
        host(shop, f'void *it = dlopen("{path}", RTLD_LAZY); {body}')
        assert [each["severity"] for each in watch(shop, "./host").findings] == expected
