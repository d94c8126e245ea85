"""`run`: what the command hides comes out."""

import os
import signal

import pytest
from watching import PRELUDE, host, underlinked, watch
from workshop import calls, defines, needs, runpath

LIBCS = pytest.mark.parametrize("cc", ["gcc", "musl-gcc"])


@LIBCS
@pytest.mark.parametrize("after", ["dlerror()", "", 'dlsym(RTLD_DEFAULT, "puts"); _exit(0)'])
def test_a_swallowed_error_comes_out(shop, cc, after):
    underlinked(shop, "libcomm.so.1", cc=cc)
    host(shop, f'dlopen("libcomm.1.dylib", RTLD_NOW); dlopen("libcomm.so.1", RTLD_NOW); {after}', cc=cc)
    seen = watch(shop, "./host")
    seen.has_only("undefined-symbol/missing-link", file="libcomm.so.1", related="librt9.so", cured=True)
    assert [note["library"] for note in seen.notes] == ["libcomm.1.dylib"]
    assert "rt_register" in seen["said"]
    assert shop.doctor("run", "--fail-on", "error", "./host").returncode == 1


@LIBCS
def test_a_probe_that_is_got_over_is_a_note(shop, cc):
    shop.library("libcomm.so.1", defines("comm"), cc=cc)
    shop.write("libcomm.so", "INPUT(libcomm.so.1)\n" * 9)
    names = ["libcomm.1.dylib", "libcomm.so", "libcomm.so.1", "liboptional.so"]
    host(shop, "".join(f'dlopen("{name}", RTLD_NOW); dlerror();' for name in names), cc=cc)
    seen = watch(shop, "./host")
    assert (seen.findings, len(seen.notes)) == ([], 3)


def test_an_absent_library_is_an_error_if_the_command_fails(shop):
    host(shop, 'dlopen("libgone.so.2", RTLD_NOW); dlopen("libgone.so.1", RTLD_NOW); return 3')
    assert watch(shop, "./host").has_only("library-not-found/absent")["library"] == "libgone.so.1"


def test_the_search_is_still_the_callers(shop):
    shop.library("plugins/libplug.so", defines("plug"))
    underlinked(shop, "plugins/libbroken.so")
    source = PRELUDE + 'int start(void) { dlopen("libbroken.so", RTLD_NOW); return !dlopen("libplug.so", RTLD_NOW); }'
    host(shop, "int start(void); return start()", shop.library("libcore.so", source, runpath("$ORIGIN/plugins")))
    seen = watch(shop, "sh", "-c", "./host && echo fine", options=["--search", "rt"])
    seen.has_only("undefined-symbol/missing-link", file="plugins/libbroken.so")
    assert {os.path.basename(each["call"]["caller"]) for each in seen["targets"][1:]} == {"libcore.so"}


@LIBCS
def test_errno_and_pending_errors_stay(shop, cc):
    early = shop.library(
        "libearly.so",
        PRELUDE + '__attribute__((constructor)) void f(void) { dlsym(RTLD_DEFAULT, "no"); puts(dlerror()); }',
        cc=cc,
    )
    shop.library("libfine.so", defines("fine"), cc=cc)
    body = """dlopen("libgone.so", RTLD_NOW); errno = 77; void *fine = dlopen("./libfine.so", RTLD_NOW);
              printf("%d %s\\n", errno, dlerror()); dlsym(fine, "absent"); puts(dlerror()); printf("%d", dup(0))"""
    host(shop, body, early, cc=cc)
    seen = watch(shop, "./host")
    assert (seen.findings, [each["call"]["failed"] for each in seen["targets"][1:]]) == ([], [True, False])


@pytest.mark.parametrize(
    ("first", "kinds"),
    [
        ('dlopen("rt/librt9.so", RTLD_NOW | RTLD_GLOBAL)', []),
        ('dlopen("rt/librt9.so", RTLD_NOW)', ["undefined-symbol/local-scope"]),
        ('dlopen("rt/librt9.so", RTLD_NOW); dlopen("librt9.so", RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL)', []),
        ('dlclose(dlopen("rt/librt9.so", RTLD_NOW | RTLD_GLOBAL))', ["undefined-symbol/missing-link"]),
        (
            'if (!fork()) _exit(!dlopen("rt/librt9.so", RTLD_NOW | RTLD_GLOBAL)); wait(0)',
            ["undefined-symbol/missing-link"],
        ),
    ],
)
def test_the_scope_is_the_one_that_the_process_had(shop, first, kinds):
    underlinked(shop, "libcomm.so")
    host(shop, f'{first}; printf("%d", !dlopen("libcomm.so", RTLD_NOW))')
    seen = watch(shop, "./host")
    assert (seen.kinds, seen["printed"]) == (kinds, str(len(kinds)))


@pytest.mark.parametrize("then", ["", '((int (*)(void))dlsym(comm, "comm"))()'])
def test_a_lazy_open_leaves_functions_unbound(shop, then):
    underlinked(shop, "libcomm.so", "-Wl,-z,lazy")
    host(shop, f'void *comm = dlopen("libcomm.so", RTLD_LAZY); {then}')
    seen = watch(shop, "./host")
    assert seen.has_only("undefined-symbol/missing-link").symbols == ["rt_register"]
    assert not seen["targets"][1]["call"]["failed"]

    host(shop, f'void *comm = dlopen("libcomm.so", RTLD_LAZY); dlopen("rt/librt9.so", RTLD_NOW | RTLD_GLOBAL); {then}')
    assert watch(shop, "./host").findings == []


