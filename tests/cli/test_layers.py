"""scripts/layers, on a small tree of its own."""

import sys

import pytest
from reports import CHECKOUT

TABLE = """
[low]
["low/inner"]
system-headers = true
["high/rules"]
uses = "low"
in-sources = "low/inner"
"""


@pytest.mark.parametrize(
    ("file", "used", "says"),
    [
        ("high/rules/a.h", "low", ""),
        ("high/rules/a.cpp", "low/inner", ""),
        ("high/rules/a.h", "low/inner", "high/rules/a.h may not use low/inner/"),
        ("low/inner/a.cpp", "high/rules", "may not use high/rules/"),
        ("high/new/a.cpp", "low", "high/new/ has no row"),
    ],
)
def test_nested_folders_are_held_to_their_rows(shop, file, used, says):
    shop.write("src/layers.toml", TABLE)
    shop.write(f"src/{file}", f'#include "{used}/b.h"\n')
    done = shop.run(sys.executable, CHECKOUT / "scripts/layers", shop.dir)
    assert (done.returncode, says in done.stderr) == (bool(says), True)


def test_a_cycle_in_the_table(shop):
    shop.write("src/layers.toml", TABLE.replace("[low]", '[low]\nuses = "high/rules"'))
    assert "cycle" in shop.run(sys.executable, CHECKOUT / "scripts/layers", shop.dir).stderr


@pytest.mark.parametrize(
    ("folder", "line", "is_allowed"),
    [
        ("low", "#include <unistd.h>", False),
        ("low", "#include <cerrno>", False),
        ("low", "#ifdef _WIN32", False),
        ("low", "#include <fmt/format.h>", True),
        ("low/inner", "#include <unistd.h>", True),
    ],
)
def test_the_operating_system_stays_in_its_folders(shop, folder, line, is_allowed):
    shop.write("src/layers.toml", TABLE)
    shop.write(f"src/{folder}/a.cpp", line)
    assert (shop.run(sys.executable, CHECKOUT / "scripts/layers", shop.dir).returncode == 0) == is_allowed
