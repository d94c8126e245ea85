"""What threads and targets share changes no report."""

import json
import os
import re

import pytest
from reports import parse_report
from workshop import MAIN, ORIGIN, calls, defines, runpath


@pytest.mark.threaded
@pytest.mark.parametrize("bystanders", [0, 40])
def test_a_library_binds_in_each_program_as_it_does_alone(shop, bystanders):
    """What is remembered of a library in one process must not leak into the next. A large tree remembers sooner."""
    user = shop.library(
        "tree/libuser.so", calls("use", "hook"), shop.library("tree/libbase.so", defines("hook")), ORIGIN
    )
    rival = shop.library("tree/librival.so", defines("hook"))
    for number in range(9):
        own = defines("hook") if number % 3 == 0 else ""
        shop.program(f"tree/app{number}", own + calls("main", "use"), *[rival] * (number % 3 == 1), user, ORIGIN)
    for number in range(bystanders):
        shop.copy(rival, f"tree/more/lib{number}.so")
    together = parse_report(shop.doctor("check", "tree/", "--bindings", "--json").stdout)["targets"][:9]
    for target in together:
        assert target["bindings"] == shop.starts(target["path"], "--bindings")["bindings"]
    winners = [each["to"] for target in together for each in target["bindings"] if each["symbol"] == "hook"]
    assert [os.path.basename(path) for path in winners[-3:]] == ["app6", "librival.so", "libbase.so"]


@pytest.mark.threaded
def test_a_broken_tree_gets_one_report_at_any_number_of_jobs(shop):
    """The first few files ask their neighbours one by one, and the others through an index."""
    shop.library("tree/deps/libhas.so", defines("near"))
    shop.library("tree/libtwin.so", "int shape(long) { return 0; }", cc="g++")
    shop.must("sh", "-c", f"echo '{defines('packed')}' | gcc -fPIC -c -xc - -o p.o && ar rc tree/deps/libpacked.a p.o")
    source = 'extern "C" int near(), packed(); int shape(int); int use() { return near() + packed() + shape(0); }'
    broken = shop.library("one.so", source, "tree/libtwin.so", ORIGIN, soname="", cc="g++")
    for number in range(8):
        shop.copy(broken, f"tree/lib{number}.so")
    (report,) = {shop.doctor("check", "tree", "--json", "--jobs", jobs).stdout for jobs in "125"}
    causes = [
        sorted(finding["cause"] for finding in each["findings"] if finding["severity"] == "error")
        for each in parse_report(report)["targets"]
    ]
    assert causes.count(["missing-link", "signature", "static-archive"]) == 8


@pytest.mark.threaded
def test_a_wide_tree_is_reported_whole_and_in_order(shop):
    """Its folders are read in any order, and large files are judged first."""
    fine = shop.library("fine.so", defines("fine"))
    broken = shop.library("broken.so", calls("use", "nowhere_at_all"))
    paths = sorted(f"tree/{number % 2}/{number % 7 if number % 3 else 'flat'}/lib{number}.so" for number in range(240))
    for position, path in enumerate(paths):
        shop.copy(broken if position % 100 == 0 else fine, path)
    os.truncate(shop / paths[-1], 16 << 20)
    shop.link("tree/0/again.so", shop / paths[5])
    (report,) = {shop.doctor("check", "tree", "--format", "jsonl", "--jobs", jobs).stdout for jobs in "16"}
    said = [(target["target"], target["verdict"]) for target in map(json.loads, report.splitlines())]
    assert said == [(path, "loads" if position % 100 else "fails") for position, path in enumerate(paths)]


