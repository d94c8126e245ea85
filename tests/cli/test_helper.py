"""The program that reads Mach-O for libdoctor."""

import os
import shutil
import socket
import struct
import subprocess
from pathlib import Path

import pytest
from mac import Mac
from reports import parse_report
from workshop import LIBDOCTOR, calls, defines, needs_helper

BUILD = Path(LIBDOCTOR).parents[1]


@pytest.fixture
def lief():
    return needs_helper("LIEF")


def test_it_keeps_no_stray_descriptor_and_dies_with_its_parent(shop, lief):
    library = Mac(shop).dylib("libf.dylib", defines("f"))
    reading, writing = os.pipe()
    # The report overfills the pipe, so libdoctor waits with its helper alive.
    command = [LIBDOCTOR, "check", "--jobs", "1", "--json", *[library] * 500]
    with subprocess.Popen(command, stdout=subprocess.PIPE, pass_fds=[writing], env=shop.env) as parent:
        parent.stdout.read(1)
        [helper] = shop.must("pgrep", "-P", str(parent.pid)).split()
        assert (os.readlink(f"/proc/{helper}/exe"), os.listdir(f"/proc/{helper}/fd")) == (str(lief.resolve()), ["0"])
        parent.kill()
    shop.must("sh", "-c", f"while [ -e /proc/{helper}/exe ]; do sleep 0.1; done")
    for descriptor in (reading, writing):
        os.close(descriptor)


def test_a_request_that_it_cannot_read_ends_it(lief):
    ours, its = socket.socketpair()
    with ours, its, subprocess.Popen([lief], stdin=its) as helper:
        assert ours.recv(8) == bytes(8)
        ours.sendall(struct.pack("N", 64) + bytes(64))
        assert helper.wait(30) != 0


@pytest.mark.parametrize("stand_in", [None, "/bin/false"])
def test_a_helper_that_does_not_start_is_not_blamed_on_the_file(shop, lief, stand_in):
    library = Mac(shop).dylib("libf.dylib", defines("f"))
    shutil.copytree(BUILD / "lib/libdoctor", shop / "lib/libdoctor")
    shop.remove(f"lib/libdoctor/{lief.name}")
    if stand_in:
        shop.copy(stand_in, f"lib/libdoctor/{lief.name}")
    done = shop.run(shop.copy(LIBDOCTOR, "bin/libdoctor"), library, env={"LD_LIBRARY_PATH": shop / "lib/libdoctor"})
    assert (done.returncode, lief.name in done.stderr) == (2, True), done.stdout + done.stderr


def test_without_it_a_tree_is_still_checked_and_the_gap_is_named(shop, lief):
    Mac(shop).dylib("tree/libf.dylib", defines("f"))
    shop.library("tree/libopen.so", calls("f", "nothing_has_this"))
    shutil.copytree(BUILD / "lib/libdoctor", shop / "lib/libdoctor", ignore=shutil.ignore_patterns(lief.name))
    done = shop.run(shop.copy(LIBDOCTOR, "bin/libdoctor"), "check", "tree", "--json")
    mac, linux = parse_report(done.stdout)["targets"]
    assert (done.returncode, mac["verdict"], linux["verdict"]) == (1, "unknown", "fails")
    assert "Mach-O is not in this build" in mac["remarks"][0]
