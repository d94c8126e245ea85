"""A build that lacks a part says what it did not check."""

import shutil
import socket
import struct
import subprocess
from pathlib import Path

import pytest
from mac import Mac
from workshop import LIBDOCTOR, calls, defines, needs, needs_helper

BUILD = Path(LIBDOCTOR).parents[1]


@pytest.fixture
def static():
    needs(BUILD / "bin/libdoctor-static", installable=False)
    return BUILD / "bin/libdoctor-static"


def test_the_static_program_reads_mach_o_and_names_the_signatures(shop, static):
    done = shop.run(static, Mac(shop).dylib("libf.dylib", defines("f")))
    assert (done.returncode, "signatures were not checked" in done.stdout) == (0, True)


def test_the_static_program_names_rpms_records(shop, static):
    root = shop.make_root()
    shop.write("root/var/lib/rpm/rpmdb.sqlite", "SQLite format 3\0")
    shop.library("root/usr/lib/libopen.so", calls("f", "nothing_has_this"))
    assert "RPM's package records" in shop.run(static, "/usr/lib/libopen.so", "--root", root, "--json").stdout


def test_a_request_that_the_helper_cannot_read_ends_it():
    ours, its = socket.socketpair()
    with ours, its, subprocess.Popen([needs_helper("squashfs")], stdin=its) as helper:
        assert ours.recv(8) == bytes(8)
        ours.sendall(struct.pack("N", 0))
        assert helper.wait(30) != 0


@pytest.mark.parametrize("stand_in", [None, "/bin/false"])
def test_a_helper_that_does_not_start_is_not_blamed_on_the_file(shop, stand_in):
    helper = needs_helper("squashfs")
    runtime = bytearray(shop.program("runtime").read_bytes())
    runtime[8:11] = b"AI\2"
    image = shop.write("App.AppImage", bytes(runtime) + b"hsqs" + bytes(4096), 0o755)
    shutil.copytree(BUILD / "lib/libdoctor", shop / "lib/libdoctor", ignore=shutil.ignore_patterns(helper.name))
    if stand_in:
        shop.copy(stand_in, f"lib/libdoctor/{helper.name}")
    done = shop.run(shop.copy(LIBDOCTOR, "bin/libdoctor"), image, env={"LD_LIBRARY_PATH": shop / "lib/libdoctor"})
    assert (done.returncode, helper.name in done.stderr) == (2, True), done.stdout + done.stderr
