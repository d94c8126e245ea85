"""macOS files. The expectations come from dyld's source; llvm-objdump is the witness for what is read."""

import hashlib
import json
import random
import re
import struct

import pytest
from mac import Mac, stub_v4
from reports import parse_report
from workshop import MAIN, calls, defines

HERE = ["-rpath", "@loader_path"]
FIXUPS = ["-no_fixup_chains", "-fixup_chains"]
LOOKUP = ["-undefined", "dynamic_lookup"]


@pytest.fixture
def mac(shop):
    return Mac(shop)


def providers(target, user):
    return {
        each["symbol"]: each["to"] and each["to"].rsplit("/", 1)[1]
        for each in target["bindings"]
        if each["from"].endswith(user)
    }


def has_valid_signature(path):
    """An independent reading of a thin file's page hashes."""
    data = path.read_bytes()
    start = data.rindex(b"\xfa\xde\x0c\x02")
    hashes, _, _, pages, limit = struct.unpack_from(">5I", data, start + 16)
    digests = b"".join(hashlib.sha256(data[:limit][page * 4096 : (page + 1) * 4096]).digest() for page in range(pages))
    return data[start + hashes :].startswith(digests)


@pytest.mark.parametrize("fixups", FIXUPS)
def test_imports_and_exports_are_llvm_objdumps(shop, mac, fixups):
    library = mac.dylib(
        "libkit.dylib",
        defines("kit_a", "kit_b")
        + "int kit_level; __attribute__((weak)) int kit_weak(void) { return 0; } static int own;",
        fixups,
    )
    source = "extern int kit_level; int kit_a(void), kit_b(void), kit_weak(void), puts(char *); void *p = kit_b; int main(void) { return kit_a() + kit_weak() + kit_level + puts(0); }"
    app = mac.program("app", source, library, *HERE, fixups)
    listing = mac.objdump(
        app, *(["--dyld-info"] if fixups == "-fixup_chains" else ["--bind", "--lazy-bind", "--weak-bind"])
    )
    bound = providers(shop.check(app, "--bindings").is_healthy(), "app")
    assert set(bound) == set(re.findall(r"^__DATA.*\s(\w+)$", listing, re.MULTILINE))
    exported = re.findall(r"^0x\w+\s+(\w+)", mac.objdump(library, "--exports-trie"), re.MULTILINE)
    assert {name for name, provider in bound.items() if provider == "libkit.dylib"} == set(exported)
    assert shop.report("why", app, "_kit_a")["why"]["providers"][0]["wins"]


def test_rpaths_are_inherited_along_the_way_down(shop, mac):
    inner = mac.dylib("deep/libinner.dylib", defines("inner"))
    middle = mac.dylib("lib/libmiddle.dylib", calls("middle", "inner"), inner)
    first = mac.dylib("lib/libfirst.dylib", calls("first", "middle"), middle, "-rpath", "@loader_path/../deep")
    app = mac.program("bin/app", calls("main", "first", "middle"), first, middle, "-rpath", "@executable_path/../lib")
    names = [each["name"].rsplit("/")[-1] for each in shop.check(app).is_healthy()["objects"]]
    assert names == ["app", "libSystem.B.dylib", "libfirst.dylib", "libmiddle.dylib", "libinner.dylib"]
    mac.program("bin/app", calls("main", "first", "middle"), middle, first, "-rpath", "@executable_path/../lib")
    shop.check(app).has_only(
        "library-not-found/off-path", file="libmiddle.dylib", says="-add_rpath @loader_path/../deep", cured=True
    )


@pytest.mark.pinned
def test_no_rpath_and_a_linux_habit(shop, mac):
    library = mac.dylib("lib/libf.dylib", defines("f"))
    shop.check(mac.program("bin/app", calls("main", "f"), library)).has_only(
        "library-not-found/off-path", says=["LC_RPATH", "DYLD_LIBRARY_PATH"]
    )
    habit = mac.program("bin/app", calls("main", "f"), library, "-rpath", "$ORIGIN/../lib")
    shop.check(habit).has_only("library-not-found/bad-search-path", says="@loader_path/../lib")
    assert "@rpath/libf.dylib => not found" in shop.doctor("tree", habit).stdout


@pytest.mark.pinned
def test_an_absent_library_lists_every_place_tried(shop, mac):
    app = mac.program(
        "app",
        calls("main", "f"),
        mac.dylib("libf.dylib", defines("f")),
        "-rpath",
        "/one",
        "-rpath",
        "@loader_path/two",
        sdk="13.0",
    )
    shop.remove("libf.dylib")
    shop.check(app).has_only(
        "library-not-found/absent",
        says=["/one/libf.dylib", "two/libf.dylib", "/usr/local/lib/libf.dylib", "/usr/lib/libf.dylib"],
    )


