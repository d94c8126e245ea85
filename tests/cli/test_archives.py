"""Packages and container images."""

import gzip
import os
import random
import tarfile

import pytest
from packing import deb_of, image_of, rpm_of, tar_of, targets_in, zip_of
from workshop import GLIBC_LOADER, ORIGIN, calls, defines, runpath

PACKERS = {
    "p-1-py3-none-linux_x86_64.whl": zip_of,
    "p-1-0.conda": lambda files: zip_of({"info-p.tar.zst": b"", "pkg-p.tar.zst": tar_of(files, "gz")}),
    "p-1-0.tar.bz2": lambda files: tar_of(files, "bz2"),
    "p.tgz": lambda files: tar_of(files, "gz"),
    "p.jar": lambda files: zip_of({"BOOT-INF/inner.jar": zip_of(files)}),
    "p.deb": deb_of,
    "no-suffix": tar_of,
}


@pytest.fixture
def files(shop):
    library = shop.library(".make/libcore.so", defines("core"))
    user = shop.library(".make/ext.so", calls("run", "core"), library, runpath("$ORIGIN/../libs"))
    contents = {"pkg/ext.so": user.read_bytes(), "libs/libcore.so": library.read_bytes(), "README": b"text"}
    shop.remove(".make")
    return contents


@pytest.mark.parametrize("name", PACKERS)
def test_a_package_is_clean_until_a_library_is_taken_out(shop, files, name):
    assert [
        target.is_healthy()["path"].split("/")[-1]
        for target in targets_in(shop, shop.write(name, PACKERS[name](files)))
    ] == ["libcore.so", "ext.so"]
    del files["libs/libcore.so"]
    finding = shop.check(shop.write(name, PACKERS[name](files))).has_only("library-not-found/absent")
    assert finding["file"] in ("pkg/ext.so", "/pkg/ext.so", "BOOT-INF/inner.jar!/pkg/ext.so")


@pytest.mark.threaded
def test_a_deb_is_installed_into_the_system(shop):
    library = shop.library(".make/libcore.so.1", defines("core"))
    contents = {
        "./usr/bin/app": shop.program(".make/app", calls("main", "core"), library).read_bytes(),
        "./usr/lib/libcore.so.1.2": library.read_bytes(),
        "./usr/lib/libcore.so.1": "libcore.so.1.2",
    }
    assert [target["verdict"] for target in targets_in(shop, shop.write("p.deb", deb_of(contents)))] == [
        "loads",
        "loads",
    ]
    assert targets_in(shop, shop.write("p.tar", tar_of(contents)))[0]["verdict"] == "fails"


@pytest.mark.parametrize("payload", ["w1.gzdio", "w1.xzdio", "w1.zstdio"])
def test_an_rpm_is_installed_with_all_the_names_of_a_file(shop, payload):
    """Its payload holds a hard-linked file's contents once, under the last name."""
    library = shop.library("tree/usr/lib/libcore_b.so", defines("core"))
    for other in ("libcore_a.so", "libcore_c.so"):
        os.link(library, library.with_name(other))
    shop.program("tree/usr/bin/app", calls("main", "core"), library)
    assert [target["verdict"] for target in targets_in(shop, rpm_of(shop, shop / "tree", payload))] == ["loads"] * 2
    library.unlink()
    assert targets_in(shop, rpm_of(shop, shop / "tree", payload))[0].has_only("library-not-found/absent")


@pytest.mark.parametrize("name", ["p-1-0.conda", "p-1-0.tar.bz2"])
def test_a_conda_package_goes_into_its_prefix(shop, files, name):
    shop.write("env/libs/libcore.so", files.pop("libs/libcore.so"))
    (shop / "env/conda-meta").mkdir()
    shop.check(shop.write("renamed", PACKERS[name](files)), "--root", "env").is_healthy()


def test_this_machine_does_not_make_up_for_what_a_conda_prefix_lacks(shop):
    user = shop.library("ext.so", calls("run", "zlibVersion"), "-l:libz.so.1", "-lm", ORIGIN)
    package = shop.write("p-1-0.conda", PACKERS["p-1-0.conda"]({"lib/ext.so": user.read_bytes()}))
    shop.write("env/conda-meta/history", "")
    shop.check(package, "--root", "env").has_only("library-not-found/absent", says="libz.so.1")
    shop.copy("/lib/x86_64-linux-gnu/libz.so.1", "env/lib/libz.so.1")
    shop.check(package, "--root", "env").is_healthy()


@pytest.mark.pinned
def test_a_wheel_is_held_to_its_own_tag(shop):
    wheel = zip_of({"p/ext.so": shop.library("ext.so", calls("use", "gettid")).read_bytes()})
    shop.check(shop.write("p-1-cp39-abi3-manylinux_2_31_x86_64.whl", wheel)).is_healthy()
    shop.report("check", shop.write("p-1-cp39-abi3-manylinux_2_17_x86_64.manylinux2014_x86_64.whl", wheel)).has_only(
        "policy-violation/symbol-version"
    )


