"""Packages that are installed together, upgrades, images, AppImages, and what a package does not declare."""

import json

import pytest
from packing import deb_of, rpm_of, tar_of, targets_in, zip_of
from workshop import MAIN, calls, defines, needs, needs_helper, runpath

LIBRARIES = "usr/lib/x86_64-linux-gnu"


def deb(shop, name, files, depends="libc6", version="1"):
    """`files` maps each path in the package to one in the shop."""
    contents = {path: (shop / source).read_bytes() for path, source in files.items()}
    control = f"Package: {name}\nVersion: {version}\nDepends: {depends}\n"
    return shop.write(f"{name}_{version}.deb", deb_of(contents, control)).name


def app_and_library(shop):
    shop.library("build/libfoo.so.1", defines("foo"))
    shop.program("build/app", calls("main", "foo"), "build/libfoo.so.1")


def kinds_in(shop, *words):
    return [kind for target in targets_in(shop, *words) for kind in target.kinds]


@pytest.mark.pinned
def test_a_deb_must_depend_on_what_it_loads(shop):
    shop.program("app", MAIN, "-l:libcrypto.so.3")
    package = deb(shop, "app", {"usr/bin/app": "app"})
    shop.report("check", package).has_only("undeclared-dependency/package", says="libssl3")
    for depends in ("libc6, libssl3 (>= 3)", "libc6,\n libssl3:any", "openssl"):
        assert kinds_in(shop, deb(shop, "app", {"usr/bin/app": "app"}, depends)) == []
    (target,) = targets_in(shop, deb(shop, "app", {"usr/bin/app": "app"}, "not-installed-here"))
    assert [note.kind for note in target.notes if note["code"] == "undeclared-dependency"] == [
        "undeclared-dependency/package"
    ]


def test_an_rpm_must_require_the_soname(shop):
    shop.program("tree/usr/bin/app", MAIN, "-l:libz.so.1")
    assert kinds_in(shop, rpm_of(shop, shop / "tree", "w.ufdio")) == ["undeclared-dependency/package"]
    assert kinds_in(shop, rpm_of(shop, shop / "tree", "w.ufdio", "Requires: libz.so.1()(64bit)")) == []


@pytest.mark.pinned
def test_a_tarball_must_not_reach_into_the_build_tree(shop):
    shop.library("build/libfoo.so.1", defines("foo"))
    shop.program(
        "dist/app", calls("main", "foo"), "build/libfoo.so.1", "-l:libz.so.1", runpath("$ORIGIN", shop / "build")
    )
    shop.must("tar", "cf", "app.tar", "dist")
    shop.report("check", "app.tar").has_only("undeclared-dependency/build-tree", says="libfoo.so.1")
    shop.copy("build/libfoo.so.1", "dist/libfoo.so.1")
    shop.must("tar", "cf", "app.tar", "dist")
    assert kinds_in(shop, "app.tar") == []


def test_debs_that_are_named_together_are_installed_together(shop):
    app_and_library(shop)
    library = deb(shop, "libfoo1", {"usr/lib/libfoo.so.1": "build/libfoo.so.1"})
    app = deb(shop, "app", {"usr/bin/app": "build/app"}, "libc6, libfoo1")
    assert kinds_in(shop, app, library) == []
    assert kinds_in(shop, app) == ["library-not-found/absent"]
    assert kinds_in(shop, deb(shop, "app", {"usr/bin/app": "build/app"}), library) == ["undeclared-dependency/package"]


def test_each_release_gets_its_own_library(shop):
    words = []
    for version in "12":
        shop.library("libfoo.so.1", defines(f"foo{version}"))
        shop.program("app", calls("main", f"foo{version}"), "libfoo.so.1")
        words += [
            deb(shop, "libfoo1", {"usr/lib/libfoo.so.1": "libfoo.so.1"}, version=version),
            deb(shop, "app", {"usr/bin/app": "app"}, "libfoo1", version),
        ]
    assert [target["verdict"] for target in targets_in(shop, *words)] == ["loads"] * 4


def test_wheels_share_a_site_unless_they_are_builds_of_one_project(shop):
    library = shop.library("libfoo.so.1", defines("foo")).read_bytes()
    user = shop.library("user.so", calls("user", "foo"), "libfoo.so.1", runpath("$ORIGIN/../base")).read_bytes()
    shop.write("kit-1-cp311-none-any.whl", zip_of({"kit/user.so": user, "kit-1.data/scripts/tool": b"x"}))
    for name in ("base-1-py3-none-any.whl", "kit-1-cp312-none-any.whl"):
        shop.write(name, zip_of({"base/libfoo.so.1": library}))
    assert kinds_in(shop, "kit-1-cp311-none-any.whl", "base-1-py3-none-any.whl") == []
    assert len(kinds_in(shop, "kit-1-cp311-none-any.whl", "kit-1-cp312-none-any.whl")) == 1


def test_a_destdir_is_laid_over_the_root_and_ldconfig_runs(shop):
    root = shop.make_root()
    shop.write("root/etc/ld.so.conf", "/usr/local/lib\n")
    shop.must("ldconfig", "-r", root)
    app_and_library(shop)
    shop.copy("build/app", "stage/usr/local/bin/app")
    shop.copy("build/libfoo.so.1", "stage/usr/local/lib/libfoo.so.1.0")
    shop.link("stage/usr/local/lib/libfoo.so.1", "/usr/local/lib/libfoo.so.1.0")
    for words in (["--destdir", "stage"], ["stage"]):
        app, _ = targets_in(shop, *words, "--root", root)
        assert (app["target"], app["path"], app["verdict"]) == (
            "stage/usr/local/bin/app",
            "/usr/local/bin/app",
            "loads",
        )
    shop.write("root/etc/ld.so.conf", "")
    assert targets_in(shop, "stage", "--root", root)[0]["verdict"] == "fails"
    assert shop.doctor("check", "--destdir", "nothing").returncode == 2


