"""Fix 1 names a build, a package or a setting that fits the machine."""

import json

import pytest
from installing import conda_install, npm_install, pip_install, venv
from workshop import GLIBC_LOADER, MAIN, calls, defines, needs


def lacking(shop, path, *sonames, program=False):
    gone = [shop.library(f"gone/{name}", defines("gone")) for name in sonames]
    made = shop.program(path, MAIN, *gone) if program else shop.library(path, "", *gone)
    shop.remove("gone")
    return made


def in_root(shop, release, *sonames):
    root = shop.make_root()
    shop.write("root/etc/os-release", release)
    lacking(shop, "root/opt/app", *sonames, program=True)
    return shop.check("--root", root, "/opt/app")


@pytest.mark.parametrize(
    ("package", "version", "options", "wanted"),
    [
        ("torch", "2.10.0", ["--gpu", "H100", "--driver", "550.54"], "whl/cu128 torch==2.10.0+cu128"),
        ("torch", "2.13.0", ["--gpu", "V100", "--driver", "550.54"], "whl/cu126 torch==2.13.0+cu126"),
        ("torch", "2.13.0", ["--gpu", "A100", "--driver", "470.82"], "whl/cu118 'torch==2.7.*'"),
        ("jaxlib", "0.8.0", ["--gpu", "H100", "--driver", "550.54"], "'jax[cuda12]==0.8.0'"),
        ("cupy_cuda13x", "13.6.0", ["--gpu", "T4", "--driver", "535.1"], "install cupy-cuda12x==13.6.0"),
        ("onnxruntime_gpu", "1.27.0", ["--gpu", "T4", "--driver", "535.1"], "'onnxruntime-gpu==1.26.*'"),
    ],
)
def test_a_framework_for_an_older_driver(shop, package, version, options, wanted):
    site = venv(shop)
    runtime = shop.library(f"{site}/kit/libcudart.so.13", defines("cudaMalloc"))
    path = shop.library(f"{site}/kit/libkit.so", calls("work", "cudaMalloc"), runtime, "-Wl,-rpath,$ORIGIN")
    pip_install(shop, site, package, "kit", version=version)
    finding = shop.check(path, *options).has_only("gpu-mismatch/driver-too-old")
    assert wanted in finding.first_command and "Upgrade" in finding["fixes"][1]["summary"]


def test_beyond_its_table_libdoctor_says_so(shop):
    site = venv(shop)
    path = shop.library(f"{site}/kit/libcudart.so.13", defines("cudaMalloc"))
    pip_install(shop, site, "torch", "kit", version="3.1.0")
    assert shop.check(path, "--gpu", "H100", "--driver", "550.54").findings[0].says("is unknown")


def test_a_package_for_another_cuda_than_its_environment(shop):
    site = venv(shop)
    path = lacking(shop, f"{site}/kit/libkit.so", "libcudart.so.10")
    pip_install(shop, site, "kit")
    pip_install(shop, site, "torch", version="2.1.0+cu118")
    assert shop.check(path).findings[0]["fixes"][0]["summary"] == "Install the build of kit for CUDA 11"


def test_a_symbol_that_a_later_release_dropped(shop):
    mkl = shop.library("env/lib/libmkl_rt.so.2", "")
    path = shop.library("env/lib/libkit.so", calls("work", "iJIT_NotifyEvent"), mkl, "-Wl,-rpath,$ORIGIN")
    conda_install(shop, "kit", "lib/libkit.so", requires=["mkl"])
    conda_install(shop, "mkl", "lib/libmkl_rt.so.2", version="2025.0")
    assert "'mkl <2024.1'" in shop.check(path).findings[0].first_command


@pytest.mark.parametrize(
    ("release", "is_dropped"),
    [("debian 11", False), ("debian 12", True), ("debian 13", True), ("ubuntu 20.04", False), ("ubuntu 24.04", True)],
)
def test_a_soname_that_the_distribution_dropped(shop, release, is_dropped):
    finding = in_root(shop, "ID={}\nVERSION_ID={}".format(*release.split()), "libssl.so.1.1").findings[0]
    assert finding.says("built for an older system") == is_dropped == ("apt-get" not in finding.first_command)


@pytest.mark.pinned
def test_one_error_and_one_command_for_a_browsers_libraries(shop):
    target = in_root(shop, "ID=ubuntu\nVERSION_ID=24.04", "libnss3.so", "libnspr4.so", "libasound.so.2")
    assert target.has_only("library-not-found/absent").first_command.endswith("libnss3 libnspr4 libasound2t64")
    assert [note["library"] for note in target.notes] == ["libnspr4.so", "libasound.so.2"]


def test_a_baseline_does_not_hide_one_more_absent_library(shop):
    in_root(shop, "ID=debian", "libnss3.so", "libnspr4.so")
    shop.doctor("check", "--root", "root", "/opt/app", "--write-baseline", "known.txt")
    lacking(shop, "root/opt/app", "libnss3.so", "libnspr4.so", "libgbm.so.1", program=True)
    done = shop.doctor("check", "--root", "root", "/opt/app", "--baseline", "known.txt")
    assert done.returncode == 1 and "libgbm.so.1" in done.stdout


