"""Python's imports are followed as Python runs them. The real interpreter is the reference."""

import sys
import sysconfig
from pathlib import Path

import pytest
from installing import extension, pip_install, venv
from reports import CHECKOUT
from workshop import LIBDOCTOR, defines, needs

BAD = "from . import _bad"
SCRIPTS = [
    BAD,
    f"\ufeff{BAD}\r\n",
    "from . import a, \\\n    _bad",
    f"import os; {BAD}",
    f'# use """ for long strings\n{BAD}',
    f'text = """\n{BAD}\n"""',
    f"import sys\nif sys.platform == 'win32':\n    pass\nelse:\n    {BAD}",
    f"import sys\nif sys.platform.startswith('darwin') or sys.version_info < (3, 0): {BAD}",
    f"import os\nif os.name == 'nt':\n    pass\nelif os.name != 'posix':\n    {BAD}",
    f"SETUP = False\nif SETUP:\n    pass\nelse:\n    {BAD}",
    f"from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    {BAD}",
    f"if __name__ == '__main__':\n    {BAD}",
    f"import warnings\nwith warnings.catch_warnings():\n    {BAD}",
    f"import contextlib\nwith contextlib.suppress(ImportError):\n    {BAD}",
    f"try:\n    {BAD}\nfinally:\n    pass",
    f"try:\n    {BAD}\nexcept KeyError:\n    pass",
    f"try:\n    {BAD}\nexcept ModuleNotFoundError:\n    pass",
    f"try:\n    {BAD}\nexcept (KeyError, ImportError):\n    pass",
    f"try:\n    {BAD}\nexcept ImportError as error:\n    raise ImportError('advice') from error",
    f"try: {BAD}\nexcept: pass",
    f"def later():\n    {BAD}",
    f"class Table:\n    {BAD}",
    "import importlib\nimportlib.import_module('kit._bad')",
    "from other.inner import value",
]


@pytest.fixture
def site(shop):
    site = venv(shop)
    gone = shop.library("libgone.so", defines("gone"))
    extension(shop, f"{site}/kit/_good.so")
    for folder in ("kit", "other/inner"):
        extension(shop, f"{site}/{folder}/_bad.so", gone)
    gone.unlink()
    for path, text in {"kit/a": "", "kit/__init__": "", "other/__init__": "", "other/inner/__init__": BAD}.items():
        shop.write(f"{site}/{path}.py", text)
    pip_install(shop, site, "kit")
    return site


def agrees(shop, name):
    status = shop.doctor("check", "--import", name, "--host", "venv/bin/python").returncode
    return status == shop.run("venv/bin/python", "-Bc", f"import {name}").returncode


def test_an_import_fails_exactly_where_python_does(shop, site):
    for script in SCRIPTS:
        shop.write(f"{site}/kit/__init__.py", script)
        assert agrees(shop, "kit"), script


@pytest.mark.parametrize("name", ["sys", "time", "os.path", "json", "no_such_module"])
def test_the_standard_library(shop, name):
    venv(shop)
    assert agrees(shop, name)


@pytest.mark.pinned
def test_a_module_that_was_never_built_or_has_no_entry_point(shop):
    site = venv(shop)
    shop.write(f"{site}/secure/__init__.py", "import _secure")
    shop.check("--import", "secure", "--host", "venv/bin/python").has_only("library-not-found/not-built")
    shop.library(f"{site}/_secure.so", defines("other"))
    shop.check("--import", "secure", "--host", "venv/bin/python").has_only("not-loadable/entry-point")


def test_a_package_that_changes_the_search_path_is_unknown(shop):
    shop.write(f"{venv(shop)}/kit/__init__.py", "import sys\nsys.path.append(find_vendored())\nimport vendored")
    assert shop.doctor("check", "--import", "kit", "--host", "venv/bin/python").stdout.startswith("unknown")


@pytest.mark.parametrize("change", [("", ""), ("-x86", "t-x86"), ("-gnu", "-musl")])
def test_the_whole_abi_tag_counts(shop, change):
    site = venv(shop)
    suffix = shop.must("venv/bin/python", "-c", "import sysconfig; print(sysconfig.get_config_var('EXT_SUFFIX'))")
    extension(shop, f"{site}/fast{suffix.strip().replace(*change)}")
    assert agrees(shop, "fast")


def test_a_free_threaded_python_has_its_own_site(shop):
    shop.program("env/bin/python3.13", defines("Py_Initialize", "main"), "-rdynamic")
    shop.library("env/lib/python3.13t/site-packages/fast.cpython-313t-x86_64-linux-gnu.so", defines("PyInit_fast"))
    shop.check("--import", "fast", "--host", "env/bin/python3.13").is_healthy()


def test_a_perl_module_for_another_release(shop):
    needs("/usr/bin/perl")
    for release, verdict in (("v5.32.0", "fails"), (shop.must("perl", "-e", "print $^V")[:5] + ".0", "loads")):
        module = shop.library(
            "auto/Kit/Kit.so", f'void boot_Kit(void) {{ Perl_xs_handshake("{release}"); }}', "-std=gnu89"
        )
        assert shop.check(module, "--host", "/usr/bin/perl")["verdict"] == verdict


def test_an_r_package_and_what_it_imports(shop):
    shop.env["R_HOME"] = shop / "R"
    for name, imports in (("xml2", "cli (>= 3),\n    R6"), ("cli", ""), ("R6", "")):
        shop.write(f"R/library/{name}/DESCRIPTION", f"Version: 1.0\nImports: {imports}\n")
        shop.write(f"R/library/{name}/Meta/package.rds", "")
    shop.write("R/library/cli/NAMESPACE", "useDynLib(cli, .registration=TRUE)\n")
    library = shop.library("R/library/cli/libs/cli.so", defines("R_init_cli"))
    shop.check("xml2").is_healthy()
    library.unlink()
    shop.check("xml2").has_only("package-damaged/missing-file", says="install.packages")


def test_the_statements_are_those_that_ast_finds(shop):
    unit_tests = Path(LIBDOCTOR).with_name("unit_tests")
    needs(unit_tests, installable=False)
    folder = Path(sysconfig.get_path("stdlib")) / "asyncio"
    said = shop.must(
        sys.executable, CHECKOUT / "scripts/trial-imports", "--parse", folder, env={"LIBDOCTOR": LIBDOCTOR}
    )
    assert ", 0 differ" in said


def test_random_damage_is_found(shop):
    site = venv(shop)
    base = shop.library(f"{site}/kit.libs/libbase.so.1", defines("base"))
    extension(shop, f"{site}/kit/_core.abi3.so", base, "-Wl,-rpath,$ORIGIN/../kit.libs", uses=["base"])
    extension(shop, f"{site}/dep/_fast.abi3.so")
    shop.write(f"{site}/kit/__init__.py", "import dep\nfrom . import _core")
    shop.write(f"{site}/dep/__init__.py", "from . import _fast")
    pip_install(shop, site, "kit", "kit", "kit.libs")
    pip_install(shop, site, "dep")
    words = ["--seeds", "0:16", "venv", "kit", "--", "python", "-Bc", "import kit"]
    said = shop.must(sys.executable, CHECKOUT / "scripts/trial-damage", *words, env={"LIBDOCTOR": LIBDOCTOR})
    assert "name 16/16, tree 16/16" in said
