"""Installed programs that their package starts through a script, which gives them a search path."""

import pytest
from installing import conda_install
from workshop import calls, defines

LAUNCHER = """#!/bin/sh
top=$(dirname "$0")/..
export LD_LIBRARY_PATH="$top/{folder}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"
case $1 in --gdb) debugger=gdb ;; esac
exec $debugger "$top/{program}"
"""


def install(shop, program="lib/studio/studio", folder="lib/studio", named=None):
    core = shop.library(f"env/{folder}/libcore.so", defines("core"))
    shop.library(f"env/{folder}/libui.so", calls("ui", "core"), core)
    shop.program(f"env/{program}", calls("main", "core"), core)
    shop.write("env/bin/studio", LAUNCHER.format(folder=folder, program=named or program), mode=0o755)
    conda_install(shop, "studio", ".")


def failing(shop):
    return sorted(path.removeprefix("env/") for path, each in shop.sweep("env").items() if each["verdict"] == "fails")


@pytest.mark.parametrize("program", ["lib/studio/studio", "libexec/studio"])
def test_a_program_and_its_folder_get_the_search_path_of_their_script(shop, program):
    install(shop, program)
    shop.must("env/bin/studio")
    assert failing(shop) == []
    assert "env/bin/studio sets" in shop.sweep("env")[f"env/{program}"]["remarks"][0]
    shop.check(f"env/{program}").has_only("library-not-found/off-path")


def test_what_the_script_does_not_bring_is_still_missing(shop):
    install(shop)
    shop.remove("env/lib/studio/libcore.so")
    assert shop.run("env/bin/studio").returncode == 127
    assert shop.sweep("env")["env/lib/studio/studio"].findings[0]["library"] == "libcore.so"


@pytest.mark.parametrize("named", ["libexec/studio", "libexec/helper-ui"])
def test_a_script_serves_no_other_program(shop, named):
    install(shop, "libexec/helper", named=named)
    assert failing(shop) == ["libexec/helper"]


def test_a_program_that_users_start_has_no_script(shop):
    install(shop, "bin/studio.bin")
    assert failing(shop) == ["bin/studio.bin"]


def test_a_library_that_others_link_to_has_no_script(shop):
    install(shop, "libexec/studio", folder="lib")
    assert failing(shop) == ["lib/libui.so"]


def test_the_script_must_be_of_the_same_installed_package(shop):
    install(shop)
    conda_install(shop, "studio", "lib")
    conda_install(shop, "other", "bin")
    assert failing(shop) == ["lib/studio/studio"]
