"""What stands between a program that has loaded and the GPU. scripts/trial-gpu holds the same rows against a real one."""

import re
import struct

import pytest
from cuda import DRIVER, H100, driver_library, fatbin, gpu_machine, program_with_runtime, section
from installing import pip_install
from watching import host, watch
from workshop import CUDA, MAIN, ORIGIN, needs

pinned = pytest.mark.pinned


def on_machine(shop, *settings):
    return shop.check("/app", "--root", "root", *(word for each in settings for word in ("--env", each)))


@pytest.mark.parametrize("code", ["sm_90", "sm_90a", "compute_75", "compute_90", "compute_90a", "sm_100f sm_90"])
def test_code_that_an_h100_runs(shop, code):
    gpu_machine(shop)
    shop.program("root/app", MAIN + fatbin(*code.split()))
    on_machine(shop).is_healthy()


@pytest.mark.parametrize(
    "code", ["sm_75", pytest.param("sm_80", marks=pinned), "sm_89", "sm_100", "sm_100f", "sm_120", "compute_100"]
)
def test_code_that_it_does_not(shop, code):
    gpu_machine(shop)
    shop.program("root/app", MAIN + fatbin(code))
    says = [code, H100, "-gencode arch=compute_90,code=sm_90", "CMAKE_CUDA_ARCHITECTURES", "TORCH_CUDA_ARCH_LIST='9.0'"]
    target = on_machine(shop)
    target.has_only("gpu-mismatch/no-kernel-image", says=says)
    assert (target["verdict"], target.status) == ("loads", 0)


@pytest.mark.parametrize(("gpu", "last"), [("sm_37", ["11.8"]), ("V100", ["12.9"]), ("sm_75", [])])
def test_an_old_gpu_takes_an_old_compiler(shop, gpu, last):
    said = shop.doctor("check", shop.program("app", MAIN + fatbin("sm_90")), "--gpu", gpu).stdout
    assert re.findall(r"needs CUDA (\S+) or older", said) == last


@pytest.mark.parametrize(
    ("code", "gpu", "runs"),
    [
        ("sm_80", "8.6", True),
        ("sm_86", "A100", False),
        ("sm_100f", "B300", True),
        ("sm_100a", "sm_103", False),
        ("compute_100f", "rtx5090", False),
        ("compute_90a", "sm_100", False),
        ("compute_80", "NVIDIA GeForce RTX 5090", True),
        ("sm_90", "H100,T4", False),
    ],
)
def test_another_machines_gpu(shop, code, gpu, runs):
    shop.library("libkernels.so", fatbin(code))
    assert shop.check("libkernels.so", "--gpu", gpu, "--fail-on", "warning").status == (not runs)


def test_what_the_real_nvcc_writes(shop):
    needs(CUDA / "bin/nvcc", installable=False)
    shop.write("k.cu", "__global__ void k(int *p) { *p = 7; } int main() { k<<<1, 1>>>(0); }")
    shop.must(CUDA / "bin/nvcc", "k.cu", "-o", "app", "-gencode", "arch=compute_90a,code=sm_90a")
    shop.check("./app", "--gpu", "sm_90").is_healthy()
    shop.check("./app", "--gpu", "sm_86").has_only("gpu-mismatch/no-kernel-image", says="sm_90a")
    shop.check("./app", "--gpu", "sm_90", "--driver", "470.82").has_only("gpu-mismatch/driver-too-old")


def test_a_module_without_kernels_says_nothing(shop):
    """cuFFT has only such a one, and keeps its kernels elsewhere."""
    shop.library("libfft.so", fatbin("sm_75", unpacked=1896))
    shop.check("libfft.so", "--gpu", "H100").is_healthy()
    shop.library(
        "libfft.so", fatbin("sm_90", unpacked=1736) + fatbin("sm_75", unpacked=2856).replace("kernels", "more")
    )
    shop.check("libfft.so", "--gpu", "H100").has_only("gpu-mismatch/no-kernel-image")


def test_a_build_machine_is_silent(shop):
    shop.make_root()
    program_with_runtime(shop, "root", 13, MAIN + fatbin("sm_35"))
    on_machine(shop, "CUDA_VISIBLE_DEVICES=").is_healthy()


@pytest.mark.parametrize("option", [["--gpu", "banana"], ["--gpu", ""], ["--driver", "12.4"]])
def test_a_gpu_or_driver_that_is_not_understood(shop, option):
    done = shop.doctor("check", shop.program("app"), *option)
    assert (done.returncode, "such as" in done.stderr) == (2, True)


