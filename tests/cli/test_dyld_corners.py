"""dyld's finer rules. The expectations come from its source."""

import hashlib
import struct

import pytest
from mac import Mac, stub_v4
from workshop import MAIN, calls, defines, needs

HERE = ["-rpath", "@loader_path"]
LOOKUP = ["-undefined", "dynamic_lookup"]
HARDENED = 0x10000
INTEL = {"arch": "x86_64"}  # It needs no signature, so its bytes can be changed.


@pytest.fixture
def mac(shop):
    return Mac(shop)


def user_of(shop, mac, name, *flags, **options):
    stub = shop.write(".link/other.tbd", stub_v4(name, ["_f"]))
    return mac.program("app", calls("main", "f"), stub, *flags, **options)


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("/usr/lib/libssl.1.1.dylib", "no release of macOS"),
        ("/usr/lib/libswiftCore.dylib", "no release of macOS"),
        ("/System/Library/Frameworks/Python.framework/Versions/2.7/Python", "since 12.3"),
        ("/System/iOSSupport/System/Library/Frameworks/UIKit.framework/Versions/A/UIKit", "Catalyst"),
    ],
)
def test_libraries_that_macos_lacks(shop, mac, name, says):
    assert [finding.says(says) for finding in shop.check(user_of(shop, mac, name)).findings] == [True]


def test_a_system_library_is_at_one_path_only(shop, mac):
    shop.check(user_of(shop, mac, "@rpath/libz.1.dylib", "-rpath", "/usr/lib")).is_healthy()
    assert shop.check(user_of(shop, mac, "@rpath/libz.1.dylib", "-rpath", "/usr/lib/swift")).status == 1
    shop.check(user_of(shop, mac, "@rpath/libswiftCore.dylib", "-rpath", "/usr/lib/swift")).is_healthy()
    shop.check(user_of(shop, mac, "/usr/lib/libOfNextYear.dylib")).is_healthy()
    shop.check("libc.dylib", "--host", "./app").is_healthy()


def test_a_system_library_that_is_newer_than_the_minimum(shop, mac):
    target = shop.check(user_of(shop, mac, "/usr/lib/swift/libswiftObservation.dylib")).is_healthy()
    assert any("came with macOS 14.0" in remark for remark in target["remarks"])


def test_a_link_to_a_system_library(shop, mac):
    shop.link("libz.dylib", "/usr/lib/libz.1.dylib")
    shop.check(user_of(shop, mac, str(shop / "libz.dylib"))).is_healthy()


def test_a_bare_install_name(shop, mac):
    plain = mac.dylib("far/libplain.dylib", defines("f"), name="libplain.dylib")
    app = mac.program("app", calls("main", "f"), plain)
    shop.check(app, cwd=shop / "far").has_only("unsafe-search-path/relative", says="@loader_path/far/libplain.dylib")
    plugin = mac.program("plug.so", calls("go", "f"), "-bundle", plain)
    assert shop.check(plugin, "--host", mac.program("host", MAIN)).status == 1
    shop.check(plugin, "--host", "./host", "--after", plain).is_healthy()


def test_an_inserted_library_goes_before_the_program(shop, mac):
    spy = mac.dylib("libspy.dylib", defines("hook"))
    app = mac.program("app", MAIN + defines("hook"), mac.dylib("libuser.dylib", calls("use", "hook"), *LOOKUP), *HERE)
    bindings = shop.check(app, "--bindings", "--env", f"DYLD_INSERT_LIBRARIES={spy}")["bindings"]
    assert [each["to"] for each in bindings if each["symbol"] == "_hook"] == [str(spy)]


def test_a_local_image_is_hidden_from_its_own_libraries(shop, mac):
    helper = mac.dylib("libhelper.dylib", "extern int setting; int *place = &setting;", *LOOKUP)
    first = mac.program("first.so", "int setting = 1;", "-bundle", helper, *HERE)
    check = (helper, "--host", mac.program("host", MAIN))
    assert shop.check(*check, "--after-global", first)["verdict"] == "loads"
    assert shop.check(*check, "--after", first)["verdict"] == "fails"


@pytest.mark.parametrize(("fixups", "starts"), [("-no_fixup_chains", True), ("-fixup_chains", False)])
def test_a_call_into_an_absent_weak_library(shop, mac, fixups, starts):
    app = user_of(shop, mac, "@rpath/libextra.dylib", *HERE, fixups, **INTEL)
    shop.patch(app, app.read_bytes().index(b"@rpath/libextra") - 24, struct.pack("<I", 0x80000018))
    assert shop.check(app).has_only("library-not-found/absent").says("at its first call") == starts


