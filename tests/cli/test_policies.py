"""Policies for each processor, and the tags of wheels."""

import json

import pytest
from mac import Mac
from packing import zip_of
from workshop import ORIGIN, calls, defines, needs

ARM = "aarch64-linux-gnu-gcc"


def check_wheel(shop, tag, *paths):
    files = {f"kit/{path.name}": path.read_bytes() for path in paths}
    return shop.report("check", shop.write(f"kit-1-py3-none-{tag}.whl", zip_of(files)))


@pytest.mark.parametrize(("tag", "status"), [("2_17", 1), ("2_18", 1), ("2_25", 0), ("2_28", 0), ("2_50", 0)])
def test_any_manylinux_tag(shop, tag, status):
    core = shop.library("core.so", calls("seed", "getentropy"))
    assert check_wheel(shop, f"manylinux_{tag}_x86_64", core).status == status


def test_another_processor_needs_no_loader(shop):
    far = shop.library("libfar.so.1", defines("far"), cc=ARM)
    core = shop.library("core.so", calls("seed", "getentropy", "far"), far, ORIGIN, cc=ARM)
    tool = shop.program("tool", calls("main", "far"), far, ORIGIN, cc=ARM)
    assert check_wheel(shop, "manylinux_2_34_aarch64", core, far, tool).status == 0
    check_wheel(shop, "manylinux2014_aarch64", core, far).has_only("policy-violation/symbol-version", says="GLIBC_2.25")
    check_wheel(shop, "manylinux_2_28_aarch64", core).has_only("policy-violation/external-library", says="libfar.so.1")
    assert check_wheel(shop, "manylinux_2_28_aarch64", tool, far).status == 1


def test_a_library_may_borrow_a_libc_that_cannot_be_seen(shop):
    foreign = shop.library("arm/hook.so", calls("hook", "getpid"), "-nostdlib", cc=ARM)
    report = check_wheel(shop, "manylinux_2_28_aarch64", foreign)
    assert (report.status, report["verdict"]) == (0, "unknown")
    native = shop.library("x86/hook.so", calls("hook", "getpid", "no_libc_has_this"), "-nostdlib")
    check_wheel(shop, "manylinux_2_28_x86_64", native).has_only("undefined-symbol/unknown", says="no_libc_has_this")


@pytest.mark.parametrize(
    ("processor", "version", "status"),
    [
        ("armv7a-linux-gnueabihf", "CXXABI_ARM_1.3.3", 0),
        ("aarch64-linux-gnu", "CXXABI_ARM_1.3.3", 1),
        ("powerpc64le-linux-gnu", "GLIBCXX_LDBL_3.4.21", 0),
        ("powerpc64le-linux-gnu", "GLIBCXX_LDBL_3.4.29", 1),
    ],
)
def test_each_processor_has_its_own_figures(shop, processor, version, status):
    needs("ld.lld-19")
    flags = [f"--target={processor}", "-nostdlib", "--ld-path=/usr/bin/ld.lld-19"]
    runtime = shop.library("far/libstdc++.so.6", defines("f"), shop.versions(version + " { f; };"), *flags, cc="clang")
    core = shop.library("core.so", calls("g", "f"), runtime, *flags, cc="clang")
    assert shop.report("check", core, "--policy", "manylinux_2_28").status == status


def test_a_symbol_is_banned_only_from_the_systems_library(shop):
    own = shop.library("libz-1a2b3c4d.so.1", defines("uncompress2"))
    core = shop.library("core.so", calls("f", "uncompress2"), own, ORIGIN)
    check_wheel(shop, "manylinux_2_28_x86_64", core, own).is_healthy()
    core = shop.library("core.so", calls("f", "uncompress2"), shop.library("far/libz.so.1", defines("uncompress2")))
    check_wheel(shop, "manylinux_2_28_x86_64", core).has_only("policy-violation/symbol-version", says="uncompress2")


def test_pyfpe(shop):
    core = shop.library("core.so", "extern int PyFPE_jbuf; int *place = &PyFPE_jbuf;", cc=ARM)
    assert "policy-violation/symbol-version" in check_wheel(shop, "manylinux_2_28_aarch64", core).kinds


@pytest.mark.pinned
def test_the_processor_level(shop):
    core = shop.library("core.so", "", "-Wl,-z,x86-64-v2")
    check_wheel(shop, "manylinux_2_34_x86_64", core).has_only("policy-violation/cpu-level", says="x86-64-v2")


@pytest.mark.pinned
def test_a_wheel_must_have_code_for_its_tags_processor(shop):
    own, helper = shop.library("core.so", ""), shop.library("helper.so", "", cc=ARM)
    assert check_wheel(shop, "manylinux_2_28_x86_64", own, helper).status == 0
    check_wheel(shop, "manylinux_2_28_x86_64", helper).has_only("policy-violation/wrong-architecture")
    assert check_wheel(shop, "manylinux_2_28_x86_64", own, shop.copy(helper, "ext.abi3.so")).status == 1


@pytest.mark.parametrize(("tag", "status"), [("x86_64", 0), ("arm64", 1), ("universal2", 1)])
def test_the_slices_of_a_mac_wheel(shop, tag, status):
    library = Mac(shop).dylib("libwork.dylib", defines("work"), arch="x86_64")
    assert check_wheel(shop, f"macosx_12_0_{tag}", library).status == status


def test_sarif_has_what_github_needs(shop):
    def run_in(folder):
        shop.library(f"{folder}/lib/core.so", calls("f", "gone"))
        return json.loads(shop.doctor("lib/", "--format", "sarif", cwd=shop / folder).stdout)["runs"][0]

    one, other = run_in("one"), run_in("other")
    result = one["results"][0]
    assert result["partialFingerprints"] == other["results"][0]["partialFingerprints"]
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 1
    assert ("\n" in result["message"]["text"], "fix 1" in result["message"]["markdown"]) == (False, True)
    assert one["tool"]["driver"]["rules"][0]["fullDescription"]["text"]


def test_github_shows_ten_annotations(shop):
    for number in range(11):
        shop.library(f"lib/core{number}.so", calls("f", f"gone{number}"))
    assert "shows 10 of the 11 errors" in shop.doctor("lib/", "--format", "github").stdout
