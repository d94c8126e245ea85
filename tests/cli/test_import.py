"""`check --import` finds a package as its Python would, and runs nothing."""

import pytest
from installing import conda_install, conda_prefix, extension, pip_install, venv
from reports import Target, parse_report
from workshop import defines, runpath

PYTHON = "venv/bin/python"


def grid_at(shop, folder):
    """A package whose extension needs a library in grid.libs."""
    cells = shop.library(f"{folder}/grid.libs/libcells.so.3", defines("cell"))
    extension(shop, f"{folder}/grid/_core.abi3.so", cells, runpath("$ORIGIN/../grid.libs"), uses=["cell"])
    shop.write(f"{folder}/grid/__init__.py", "from . import _core\n")
    return cells


def importing(shop, name, *options, python=PYTHON, module=None):
    """The first target of the report, with a real import as the witness."""
    done = shop.doctor("check", "--import", name, *options, "--json")
    if python:
        real = shop.witness([python, "-B", "-c", f"import {module or name}"])
        assert (done.returncode == 0) == (real.returncode == 0), (real.stderr, done.stdout, done.stderr)
    target = Target(parse_report(done.stdout)["targets"][0])
    target.status = done.returncode
    return target


def is_found_and_judged(shop, cells, *options, name="grid", **witness):
    assert importing(shop, name, *options, **witness).is_healthy()["path"].endswith("/grid/_core.abi3.so")
    cells.unlink()
    assert importing(shop, name, *options, **witness).findings[0]["library"] == "libcells.so.3"


@pytest.fixture
def site(shop):
    shop.env["VIRTUAL_ENV"] = shop / "venv"
    return venv(shop)


@pytest.mark.parametrize("way", ["VIRTUAL_ENV", "PATH", "--host"])
def test_the_python_is_the_active_one_or_the_host(shop, way):
    cells = grid_at(shop, venv(shop))
    values = {"VIRTUAL_ENV": shop / "venv", "PATH": f"{shop / 'venv/bin'}:{shop.env['PATH']}"}
    shop.env.update({way: values[way]} if way in values else {})
    is_found_and_judged(shop, cells, *["--host", PYTHON] * (way == "--host"))


def test_a_projects_own_environment_needs_no_activation(shop):
    site = str(venv(shop)).replace("venv", ".venv")
    shop.move("venv", ".venv")
    is_found_and_judged(shop, grid_at(shop, site), python=".venv/bin/python")


def test_in_a_conda_environment(shop):
    site = conda_prefix(shop)
    cells = grid_at(shop, site)
    conda_install(shop, "py-grid", site.removeprefix("env/"))
    shop.env["CONDA_PREFIX"] = shop / "env"
    is_found_and_judged(shop, cells, python=None)
    assert importing(shop, "grid", python=None).findings[0].first_command.endswith(" py-grid=1.0=h0_0")


def test_in_the_users_site(shop):
    site = str(venv(shop)).replace("venv", "home/.local")
    cells = grid_at(shop, site)
    pip_install(shop, site, "grid", "grid", "grid.libs")
    is_found_and_judged(shop, cells, python="python3")
    assert " -m pip install --user " in importing(shop, "grid", python="python3").findings[0].first_command
    assert importing(shop, "grid", "--host", PYTHON).findings[0].says("has no module grid")


def test_an_editable_install_by_path(shop, site):
    shop.write(f"{site}/grid.pth", f"# the project\r\n{shop / 'project'}\r\n")
    is_found_and_judged(shop, grid_at(shop, "project"))


def test_an_editable_install_by_finder(shop, site):
    shop.write(f"{site}/grid.pth", "import grid_finder; grid_finder.install()\n")
    script = f"import sys\nMAPPING = {{'grid': '{shop / 'project/grid'}'}}\n"
    shop.write(f"{site}/grid_finder.py", script + "def install(): sys.path.append(MAPPING['grid'][:-5])\n")
    is_found_and_judged(shop, grid_at(shop, "project"))


def test_by_the_name_of_its_distribution(shop, site):
    cells = grid_at(shop, site)
    pip_install(shop, site, "py_grid", "grid", "grid.libs")
    is_found_and_judged(shop, cells, name="Py-Grid", module="grid")