@pytest.mark.parametrize(("sdk", "verdict"), [("13.3", "loads"), ("14.0", "fails")])
def test_default_fallbacks_end_with_sdk_14(shop, mac, sdk, verdict):
    mac.program("root/app", calls("main", "f"), mac.dylib("root/usr/local/lib/libf.dylib", defines("f")), sdk=sdk)
    assert shop.check("/app", "--root", "root")["verdict"] == verdict
    shop.check("/app", "--root", "root", "--env", "DYLD_FALLBACK_LIBRARY_PATH=/usr/local/lib").is_healthy()


def test_this_machines_usr_lib_is_never_used(shop, mac):
    app = mac.program("app", calls("main", "f"), mac.dylib("libf.dylib", defines("f"), name="/usr/lib/os-release"))
    target = shop.check(app).is_healthy()
    assert (target.via_of("/usr/lib/os-release"), len(target["remarks"])) == ("system", 1)
    assert shop.doctor(app, "libf.dylib").stdout.count("--sdk") == 1


def test_frameworks_have_variables_of_their_own(shop, mac):
    name = "Kit.framework/Versions/A/Kit"
    app = mac.program(
        "App/app", calls("main", "f"), mac.dylib(f"App/Frameworks/{name}", defines("f"), name=f"@rpath/{name}")
    )
    finding = shop.check(app).has_only("library-not-found/off-path", says="-add_rpath @loader_path/Frameworks ")
    assert finding.cures[0]["env"] == {"DYLD_FRAMEWORK_PATH": str(shop / "App/Frameworks")}
    assert shop.check(app, "--env", f"DYLD_LIBRARY_PATH={shop / 'App/Frameworks'}")["verdict"] == "fails"


@pytest.mark.pinned
def test_a_restricted_program_ignores_the_environment(shop, mac):
    library = mac.dylib("lib/libf.dylib", defines("f"))
    shop.env["DYLD_LIBRARY_PATH"] = library.parent
    shop.check(mac.program("app", calls("main", "f"), library)).is_healthy()
    restricted = mac.program(
        "app", calls("main", "f"), library, "-sectcreate", "__RESTRICT", "__restrict", shop.write("byte", "x")
    )
    shop.check(restricted).has_only("library-not-found/environment-ignored", says="DYLD_LIBRARY_PATH")


@pytest.mark.pinned
def test_a_bad_candidate_does_not_end_the_search(shop, mac):
    app = mac.program(
        "app",
        calls("main", "f"),
        mac.dylib("good/libf.dylib", defines("f")),
        "-rpath",
        "@loader_path/bad",
        "-rpath",
        "@loader_path/good",
    )
    shop.library("bad/libf.dylib", defines("f"))
    shop.check(app).is_healthy()
    shop.remove("good")
    shop.check(app).has_only("bad-file/wrong-format", says="Linux")


@pytest.mark.pinned
def test_homebrews_install_name(shop, mac):
    app = mac.program(
        "dist/app", calls("main", "f"), mac.dylib("dist/libf.dylib", defines("f"), name="/opt/homebrew/lib/libf.dylib")
    )
    shop.check(app).has_only(
        "library-not-found/build-path",
        says=["Homebrew", "-change /opt/homebrew/lib/libf.dylib @rpath/libf.dylib"],
        cured=True,
    )


def test_a_weak_library_may_be_absent(shop, mac):
    library = mac.dylib("libf.dylib", defines("f"))
    app = mac.program("app", calls("main", "f"), "-weak_library", library, *HERE)
    shop.remove("libf.dylib")
    shop.check(app).is_healthy()
    assert "not required" in shop.doctor("tree", app).stdout


@pytest.mark.pinned
def test_slices(shop, mac):
    arm, intel = (mac.dylib(f".link/{arch}/libf.dylib", defines("f"), arch=arch) for arch in ("arm64", "x86_64"))
    app = mac.fat(
        "app",
        *(
            mac.program(f".link/app-{arch}", calls("main", "f"), library, *HERE, arch=arch)
            for arch, library in (("arm64", arm), ("x86_64", intel))
        ),
    )
    shop.remove(".link/arm64")
    shop.copy(intel, "libf.dylib")
    finding = shop.check(app).has_only("library-not-found/wrong-architecture", says="not for arm64")
    assert finding["architectures"] == ["arm64"]
    shop.check(app, "--arch", "x86_64").is_healthy()
    shop.check("./libf.dylib", "--arch", "arm64").has_only("bad-file/wrong-architecture")
    shop.remove("libf.dylib")
    shop.remove(".link/x86_64")
    assert shop.check(app).has_only("library-not-found/absent")["architectures"] == ["arm64", "x86_64"]
    assert shop.doctor(app, "--arch", "vax").returncode == 2


