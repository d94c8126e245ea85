"""Android packages and libraries. There is no device, so the expected results come from bionic's source."""

import pytest
from packing import targets_in, zip_of
from workshop import calls, defines, needs

TRIPLES = {"arm64-v8a": "aarch64-linux-android24", "x86": "i686-linux-android24"}
FRAMEWORK = "/usr/share/android-framework-res/framework-res.apk"


def library(shop, path, source=defines("f"), *flags):  # noqa: B008
    """The name of its folder says what it is for."""
    needs("clang", "ld.lld-19")
    abi, name = path.split("/")[-2:]
    shop.must("clang", "-w", f"--target={TRIPLES[abi]}", "-fPIC", "-c", "-x", "c", "-", "-o", "unit.o", input=source)
    layout = ["-z", "max-page-size=16384", "--hash-style=both"]
    shop.must("ld.lld-19", "-shared", "-soname", name, *layout, "unit.o", *flags, "-o", shop.place(path))
    return path


def system(shop, name, *functions):
    return library(shop, f"ndk/arm64-v8a/{name}", defines(*functions))


def manifest(oldest, target=34, extracts="true"):
    return (
        '<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.example.app">'
        f'<uses-sdk android:minSdkVersion="{oldest}" android:targetSdkVersion="{target}"/>'
        f'<application android:extractNativeLibs="{extracts}"/></manifest>'
    )


def apk(shop, *settings, **more):
    """With a binary manifest, and the compressed files of app/."""
    needs("aapt", "zip", FRAMEWORK)
    shop.write("AndroidManifest.xml", manifest(*settings, **more))
    shop.must("aapt", "package", "-f", "-M", "AndroidManifest.xml", "-I", FRAMEWORK, "-F", "app.apk")
    shop.must("zip", "-qrD", "../app.apk", "lib", cwd=shop / "app")
    return "app.apk"


def kinds_in(shop, *words):
    if shop.texts is not None:
        shop.pin("check", *words)
    return [f"{each['severity']} {each.kind}" for target in targets_in(shop, *words) for each in target.findings]


@pytest.mark.pinned
def test_a_function_that_is_newer_than_the_oldest_device(shop):
    libc = system(shop, "libc.so", "getentropy")
    library(shop, "app/lib/arm64-v8a/libapp.so", calls("f", "getentropy"), libc, "--pack-dyn-relocs=android")
    assert kinds_in(shop, apk(shop, 24)) == ["error policy-violation/minimum-os"]
    assert kinds_in(shop, "app.apk", "--policy", "android-28") == []
    assert "28" in shop.doctor("requires", "app.apk").stdout


def test_a_weak_function_may_be_newer(shop):
    source = "__attribute__((weak)) int getentropy(void); int f(void) { return getentropy && getentropy(); }"
    library(shop, "app/lib/arm64-v8a/libapp.so", source, system(shop, "libc.so", "getentropy"))
    assert kinds_in(shop, apk(shop, 24)) == []


@pytest.mark.pinned
@pytest.mark.parametrize(("name", "cause"), [("libc++_shared.so", "absent"), ("libutils.so", "private")])
def test_a_library_that_is_neither_packaged_nor_public(shop, name, cause):
    library(shop, "app/lib/arm64-v8a/libapp.so", calls("f", "g"), system(shop, name, "g"))
    assert kinds_in(shop, apk(shop, 24)) == [f"error library-not-found/{cause}"]


def test_in_an_aar_a_missing_library_is_a_requirement_but_small_pages_are_reported(shop):
    path = library(shop, "arm64-v8a/libapp.so", calls("f", "g"), system(shop, "libjsi.so", "g"), "-zmax-page-size=4096")
    shop.write(
        "kit.aar", zip_of({"AndroidManifest.xml": manifest(24).encode(), f"jni/{path}": (shop / path).read_bytes()})
    )
    assert kinds_in(shop, "kit.aar") == ["warning not-loadable/page-size"]


@pytest.mark.parametrize(
    ("abi", "target", "kinds"), [("arm64-v8a", 35, ["error not-loadable/page-size"]), ("x86", 35, [])]
)
def test_small_pages_matter_only_for_64_bits(shop, abi, target, kinds):
    library(shop, f"app/lib/{abi}/libapp.so", defines("f"), "-zmax-page-size=4096")
    assert kinds_in(shop, apk(shop, 24, target)) == kinds


@pytest.mark.pinned
def test_text_relocations(shop):
    library(shop, "app/lib/x86/libapp.so", 'int v; __asm__(".text; .long v");', "-znotext")
    assert kinds_in(shop, apk(shop, 24)) == ["error not-loadable/text-relocations"]
    assert kinds_in(shop, apk(shop, 21, 22)) == ["warning not-loadable/text-relocations"]


@pytest.mark.pinned
def test_compressed_libraries_that_are_not_extracted(shop):
    library(shop, "app/lib/arm64-v8a/libapp.so")
    assert kinds_in(shop, apk(shop, 24, extracts="false")) == ["error not-loadable/packaging"]


def test_a_library_that_one_abi_lacks(shop):
    for path in ("arm64-v8a/libapp.so", "arm64-v8a/libextra.so", "x86/libapp.so"):
        library(shop, f"app/lib/{path}")
    assert kinds_in(shop, apk(shop, 24)) == ["warning library-not-found/packaging"]


def test_an_app_bundle_has_its_manifest_in_protobuf(shop):
    needs("aapt2", "unzip", FRAMEWORK)
    shop.write("AndroidManifest.xml", manifest(24))
    shop.must("aapt2", "link", "--proto-format", "--manifest", "AndroidManifest.xml", "-I", FRAMEWORK, "-o", "base.zip")
    shop.must("unzip", "base.zip", "AndroidManifest.xml", "-d", shop.place("app/base/manifest"))
    library(shop, "app/base/lib/arm64-v8a/libapp.so", calls("f", "getentropy"), system(shop, "libc.so", "getentropy"))
    shop.must("zip", "-qrD", "../app.aab", "base", cwd=shop / "app")
    assert kinds_in(shop, "app.aab") == ["error policy-violation/minimum-os"]
