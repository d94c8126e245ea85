"""A Node.js package's builds are checked together. The real Node.js is the reference."""

import pytest
from installing import addon, npm_install
from mac import Mac
from workshop import calls, defines, needs

PLATFORMS = {f"@kit/core-{each}": "1" for each in ("linux-x64-gnu", "linux-x64-musl", "darwin-arm64")}


@pytest.fixture(autouse=True)
def node():
    needs("node")


def kinds(shop, name):
    """The same by the package's name and for the whole folder, and errors only if `require` fails."""
    by_name, in_tree = (
        [each.kind for target in shop.sweep(word).values() for each in target.findings]
        for word in (name, "node_modules")
    )
    assert by_name == in_tree
    assert bool(by_name) == bool(shop.run("node", "-e", f"require('{name}')").returncode)
    return by_name


def with_platform_package(shop, modules="node_modules"):
    folder = npm_install(shop, "kit", modules, optionalDependencies=PLATFORMS)
    shop.write(f"{folder}/index.js", "require('@kit/core-linux-x64-gnu')")
    return addon(shop, npm_install(shop, "@kit/core-linux-x64-gnu", modules, main="core.node") + "/core.node")


@pytest.mark.pinned
def test_node_modules_from_a_mac(shop):
    folder = npm_install(shop, "kit", main="kit.node")
    Mac(shop).program(f"{folder}/kit.node", defines("napi_register_module_v1"), "-bundle")
    assert kinds(shop, "kit") == ["package-damaged/platform"]
    shop.pin("kit")


def test_the_only_addon_is_for_another_processor(shop):
    shop.patch(with_platform_package(shop), 18, b"\xb7")
    assert kinds(shop, "kit") == ["package-damaged/platform"]


def test_the_platform_package_is_missing(shop):
    with_platform_package(shop)
    assert kinds(shop, "kit") == []
    shop.remove("node_modules/@kit")
    assert kinds(shop, "kit") == ["package-damaged/missing-package"]


@pytest.mark.pinned
def test_an_addon_that_is_gone_empty_or_another_library(shop):
    path = with_platform_package(shop)
    shop.library(path, defines("other"))
    assert kinds(shop, "kit") == ["package-damaged/entry-point"]
    shop.pin("kit")
    path.write_bytes(b"")
    assert [kind.split("/")[0] for kind in kinds(shop, "kit")] == ["bad-file"]
    path.unlink()
    assert kinds(shop, "kit") == ["package-damaged/missing-file"]


def test_the_layout_of_pnpm(shop):
    store = "node_modules/.pnpm/kit@1.0.0/node_modules"
    path = with_platform_package(shop, store)
    shop.move(path.parent, "node_modules/.pnpm/core@1/node_modules/@kit/core-linux-x64-gnu")
    shop.link(path.parent, "../../../core@1/node_modules/@kit/core-linux-x64-gnu")
    shop.link("node_modules/kit", ".pnpm/kit@1.0.0/node_modules/kit")
    assert kinds(shop, "kit") == []
    path.unlink()
    assert kinds(shop, "kit") == ["package-damaged/missing-file"]


@pytest.mark.pinned
def test_an_install_script_that_was_skipped(shop):
    folder = npm_install(shop, "kit", scripts={"install": "prebuild-install || node-gyp rebuild"})
    shop.write(f"{folder}/index.js", "require('./build/Release/kit.node')")
    assert kinds(shop, "kit") == ["package-damaged/not-built"]
    assert shop.check("kit").findings[0].first_command.startswith("npm rebuild")
    addon(shop, f"{folder}/build/Release/kit.node")
    assert kinds(shop, "kit") == []


def test_an_optional_dependency_need_not_be_built(shop):
    npm_install(shop, "cpu", scripts={"install": "node-gyp rebuild"})
    shop.write(npm_install(shop, "kit", optionalDependencies={"cpu": "1"}) + "/index.js", "")
    addon(shop, "node_modules/kit/kit.node")
    assert kinds(shop, "kit") == []


def test_only_one_of_a_packages_builds_has_to_load(shop):
    folder = npm_install(shop, "kit", main="prebuilds/linux-x64/kit.glibc.node")
    for name in ("kit.abi999.node", "kit.bare"):
        shop.library(
            f"{folder}/prebuilds/linux-x64/{name}", calls("napi_register_module_v1", "_ZN2v87Isolate6FutureEv")
        )
    right = addon(shop, f"{folder}/prebuilds/linux-x64/kit.glibc.node")
    assert kinds(shop, "kit") == []
    right.unlink()
    assert kinds(shop, "kit") == ["undefined-symbol/host-version"]


def test_a_node_api_version_that_is_too_new(shop):
    highest = int(shop.must("node", "-p", "process.versions.napi"))
    if highest > 9:
        pytest.skip("from Node.js 22 on, the version is not known")
    for version, verdict in ((highest, "loads"), (highest + 1, "fails")):
        source = defines("node_api_module_get_api_version_v1", result=version)
        addon(shop, "kit.node", shop.write("version.c", source))
        assert (shop.run("node", "kit.node").returncode == 0) == (verdict == "loads")
        assert shop.check("./kit.node", "--host", "node")["verdict"] == verdict
