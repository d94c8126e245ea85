"""What each page of the manual takes to be there already."""

import shutil
from pathlib import Path

import pe
from cuda import fatbin, program_with_runtime
from installing import extension, pip_install, venv
from mac import Mac
from test_android import apk, library, system
from workshop import LIBDOCTOR, MAIN, calls, defines, needs


def readme(shop):
    shutil.copytree(Path(LIBDOCTOR).parents[1] / "demo", shop / "build/release/demo")
    # The build that is under test stands in for the one that the script would make, and this is already the test run.
    shop.link("scripts/run", LIBDOCTOR)
    shop.link("scripts/test", "/bin/true")


def broken_wheel(shop):
    site = venv(shop)
    jpeg = shop.library(f"{site}/imgcodec.libs/libjpeg-1a2b3c4d.so.62", defines("decode"))
    extension(shop, f"{site}/imgcodec/_core.abi3.so", jpeg, "-Wl,-rpath,$ORIGIN/../imgcodec.libs", uses=["decode"])
    shop.write(f"{site}/imgcodec/__init__.py", "from . import _core\n")
    pip_install(shop, site, "imgcodec", "imgcodec", "imgcodec.libs", version="2.1")
    jpeg.unlink()
    shop.write("train.py", "import imgcodec\n")
    shop.env |= {"VIRTUAL_ENV": shop / "venv", "PATH": f"{shop / 'venv/bin'}:{shop.env['PATH']}"}


def modules_from_a_mac(shop):
    needs("node")
    addon = "build/Release/fastzip.node"
    Mac(shop).dylib(f"node_modules/fastzip/{addon}", defines("napi_register_module_v1"))
    shop.write("node_modules/fastzip/package.json", f'{{"name": "fastzip", "version": "3.0.1", "main": "{addon}"}}')
    shop.write("package.json", '{"dependencies": {"fastzip": "3.0.1"}}')
    shop.write("package-lock.json", "{}")
    shop.write("server.js", 'require("fastzip");\n')


def program_for_ampere(shop):
    program_with_runtime(shop, ".", 12, fatbin("sm_80") + MAIN).rename(shop / "train")


def python_on_windows(shop):
    shop.write("Python312/python.exe", pe.build(imports={"python312.dll": ["Py_Main"]}, program=True))
    shop.write("Python312/python312.dll", pe.build(["Py_Main"]))
    shop.write("Python312/Lib/site-packages/imgcodec.pyd", pe.build(["PyInit_imgcodec"], {"jpeg62.dll": ["decode"]}))
    shop.write("sdk/jpeg62.dll", pe.build(["decode"]))
    shop.write("build/viewer.exe", pe.build(imports={"jpeg62.dll": ["decode"]}, program=True))


def app_that_is_too_new(shop):
    library(shop, "app/lib/arm64-v8a/libgame.so", calls("f", "getentropy"), system(shop, "libc.so", "getentropy"))
    shop.copy(apk(shop, 28), "build/outputs/bundle/release/app-release.aab")
    apk(shop, 24)


SCENES = {
    "README": readme,
    "import": broken_wheel,
    "node": modules_from_a_mac,
    "gpu": program_for_ampere,
    "windows": python_on_windows,
    "android": app_that_is_too_new,
}
