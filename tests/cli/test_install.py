"""The tarball, unpacked somewhere else."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from mac import Mac
from reports import CHECKOUT, parse_report
from workshop import LIBDOCTOR, calls, defines, needs

BUILD = Path(LIBDOCTOR).parents[1]
pytestmark = [
    pytest.mark.skipif(not (BUILD / "Bundle.cmake").exists(), reason="this build bundles nothing"),
    pytest.mark.xdist_group("install"),
]


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    place = tmp_path_factory.mktemp("package")
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", place], check=True, capture_output=True)
    [tarball] = place.glob("*.tar.gz")
    with tarfile.open(tarball) as archive:
        archive.extractall(place, filter="data")
    return (place / tarball.name.removesuffix(".tar.gz")).rename(place / "moved here")


@pytest.fixture
def broken(shop):
    shop.library("rt/librt9.so", defines("rt_register"))
    return shop.library("libcomm.so", calls("comm", "rt_register"))


def test_every_command_works_among_broken_look_alikes(shop, top, broken):
    for name in [*os.listdir(top / "lib/libdoctor"), "libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0"]:
        shop.write(f"fakes/{name}", "not a library" * 9)
    Mac(shop).dylib("libmac.dylib", defines("f"))
    shop.must("tar", "cJf", "p.tar.xz", "rt")

    def status(*words):
        clean = ["--clean-env"] * (words[0] != "diff")
        done = shop.run(top / "bin/libdoctor", words[0], *clean, *words[1:], env={"LD_LIBRARY_PATH": shop / "fakes"})
        shop.write("said", done.stdout)
        return done.returncode

    assert [status("check", target) for target in ("libmac.dylib", "p.tar.xz", broken)] == [0, 0, 1]
    assert [status("tree", "ls"), status("why", "ls", "malloc"), status("env", "ls"), status("explain", "absent")] == [
        0
    ] * 4
    assert (status("fix", broken, "-o", "fixed.so"), shop.run(shop.opener, "./fixed.so").returncode) == (0, 0)
    assert status("run", "--fail-on=error", "--report=r.json", "--", "sh", "-c", f"{shop.opener} {broken}; true") == 1
    assert status("diff", "r.json", "r.json") == 0


def test_it_passes_its_own_check_and_needs_nothing_else(shop, top):
    said = shop.must(
        top / "bin/libdoctor", "check", top, "--fail-on", "warning", "--max-version", "GLIBC_2.17", "--json"
    )
    for target in parse_report(said)["targets"]:
        assert all(re.match(f"{re.escape(str(top))}/|/lib", each["path"]) for each in target["objects"])
        assert str(CHECKOUT) not in shop.must("readelf", "--dynamic", target["path"])
    licences = {path.name for path in (top / "share/doc/libdoctor/licenses").iterdir()}
    assert {"openssl", "libarchive"} <= licences
    assert (top / "share/libdoctor/report.schema.json").is_file()


def test_the_static_program_needs_nothing_at_all(shop, top, broken):
    needs(top / "bin/libdoctor-static", installable=False)
    shop.needs_right_to("chroot", "/", "true")
    shop.copy(top / "bin/libdoctor-static", "libdoctor")
    Mac(shop).dylib("libmac.dylib", defines("f"))
    done = shop.run("chroot", shop.dir, "/libdoctor", "check", "/", "--json", "--jobs", "4")
    verdicts = {target["path"]: target["verdict"] for target in parse_report(done.stdout)["targets"]}
    assert (verdicts["/libcomm.so"], verdicts["/libmac.dylib"], verdicts["/libdoctor"]) == ("fails", "loads", "loads")
    shop.must("tar", "cf", "mac.tar", "libmac.dylib")
    for words in (["mac.tar"], ["run", "true"]):
        done = shop.run("./libdoctor", *words)
        assert (done.returncode, "not in this static build" in done.stderr) == (2, True)
    for words in (["ls"], ["fix", broken, "--dry-run"]):
        assert shop.must("./libdoctor", *words, "--json") == shop.must(LIBDOCTOR, *words, "--json")


def test_an_outside_program_uses_the_library(shop, top, broken):
    needs("make", "g++")
    Mac(shop).dylib("libmac.dylib", defines("f"))
    shop.write(
        "user/main.cpp",
        """#include <libdoctor/check.h>
        #include <iostream>
        int main(int count, char** words) {
            for (auto& target : libdoctor::check({words + 1, words + count}, {}).targets) std::cout << name_of(target.verdict) << ' ';
            try { libdoctor::check({"x"}, {.root = "/none"}); } catch (const libdoctor::Error&) { std::cout << "caught"; }
        }""",
    )
    shop.write(
        "user/CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.20)
        project(user CXX)
        find_package(libdoctor 0.1 REQUIRED)
        add_executable(user main.cpp)
        target_link_libraries(user libdoctor::libdoctor)
        libdoctor_check(TARGET user)""",
    )
    cmake = shutil.which("cmake")
    shop.must(cmake, "-S", "user", "-B", "out", f"-DCMAKE_PREFIX_PATH={top}")
    shop.must(cmake, "--build", "out")
    assert shop.must("out/user", broken, "libmac.dylib") == "fails loads caught"


def test_the_man_page_has_every_option(shop, top):
    needs("man")
    done = shop.run("man", "--warnings", "-l", top / "share/man/man1/libdoctor.1")
    for command in ("check", "fix", "run"):
        options = set(re.findall(r"--[a-z-]+", shop.doctor(command, "--help").stdout))
        assert (options - set(re.findall(r"--[a-z-]+", done.stdout)), done.stderr) == (set(), "")


BASH = 'source "$1/share/bash-completion/completions/libdoctor"; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _libdoctor; echo $COMPREPLY'
FISH = 'source "$argv[1]/share/fish/vendor_completions.d/libdoctor.fish"; complete -C $argv[2]'
# zsh completes only at a terminal.
ZSH = r"""zmodload zsh/zpty; zpty z zsh -f
zpty -w z "fpath=(${(q)1}/share/zsh/site-functions \$fpath); autoload compinit; compinit -uD"
zpty -w z 'libdoctor() { echo got:$*:$#; }; echo ready$?'; zpty -r z said '*ready0*'
zpty -w z "$2"$'\t'; zpty -r z said '*got:*:[0-9]*'; echo $said"""


@pytest.mark.parametrize(
    "shell", [["bash", "-c", BASH, "-"], ["fish", "-c", FISH], ["zsh", "-c", ZSH, "-"]], ids=lambda words: words[0]
)
def test_completions(shop, top, shell):
    needs(shell[0])
    for typed, offered in {"di": "diff", "fix --in-p": "--in-place", "check --format sar": "sarif"}.items():
        assert offered in shop.must(*shell, top, f"libdoctor {typed}")