@pytest.mark.pinned
def test_ios_against_macos(shop, mac):
    app = mac.program("app", calls("main", "f"), mac.dylib("libf.dylib", defines("f")), *HERE)
    mac.dylib("libf.dylib", defines("f"), "-adhoc_codesign", system="ios", minimum="15.0")
    shop.check(app).has_only("not-loadable/platform", file="libf.dylib", says="iOS, not for macOS")


def test_a_newer_minimum_is_only_a_remark(shop, mac):
    app = mac.program("app", calls("main", "f"), mac.dylib("libf.dylib", defines("f"), minimum="14.0"), *HERE)
    assert any("macOS 14.0" in remark for remark in shop.check(app).is_healthy()["remarks"])


@pytest.mark.pinned
def test_signatures_count_on_arm64_only(shop, mac):
    shop.check(mac.dylib("libf.dylib", defines("f"), arch="x86_64")).is_healthy()
    shop.check(mac.dylib("libf.dylib", defines("f"), "-no_adhoc_codesign")).has_only(
        "not-loadable/signature", says="no code signature"
    )
    library = mac.dylib("libf.dylib", 'const char *text = "before";')
    library.write_bytes(library.read_bytes().replace(b"before", b"after!"))
    shop.check(library).has_only("not-loadable/signature", says="codesign --force")


@pytest.mark.parametrize(("sdk", "severity"), [("15.4", "error"), ("14.0", "warning")])
@pytest.mark.pinned
def test_a_duplicate_rpath(shop, mac, sdk, severity):
    library = mac.dylib("libf.dylib", defines("f"), "-rpath", "/one", "-rpath", "/two", arch="x86_64", sdk=sdk)
    library.write_bytes(library.read_bytes().replace(b"/two", b"/one"))
    assert shop.check(library).has_only("not-loadable/platform", says="-delete_rpath /one")["severity"] == severity
    assert shop.doctor("fix", library, "--in-place").returncode == 0
    shop.check(library).is_healthy()


@pytest.mark.parametrize(("fixups", "when"), [("-no_fixup_chains", "first-call"), ("-fixup_chains", "load")])
def test_only_the_recorded_library_is_asked(shop, mac, fixups, when):
    old, new = mac.dylib("libold.dylib", defines("moved")), mac.dylib("libnew.dylib", defines("stays"))
    app = mac.program("app", calls("main", "moved", "stays"), old, new, *HERE, fixups)
    mac.dylib("libnew.dylib", defines("stays", "moved"))
    mac.dylib("libold.dylib", defines("other"))
    assert shop.check(app).has_only("undefined-symbol/removed", related="libnew.dylib")["symbols"] == [
        {"name": "_moved", "when": when}
    ]
    mac.dylib("libold.dylib", defines("other"), "-reexport_library", new, "-rpath", "@loader_path/")
    assert providers(shop.check(app, "--bindings").is_healthy(), "app")["_moved"] == "libnew.dylib"


@pytest.mark.parametrize("fixups", FIXUPS)
def test_weak_definitions_coalesce(shop, mac, fixups):
    source = "__attribute__((weak)) int shared(void) { return 0; } int %s(void) { return shared(); }"
    first, second = (mac.dylib(f"lib{name}.dylib", source % name, fixups) for name in ("first", "second"))
    target = shop.check(
        mac.program("app", calls("main", "first", "second"), first, second, *HERE), "--bindings"
    ).is_healthy()
    assert providers(target, "libsecond.dylib")["_shared"] == "libfirst.dylib"


@pytest.mark.pinned
def test_flat_lookup(shop, mac):
    library = mac.dylib("libcomm.dylib", calls("run", "rt_start"), *LOOKUP)
    host = mac.program("host", MAIN)
    assert (shop.check(library)["verdict"], shop.check(library, "--host", host).kinds) == (
        "unknown",
        ["undefined-symbol/unknown"],
    )
    mac.dylib("rt/librt9.dylib", defines("rt_start"))
    assert list(shop.check(library).has_only("undefined-symbol/missing-link").cures[0]["env"]) == [
        "DYLD_INSERT_LIBRARIES"
    ]
    shop.check(library, "--after", "rt/librt9.dylib").has_only("undefined-symbol/local-scope")


