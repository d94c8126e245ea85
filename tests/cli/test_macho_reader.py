"""The reader of Mach-O's imports and exports agrees with LIEF on each kind of table."""

import struct
from pathlib import Path

import pytest
from mac import ARCHITECTURES, Mac
from workshop import LIBDOCTOR, calls, defines

SOURCE = """extern int data, maybe(void) __attribute__((weak_import));
    int *inside = &data + 1, *far = &data + 1000000000;
    __attribute__((weak)) int shared(void) { return maybe ? maybe() : 0; }
    int use(void) { return shared(); }
"""


def without_dyld_info(data):
    """As before macOS 10.6: the command becomes one that dyld ignores."""
    offset = 32
    while struct.unpack_from("<I", data, offset)[0] != 0x80000022:
        offset += struct.unpack_from("<I", data, offset + 4)[0]
    return data[:offset] + struct.pack("<I", 0x7F) + data[offset + 4 :]


def test_each_kind_of_table(shop):
    unit_tests = Path(LIBDOCTOR).with_name("unit_tests")
    if not unit_tests.exists() or "MachoReader" not in shop.must(unit_tests, "--gtest_list_tests"):
        pytest.skip("needs unit tests that were built with LIEF")
    mac = Mac(shop)
    for arch in ARCHITECTURES:
        base = mac.dylib(f"{arch}/libbase.dylib", "int data;" + defines("maybe", "plain", "plainer"), arch=arch)
        for fixups in ("-fixup_chains", "-no_fixup_chains"):
            source = SOURCE + calls("work", "plain", "plainer", "flat")
            mac.dylib(f"{arch}/lib{fixups}.dylib", source, base, fixups, "-undefined", "dynamic_lookup", arch=arch)
        shop.write(f"{arch}/libold.dylib", without_dyld_info((shop / arch / "lib-no_fixup_chains.dylib").read_bytes()))
    said = shop.must(unit_tests, "--gtest_filter=MachoReader.*", env={"LIBDOCTOR_MACHO_FILES": shop.dir})
    assert "records were compared" in said
