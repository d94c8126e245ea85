"""Input that is enormous, or changes while it is read, and output that has nowhere to go."""

import json
import os
import random
import signal
import subprocess

import pytest
from mac import Mac
from reports import parse_report
from workshop import IS_SANITIZED, LIBDOCTOR, ORIGIN, calls, defines

ROUNDS = int(os.environ.get("LIBDOCTOR_DAMAGED", "40"))


def within_limits(shop, *words):
    """A sanitizer needs terabytes of address space."""
    limit = [] if IS_SANITIZED else ["sh", "-c", 'ulimit -v 2000000; exec "$@"', "sh"]
    done = shop.run(*limit, LIBDOCTOR, "check", "--json", *words, timeout=600 if IS_SANITIZED else 60)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)["targets"]


@pytest.mark.skipif(IS_SANITIZED, reason="takes minutes there")
def test_a_chain_of_5000_libraries(shop):
    last = shop.library("lib5000.so", defines("f"), "-nostdlib")
    shop.move(shop.library("made.so", defines("f"), "-nostdlib", soname="libNEXT.so"), "next.so")
    link = shop.library(
        "link.so", calls("g", "f"), "next.so", "-nostdlib", ORIGIN, "-Wl,-z,noseparate-code", soname=""
    ).read_bytes()
    for number in range(5000):
        shop.write(f"lib{number:04}.so", link.replace(b"NEXT", b"%04d" % (number + 1)))
    [whole] = within_limits(shop, "./lib0000.so")
    assert (whole["verdict"], len(whole["objects"])) == ("loads", 5001)
    last.unlink()
    assert within_limits(shop, "./lib0000.so")[0]["findings"][0]["library"] == "lib5000.so"


@pytest.mark.skipif(IS_SANITIZED, reason="takes minutes there")
def test_very_many_symbols(shop):
    count = int(os.environ.get("LIBDOCTOR_SYMBOLS", "100000"))
    shop.write("uses.s", ".data\n" + "".join(f".quad s{number}\n" for number in range(count)))
    shop.write("has.s", ".data\n" + "".join(f".globl s{number}\ns{number}: .byte 0\n" for number in range(count)))
    shop.library("libuses.so", "", "uses.s", "-Wl,-z,noexecstack")
    assert len(within_limits(shop, "./libuses.so")[0]["findings"][0]["symbols"]) == count
    shop.library("libhas.so", "", "has.s", "-Wl,-z,noexecstack")
    assert within_limits(shop, "./libuses.so")[0]["findings"][0]["cause"] == "missing-link"
    assert within_limits(shop, "./libuses.so", "--after-global", "./libhas.so")[0]["verdict"] == "loads"


def damage(rng, whole):
    data = bytearray(whole[: rng.randrange(1, len(whole))] if rng.random() < 0.1 else whole)
    for _ in range(rng.choice([1, 4, 30])):
        # The tables that a loader reads lie at the two ends.
        reach = min(len(data), rng.choice([256, 4096, 16384, len(data)]))
        data[rng.randrange(reach) * rng.choice([1, 1, -1])] = rng.choice([0, 0x7F, 0xFF, rng.randrange(256)])
    return bytes(data)


@pytest.mark.threaded
@pytest.mark.parametrize(
    "original", ["/bin/ls", "/lib/x86_64-linux-gnu/libz.so.1", "-fixup_chains", "-no_fixup_chains"]
)
def test_damaged_copies_in_a_directory(shop, original):
    if original.startswith("-"):
        original = Mac(shop).dylib("whole", calls("f", "puts") + defines("g", "h"), original, arch="x86_64")
    rng = random.Random(1)
    for number in range(ROUNDS):
        shop.write(f"tree/{number}", damage(rng, (shop / original).read_bytes()))
    shop.copy(original, "tree/whole")
    verdicts = {
        os.path.basename(target["path"]): target["verdict"] for target in within_limits(shop, "tree/", "-j", "4")
    }
    assert (verdicts["whole"], "fails" in verdicts.values()) == ("loads", True)


CUTTER = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>
void *mmap(void *at, size_t size, int rights, int flags, int file, off_t offset) {
    void *mapped = ((void *(*)())dlsym(RTLD_NEXT, "mmap"))(at, size, rights, flags, file, offset);
    struct stat opened, victim;
    if (!fstat(file, &opened) && !stat("libf.so", &victim) && opened.st_ino == victim.st_ino) truncate("libf.so", KEPT);
    return mapped;
}"""


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer has an mmap of its own")
@pytest.mark.parametrize("kept", [0, 4096])
def test_a_file_that_is_cut_short_while_it_is_mapped(shop, kept):
    shop.program("app", calls("main", "f"), shop.library("libf.so", defines("f")), ORIGIN)
    cutter = shop.library("cutter.so", CUTTER, f"-DKEPT={kept}")
    done = shop.doctor("check", "--json", "--clean-env", "./app", "ls", env={"LD_PRELOAD": cutter})
    app, other = parse_report(done.stdout)["targets"]
    assert [(each["cause"], each["file"]) for each in app["findings"]] == [("truncated", str(shop / "libf.so"))]
    assert (done.returncode, other["verdict"]) == (1, "loads")


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer has an mmap of its own")
@pytest.mark.parametrize(
    "words",
    [
        ["env", "./app"],
        ["fix", "./app", "-o", "copy"],
        ["explain", "./app: symbol lookup error: ./app: undefined symbol: f"],
        ["run", "--report", "r.json", "./app"],
    ],
    ids=lambda words: words[0],
)
def test_every_command_contains_damage_that_shows_late(shop, words):
    shop.program("app", calls("main", "f"), shop.library("libf.so", defines("f")), ORIGIN)
    cutter = shop.library("cutter.so", CUTTER, "-DKEPT=4096")
    done = shop.doctor(words[0], "--json", "--clean-env", *words[1:], env={"LD_PRELOAD": cutter})
    [finding] = parse_report(done.stdout or (shop / "r.json").read_text())["targets"][0]["findings"]
    assert (finding["file"], finding["cause"]) == (str(shop / "libf.so"), "truncated")
    assert not (shop / "copy").exists()


@pytest.mark.parametrize("ignores_sigpipe", [False, True])
def test_a_closed_pipe_ends_it_quietly(shop, ignores_sigpipe):
    reading, writing = os.pipe()
    os.close(reading)
    done = shop.doctor(
        "ls", capture_output=False, stdout=writing, stderr=subprocess.PIPE, restore_signals=not ignores_sigpipe
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE if ignores_sigpipe else -signal.SIGPIPE, "")


@pytest.mark.parametrize("words", ["ls > /dev/full", "ls --write-baseline /dev/full", "run --report /dev/full -- true"])
def test_a_full_disk_is_status_2(shop, words):
    shop.needs_right_to("mknod", "full", "c", "1", "7")
    done = shop.run("sh", "-c", f'"$0" {words.replace("/dev/", "")}', LIBDOCTOR)
    assert (done.returncode, "No space left" in done.stderr, (shop / "full").is_char_device()) == (2, True, True)


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs terabytes of address space")
def test_a_piped_log_of_20_million_words(shop):
    failure = "app: error while loading shared libraries: libgone.so.1: cannot open shared object file"
    shop.write("job.log", "a b c d e f g h i j\n" * 2_000_000 + failure + "\n")
    done = shop.run("sh", "-c", 'ulimit -v 250000; cat job.log | "$0" explain', LIBDOCTOR)
    assert (done.returncode, "libgone.so.1" in done.stdout) == (1, True), done.stderr
