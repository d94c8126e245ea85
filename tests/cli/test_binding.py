"""Binding rules that the random graphs do not reach, or that deserve a name."""

import pytest
from workshop import GLIBC_MINOR, OPENER, ORIGIN, calls, defines


def binding(target, user, symbol):
    found = [each for each in target["bindings"] if each["from"].endswith(user) and each["symbol"] == symbol]
    return [each["to"] and each["to"].rsplit("/", 1)[1] for each in found]


def test_a_call_bites_later_and_a_variable_at_once(shop):
    shop.library("libboth.so", "extern int level; int later(void); int use(void) { return level + later(); }")
    finding = shop.opens("./libboth.so").has_only("undefined-symbol/unknown")
    assert {symbol["name"]: symbol["when"] for symbol in finding["symbols"]} == {"later": "first-call", "level": "load"}


@pytest.mark.parametrize(
    ("flags", "env", "when"), [([], {}, "first-call"), (["-Wl,-z,now"], {}, "load"), ([], {"LD_BIND_NOW": "0"}, "load")]
)
def test_when_a_missing_call_stops_the_program(shop, flags, env, when):
    shop.library("liblazy.so", defines("used") + calls("unused", "nowhere_at_all"), *flags)
    shop.program("app", calls("main", "used"), "liblazy.so", ORIGIN, "-Wl,--allow-shlib-undefined")
    finding = shop.check("./app", env=env).has_only("undefined-symbol/unknown", file="liblazy.so")
    assert finding["symbols"][0]["when"] == when
    assert (shop.run("./app", env=env).returncode == 0) == (when == "first-call") == finding.says("LD_BIND_NOW")


def test_only_relocations_cause_lookups(shop):
    shop.library("libquiet.so", '__asm__(".globl never_used");')
    assert "never_used" in shop.nm("-D", "libquiet.so")
    shop.opens("./libquiet.so").is_healthy()


def test_a_reference_without_a_version_takes_the_oldest(shop):
    shop.program("app", calls("main", "f"), shop.library("libv.so", defines("f")), ORIGIN)
    source = 'int old(void) { return 0; } int new(void) { return 1; } __asm__(".symver old,f@V1\\n.symver new,f@@V2");'
    shop.library("libv.so", source, shop.versions("V1 { }; V2 { } V1;"))
    shop.starts("./app").is_healthy()
    providers = shop.report("why", "./app", "f")["why"]["providers"]
    assert {each["symbol"]["version"]: each["wins"] for each in providers} == {"V1": True, "V2": False}


def test_a_library_that_lost_its_versions(shop):
    shop.program("app", calls("main", "f"), shop.library("libv.so", defines("f"), shop.versions("V1 { f; };")), ORIGIN)
    shop.library("libv.so", 'int puts(char *); int f(void) { return !puts(""); }')
    assert [note.kind for note in shop.starts("./app").is_healthy().notes] == ["version-not-found/too-old"]
    shop.library("libv.so", defines("f"), "-nostdlib")
    if GLIBC_MINOR < 41:
        assert shop.starts("./app").has_only("version-not-found/too-old").symbols == ["f"]
    else:
        shop.starts("./app").is_healthy()


def test_ld_dynamic_weak(shop):
    shop.library("libweak.so", "__attribute__((weak)) int f(void) { return 1; }")
    shop.program("app", calls("main", "f"), "libweak.so", shop.library("libstrong.so", defines("f")), ORIGIN)
    assert binding(shop.check("./app", "--bindings"), "app", "f") == ["libweak.so"]
    # Not in libdoctor's own environment: a sanitizer's allocator is weak, and would lose to libc's.
    target = shop.check("./app", "--bindings", "--env", "LD_DYNAMIC_WEAK=1")
    assert (target["verdict"], binding(target, "app", "f")) == ("loads", ["libstrong.so"])
    assert [shop.run("./app", env=env).returncode for env in ({}, {"LD_DYNAMIC_WEAK": "1"})] == [1, 0]


def test_a_copied_variable_serves_everybody(shop):
    shop.library("libcount.so", "int count = 1; int get(void) { return count; }")
    main = "extern int count; int get(void); int main(void) { count = 0; return get(); }"
    shop.program("app", main, "-fno-pic", "-no-pie", "libcount.so", ORIGIN)
    target = shop.starts("./app", "--bindings").is_healthy()
    assert (binding(target, "app", "count"), binding(target, "libcount.so", "count")) == (["libcount.so"], ["app"])


def test_a_unique_symbol_crosses_rtld_local(shop):
    source = "inline int &n() { static int v; return v; } static int mine = ++n() == %d ? 0 : (__builtin_trap(), 0);"
    shop.library("one.so", source % 1, cc="g++")
    shop.library("two.so", source % 2, cc="g++")
    assert binding(shop.opens("./one.so", "./two.so", options=["--bindings"]), "two.so", "_ZZ1nvE1v") == ["one.so"]


def test_a_host_supplies_symbols(shop):
    shop.library("plugin.so", calls("run", "host_service"))
    host = shop.program("host", defines("host_service") + OPENER, "-rdynamic")
    target = shop.opens("./plugin.so", host=host).is_healthy()
    assert (target["host"], target["objects"][0]["name"]) == (str(host), "plugin.so")


def test_a_file_without_section_headers(shop):
    shop.program("app", calls("main", "f"), shop.library("libf.so", defines("f")), ORIGIN)
    shop.patch("libf.so", 40, bytes(8))
    shop.patch("libf.so", 58, bytes(6))
    assert binding(shop.starts("./app", "--bindings").is_healthy(), "app", "f") == ["libf.so"]
