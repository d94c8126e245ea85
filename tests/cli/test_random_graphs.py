"""The model against the real loaders. LIBDOCTOR_SEEDS=0:3000 runs more than the everyday few."""

import os

import pytest
from graphs import SYMBOLS, Flavour, Graph
from witnesses import FOR_OLDEST, GLIBCS, MUSLS, install_glibc, install_musl, prepare_root
from workshop import needs, seeds

SEEDS = seeds(9)
AARCH64 = Flavour("aarch64-linux-gnu-gcc", emulator="qemu-aarch64", sysroot="/usr/aarch64-linux-gnu")


def compare_success(graph, truth, target):
    members = [graph.file(each["path"]) for each in target["objects"]]
    assert [path for path in members if path not in truth.earlier] == truth.order

    claimed = {(graph.file(each["from"]), each["symbol"], graph.file(each["to"])) for each in target["bindings"]}
    claimed = {binding for binding in claimed if binding[1] in SYMBOLS}
    for user, symbol, provider in truth.bindings:
        # What lies in the user itself may have been bound by the linker, or be a copy or a stub.
        assert user not in members or (user, symbol, provider) in claimed or provider == user
    if not graph.flavour.is_musl:
        traced = {binding for binding in graph.traced_bindings() if binding[0] in members}
        assert {binding for binding in claimed if binding[2] is not None} == traced


def compare_failure(graph, truth, target):
    errors = [finding for finding in target.findings if finding["severity"] == "error"]
    expected = None if graph.opens else graph.undefined_symbols()
    if truth.crashed:
        assert any(error.says("DT_RELR") or error.says("DT_FILTER") for error in errors)
    elif expected:
        assert {(graph.file(error["file"]), symbol) for error in errors for symbol in error.symbols} == expected
    elif "Inconsistency detected" not in truth.said and "executable stack is not allowed" not in truth.said:
        culprits = [name for error in errors for name in (error.get("library"), error["file"], *error.symbols) if name]
        assert any(os.path.basename(name) in truth.said for name in culprits)


def compare(graph):
    truth, target = graph.truth(), graph.judged()
    assert (target["verdict"] == "loads") == truth.loads, (truth.said, target.findings)
    (compare_success if truth.loads else compare_failure)(graph, truth, target)


@pytest.mark.parametrize("seed", SEEDS)
def test_glibc(shop, seed):
    compare(Graph(shop, Flavour("gcc"), seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_musl(shop, seed):
    compare(Graph(shop, Flavour("musl-gcc", is_musl=True), seed))


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
def test_aarch64(shop, seed):
    needs(AARCH64.cc, AARCH64.emulator, f"{AARCH64.sysroot}/include/dlfcn.h")
    for name in ("ld-linux-aarch64.so.1", "libc.so.6"):
        shop.copy(f"{AARCH64.sysroot}/lib/{name}", f"root/lib/{name}")
    compare(Graph(shop, AARCH64, seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_other_glibcs(shop, seed):
    prepare_root(shop)
    graph = Graph(shop, Flavour("gcc", in_root=True, program_flags=FOR_OLDEST), seed)
    for release in GLIBCS:
        print("glibc of", release)
        install_glibc(shop, release)
        compare(graph)


@pytest.mark.parametrize("seed", [142, 161])
def test_rhel_7_sorts_a_cycle_by_counters_that_it_never_cleared(shop, seed):
    prepare_root(shop)
    install_glibc(shop, "2.17")
    compare(Graph(shop, Flavour("gcc", in_root=True, program_flags=FOR_OLDEST), seed))


@pytest.mark.parametrize("seed", SEEDS if MUSLS else [])
def test_other_musls(shop, seed):
    prepare_root(shop)
    graph = Graph(shop, Flavour("musl-gcc", is_musl=True, in_root=True), seed)
    for loader in MUSLS:
        install_musl(shop, loader)
        compare(graph)
