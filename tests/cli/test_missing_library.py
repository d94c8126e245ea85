"""Each cause of library-not-found."""

import pytest
from workshop import GLIBC_MINOR, ORIGIN, calls, defines, rpath, runpath

MAIN = calls("main", "loom")
NAME = "libloom.so.2"


def build(shop, directory, *flags):
    """bin/app, linked to the library in that directory."""
    shop.program("bin/app", MAIN, shop.library(f"{directory}/{NAME}", defines("loom")), *flags)


def test_absent_takes_its_symbols_with_it(shop):
    build(shop, "sdk")
    shop.remove("sdk")
    finding = shop.starts("bin/app").has_only("library-not-found/absent", file="bin/app", cured=False)
    assert (finding["library"], finding.symbols) == (NAME, ["loom"])
    assert str(shop / "bin") in finding["searched"]


def test_off_path(shop):
    build(shop, "lib64")
    shop.starts("bin/app").has_only(
        "library-not-found/off-path", related=f"lib64/{NAME}", says="$ORIGIN/../lib64", cured=True
    )


def test_search_names_a_place_and_changes_no_load(shop, tmp_path_factory):
    far = tmp_path_factory.mktemp("far")
    build(shop, far / "deep/down")
    shop.starts("bin/app").has_only("library-not-found/absent")
    shop.starts("bin/app", "--search", far).has_only("library-not-found/off-path", cured=True)


def test_one_setting_cures_a_whole_chain(shop):
    last = shop.library("c/liblast.so", defines("last"))
    middle = shop.library("b/libmiddle.so", calls("middle", "last"), last)
    shop.program(
        "bin/app",
        calls("main", "middle", "side"),
        middle,
        shop.library("a/libside.so", defines("side")),
        "-Wl,-rpath-link,c",
    )
    findings = shop.starts("bin/app").findings
    assert [len(finding.cures[0]["env"]["LD_LIBRARY_PATH"].split(":")) for finding in findings] == [3, 3]


def test_a_cure_that_leaves_another_error_is_not_verified(shop):
    build(shop, "lib", shop.library("gone/libgone.so", ""))
    shop.remove("gone")
    target = shop.starts("bin/app")
    assert target.kinds == ["library-not-found/off-path", "library-not-found/absent"]
    assert [(fix["kind"], fix["verified"]) for fix in target.findings[0]["fixes"]][-1] == ("environment", False)


@pytest.mark.pinned
def test_runpath_is_not_inherited_and_rpath_is(shop):
    outer = shop.library("lib/libouter.so", calls("outer", "loom"), shop.library(f"lib/{NAME}", defines("loom")))
    for name, tag in (("old", rpath), ("new", runpath)):
        shop.program(name, calls("main", "outer"), outer, "-Wl,-rpath-link,lib", tag("$ORIGIN/lib"))
    shop.starts("./old").is_healthy()
    shop.starts("./new").has_only("library-not-found/runpath-not-inherited", file="libouter.so", cured=True)


@pytest.mark.parametrize(
    "entry",
    [
        "RIGIN/../lib",
        "/../lib",
        "\\$ORIGIN/../lib",
        "'$ORIGIN/../lib'",
        "4711ORIGIN/../lib",
        "@loader_path/../lib",
        "../lib",
        "$(ORIGIN)/../lib",
    ],
)
@pytest.mark.pinned
def test_a_mangled_origin(shop, entry):
    build(shop, "lib", runpath(entry))
    shop.starts("bin/app").has_only("library-not-found/bad-search-path", says="$ORIGIN/../lib", cured=True)


@pytest.mark.parametrize(
    "entry",
    [
        *("~/lib", "$HOME/lib", "{lib}/" + NAME, '"{lib}"', "{lib}\r", "/opt {lib}"),
        pytest.param(
            "bin/app:{lib}", marks=pytest.mark.skipif(GLIBC_MINOR >= 39, reason="this glibc goes past a file")
        ),
    ],
)
def test_a_mistyped_library_path(shop, entry):
    build(shop, "home/lib")
    shop.env["LD_LIBRARY_PATH"] = entry.format(lib=shop / "home/lib")
    shop.starts("bin/app").has_only("library-not-found/bad-search-path", cured=True)


def test_an_odd_entry_is_not_blamed_without_evidence(shop):
    build(shop, "other", runpath("RIGIN/../lib"))
    shop.starts("bin/app").has_only("library-not-found/off-path")


@pytest.mark.pinned
def test_other_version(shop):
    build(shop, "lib", runpath("$ORIGIN/../lib"))
    shop.remove("lib")
    shop.library("lib/libloom.so.3", defines("loom"))
    shop.starts("bin/app").has_only("library-not-found/other-version", related="libloom.so.3", cured=False)


