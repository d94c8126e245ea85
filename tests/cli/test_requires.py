"""What a machine must have, and distributions as policies."""

import pytest
from packing import tar_of
from reports import parse_report
from workshop import ORIGIN, calls, defines, runpath

USES_ZLIB = "char *zlibVersion(void); int main(void) { return !zlibVersion(); }"


def requires(shop, *words, status=0):
    done = shop.doctor("requires", *words, "--json")
    assert done.returncode == status, done.stdout + done.stderr
    found = parse_report(done.stdout)["requires"]
    found["packages"] = {library["name"]: library["package"] for library in found["libraries"]}
    found["fits"] = {each["name"] for each in found["distributions"] if each["fits"]}
    return found


def test_the_floor_is_the_newest_of_all_that_ships(shop):
    shop.library("dist/lib/libown.so", "unsigned arc4random(void); int own(void) { return arc4random(); }")
    shop.program("dist/bin/app", USES_ZLIB, "dist/lib/libown.so", "-l:libz.so.1", runpath("$ORIGIN/../lib"))
    shop.must("tar", "czf", "dist.tgz", "dist")
    for word in ("dist", "dist/bin/app", "dist.tgz"):
        found = requires(shop, word)
        assert found["versions"] == {"GLIBC": "2.36"}
        assert found["set_by"][0]["file"].endswith("dist/lib/libown.so")
        assert found["set_by"][0]["symbols"] == ["arc4random"]
        assert found["packages"] == {"libc.so.6": "libc6", "libz.so.1": "zlib1g"}
        assert {"debian-12", "rhel-10"} <= found["fits"]
        assert not {"ubuntu-22.04", "rhel-9", "alpine-3.20"} & found["fits"]
        assert (found["macos"], found["driver"], found["gpu"]) == (None, None, [])


def test_a_shipped_runtime_counts_only_if_it_is_the_one_in_use(shop):
    script = shop.versions("GLIBCXX_3.4.30 { global: newest; };")
    shop.library("dist/libstdc++.so.6", defines("newest"), script)
    shop.program("dist/app", calls("main", "newest"), "dist/libstdc++.so.6", ORIGIN)
    assert "rhel-9" in requires(shop, "dist")["fits"]
    shop.program("dist/app", calls("main", "newest"), "dist/libstdc++.so.6")
    found = requires(shop, "dist")
    assert found["versions"]["GLIBCXX"] == "3.4.30"
    assert {"name": "rhel-9", "fits": False, "why": "app needs GLIBCXX_3.4.30"} in found["distributions"]


def test_a_library_that_is_not_here_is_listed(shop):
    shop.library("libvendor.so.2", defines("vendor"))
    shop.program("app", calls("main", "vendor"), "libvendor.so.2", "-Wl,-z,x86-64-v2")
    shop.remove("libvendor.so.2")
    found = requires(shop, "app")
    assert found["packages"]["libvendor.so.2"] is None
    assert found["cpu"] == "x86-64-v2"
    assert "1 file would not load here" in shop.doctor("requires", "app").stdout


def test_what_cannot_be_read_is_not_passed_over(shop):
    shop.program("dist/app")
    shop.write("dist/libcut.so", shop.library("whole.so", "").read_bytes()[:3000])
    assert requires(shop, "dist", status=1)["versions"] == {"GLIBC": "2.34"}
    requires(shop, "./nothing", status=1)


def test_other_processors_and_libcs_need_no_loader(shop):
    arm = shop.program("arm", cc="aarch64-linux-gnu-gcc")
    shop.write("arm.tar", tar_of({"bin/app": arm.read_bytes()}))
    found = requires(shop, "arm.tar")
    assert (found["versions"], found["cpu"]) == ({"GLIBC": "2.34"}, None)
    shop.program("musl", cc="musl-gcc")
    assert {name.split("-")[0] for name in requires(shop, "musl")["fits"]} == {"alpine"}
    shop.program("static", "int main(void) { return 0; }", "-static")
    assert {"alpine-3.20", "rhel-7"} <= requires(shop, "static")["fits"]


def test_a_choice_of_builds_fits_both_libcs_and_a_mixture_neither(shop):
    source = "int puts(char *); int f(void) { return puts(0); }"
    shop.library("kit/linux-glibc/addon.so", source)
    shop.library("kit/linux-musl/addon.so", source, cc="musl-gcc")
    assert {"alpine-3.20", "rhel-7"} <= requires(shop, "kit")["fits"]
    shop.move("kit/linux-musl/addon.so", "kit/linux-musl/other.so")
    assert requires(shop, "kit")["fits"] == set()


def test_cuda_code_sets_the_gpus_and_the_driver(shop, underlinked_nccl):
    found = requires(shop, underlinked_nccl)
    assert any(name.startswith("sm_") for name in found["gpu"])
    shop.library("libcudart.so.12", "")
    shop.program("app", "int main(void) { return 0; }", "libcudart.so.12")
    assert requires(shop, "app")["driver"] == "525"


@pytest.mark.pinned
def test_a_distribution_is_a_policy(shop):
    shop.program("app", USES_ZLIB, "-l:libz.so.1")
    shop.report("check", "./app", "--policy", "Ubuntu-22.04").is_healthy()
    shop.report("check", "./app", "--policy", "rhel-8").has_only("policy-violation/symbol-version", says="GLIBC_2.34")
    shop.report("check", "./app", "--policy", "alpine-3.20").has_only("policy-violation/other-libc")
    assert shop.doctor("check", "./app", "--policy", "rhel-80").returncode == 2


def test_a_policy_counts_a_library_in_the_tree_as_shipped(shop):
    shop.library("dist/libown.so", defines("own"))
    shop.library("dist/libuser.so", calls("user", "own"), "dist/libown.so")
    options = ("--policy", "manylinux_2_28", "--env", f"LD_LIBRARY_PATH={shop / 'dist'}")
    assert shop.doctor("check", "dist", *options).returncode == 0
    shop.report("check", "dist/libuser.so", *options).has_only("policy-violation/external-library")


@pytest.mark.parametrize("word", ["requires", "bundle"])
def test_a_file_with_the_name_of_a_command_needs_a_slash(shop, word):
    shop.program(word)
    assert (shop.doctor(word).returncode, shop.doctor(f"./{word}").returncode) == (2, 0)
