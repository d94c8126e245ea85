"""scripts/setup on a machine with no conda client, whose package manager is a mock."""

import pytest
from reports import CHECKOUT


@pytest.fixture
def set_up(shop):
    for path in ("scripts/setup", "environment.yml", "packaging/debian-packages.txt"):
        shop.copy(CHECKOUT / path, path)
    for tool in ("cat", "dirname", "grep", "sed", "sh", "xargs", "echo"):
        shop.link(f"bin/{tool}", f"/bin/{tool}")

    def run(**mocks):
        for name, script in mocks.items():
            shop.write(f"bin/{name.replace('_', '-')}", f"#!/bin/sh\n{script}\n", 0o755)
        return shop.run("scripts/setup", env={"PATH": shop / "bin"})

    return run


def all_installed_but(*missing):
    lines = (CHECKOUT / "packaging/debian-packages.txt").read_text().splitlines()
    names = [name for line in lines for name in line.partition("#")[0].split()]
    return "\n".join(f"echo {'config-files' if name in missing else 'installed'} {name}" for name in names)


APT = 'echo "$@" >> apt.log'


def test_root_gets_what_is_missing(shop, set_up):
    assert set_up(id="echo 0", apt_get=APT, dpkg_query=all_installed_but("g++", "libfmt-dev")).returncode == 0
    assert (shop / "apt.log").read_text() == "update\ninstall --yes --no-install-recommends g++ libfmt-dev\n"


def test_others_are_told_the_one_command(shop, set_up):
    done = set_up(id="echo 1000", apt_get=APT, dpkg_query=all_installed_but("cmake"))
    assert (done.returncode, (shop / "apt.log").exists()) == (2, False)
    assert done.stderr.endswith("sudo sh -c 'apt-get update && apt-get install --yes --no-install-recommends cmake'\n")


def test_it_is_silent_when_all_is_there(shop, set_up):
    done = set_up(id="echo 1000", apt_get=APT, dpkg_query=all_installed_but())
    assert (done.returncode, done.stderr, (shop / "apt.log").exists()) == (0, "", False)


def test_a_failed_installation_stops_the_build(set_up):
    assert set_up(id="echo 0", apt_get="exit 100", dpkg_query=all_installed_but("cmake")).returncode == 2


def test_another_distribution_is_told_what_it_takes(set_up):
    done = set_up()
    assert (done.returncode, "micromamba" in done.stderr, "debian-packages.txt" in done.stderr) == (2, True, True)
    assert set_up(cmake="", ninja="").returncode == 0
