"""A Python extension is judged after the packages that its own requires or imports."""

import pytest
from installing import pip_install, venv
from workshop import ORIGIN, calls, defines


def opens(name, mode="RTLD_LOCAL"):
    return f"import ctypes, os\nctypes.CDLL(os.path.dirname(__file__) + '/{name}', ctypes.{mode})\n"


def imports(shop, name):
    return shop.witness(["venv/bin/python", "-c", f"import {name}"]).returncode == 0


@pytest.fixture
def site(shop):
    """With a framework, and an extension that has no path to it."""
    site = venv(shop)
    frame = shop.library(f"{site}/frame/lib/libframe.so", defines("frame_op"))
    shop.library(f"{site}/vision/_C.so", calls("run", "frame_op", "Py_IsInitialized"), frame)
    shop.write(f"{site}/frame/__init__.py", opens("lib/libframe.so"))
    pip_install(shop, site, "frame")
    return site


@pytest.mark.parametrize(
    ("script", "loads"),
    [
        ("import frame", True),
        ("import sys, frame as f", True),
        ("from . import (\n    ops,  # all of them\n)", True),
        ("# import frame", False),
        ('"""\nimport frame\n"""', False),
    ],
)
def test_what_the_package_imports_comes_first(shop, site, script, loads):
    shop.write(f"{site}/vision/__init__.py", f"{script}\n{opens('_C.so')}")
    shop.write(f"{site}/vision/ops.py", "def start():\n    from frame import os\nstart()\n")
    assert imports(shop, "vision") == loads
    assert shop.check(f"{site}/vision/_C.so").kinds == ([] if loads else ["library-not-found/off-path"])


@pytest.mark.parametrize(
    ("own", "of_middle", "loads"),
    [
        ("Frame (==1.0)", "", True),
        ("frame; extra == 'gpu'", "", True),
        ("mid.dle>=1", "frame", True),
        ("mid-dle[gpu]", "frame; extra == 'gpu'", True),
        ("mid-dle", "frame; extra == 'test'", False),
    ],
)
def test_what_the_package_requires_comes_first(shop, site, own, of_middle, loads):
    pip_install(shop, site, "mid_dle", requires=[of_middle])
    pip_install(shop, site, "vision", requires=[own])
    assert (shop.sweep("venv")[f"{site}/vision/_C.so"]["verdict"] == "loads") == loads


def test_an_extension_for_another_release_of_the_framework_fails(shop, site):
    pip_install(shop, site, "vision", requires=["frame"])
    shop.library(f"{site}/frame/lib/libframe.so", defines("frame_other"))
    [finding] = shop.check(f"{site}/vision/_C.so").findings
    assert (finding["code"], finding.symbols) == ("undefined-symbol", ["frame_op"])


@pytest.mark.parametrize("mode", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_symbols_come_only_from_what_a_package_opens_globally(shop, site, mode):
    shop.write(f"{site}/frame/__init__.py", opens("lib/libframe.so", mode))
    shop.write(f"{site}/vision/__init__.py", "import frame\n" + opens("_C.so"))
    target = shop.check(shop.library(f"{site}/vision/_C.so", calls("run", "frame_op")))
    assert (target["verdict"] != "fails") == imports(shop, "vision") == (mode == "RTLD_GLOBAL")


@pytest.mark.parametrize("is_opened", [True, False])
def test_a_packages_own_library_comes_first_only_if_its_script_opens_it(shop, is_opened):
    site = venv(shop)
    extension = shop.library(f"{site}/kit/ext.so", "", shop.library(f"{site}/kit/libengine.so", ""))
    shop.write(f"{site}/kit/__init__.py", opens("libengine.so") * is_opened + opens("ext.so"))
    pip_install(shop, site, "kit")
    assert (shop.check(extension)["verdict"] == "loads") == imports(shop, "kit") == is_opened


def test_a_bundled_library_is_judged_with_the_extension_that_loads_it(shop, site):
    codec = shop.library(f"{site}/vision/libcodec.so.1", calls("decode", "image_hook"))
    shop.library(f"{site}/vision/_C.so", defines("image_hook"), codec, shop / site / "frame/lib/libframe.so", ORIGIN)
    pip_install(shop, site, "vision", requires=["frame"])
    shop.check(codec).is_healthy()
    shop.sweep("venv")[f"{site}/vision/libcodec.so.1"].is_healthy()