@pytest.mark.threaded
def test_a_conflict_shows_in_just_those_programs_that_have_it(shop):
    """How a library's bindings sort out is remembered, and must not leak into a process where it binds otherwise."""
    user = shop.library("tree/libuser.so", defines("helper", result=1) + calls("use", "helper"))
    rival = shop.library("tree/librival.so", "int puts(char *); int helper(void) { return puts(0); }")
    for number in range(6):
        shop.program(f"tree/app{number}", calls("main", "use"), *[rival] * (number % 2), user, ORIGIN)
    targets = shop.sweep("tree")
    assert [targets[f"tree/app{number}"].kinds for number in range(6)] == [[], ["symbol-conflict/hijacked"]] * 3


@pytest.mark.threaded
def test_a_library_binds_in_a_tree_as_it_does_in_each_program_alone(shop):
    """Processes share a library's bindings wherever they come out alike, and nowhere else."""
    old = shop.library("tree/old/libbase.so", defines("kept"))
    new = shop.library("tree/new/libbase.so", defines("kept", "added"))
    user = shop.library("tree/libuser.so", calls("use", "kept", "added"), new)
    rival = shop.library("tree/librival.so", defines("kept", "added"))
    # Each has its own source and libraries, and its own folder for libbase.so.
    kinds = [("", [new], new), ("", [old], old), ("", [rival, old], old), (defines("added"), [old], old)] * 2
    for number, (source, libraries, base) in enumerate(kinds):
        flags = ["-Wl,--allow-shlib-undefined", runpath("$ORIGIN", base.parent)]
        shop.program(f"tree/app{number}", source + calls("main", "use"), user, *libraries, *flags)
    together = shop.sweep("tree", "--bindings")
    for number in range(len(kinds)):
        alone, swept = shop.starts(f"tree/app{number}", "--bindings"), together[f"tree/app{number}"]
        assert (swept["verdict"], swept["bindings"]) == (alone["verdict"], alone["bindings"])
    assert [together[f"tree/app{number}"]["verdict"] for number in range(4)] == ["loads", "fails", "loads", "loads"]


@pytest.mark.parametrize("middle_table", ["gnu", "sysv"])
def test_many_references_in_a_long_scope_go_to_the_first_definer(shop, middle_table):
    names = [f"s{number}" for number in range(600)]
    first = shop.library("libfirst.so", defines(*names[:200], result=1))
    middle = shop.library("libmiddle.so", defines(*names[100:400], result=2), f"-Wl,--hash-style={middle_table}")
    last = shop.library("liblast.so", defines(*names, result=3))
    shop.must("gcc", "-shared", "-x", "c", "/dev/null", "-o", "nameless.so")
    fillers = [shop.copy("nameless.so", f"libfiller{number}.so") for number in range(260)]
    source = calls("sum", *names) + "int main(void) { return sum() != 1200; }"
    shop.program("app", source, first, middle, *fillers, last, ORIGIN)
    shop.must("./app")
    bound = {each["symbol"]: each["to"] for each in shop.check("./app", "--bindings")["bindings"]}
    assert [bound[name] for name in names] == [str(shop / each) for each in (first, middle, last) for _ in range(200)]


@pytest.mark.threaded
def test_one_large_target_binds_alike_on_several_threads(shop):
    names = [f"s{number}" for number in range(30_000)]
    shop.write("has.s", ".data\n" + "".join(f".globl {name}\n{name}: .byte 0\n" for name in names[1:]))
    shop.write("uses.s", ".data\n" + "".join(f".quad {name}\n" for name in names))
    shop.library("libhas.so", "", "has.s", "-Wl,-z,noexecstack")
    shop.library("libuses.so", "", "uses.s", "libhas.so", "-lm", ORIGIN, "-Wl,-z,noexecstack")
    (report,) = {shop.doctor("check", "./libuses.so", "--json", "--jobs", jobs).stdout for jobs in "14"}
    assert [symbol["name"] for symbol in parse_report(report)["targets"][0]["findings"][0]["symbols"]] == ["s0"]