def test_an_unseen_host_excuses_flat_lookups_only(shop, mac):
    base = mac.dylib("libbase.dylib", defines("dropped"))
    library = mac.dylib("libcomm.dylib", calls("run", "rt_start", "dropped"), base, *LOOKUP, "-rpath", "@loader_path")
    mac.dylib("libbase.dylib", defines("other"))
    target = shop.check(library)
    assert (target["verdict"], "dropped" in str(target.findings[0]["symbols"])) == ("fails", True)


def test_plugins_find_their_hosts(shop, mac):
    module = mac.program(
        "env/lib/python3.9/m.cpython-39-darwin.so", calls("PyInit_m", "PyList_New"), "-bundle", *LOOKUP
    )
    assert shop.check(module)["verdict"] == "needs-host"
    python = mac.program("env/bin/python3.9", defines("PyList_New") + MAIN)
    assert shop.check(module).is_healthy()["host"] == str(python)
    bundle = mac.program("plain.so", calls("run", "PyList_New"), "-bundle", "-bundle_loader", python)
    assert shop.check(bundle)["verdict"] == "needs-host"
    shop.check(bundle, "--host", python).is_healthy()


@pytest.mark.pinned
def test_cxx_causes_and_conflicts_are_the_same_rules(shop, mac):
    app = mac.program(
        "app",
        "void put(int); int main() { put(1); }",
        mac.dylib("libkit.dylib", "void put(int) {}", language="c++"),
        *HERE,
        language="c++",
    )
    mac.dylib("libkit.dylib", "void put(long) {}", language="c++")
    assert shop.check(app).has_only("undefined-symbol/signature", says="There: put(long)").symbols == ["__Z3puti"]

    copies = [
        mac.dylib(f"{place}/libomp.dylib", defines("__kmpc_fork_call"), name=f"@loader_path/{place}/libomp.dylib")
        for place in "ab"
    ]
    users = [
        mac.dylib(f"lib{place}.dylib", calls(place, "__kmpc_fork_call"), copy)
        for place, copy in zip("ab", copies, strict=True)
    ]
    shop.check(mac.program("app", calls("main", "a", "b"), *users, *HERE)).has_only(
        "runtime-conflict/openmp", says="b/libomp.dylib"
    )


def write_sdk(shop, version, symbols):
    system, inner = "/usr/lib/libSystem.B.dylib", "/usr/lib/system/libsystem_c.dylib"
    if version == 4:
        text = stub_v4(system, ["dyld_stub_binder"], [inner]).removesuffix("...\n") + stub_v4(inner, symbols)
    else:

        def library(name, names, **more):
            return {
                "install_names": [{"name": name}],
                "exported_symbols": [
                    {"text": {"global": names}},
                    {"targets": ["x86_64-macos"], "data": {"global": ["_newcall"]}},
                ],
                **more,
            }

        main = library(system, ["dyld_stub_binder"], reexported_libraries=[{"names": [inner]}])
        text = json.dumps({"tapi_tbd_version": 5, "main_library": main, "libraries": [library(inner, symbols)]})
    return shop.write("sdk/usr/lib/libSystem.B.tbd", text).parents[2]


@pytest.mark.parametrize("version", [4, 5])
def test_an_sdk_checks_the_systems_symbols(shop, mac, version):
    app = mac.program("app", calls("main", "puts", "newcall"))
    assert "remarks" not in shop.check(app, "--sdk", write_sdk(shop, version, ["_puts", "_newcall"])).is_healthy()
    assert shop.check(app, "--sdk", write_sdk(shop, version, ["_puts"])).has_only(
        "undefined-symbol/removed"
    ).symbols == ["_newcall"]
    other = mac.program(
        "other", calls("main", "f"), mac.dylib("libssl.dylib", defines("f"), name="/usr/lib/libssl.1.1.dylib")
    )
    shop.check(other, "--sdk", "sdk").has_only("library-not-found/absent")
    shop.write("sdk/usr/lib/libSystem.B.tbd", "{ not: [ yaml")
    assert shop.doctor(app, "--sdk", "sdk").returncode == 2


