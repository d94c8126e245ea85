"""Damaged and hostile input gets a report: never a crash, a hang, or text that stops being text."""

import os
import random

import pytest
from reports import parse_report
from workshop import ORIGIN, calls, defines, runpath

ODD_NAMES = [
    b"caf\xe9",
    b"\x1b[31mred\x07",
    b'it\'s "so" $(touch pwned) `touch pwned`',
    b"two\nlines",
    b"\xc2\x9b2J\xe2\x80\xaeevil",
]


@pytest.mark.parametrize("kind", ["fifo", "device"])
def test_a_special_file_on_the_search_path(shop, kind):
    shop.program("app", calls("main", "f"), shop.library("libf.so", defines("f")), ORIGIN)
    shop.remove("libf.so")
    os.mkfifo(shop / "libf.so") if kind == "fifo" else shop.link("libf.so", "/dev/zero")
    for target in ("./app", "./libf.so"):
        shop.check(target).has_only("bad-file/wrong-format", file="libf.so")


def test_fifos_in_place_of_the_loaders_own_files(shop):
    root = shop.make_root()
    shop.library("root/libf.so", calls("f", "nowhere_at_all"))
    for name in ("etc/ld.so.cache", "etc/ld.so.conf", "etc/ld.so.preload", "libnear.so"):
        os.mkfifo(root / name)
    shop.check("/libf.so", "--root", root).has_only("undefined-symbol/unknown")


def test_a_target_that_is_a_link_loop(shop):
    shop.link("a.so", "b.so")
    shop.link("b.so", "a.so")
    shop.opens("./a.so").has_only("library-not-found/dangling-link", says="loop")


@pytest.mark.parametrize("name", ODD_NAMES, ids=range(len(ODD_NAMES)))
def test_odd_names_stay_text(shop, name):
    odd = os.fsdecode(name)
    shop.program("app", calls("main", "f"), shop.library(f"{odd}/lib{odd}.so", defines("f")), runpath("$ORIGIN/none"))
    shop.starts("./app").has_only("library-not-found/off-path", cured=True)
    assert not (shop / "pwned").exists()
    for words in (["check"], ["tree"], ["why"], ["check", "--json"]):
        text = shop.doctor(
            *words, "./app", *([f"lib{odd}.so"] if words == ["why"] else []), text=False, errors=None
        ).stdout.decode()
        assert all(character.isprintable() for character in text.replace("\n", ""))
        assert "\nlines" not in text


@pytest.mark.parametrize("form", ["_Z1f1AIiiE{}", "_Z1fDp1AIS_IiiE{}E"], ids=["printed", "walked as a pack"])
def test_a_name_that_explodes_when_demangled(shop, form):
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    name = form.format("".join(f"S_IS{digit}_S{digit}_E" for digit in digits))
    shop.library("libbomb.so", calls("use", name))
    assert shop.check("./libbomb.so").has_only("undefined-symbol/unknown")["symbols"][0].get("demangled") is None


@pytest.mark.threaded
@pytest.mark.parametrize("seed", range(4))
def test_randomly_damaged_files(shop, seed):
    rng = random.Random(seed)
    root = shop.make_root()
    source = "__thread int t; extern int v; int puts(char *); int f(void) { return puts(0) + t + v; }"
    style = "-Wl,--hash-style=" + ["gnu", "sysv"][seed % 2]
    whole = shop.library(
        "libf.so", source, style, shop.versions("V1 { f; };"), ORIGIN, "-Wl,-z,noseparate-code", "-s"
    ).read_bytes()
    targets = []
    for number in range(250):
        data = bytearray(whole[: rng.randrange(len(whole))] if rng.random() < 0.1 else whole)
        for _ in range(rng.choice([1, 3, 20]) if data else 0):
            data[rng.randrange(len(data))] = rng.choice([0, 0xFF, rng.randrange(256)])
        shop.write(f"root/{number}.so", bytes(data))
        targets.append(f"/{number}.so")
    done = shop.doctor("check", *targets, "--root", root, "--json", "--bindings")
    assert done.returncode == 1, done.stderr
    assert len(parse_report(done.stdout)["targets"]) == len(targets)