def test_a_bundled_copy_is_no_version_of_the_plain_library(shop):
    bundled = shop.library("libs/libloom-7376c9af.so.2", defines("loom"))
    shop.program("bin/app", MAIN, bundled, runpath("$ORIGIN/../lib"))
    shop.remove("libs")
    shop.library(f"lib/{NAME}", defines("loom"))
    shop.starts("bin/app").has_only("library-not-found/absent", says=["auditwheel"], cured=False)


@pytest.mark.pinned
def test_the_development_name_is_missing(shop):
    shop.env["LD_LIBRARY_PATH"] = shop.library(f"lib/{NAME}", defines("loom")).parent
    shop.opens("libloom.so").has_only("library-not-found/other-version", says=["development", NAME], cured=True)


@pytest.mark.pinned
def test_missing_soname_link(shop):
    build(shop, "lib", runpath("$ORIGIN/../lib"))
    shop.move(f"lib/{NAME}", f"lib/{NAME}.7")
    finding = shop.starts("bin/app").has_only("library-not-found/missing-soname-link", related=f"{NAME}.7")
    assert [fix["kind"] for fix in finding.cures] == ["command", "environment"]


@pytest.mark.parametrize(("target", "cured"), [("gone.so", False), (NAME, False), ("/builder/libloom.so.2.7", True)])
@pytest.mark.pinned
def test_dangling_link(shop, target, cured):
    build(shop, "lib", runpath("$ORIGIN/../lib"))
    shop.move(f"lib/{NAME}", f"lib/{NAME}.7")
    shop.link(f"lib/{NAME}", target)
    shop.starts("bin/app").has_only("library-not-found/dangling-link", says=target, cured=cured)


@pytest.mark.parametrize(
    ("cc", "flags", "named"), [("gcc", ["-m32"], "i386"), ("aarch64-linux-gnu-gcc", [], "aarch64")]
)
@pytest.mark.pinned
def test_wrong_architecture(shop, cc, flags, named):
    build(shop, "bin", ORIGIN)
    shop.library(f"bin/{NAME}", defines("loom"), "-nostdlib", *flags, cc=cc)
    shop.starts("bin/app").has_only("library-not-found/wrong-architecture", related=NAME, says=named)
    shop.opens(f"bin/{NAME}", host=shop.opener).has_only("bad-file/wrong-architecture", file=NAME)


@pytest.mark.parametrize("closed", ["lib", f"lib/{NAME}"])
@pytest.mark.pinned
def test_permission(shop, closed):
    build(shop, "lib", runpath("$ORIGIN/../lib"))
    shop.give_up_roots_rights()
    (shop / closed).chmod(0)
    try:
        shop.starts("bin/app").has_only("library-not-found/permission", says=["chmod", str(shop / closed)])
    finally:
        (shop / closed).chmod(0o755)


@pytest.mark.pinned
def test_build_path(shop):
    shop.program("bin/app", MAIN, shop.library("out/libloom.so", defines("loom"), soname=""), ORIGIN)
    shop.starts("bin/app").is_healthy()
    shop.move("out/libloom.so", "bin/libloom.so")
    shop.starts("bin/app").has_only("library-not-found/build-path", related="bin/libloom.so", says="soname")


@pytest.mark.pinned
def test_driver(shop):
    root = shop.make_root()
    shop.program(
        "root/app",
        calls("main", "cuInit"),
        shop.library("root/usr/local/cuda/lib64/stubs/libcuda.so.1", defines("cuInit")),
    )
    shop.starts("/app", root=root).has_only("library-not-found/driver", says="--gpus", cured=False)


@pytest.mark.pinned
def test_stale_cache(shop):
    root = shop.make_root()
    shop.write("root/etc/ld.so.conf", "include ld.so.conf.d/*.conf\n")
    shop.write("root/etc/ld.so.conf.d/a.conf", "# site\n/srv/old\n/srv/new/ # trailing\n")
    shop.program("root/app", MAIN, shop.library(f"root/srv/old/{NAME}", defines("loom")))
    shop.must("ldconfig", "-r", root)
    shop.starts("/app", root=root).is_healthy()
    shop.move(f"root/srv/old/{NAME}", f"root/srv/new/{NAME}")
    shop.starts("/app", root=root).has_only(
        "library-not-found/stale-cache", related=f"/srv/new/{NAME}", says="ldconfig"
    )
    shop.move(f"root/srv/new/{NAME}", f"root/opt/unlisted/{NAME}")
    shop.starts("/app", root=root).has_only("library-not-found/off-path")


@pytest.mark.parametrize("target", ["./libnone.so", "libnone-anywhere.so", "no/such/program"])
def test_a_missing_target_is_a_finding(shop, target):
    report = shop.check(target)
    report.has_only("library-not-found/absent")
    assert (report["kind"], report["path"], report.status) == ("missing", None, 1)


def test_no_development_package_has_libdl_so(shop):
    finding = shop.opens("libdl.so").has_only("library-not-found/other-version", says="since release 2.34")
    assert not finding.says("-dev")