@pytest.mark.threaded
def test_an_upgrade_rechecks_the_installed_users(shop):
    root = shop.make_root()
    old = shop.library(f"root/{LIBRARIES}/libfoo.so.1", defines("foo", "bar"))
    shop.program("root/usr/bin/content", calls("main", "foo"), old)
    shop.program("root/usr/bin/victim", calls("main", "bar"), old)
    shop.program("root/usr/bin/broken", calls("main", "never"), shop.library("libfoo.so.1", defines("never")))
    shop.write("root/var/lib/dpkg/status", "Package: libfoo\nStatus: install ok installed\nVersion: 1\n")
    shop.write("root/var/lib/dpkg/info/libfoo.list", f"/{LIBRARIES}/libfoo.so.1\n")

    def failing(name, *functions):
        shop.library(name, defines(*functions))
        package = deb(shop, "libfoo", {f"{LIBRARIES}/{name}": name}, version="2")
        return {each["path"] for each in targets_in(shop, package, "--root", root) if each.findings}

    assert failing("libfoo.so.1", "foo", "bar", "more") == set()
    assert failing("libfoo.so.1", "foo") == {"/usr/bin/victim"}
    assert failing("libfoo.so.2", "foo", "bar") >= {"/usr/bin/victim", "/usr/bin/content"}


def test_an_image_is_checked_whole_with_its_entry_point_first(shop):
    shop.make_root()
    app_and_library(shop)
    shop.copy("build/app", "root/srv/app")
    shop.copy("build/libfoo.so.1", "root/opt/libfoo.so.1")
    shop.must("tar", "cf", "layer.tar", "-C", "root", ".")

    def image(**config):
        files = {
            "manifest.json": json.dumps([{"Config": "c.json", "Layers": ["l.tar"]}]).encode(),
            "c.json": json.dumps({"config": config}).encode(),
            "l.tar": (shop / "layer.tar").read_bytes(),
        }
        return targets_in(shop, shop.write("app.tar", tar_of(files)).name, env={"LD_LIBRARY_PATH": "/opt"})

    first, *others = image(Cmd=["app"], Env=["PATH=/srv", "LD_LIBRARY_PATH=/opt"])
    assert (first["target"], first["verdict"], len(others)) == ("app.tar!/srv/app", "loads", 3)
    assert image(Entrypoint=["/srv/app"])[0]["verdict"] == "fails"
    # This machine has one, and the image has not.
    assert image(Entrypoint=["/bin/sh"])[0]["kind"] == "missing"


def test_an_appimage_is_judged_by_its_payload(shop):
    needs("mksquashfs")
    needs_helper("squashfs")
    runtime = bytearray(shop.program("runtime").read_bytes())
    runtime[8:11] = b"AI\2"
    app_and_library(shop)
    shop.copy("build/app", "AppDir/usr/bin/app")
    shop.copy("build/libfoo.so.1", "AppDir/usr/lib/libfoo.so.1")

    def appimage(first):
        shop.write("AppDir/AppRun", f'#!/bin/sh\n{first} "$APPDIR/usr/bin/app"\n', 0o755)
        shop.must("mksquashfs", "AppDir", "payload", "-quiet", "-noappend", "-mem", "64M")
        return shop.write("out/App.AppImage", bytes(runtime) + (shop / "payload").read_bytes(), 0o755)

    assert kinds_in(shop, appimage("exec")) == ["library-not-found/off-path"] * 2  # AppRun, and its program
    assert "library-not-found/off-path" in kinds_in(shop, appimage('LD_LIBRARY_PATH="$APPDIR/usr/lib"\nexec'))
    assert "library-not-found/off-path" in kinds_in(
        shop, appimage('if [ -n "$NEVER" ]; then export LD_LIBRARY_PATH="$APPDIR/usr/lib"; fi\nexec')
    )
    gone = appimage('LD_LIBRARY_PATH="$APPDIR/usr/lib" exec "$APPDIR/usr/bin/gone"')
    assert "fails" in [each["verdict"] for each in targets_in(shop, gone)]
    whole = appimage('LD_LIBRARY_PATH="$APPDIR/usr/lib"')
    assert [each["verdict"] for each in targets_in(shop, whole)] == ["loads"] * 4
    assert "1 archive" in shop.doctor("check", "out", "runtime").stderr
    data = whole.read_bytes()
    assert kinds_in(shop, shop.write("cut", data[: len(runtime) + 200], 0o755)) == ["bad-file/truncated"]
    torn = data[: len(runtime) + 96] + b"\xff" * (len(data) - len(runtime) - 96)
    assert kinds_in(shop, shop.write("torn", torn, 0o755))[0].startswith("bad-file/")


def test_a_baseline_survives_a_release(shop):
    def release(version, file, *lacking):
        shop.library(f"app-{version}/lib/{file}", calls("f", *lacking), soname="libbad.so.1")
        shop.must("tar", "czf", f"{version}.tgz", f"app-{version}")
        return f"{version}.tgz"

    shop.doctor("check", release("1.0.0", "libbad.so.1.0.0", "nowhere"), "--write-baseline", "known.txt")
    done = shop.doctor("check", release("1.10", "libbad.so.1.10", "nowhere"), "--baseline", "known.txt")
    assert done.returncode == 0
    assert "no longer" not in done.stdout
    for other in (release("1.2", "libbad.so.1.2", "nowhere", "more"), release("1.3", "libworse.so.1.3", "nowhere")):
        assert shop.doctor("check", other, "--baseline", "known.txt").returncode == 1
