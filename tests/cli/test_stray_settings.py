"""The files are healthy, and a variable or a wrapper script leads the loader astray."""

import pytest
from watching import host, watch
from workshop import calls, defines, runpath


@pytest.fixture
def app(shop):
    """With an older copy of its library in an environment."""
    tls = shop.library("sys/libtls.so.3", defines("tls_init", "tls_new"))
    shop.library("env/lib/libtls.so.3", defines("tls_init"))
    shop.write("env/conda-meta/history", "")
    return shop.program("app", calls("main", "tls_init", "tls_new"), tls, runpath(shop / "sys"))


@pytest.mark.pinned
def test_the_variable_is_the_cause_and_its_line_is_named(shop, app):
    shop.env["LD_LIBRARY_PATH"] = f"{shop / 'other'}:{shop / 'env/lib'}"
    shop.write("home/.bashrc", f'# mine\nTOP={shop.dir}\nexport LD_LIBRARY_PATH="$TOP/env/lib:$LD_LIBRARY_PATH"\n')
    [finding] = shop.starts("./app").findings
    assert finding["headline"] == "LD_LIBRARY_PATH selects an incompatible library"
    assert (finding["fixes"][0]["env"], finding["fixes"][0]["verified"]) == (
        {"LD_LIBRARY_PATH": str(shop / "other")},
        True,
    )
    assert finding.says("line 3 of ")


def test_a_variable_without_which_it_fails_too_is_not_blamed(shop, app):
    shop.remove("sys")
    shop.env["LD_LIBRARY_PATH"] = shop / "env/lib"
    assert not shop.starts("./app").findings[0].says("astray")


def test_pieces_of_two_glibcs_and_the_variable_that_brought_one(shop):
    private = shop.versions("GLIBC_PRIVATE { *; };")
    libc = shop.library("snap/core/libc.so.6", defines("old_init"), "-nostdlib", private)
    piece = shop.library("snap/core/libpthread.so.0", calls("start", "old_init"), "-nostdlib", libc)
    module = shop.library("snap/gtk/libchime.so", "", "-nostdlib", piece, runpath(shop / "snap/core"))
    host(shop, f'return !dlopen("{module}", RTLD_NOW)')
    [finding] = watch(shop, "./host", env={"GTK_PATH": shop / "snap/gtk"}).findings
    assert (finding["headline"], finding.first_command) == (
        "parts of two different glibcs are loaded",
        "unset GTK_PATH",
    )
    assert len(shop.check(module).findings[0]["fixes"]) == 1


def wrap(shop, *lines):
    solver = shop.library("pack/lib/libsolver.so.1", defines("solve"))
    shop.program("pack/libexec/solver", calls("main", "solve"), solver)
    shop.write("pack/bin/solver", "\n".join(["#!/bin/bash", *lines, ""]), 0o755)
    shop.link("bin/solver", "../pack/bin/solver")


@pytest.mark.parametrize("folder", ["lib", "lib64"])
@pytest.mark.parametrize(
    "lines",
    [
        [
            'top=$(dirname "$(readlink -f "$0")")/..',
            'export LD_LIBRARY_PATH="$top/FOLDER"',
            'exec "$top/libexec/solver" "$@"',
        ],
        [
            'top="$(cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/.." && pwd)"',
            "LD_LIBRARY_PATH=${top}/FOLDER${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} $top/libexec/solver",
        ],
    ],
)
def test_a_wrapper_is_followed_to_its_program(shop, lines, folder):
    wrap(shop, *(line.replace("FOLDER", folder) for line in lines))
    target = shop.starts("bin/solver")
    assert [each.says("line 3 of ") and not each.cures for each in target.findings] == [True] * (folder == "lib64")


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        (". ./settings", "loads"),
        ("if true; then export LD_LIBRARY_PATH=$PWD/pack/lib; fi", "loads"),
        ("export LD_LIBRARY_PATH=`cat lib.txt`", "unknown"),
    ],
)
def test_a_working_wrapper_raises_no_alarm(shop, line, verdict):
    shop.write("settings", f"export LD_LIBRARY_PATH={shop / 'pack/lib'}")
    shop.write("lib.txt", str(shop / "pack/lib"))
    wrap(shop, line, f"exec {shop / 'pack/libexec/solver'}")
    shop.must("bin/solver")
    target = shop.check("bin/solver")
    assert (target["verdict"], target.findings) == (verdict, [])


def test_run_calls_no_export_checked_that_a_wrapper_overwrites(shop):
    wrap(shop, "export LD_LIBRARY_PATH=$(echo /nowhere)", f"exec {shop / 'pack/libexec/solver'}")
    [finding] = watch(shop, "bin/solver").findings
    assert not finding.cures
    assert finding.says("may have no effect")