def test_fix_edits_names_and_rpaths_and_signs_again(shop, mac):
    built = mac.dylib("dist/lib/liba.dylib", defines("a"), name="/build/liba.dylib")
    app = mac.program(
        "dist/bin/app",
        calls("main", "a", "b"),
        built,
        mac.dylib("dist/lib/libb.dylib", defines("b")),
        "-rpath",
        "$ORIGIN/../lib",
    )
    assert shop.doctor("fix", app, "--in-place").returncode == 0
    shop.check(app).is_healthy()
    assert (mac.objdump(app, "--rpaths").split()[1:], "@rpath/liba.dylib" in mac.objdump(app, "--dylibs-used")) == (
        ["@loader_path/../lib"],
        True,
    )
    assert has_valid_signature(app)


def test_fix_keeps_nothing_that_it_cannot_sign_or_fit(shop, mac):
    library = mac.dylib(f"{'long' * 50}/libf.dylib", defines("f"))
    cramped = mac.program("cramped", calls("main", "f"), library, "-headerpad", "0")
    certified = mac.program("certified", calls("main", "f"), library)
    shop.patch(certified, certified.read_bytes().rindex(b"\xfa\xde\x0c\x02") + 12, bytes(4))
    for app, says in ((cramped, "-headerpad_max_install_names"), (certified, "certificate")):
        done = shop.doctor("fix", app, "-o", "new")
        assert (done.returncode, says in done.stdout, (shop / "new").exists()) == (1, True, False)


@pytest.mark.parametrize(
    "text",
    [
        "dyld[41]: Library not loaded: @rpath/libf.dylib\n  Referenced from: <0A1B-2C> {app}\n  Reason: no LC_RPATH's found",
        "dyld: Library not loaded: @rpath/libf.dylib\r\n  Referenced from: {app}\r\n  Reason: image not found",
        "OSError: dlopen({app}, 0x0006): Library not loaded: '@rpath/libf.dylib' Referenced from: '{app}' Reason: tried: '/x' (no such file)",
    ],
)
def test_explain_knows_dylds_messages(shop, mac, text):
    app = mac.program("app", calls("main", "f"), mac.dylib("lib/libf.dylib", defines("f")))
    shop.report("explain", text.format(app=app)).has_only("library-not-found/off-path", file="app")


@pytest.mark.parametrize(
    ("text", "kind", "says"),
    [
        (
            "ImportError: dlopen(/far/m.so, 0x0002): symbol not found in flat namespace '__ZN2ui4showEi'",
            "undefined-symbol/unknown",
            "ui::show(int)",
        ),
        (
            "dyld[7]: Symbol not found: _moved\n  Referenced from: <AB> /far/app\n  Expected in:     <CD> /far/libold.dylib",
            "undefined-symbol/unknown",
            "/far/app",
        ),
        (
            "dlopen(/far/m.so, 0x0002): tried: '/far/m.so' (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))",
            "library-not-found/wrong-architecture",
            "x86_64",
        ),
    ],
)
def test_what_dylds_text_alone_proves(shop, text, kind, says):
    shop.report("explain", text).has_only(kind, says=says)


@pytest.mark.parametrize("fixups", FIXUPS)
def test_damaged_files(shop, mac, fixups):
    whole = mac.dylib(".link/libf.dylib", defines("f") + calls("g", "puts"), fixups, arch="x86_64").read_bytes()
    for size in (20, 600, len(whole) - 1):
        shop.check(shop.write("libcut.dylib", whole[:size])).has_only("bad-file/truncated")
    rng = random.Random(fixups)
    for number in range(150):
        data = bytearray(whole)
        for _ in range(rng.choice([1, 4])):
            data[rng.choice([rng.randrange(4, 1000), rng.randrange(-300, 0)])] = rng.choice(
                [0, 0x7F, 0xFF, rng.randrange(256)]
            )
        shop.write(f"bad/{number}.dylib", bytes(data))
    done = shop.doctor("check", "bad/", "--json")
    assert (done.returncode, len(parse_report(done.stdout)["targets"]) > 140) == (1, True)


def test_a_universal_plugin_in_a_universal_host_that_was_found(shop, mac):
    for arch in ("arm64", "x86_64"):
        mac.program(f"{arch}/ruby", defines("rb_define", "main"), arch=arch)
        mac.program(f"{arch}/ext", calls("Init_ext", "rb_define"), "-bundle", "-undefined", "dynamic_lookup", arch=arch)
    ruby = mac.fat("prefix/bin/ruby", "arm64/ruby", "x86_64/ruby")
    target = shop.check(mac.fat("prefix/lib/ruby/ext.bundle", "arm64/ext", "x86_64/ext")).is_healthy()
    assert (target["host"], target["architectures"]) == (str(ruby), ["arm64", "x86_64"])