@pytest.mark.threaded
def test_damaged_relocations_are_the_same_finding_on_several_threads(shop):
    """They are read ahead of their use, on a thread whose errors go nowhere."""
    shop.write("uses.s", ".data\n" + ".quad puts\n" * 30_000)
    large = shop.library("liblarge.so", "", "uses.s", "-Wl,-z,noexecstack")
    shop.program("app", MAIN, large, ORIGIN)
    table = int(re.search(r"'\.rela\.dyn' at offset (\w+)", shop.must("readelf", "-r", large))[1], 16)
    shop.patch(large, table + 24 * 20_000 + 12, b"\xff\xff\xff\x7f")  # The number of its symbol.
    (report,) = {shop.doctor("check", "./app", "--json", "--jobs", jobs).stdout for jobs in "14"}
    (finding,) = parse_report(report)["targets"][0]["findings"]
    assert (finding["file"], finding["cause"]) == (str(large), "corrupt")
    assert shop.witness(["./app"]).returncode != 0


@pytest.mark.threaded
def test_the_last_symbol_of_a_large_archive_is_found(shop):
    """An index of megabytes is mapped, and read in pieces."""
    names = [f"a_name_of_the_length_that_a_template_would_have_{number:060}" for number in range(30_000)]
    shop.write("many.s", ".data\n" + "".join(f".globl {name}\n{name}: .byte 0\n" for name in names))
    shop.must("gcc", "-c", "many.s")
    shop.must("gcc", "-c", "-x", "c", "-", "-o", "ring.o", input=defines("ring_push"))
    shop.must("ar", "rcs", shop.place("deps/libring.a"), "many.o", "ring.o")
    shop.library("ext.so", calls("run", "ring_push"))
    for jobs in "14":
        shop.opens("./ext.so", options=["--jobs", jobs]).has_only("undefined-symbol/static-archive")


@pytest.mark.threaded
def test_of_many_places_the_nearest_provider_comes_first(shop):
    """They are listed and asked side by side, and the nearest is the slowest to answer."""
    provider, bystander = shop.library("libring.so", defines("ring_push")), shop.library("libidle.so", "", soname="")
    for number in range(100):
        shop.copy(bystander, f"places/0/libidle{number}.so")
    for place in range(8):
        shop.copy(provider, f"places/{place}/libring.so")
    shop.remove(provider)
    shop.library("apart/deep/down/ext.so", calls("run", "ring_push"))
    search = [f"--search=places/{place}" for place in range(8)]
    reports = {
        shop.doctor("check", "apart/deep/down/ext.so", *search, "--json", "--jobs", jobs).stdout for jobs in "16"
    }
    (finding,) = parse_report(reports.pop())["targets"][0]["findings"]
    assert (reports, finding["related"][0]["path"]) == (set(), str(shop / "places/0/libring.so"))


def test_a_wrong_library_is_diagnosed_once_for_all_its_users(shop):
    pool = shop.library("tree/libpool.so", defines("pool"))
    parts = [shop.library(f"tree/libpart{number}.so", calls("part", "pool"), pool, ORIGIN) for number in range(5)]
    shop.program("tree/app", calls("main", "part"), *parts, ORIGIN, "-Wl,-z,now")
    shop.library(pool, defines("something_else"))
    targets = shop.sweep("tree")
    assert [targets[f"tree/libpart{number}.so"]["verdict"] for number in range(5)] == ["fails"] * 5
    assert [os.path.basename(each["file"]) for each in targets["tree/app"].findings] == ["libpart0.so"]
    assert len(shop.check("tree/app").findings) == 5


def test_a_broken_library_outside_the_tree_is_never_left_out(shop):
    pool = shop.library("system/libpool.so", defines("pool"))
    parts = [shop.library(f"system/libpart{number}.so", calls("part", "pool"), pool, ORIGIN) for number in range(2)]
    for name in "ab":
        shop.program(f"tree/{name}", calls("main", "part"), *parts, f"-Wl,-rpath,{shop / 'system'}")
    shop.library(pool, defines("something_else"))
    assert [each["file"] for each in shop.sweep("tree")["tree/a"].findings] == [str(part) for part in parts]
