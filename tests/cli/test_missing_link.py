"""The main job: a library that is there, and was never linked to what it uses."""

import shlex

import pytest
from workshop import CUDA, calls, defines, needs

USER = calls("comm_init", "rt_register", "rt_launch", "rt_finish")
RUNTIME = defines("rt_register", "rt_launch", "rt_finish")


def test_the_provider_that_explains_most_is_named(shop):
    shop.library("libcomm.so", USER)
    shop.library("libpartial.so", defines("rt_register"))
    shop.library("deps/librt9.so.1", RUNTIME)
    finding = shop.opens("./libcomm.so").has_only("undefined-symbol/missing-link", related="librt9.so.1", cured=True)
    assert (len(finding.symbols), len(finding["related"])) == (3, 1)


@pytest.mark.parametrize("name", ["librt9.so", "librt9.so.1"])
def test_the_link_flags_work(shop, name):
    shop.library("libcomm.so", USER)
    shop.library(f"odd dir/{name}", RUNTIME)
    finding = shop.opens("./libcomm.so").has_only("undefined-symbol/missing-link", cured=True)
    shop.library("libcomm.so", USER, *shlex.split(finding["fixes"][0]["flags"]))
    shop.opens("./libcomm.so").is_healthy()


@pytest.mark.parametrize("variable", ["CUDA_HOME", "MKLROOT", "CONDA_PREFIX", "LD_LIBRARY_PATH"])
def test_the_usual_homes_are_searched(shop, tmp_path_factory, variable):
    home = tmp_path_factory.mktemp("toolkit")
    shop.library("libcomm.so", USER)
    shop.library(home / "lib64/librt9.so", RUNTIME)
    shop.opens("./libcomm.so").has_only("undefined-symbol/unknown", says="unknown")
    shop.env[variable] = home / "lib64" if variable == "LD_LIBRARY_PATH" else home
    shop.opens("./libcomm.so").has_only("undefined-symbol/missing-link", cured=True)


@pytest.mark.parametrize("place", ["opt/vendor/1.0/lib", "usr/local/cuda-9/targets/x86_64-linux/lib"])
def test_the_usual_homes_inside_a_root(shop, place):
    root = shop.make_root()
    shop.library("root/srv/libcomm.so", USER)
    shop.library(f"root/{place}/librt9.so", RUNTIME)
    shop.library(f"root/{place}/stubs/libaaa.so", RUNTIME)
    shop.check("/srv/libcomm.so", "--root", root).has_only(
        "undefined-symbol/missing-link", related=f"/{place}/librt9.so", cured=True
    )


@pytest.mark.pinned
def test_two_providers_are_two_causes_with_one_cure(shop):
    shop.library("libcomm.so", USER + "double cbrt(double); double f(double x) { return cbrt(x); }", "-fno-builtin")
    shop.library("librt9.so", RUNTIME)
    runtime, maths = shop.opens("./libcomm.so").findings
    assert (runtime.relates("librt9.so"), maths.relates("libm.so.6"), maths["fixes"][0]["flags"]) == (True, True, "-lm")
    assert runtime.cures[0]["env"] == maths.cures[0]["env"]


def test_a_provider_that_cannot_load_gives_no_verified_fix(shop):
    shop.library("libcomm.so", USER)
    shop.library("librt9.so", RUNTIME, shop.library("gone/libgone.so", ""))
    shop.remove("gone")
    shop.opens("./libcomm.so").has_only("undefined-symbol/missing-link", cured=False)


def test_a_provider_for_another_architecture_is_none(shop):
    shop.library("libcomm.so", USER)
    shop.library("librt9.so", RUNTIME, "-m32", "-nostdlib")
    shop.opens("./libcomm.so").has_only("undefined-symbol/unknown")


def test_cxx_linked_by_the_c_driver(shop):
    source = '#include <stdexcept>\nvoid fail() { throw std::runtime_error("no"); }'
    shop.must("g++", "-fPIC", "-c", "-x", "c++", "-", "-o", "ext.o", input=source)
    shop.must("gcc", "-shared", "ext.o", "-o", "ext.so")
    shop.opens("./ext.so").has_only("undefined-symbol/missing-link", says=["-lstdc++", "g++"], cured=True)
    assert "std::runtime_error::runtime_error(char const*)" in shop.doctor("./ext.so", "-v").stdout


def test_nccl_built_by_the_real_nvcc(shop, underlinked_nccl):
    assert shop.run("ldd", "-r", underlinked_nccl).returncode == 0
    shop.env["LD_LIBRARY_PATH"] = underlinked_nccl.parent
    finding = shop.opens("libnccl.so").has_only(
        "undefined-symbol/missing-link", says=["-lcudart", "CUDA::cudart"], cured=True
    )
    assert "__cudaRegisterFatBinary" in finding.symbols
    assert shop.doctor("libnccl.so").stdout.startswith("error: libnccl.so was found, but it is not linked to")


def test_the_installed_nccl_is_healthy(shop):
    needs(CUDA / "lib64/libnccl.so", installable=False)
    done = shop.doctor(CUDA / "lib64/libnccl.so")
    assert (done.returncode, done.stdout[:3], done.stderr) == (0, "ok:", "")