def test_a_list_of_suffixes(shop, mac):
    app = mac.program("app", calls("main", "f"), mac.dylib("libk.dylib", defines("f")), *HERE)
    shop.copy("libk.dylib", "libk_debug.dylib")
    target = shop.check(app, "--env", "DYLD_IMAGE_SUFFIX=_profile:_debug")
    assert target.path_of("@rpath/libk.dylib").endswith("libk_debug.dylib")


@pytest.mark.parametrize(("version", "winner"), [("1.0", "own"), ("3.0", "other")])
def test_a_versioned_override(shop, mac, version, winner):
    name = str(shop / "own/libk.dylib")
    app = mac.program("app", calls("main", "f"), mac.dylib(name, defines("f"), "-current_version", "2.0", name=name))
    mac.dylib("other/libk.dylib", defines("f"), "-current_version", version, name=name)
    target = shop.check(app, "--env", f"DYLD_VERSIONED_LIBRARY_PATH={shop / 'other'}")
    assert target.path_of(name) == str(shop / winner / "libk.dylib")


def test_an_arm64_slice_starts_at_a_page_of_16_kb(shop, mac):
    needs("llvm-lipo-19")
    thin = mac.dylib("thin.dylib", defines("f"))
    shop.must("llvm-lipo-19", "-create", thin, "-segalign", "arm64", "1000", "-output", "fat.dylib")
    shop.check("fat.dylib").has_only("bad-file/corrupt", says="16 KB")


@pytest.mark.parametrize(
    ("segment", "field", "value", "says"),
    [
        (b"__TEXT", 52, 7, "not 'r-x'"),
        (b"__LINKEDIT", 52, 3, "not 'r--'"),
        (b"__DATA", 16, 0, "vm range"),
        (b"__DATA", 24, 1, "exceeds vmsize"),
    ],
)
def test_the_rules_for_segments(shop, mac, segment, field, value, says):
    library = mac.dylib("libk.dylib", defines("f") + "int level = 1;", **INTEL)
    shop.check(library).is_healthy()
    shop.patch(library, library.read_bytes().index(segment.ljust(16, b"\0")) + field, struct.pack("<I", value))
    shop.check(library).has_only("not-loadable/platform", says=says)


@pytest.mark.pinned
def test_a_name_in_another_case(shop, mac):
    app = mac.program("app", calls("main", "f"), mac.dylib("libWork.dylib", defines("f")), *HERE)
    shop.move("libWork.dylib", "libwork.dylib")
    assert [note.kind for note in shop.check(app).is_healthy().notes] == ["library-not-found/letter-case"]


def sign(path, team="", flags=0, entitled=None):
    """Puts a signature with a team, flags and an entitlement in the place of the linker's."""
    data = path.read_bytes()
    start = data.rindex(b"\xfa\xde\x0c\xc0")
    pages = [data[:start][at : at + 4096] for at in range(0, start, 4096)]
    fields = (0x20200, flags, 64, 0, 0, len(pages), start, 32, 2, 0, 12, 0, 0, 52 if team else 0)
    directory = struct.pack(">2I7I4B3I12s", 0xFADE0C02, 64 + 32 * len(pages), *fields, team.encode())
    directory += b"".join(hashlib.sha256(page).digest() for page in pages)
    text = f"<key>com.apple.security.cs.disable-library-validation</key>\n<{entitled}/>".encode() if entitled else b""
    index = struct.pack(">7I", 0xFADE0CC0, 0, 2, 0, 28, 5, 28 + len(directory))
    signature = index + directory + struct.pack(">2I", 0xFADE7171, 8 + len(text)) + text
    path.write_bytes(data[:start] + signature.ljust(len(data) - start, b"\0"))


@pytest.mark.parametrize(
    ("program", "team", "loads"),
    [
        ({"team": "AAA"}, "BBB", True),
        ({"team": "AAA", "flags": HARDENED}, "AAA", True),
        ({"team": "AAA", "flags": HARDENED}, "BBB", False),
        ({"team": "AAA", "flags": HARDENED}, "", False),
        ({"flags": HARDENED}, "", False),
        ({"team": "AAA", "flags": HARDENED, "entitled": "true"}, "BBB", True),
        ({"team": "AAA", "flags": HARDENED, "entitled": "false"}, "BBB", False),
    ],
)
def test_library_validation(shop, mac, program, team, loads):
    library = mac.dylib("libk.dylib", defines("f"))
    app = mac.program("a" * 200, calls("main", "f"), library, *HERE)  # The name makes room in the signature.
    sign(library, team)
    sign(app, **program)
    assert shop.check(app).kinds == ([] if loads else ["not-loadable/signature"])
