"""`run`: the command behaves as it does alone, and what could not be watched is named."""

import os
import signal
import subprocess
import time

import pytest
from reports import parse_report
from watching import host, underlinked, watch
from workshop import LIBDOCTOR, MAIN, OPENER, ORIGIN, needs

SHELL = os.path.basename(os.path.realpath("/bin/sh"))


def test_input_signals_and_limits_are_the_commands(shop):
    shop.env["TMPDIR"] = shop.place("tmp/x").parent
    script = "cat; grep -E 'Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd; ulimit -f 0; env true; exit 42"
    assert watch(shop, "sh", "-c", script, input="hello\n")["printed"].startswith("hello")
    assert list((shop / "tmp").iterdir()) == []
    assert shop.doctor("run", "--", "no-such-command").returncode == 127
    assert shop.doctor("run", "--", shop.write("plain", "echo")).returncode == 126
    assert shop.doctor("run", "--report", "none/r.json", "--", "touch", "ran").returncode == 2
    assert not (shop / "ran").exists()
    assert shop.doctor("run", "-q", "echo", "-v", "--json").stdout == "-v --json\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGINT])
def test_a_signal_reaches_the_command(shop, number):
    host(
        shop,
        f'signal({number}, leave); puts("up"); fflush(0); pause()',
        before="void leave(int) ;void leave(int n) { _exit(9); }",
    )
    with subprocess.Popen([LIBDOCTOR, "run", "-q", shop / "host"], stdout=subprocess.PIPE, env=shop.env) as running:
        running.stdout.readline()
        time.sleep(0.01)
        running.send_signal(number)
        assert running.wait(30) == 9


def test_it_says_what_it_cannot_watch(shop):
    shop.program("static", MAIN, "-static")
    assert "static program" in watch(shop, "./static")["said"]
    assert "static program" in watch(shop, "sh", "-c", "./static")["said"]
    assert "environment of its own" in watch(shop, "env", "-i", shop.program("app"))["said"]
    needs("/lib/ld-linux.so.2")
    source = 'void _start(void) { __asm__("int $0x80" :: "a"(1), "b"(0)); }'
    shop.program("narrow", source, "-m32", "-nostdlib", "-pie")
    said = watch(shop, "./narrow")["said"]
    assert ("another architecture" in said, "preloaded" in said) == (True, False)
    shop.needs_right_to("chown", "nobody", "app")
    (shop / "app").chmod(0o4755)
    assert "setuid" in watch(shop, "./app")["said"]


def test_static_tls_and_sanitizers_are_undisturbed(shop):
    big = shop.library("libbig.so", "__thread char t[5000]; int big(void) { return t[0]; }", "-ftls-model=initial-exec")
    shop.program("app", OPENER, big, ORIGIN, "-fsanitize=address")
    assert watch(shop, "sh", "-c", "./app", env={"ASAN_OPTIONS": "detect_leaks=0"}).findings == []


def start_in_own_group(shop, *command):
    words = [LIBDOCTOR, "run", "-q", "--", *command]
    return subprocess.Popen(words, stdout=subprocess.PIPE, env=shop.env, cwd=shop.dir, process_group=0)


@pytest.mark.parametrize("send", [os.killpg, os.kill])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_arrives_once(shop, send, number):
    body = f'signal({number}, count); puts("up"); fflush(0); while (!seen) {{}} for (int i = 0; i < 30; i++) usleep(10000); return seen'
    host(shop, body, before="volatile int seen; void count(int n) { seen++; }")
    with start_in_own_group(shop, "./host") as running:
        running.stdout.readline()
        send(running.pid, number)
        assert running.wait(30) == 1


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGSTOP])
@pytest.mark.parametrize("send", [os.killpg, os.kill])
def test_a_command_that_stops_itself_stops_the_job(shop, number, send):
    host(shop, f"signal(SIGTSTP, SIG_DFL); raise({number}); return 5")
    with start_in_own_group(shop, "./host") as running:
        status = os.waitpid(running.pid, os.WUNTRACED)[1]
        assert (os.WIFSTOPPED(status), os.WSTOPSIG(status)) == (True, number)
        send(running.pid, signal.SIGCONT)
        assert running.wait(30) == 5