def test_an_unknown_model_is_called_unknown(shop):
    gpu_machine(shop, "NVIDIA X9000")
    shop.program("root/app", MAIN + fatbin("sm_80"))
    assert "X9000 is unknown" in on_machine(shop).is_healthy()["remarks"][0]


def test_an_old_card_for_the_screen_counts_only_if_it_is_chosen(shop):
    gpu_machine(shop, "NVIDIA GeForce GTX 1050", H100)
    shop.program("root/app", MAIN + fatbin("sm_90"))
    on_machine(shop).is_healthy()
    on_machine(shop, "CUDA_VISIBLE_DEVICES=GPU-0f1c").has_only("gpu-mismatch/no-kernel-image", says="sm_61")


def test_a_package_that_chooses_among_its_files(shop):
    site = "lib/python3.12/site-packages"
    for name, code in [("hopper", "sm_90a"), ("blackwell", "sm_100a")]:
        shop.library(f"{site}/kit/lib{name}.so", fatbin(code))
    pip_install(shop, site, "kit")
    shop.check(f"{site}/kit/libblackwell.so", "--gpu", "H100").is_healthy()
    shop.check(f"{site}/kit/libblackwell.so", "--gpu", "A100").has_only("gpu-mismatch/no-kernel-image")


@pytest.mark.parametrize(
    ("code", "variable", "error"), [("sm_90", "CUDA_FORCE_PTX_JIT", 209), ("compute_75", "CUDA_DISABLE_PTX_JIT", 223)]
)
def test_a_variable_shuts_out_the_only_code(shop, code, variable, error):
    gpu_machine(shop)
    shop.program("root/app", MAIN + fatbin(code))
    on_machine(shop, f"{variable}=1").has_only("gpu-mismatch/no-kernel-image", says=[variable, f"error {error}"])
    shop.program("root/app", MAIN + fatbin("sm_90", "compute_75"))
    on_machine(shop, f"{variable}=1").is_healthy()


@pinned
def test_ptx_takes_the_driver_of_its_own_release(shop):
    shop.library("libkernels.so", fatbin("compute_80", "sm_80", ptx=(8, 7)))
    shop.check("libkernels.so", "--gpu", "H100", "--driver", "535.104.05").has_only(
        "gpu-mismatch/ptx-too-new", says="570"
    )
    shop.check("libkernels.so", "--gpu", "H100", "--driver", "570.86").is_healthy()
    shop.check("libkernels.so", "--gpu", "A100", "--driver", "535.104.05").is_healthy()


@pinned
def test_a_driver_older_than_the_runtime(shop):
    gpu_machine(shop, driver="535.104.05")
    program_with_runtime(shop, "root", 12)
    on_machine(shop).is_healthy()
    program_with_runtime(shop, "root", 13)
    on_machine(shop).has_only("gpu-mismatch/driver-too-old", related="libcuda.so.535.104.05", says=["580", "CUDA 12"])


@pytest.mark.parametrize(
    ("model", "kinds"), [(H100, []), ("NVIDIA GeForce RTX 4090", ["gpu-mismatch/driver-mismatch"])]
)
def test_a_newer_compat_library_serves_only_data_centres(shop, model, kinds):
    gpu_machine(shop, model, driver="535.104.05")
    driver_library(shop, "root/cuda/compat", DRIVER)
    program_with_runtime(shop, "root", 13)
    assert on_machine(shop, "LD_LIBRARY_PATH=/cuda/compat").kinds == kinds


@pinned
def test_a_stale_compat_library(shop):
    gpu_machine(shop)
    driver_library(shop, "root/cuda/compat", "580.95.05")
    shop.program("root/app", MAIN + fatbin("sm_90"))
    on_machine(shop, "LD_LIBRARY_PATH=/cuda/compat").has_only(
        "gpu-mismatch/driver-mismatch", related="compat/libcuda.so.580.95.05", says="803", cured=True
    )


def test_a_driver_that_was_upgraded_without_a_reboot(shop):
    gpu_machine(shop)
    shop.write("root/sys/module/nvidia/version", "575.57.08\n")
    shop.program("root/app", MAIN + fatbin("sm_90"))
    on_machine(shop).has_only("gpu-mismatch/driver-mismatch", says="reboot")