@pytest.mark.pinned
def test_a_bare_word_is_a_package_and_nothing_is_run(shop, site):
    cells = grid_at(shop, site)
    shop.write(f"{site}/grid/__init__.py", "open('ran', 'w')\nfrom . import _core\n")
    pip_install(shop, site, "py_grid", "grid", "grid.libs", version="3.1")
    assert shop.doctor("grid").stdout.startswith("ok: import grid")
    cells.unlink()
    assert shop.check("grid").findings[0].first_command.endswith("--force-reinstall --no-deps py_grid==3.1")
    assert not (shop / "ran").exists()


def test_a_file_of_the_same_name_goes_before_a_package(shop, site):
    grid_at(shop, site).unlink()
    shop.program("grid")
    assert shop.check("grid").is_healthy()["kind"] == "program"


@pytest.mark.parametrize(
    ("script", "loads"),
    [
        ("import grid", False),
        ("try:\n    import grid\nexcept ImportError:\n    pass", True),
        ("try:\n    import grid\nexcept ImportError as error:\n    raise ImportError('no grid') from error", False),
        ("def later():\n    import grid", True),
    ],
)
def test_what_it_cannot_do_without_is_judged_too(shop, site, script, loads):
    grid_at(shop, site).unlink()
    shop.write(f"{site}/plots/__init__.py", script)
    assert (importing(shop, "plots").status == 0) == loads


def test_an_extension_for_another_python_is_passed_over_if_this_one_has_its_own(shop, site):
    grid_at(shop, site)
    extension(shop, f"{site}/grid/_core.cpython-37m-x86_64-linux-gnu.so", uses=["PyGone_Call"])
    importing(shop, "grid").is_healthy()
    shop.remove(f"{site}/grid/_core.abi3.so")
    assert importing(shop, "grid")["verdict"] == "fails"


def test_a_deleted_extension_is_an_error(shop, site):
    grid_at(shop, site)
    pip_install(shop, site, "grid")
    shop.remove(f"{site}/grid/_core.abi3.so")
    importing(shop, "grid").has_only("package-damaged/missing-file", file="_core.abi3.so")


def test_a_module_of_another_python_is_pointed_out(shop, site):
    grid_at(shop, "venv/lib/python3.7/site-packages")
    importing(shop, "grid").has_only("library-not-found/absent", related="python3.7/site-packages/grid")


@pytest.mark.parametrize("name", ["..", "a..b", "../venv", "*"])
def test_a_name_that_no_module_can_have(shop, site, name):
    assert importing(shop, name, python=None).findings[0].says("has no module")


def test_without_a_python_it_says_so(shop):
    done = shop.doctor("check", "--import", "grid", env={"PATH": shop.dir})
    assert (done.returncode, "no Python was found" in done.stderr) == (2, True)


def test_a_name_that_is_also_a_command_with_qt_windows(shop):
    site = venv(shop)
    shop.write(f"{site}/pen/__init__.py", "")
    shop.write(f"{site}/pen/main.py", "from PyQt import QtWidgets\n")
    shop.write("venv/bin/pen", f"#!{shop / 'venv/bin/python'}\nimport pen.main\n", 0o755)
    shop.write(f"{site}/PyQt/__init__.py", "")
    extension(shop, f"{site}/PyQt/QtWidgets.abi3.so")
    shop.library(f"{site}/PyQt/plugins/platforms/libqxcb.so", "", shop.library("gone/libxcb-inhouse.so.0", ""))
    shop.library(f"{site}/PyQt/plugins/platforms/libqoffscreen.so", "")
    shop.remove("gone")
    pip_install(shop, site, "PyQt")
    shop.env["PATH"] = f"{shop / 'venv/bin'}:/usr/bin"
    assert shop.doctor("pen").returncode == 0
    shop.env["DISPLAY"] = ":0"
    done = shop.doctor("pen")
    assert (done.returncode, "libxcb-inhouse.so.0" in done.stdout) == (1, True)
    assert shop.doctor("--import", "pen").returncode == 0