def test_a_child_that_is_forked_while_the_loader_is_locked(shop):
    holder = """#include <link.h>
        volatile int is_held; int hold(struct dl_phdr_info *i, size_t s, void *d) { is_held = 1; pause(); }
        void *walk(void *unused) { dl_iterate_phdr(hold, 0); }"""
    body = """dlopen("libm.so.6", RTLD_NOW); pthread_t thread; pthread_create(&thread, 0, walk, 0); while (!is_held) {}
        if (!fork()) { alarm(20); exit(0); } int status; wait(&status); _exit(status != 0)"""
    host(shop, body, "-pthread", before=holder)
    assert watch(shop, "./host")["run"]["status"] == 0


@pytest.mark.parametrize("closed", ["2>&-", ">&- 2>&-", "<&- >&- 2>&-"])
def test_closed_streams_stay_closed(shop, closed):
    host(
        shop,
        "return (fcntl(0, F_GETFD) < 0) + (fcntl(1, F_GETFD) < 0) + (fcntl(2, F_GETFD) < 0)",
        before="#include <fcntl.h>",
    )
    done = shop.run("sh", "-c", f'exec "$0" run --report report.json ./host {closed}', LIBDOCTOR)
    assert parse_report((shop / "report.json").read_text())["run"]["status"] == done.returncode == closed.count("&")


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
@pytest.mark.parametrize("before", [[], ["sh", "-c", '"$@"; true', "sh"]])
def test_a_sanitized_program_is_watched(shop, sanitizer, before):
    underlinked(shop, "libcomm.so")
    host(shop, 'dlopen("./libcomm.so", RTLD_NOW)', f"-fsanitize={sanitizer}")
    seen = watch(shop, *before, "./host", env={"ASAN_OPTIONS": "detect_leaks=0"})
    seen.has_only("undefined-symbol/missing-link", file="libcomm.so")
    assert not seen["run"].get("unwatched")


@pytest.mark.parametrize(
    ("start", "name"),
    [
        ('system("./static")', "static"),
        ('clearenv(); system("true")', SHELL),
        ('clearenv(); pclose(popen("true", "r"))', SHELL),
        ('char *a[] = {"static", 0}; if (!fork()) fexecve(open("static", 0), a, environ); wait(0)', "static"),
        ('if (!fork()) { close(1); close(2); execlp("sleep", "sleep", "3", NULL); } usleep(300000)', "sleep"),
    ],
)
def test_an_unwatched_child_is_named(shop, start, name):
    shop.program("static", MAIN, "-static")
    host(shop, start)
    seen = watch(shop, "./host")
    assert [os.path.basename(path) for path in seen["run"]["unwatched"]] == [name]
    assert ("unknown:" in seen["said"], "ok:" in seen["said"]) == (True, False)


def test_watched_children_leave_nothing_unknown(shop):
    host(shop, 'system("true | cat"); pclose(popen("env true", "r")); execlp("no-such-program", "x", NULL)')
    seen = watch(shop, "./host")
    assert (seen["run"].get("unwatched", []), "ok:" in seen["said"]) == ([], True)


def test_a_signal_just_as_the_command_starts_arrives_once(shop):
    """strace stands in for a busy machine: it delays libdoctor while it sets up."""
    body = """signal(SIGINT, count); printf("%d\\n", getpgrp()); fflush(stdout);
        while (!seen) usleep(1000);
        for (int i = 0; i < 100; i++) usleep(10000);
        printf("%d", seen)"""
    program = host(shop, body, before="volatile int seen; void count(int number) { seen++; }")
    shop.use_strace("-e", "inject=socketpair:delay_enter=400000")
    command = [*shop.prefix, "setsid", LIBDOCTOR, "run", "--", program]
    with subprocess.Popen(command, env=shop.env, stdout=subprocess.PIPE) as process:
        os.killpg(int(process.stdout.readline()), signal.SIGINT)
        assert process.stdout.read() == b"1"