@pytest.mark.parametrize("form", ["docker", "oci"])
@pytest.mark.parametrize("whiteout", ["usr/lib/.wh.libcore.so", "usr/lib/.wh..wh..opq", "usr/.wh.lib"])
def test_an_image_with_layers_and_whiteouts(shop, form, whiteout):
    library = shop.library(".make/libcore.so", defines("core"))
    system = {path[1:]: (shop / path).read_bytes() for path in (GLIBC_LOADER, "/lib/x86_64-linux-gnu/libc.so.6")}
    layers = [
        {**system, "usr/lib/libcore.so": library.read_bytes(), "usr/bin/.keep": b"", "bin": "/usr/bin"},
        {"bin/app": shop.program(".make/app", calls("main", "core"), library).read_bytes()},
    ]
    shop.check("/usr/bin/app", "--root", shop.write("image.tar", image_of(form, layers))).is_healthy()
    shop.check("/usr/bin", "--root", shop.write("image.tar", image_of(form, [*layers, {whiteout: b""}]))).has_only(
        "library-not-found/absent"
    )


def test_nothing_is_written_outside_or_left_behind(shop, files):
    outside = shop.place("outside/x").parent
    shop.env["TMPDIR"] = shop.place("scratch/x").parent
    library = files["libs/libcore.so"]
    hostile = tar_of(
        {"../../outside/a.so": library, f"{outside}/b.so": library, "door": str(outside), "door/c.so": library}
    )
    assert len(targets_in(shop, shop.write("hostile.tar", hostile))) == 3
    assert (os.listdir(outside), os.listdir(shop / "scratch")) == ([], [])


def test_limits_give_a_quick_refusal(shop, files):
    huge = tarfile.TarInfo("huge")
    huge.size = 5 << 30
    nested = zip_of(files)
    for _ in range(5):
        nested = zip_of({"inner.zip": nested})
    for content, says in (
        (gzip.compress(huge.tobuf() + bytes(99999)), "limit"),
        (nested, "nested"),
        (zip_of({"a.txt": "text"}), "contains no"),
    ):
        done = shop.doctor(shop.write("bad", content))
        assert (done.returncode, says in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("name", ["p.tgz", "p.deb", "p-1-0.conda"])
@pytest.mark.pinned
def test_a_damaged_archive_is_a_finding(shop, files, name):
    whole = PACKERS[name](files)
    assert shop.check(shop.write(name, whole[: len(whole) // 2])).findings[0]["code"] == "bad-file"


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_an_archive_that_ends_early_is_told_from_one_that_is_garbled(shop, compression):
    noise = random.Random(1).randbytes(300_000)
    whole = tar_of({"first": noise, "second": noise[::-1]}, compression)
    for kept in (600, 100_000, 500_000):
        shop.check(shop.write("p", whole[:kept])).has_only("bad-file/truncated")
    second_header = 512 + 300_032
    spoiled = second_header if compression == "" else 12
    shop.check(shop.write("p", whole[:spoiled] + b"\xff" * 200 + whole[spoiled + 200 :])).has_only("bad-file/corrupt")


def test_a_report_names_files_as_the_archive_does(shop):
    far = shop.library("p/far/libfar.so", defines("far"))
    shop.program("p/off-path", calls("main", "far"), far)
    shop.library("p/underlinked.so", calls("use", "far"))
    shop.library("p/unknown.so", calls("use", "nowhere_at_all"))
    for name in ("dangling", "text", "older"):
        library = shop.library(f"p/{name}/lib{name}.so.2", defines("f"))
        shop.program(f"p/{name}/app", calls("main", "f"), library, ORIGIN)
        library.unlink()
    shop.link("p/dangling/libdangling.so.2", "gone")
    shop.write("p/text/libtext.so.2", "version https://git-lfs.github.com/spec/v1\n")
    shop.library("p/older/libolder.so.1", defines("f"))
    shop.must("tar", "cf", "p.tar", "p")
    findings = [finding for target in targets_in(shop, "p.tar") for finding in target.findings]
    assert len({finding.kind for finding in findings}) == 6
    assert [finding for finding in findings if finding.says("p.tar") or finding.says("libdoctor fix")] == []
    assert any(finding.says("-Lp/far -lfar") for finding in findings)


def test_folders_have_a_greatest_depth(shop):
    library = shop.library("libf.so", "").read_bytes()
    assert shop.check(shop.write("deep.tar", tar_of({"a/" * 128 + "libf.so": library})))["verdict"] == "loads"
    done = shop.doctor("check", shop.write("deeper.tar", tar_of({"a/" * 129 + "libf.so": library})))
    assert (done.returncode, "limit of 128" in done.stderr) == (2, True)