@pytest.mark.parametrize("value", [pytest.param("1", marks=pinned), "", "-1", "GPU-abc", "none"])
def test_a_gpu_that_a_variable_hides(shop, value):
    gpu_machine(shop)
    shop.program("root/app", MAIN + fatbin("sm_90"))
    on_machine(shop, f"CUDA_VISIBLE_DEVICES={value}").has_only("gpu-mismatch/no-device", cured=True)
    on_machine(shop, "CUDA_VISIBLE_DEVICES=0,7").is_healthy()


def test_a_container_that_was_given_no_gpu(shop):
    gpu_machine(shop)
    shop.write("root/.dockerenv", "")
    shop.program("root/app", MAIN + fatbin("sm_90"))
    on_machine(shop).is_healthy()
    shop.remove("root/lib/x86_64-linux-gnu/libcuda.so.1")
    on_machine(shop).has_only("gpu-mismatch/no-device", says="NVIDIA_DRIVER_CAPABILITIES")
    shop.remove("root/dev")
    on_machine(shop).has_only("gpu-mismatch/no-device", says="--gpus")


def test_a_card_without_its_kernel_module(shop):
    shop.make_root()
    shop.write("root/sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n")
    shop.write("root/sys/bus/pci/devices/0000:01:00.0/class", "0x030200\n")
    shop.program("root/app", MAIN + fatbin("sm_90"))
    on_machine(shop).has_only("gpu-mismatch/no-device", says="modprobe nvidia")


@pytest.mark.parametrize("size", [0, 7, 2**63, 2**64 - 1])
def test_a_damaged_section_proves_nothing(shop, size):
    shop.library("libkernels.so", section(struct.pack("<IHHQ", 0xBA55ED50, 1, 16, size) + b"\2" * 80))
    shop.check("libkernels.so", "--gpu", "H100").is_healthy()


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        ('dlopen("libcuda.so.1", RTLD_NOW); return 35', "error"),
        ('dlopen("libcuda.so.1", RTLD_NOW)', "warning"),
        ("return 1", "note"),
    ],
)
def test_a_run_shows_whether_it_mattered(shop, body, severity):
    driver_library(shop, ".", "470.82.01")
    host(shop, body, shop.library("libcudart.so.12", ""))
    findings = watch(shop, "sh", "-c", "./host", env={"LD_LIBRARY_PATH": shop.dir})["findings"]
    assert [(each["cause"], each["severity"]) for each in findings] == [("driver-too-old", severity)]


def test_a_run_knows_the_variables_of_each_process(shop):
    host(shop, 'dlopen("libcuda.so.1", RTLD_NOW); return 209', shop.library("libkernels.so", fatbin("sm_90")), ORIGIN)
    assert "gpu-mismatch/no-kernel-image" not in watch(shop, "sh", "-c", "./host", options=["--gpu", "H100"]).kinds
    target = watch(shop, "sh", "-c", "CUDA_FORCE_PTX_JIT=1 ./host", options=["--gpu", "H100"])
    assert "gpu-mismatch/no-kernel-image" in target.kinds


def test_a_jetson_runs_only_its_own_machine_code(shop):
    for code, gpu, runs in (("sm_80", "Orin", False), ("sm_87", "RTX 4090", False), ("sm_87", "Orin", True)):
        shop.library("libkernels.so", fatbin(code))
        assert shop.check("libkernels.so", "--gpu", gpu, "--fail-on", "warning").status == (not runs)


def test_one_object_file_was_built_for_another_gpu(shop):
    shop.library("libkernels.so", fatbin("sm_90") + fatbin("sm_75").replace("kernels", "more"))
    assert [note.kind for note in shop.check("libkernels.so", "--gpu", "H100").notes] == [
        "gpu-mismatch/no-kernel-image"
    ]


def test_a_compat_library_lists_the_drivers_that_it_supports(shop):
    note = r'asm(".section .note.cuda.fwd_compatibility,\"a\"\n.ascii \"{\\\"Driver\\\":[535,570]}\"\n.text");'
    driver = 'void cuInit(void) { asm(".fill 9000,1,0x90"); }' + note
    shop.library("compat/libcuda.so.595.45", driver, soname="libcuda.so.1")
    shop.link("compat/libcuda.so.1", "libcuda.so.595.45")
    words = ["libk.so", "--gpu", "H100", "--env", f"LD_LIBRARY_PATH={shop / 'compat'}", "--driver"]
    shop.library("libk.so", fatbin("sm_90"))
    shop.check(*words, "535.104").is_healthy()
    shop.check(*words, "550.54").has_only("gpu-mismatch/driver-mismatch", says="535 and 570")