@pytest.mark.parametrize("program", ["dnf", "yum", "microdnf"])
def test_the_rpm_client_that_is_installed(shop, program):
    shop.write(f"root/usr/bin/{program}", "")
    assert (
        in_root(shop, "ID=rocky\nID_LIKE=rhel", "libGL.so.1").findings[0].first_command.startswith(f"{program} install")
    )


@pytest.mark.parametrize(
    ("mark", "wanted"),
    [("CMakeCache.txt", "CMAKE_INSTALL_RPATH"), ("Cargo.toml", "cargo:rustc-link-arg"), ("binding.gyp", "ldflags")],
)
def test_a_fix_in_the_terms_of_the_build_tool(shop, mark, wanted):
    shop.write(mark, "")
    shop.program("out/bin/app", MAIN, shop.library("out/lib/libown.so.1", ""))
    assert wanted in json.dumps(shop.check("out/bin/app").findings[0]["fixes"][0])


def test_a_go_program_can_do_without_libc(shop):
    source = 'char info[] __attribute__((section(".go.buildinfo"))) = "go";' + MAIN
    shop.program("app", source, "-Wl,--dynamic-linker,/lib/ld-musl-absent.so.1")
    assert shop.check("./app").findings[0].first_command == "CGO_ENABLED=0 go build"


def test_electron_has_its_own_rebuild(shop):
    shop.program(
        "electron", 'char *entry = "node_register_module_v136";' + defines("node_module_register") + MAIN, "-rdynamic"
    )
    npm_install(shop, "electron")
    path = shop.library(npm_install(shop, "kit") + "/kit.node", defines("node_register_module_v115"))
    assert "electron-rebuild" in shop.check(path, "--host", "./electron").findings[0].first_command


def test_ldconfig_is_advised_only_if_it_would_help(shop):
    root = shop.make_root()
    shop.write("root/etc/ld.so.conf", "/opt/lib\n")
    for name, helps in (("libone.so.1", True), ("libtwo.so", False)):
        lacking(shop, "root/app", name, program=True)
        shop.library(f"root/opt/lib/{name}", "", soname=name.removesuffix(".1") + ".1")
        assert ("ldconfig" in shop.check("--root", root, "/app").findings[0].first_command) == helps
        shop.must("ldconfig", "-r", root)
        assert (shop.run("chroot", root, "/app").returncode == 0) == helps


@pytest.mark.parametrize("old", ["/l/ld-linux-x86-64.so.2", "/a/long/way/to/the/store/lib/ld-linux-x86-64.so.2"])
def test_fix_changes_the_interpreter(shop, old):
    needs("strip")
    shop.program("app", MAIN, f"-Wl,--dynamic-linker,{old}")
    assert shop.must_fix("app", "-o", "fixed")["edits"] == [f"set the interpreter to {GLIBC_LOADER}"]
    shop.must("./fixed")
    loader = shop.copy(GLIBC_LOADER, "a/folder/whose/name/is/longer/than/the/old/one/ld-linux-x86-64.so.2")
    shop.must_fix("fixed", "--in-place", "--interpreter", loader)
    shop.must("strip", "fixed")
    assert shop.check("./fixed").path_of(loader.name) == str(loader) and shop.run("./fixed").returncode == 0


def test_fix_takes_a_folder(shop):
    own = shop.library("tree/lib/libown.so.1", defines("own"))
    for name in ("one", "two"):
        shop.program(f"tree/bin/{name}", calls("main", "own"), own)
    assert shop.doctor("fix", "tree", "-o", "copy").returncode == 2
    assert shop.doctor("fix", "tree", "--in-place").returncode == 0
    assert [shop.run(f"tree/bin/{name}").returncode for name in ("one", "two")] == [0, 0]
    assert (
        not list((shop / "tree/lib").glob("*.orig"))
        and "needs no fix" in shop.doctor("fix", "tree", "--dry-run").stdout
    )


def test_every_listed_policy_is_accepted(shop):
    names = [
        word.strip(",") for word in shop.doctor("--policy", "list").stdout.split() if word.strip(",")[-1].isdigit()
    ]
    shop.library("libown.so", "", "-nostdlib")
    for name in [*names, "centos-7", "rocky-8", "almalinux-9"]:
        assert shop.doctor("check", "./libown.so", "--policy", name).returncode != 2, name
    assert "ubuntu-24.04" in names


def test_condas_runtime_is_too_old_for_what_was_built_here(shop):
    new = shop.library("new/libgomp.so.1", defines("f"), shop.versions("GOMP_9.9 { f; };"))
    path = shop.library("build/libkit.so", calls("work", "f"), new, f"-Wl,-rpath,{shop / 'env/lib'}")
    shop.library("env/lib/libgomp.so.1", defines("f"), shop.versions("GOMP_1.0 { f; };"))
    conda_install(shop, "libgomp", "lib/libgomp.so.1", version="9.3.0")
    assert "'libgomp>9.3.0'" in shop.check(path).findings[0].first_command