@pytest.mark.parametrize(("flag", "status"), [("0", -signal.SIGSEGV), ("RTLD_DEEPBIND", 0)])
def test_a_conflict_is_named_after_a_crash(shop, flag, status):
    shop.library("libone.so", "int helper(void) { return *(volatile int *)0; }")
    shop.library("libtwo.so", defines("helper") + calls("two", "helper"))
    body = f'dlopen("libone.so", RTLD_NOW | RTLD_GLOBAL); ((int (*)(void))dlsym(dlopen("libtwo.so", RTLD_NOW | {flag}), "two"))()'
    host(shop, body)
    seen = watch(shop, "./host")
    assert shop.run("./host").returncode == status
    if status:
        seen.has_only("symbol-conflict/hijacked", says="SIGSEGV")
    else:
        assert seen.findings == []


@pytest.mark.parametrize(
    "start",
    [
        'system("./app")',
        'execl("./app", "app", (char *)0)',
        'execlp("env", "env", "./app", (char *)0)',
        'char *e[] = {0}; execle("./app", "app", "1", "2", "3", "4", "5", "6", (char *)0, e)',
        'char *a[] = {"app", 0}; posix_spawn(0, "./app", 0, 0, a, environ); wait(0)',
    ],
)
def test_a_child_that_cannot_start(shop, start):
    shop.program("app", calls("main", "f"), shop.library("lib/libf.so", defines("f")))
    host(shop, start)
    watch(shop, "./host").has_only("library-not-found/off-path", file="app", cured=True)


def test_a_child_is_judged_in_its_own_environment(shop):
    underlinked(shop, "deep/lib/libcomm.so")
    seen = watch(shop, "sh", "-c", f"cd deep; LD_LIBRARY_PATH=lib {shop.opener} libcomm.so", options=["--search", "rt"])
    seen.has_only("undefined-symbol/missing-link", file="deep/lib/libcomm.so")
    assert seen["targets"][1]["machine"]["variables"] == {"LD_LIBRARY_PATH": "lib"}


def test_threads_and_forks_lose_no_record(shop):
    work = """void *work(void *id) { for (int i = 0; i < 25; i++) {
        char name[40]; sprintf(name, "libgone_%ld_%d_.so", (long)id, i); dlopen(name, RTLD_NOW); } return 0; }"""
    body = """for (long i = 8; i < 12; i++) if (!fork()) { work((void *)i); _exit(0); }
        pthread_t threads[8]; for (long i = 0; i < 8; i++) pthread_create(threads + i, 0, work, (void *)i);
        for (int i = 0; i < 8; i++) pthread_join(threads[i], 0);
        while (wait(0) > 0)"""
    host(shop, body, "-pthread", before=work)
    seen = watch(shop, "./host")
    assert {note["library"] for note in seen.notes} == {f"libgone_{id}_{i}_.so" for id in range(12) for i in range(25)}
    assert (seen["run"]["calls"], seen["run"]["processes"]) == (300, 5)


def test_a_library_that_is_gone_afterwards_is_no_failure(shop):
    shop.library("libf.so", defines("f"))
    host(shop, 'link("libf.so", "tmp.so"); dlclose(dlopen("./tmp.so", RTLD_NOW)); unlink("tmp.so"); return 1')
    assert watch(shop, "./host").findings == []


LUA = """local ffi = require "ffi"
if not (pcall(ffi.load, "libnccl.1.dylib") or pcall(ffi.load, "libnccl.so")) then print "libnccl.so not found in library path" end"""


@pytest.mark.parametrize(
    "command",
    [
        ["luajit", "-e", LUA],
        ["python3", "-c", "try: import nccl\nexcept ImportError: print('no NCCL')"],
        ["node", "-e", "try { require('./nccl.node') } catch { console.log('no NCCL') }"],
    ],
    ids=lambda command: command[0],
)
def test_real_hosts_of_the_real_libnccl(shop, underlinked_nccl, command):
    needs(command[0])
    for name in ("lib/libnccl.so", "nccl.so", "nccl.node"):
        shop.copy(underlinked_nccl, name)
    seen = watch(shop, *command, env={"LD_LIBRARY_PATH": shop / "lib"})
    assert (
        "__cudaRegisterFatBinary" in seen.has_only("undefined-symbol/missing-link", says="-lcudart", cured=True).symbols
    )


@pytest.mark.parametrize(
    ("asks", "later", "is_error"), [(False, 0, True), (False, 1, False), (True, 2, True), (True, 6, False)]
)
def test_a_probe_stays_a_note_if_the_program_fails_much_later(shop, asks, later, is_error):
    opens = ""
    for number in range(later):
        opens += f'dlopen("{shop.library(f"libnext{number}.so", defines(f"next{number}"))}", RTLD_NOW);'
    host(shop, f'dlopen("libtool.so", RTLD_NOW); {"dlerror();" * asks} {opens} return 1')
    assert watch(shop, "./host").kinds == ["library-not-found/absent"] * is_error


def test_the_last_failure_comes_first(shop):
    underlinked(shop, "libcomm.so")
    shop.library("libnext.so", defines("next"))
    host(shop, "".join(f'dlopen("lib{name}.so", RTLD_NOW);' for name in ("comm", "next", "gone")) + "return 1")
    assert watch(shop, "./host").kinds == ["library-not-found/absent", "undefined-symbol/missing-link"]
