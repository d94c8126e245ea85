"""`explain` believes the message."""

import pytest
from cuda import driver_library, fatbin, program_with_runtime
from installing import extension, pip_install, venv
from mac import Mac
from workshop import MAIN, ORIGIN, calls, defines, needs

MESSAGES = {
    "RuntimeError: CUDA error: no kernel image is available for execution on the device": "gpu-mismatch/no-kernel-image",
    "CUDA driver version is insufficient for CUDA runtime version": "gpu-mismatch/driver-too-old",
    "CUDA error: the provided PTX was compiled with an unsupported toolchain.": "gpu-mismatch/ptx-too-new",
    "Error 803: system has unsupported display driver / cuda driver combination": "gpu-mismatch/driver-mismatch",
    "Failed to initialize NVML: Driver/library version mismatch": "gpu-mismatch/driver-mismatch",
    "failed call to cuInit: CUDA_ERROR_NO_DEVICE: no CUDA-capable device is detected": "gpu-mismatch/no-device",
    "Error 34: CUDA driver is a stub library": "stub-library/cuda",
    "cuDNN error: CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH": "duplicate-library/two-versions",
    "Cannot mix incompatible Qt library (5.15.3) with this library (5.15.2)": "runtime-conflict/qt",
    "Error: The module '/far/a.node'\nwas compiled against a different Node.js version using": "not-loadable/host-version",
    "A module that was compiled using NumPy 1.x cannot be run in\nNumPy 2.0.0": "not-loadable/host-version",
    'ERROR:  incompatible library "/far/a.so": version mismatch\nDETAIL:  Server is version 16, library is version 15.': "not-loadable/host-version",  # noqa: E501
    "PHP Warning:  PHP Startup: a: Unable to initialize module\nModule compiled with module API=20190902": "not-loadable/host-version",  # noqa: E501
    "OMP: Error #15: Initializing libiomp5.so, but found libomp.so already initialized.": "runtime-conflict/openmp",
    "java.lang.UnsatisfiedLinkError: 'int Main.add(int, int)'": "undefined-symbol/unknown",
    "exec /far/server: no such file or directory": "interpreter-not-found/unknown",
    "standard_init_linux.go:228: exec user process caused: exec format error": "bad-file/wrong-architecture",
    "ImportError: dlopen: cannot load any more object with static TLS": "not-loadable/static-tls",
    "Fatal glibc error: CPU does not support x86-64-v2": "not-loadable/cpu-level",
    "OSError: /far/a.so: unexpected reloc type 0x25": "not-loadable/unknown",
    "ImportError: /far/a.so: 无效的 ELF 头": "bad-file/unknown",
}


@pytest.mark.parametrize("text", MESSAGES)
def test_messages_that_people_paste(shop, text):
    shop.make_root()
    target = shop.report("explain", f"starting\r\n{text}\r\n", "--root", "root")
    target.has_only(MESSAGES[text], cured=False)
    assert (target["verdict"], target.status) == ("fails", 1)


def test_cudnn_names_the_part_that_a_wheel_has(shop):
    shop.make_root()
    text = "Unable to load any of {libcudnn_ops.so.9.1.0, libcudnn_ops.so.9.1, libcudnn_ops.so.9, libcudnn_ops.so}"
    assert shop.report("explain", text, "--root", "root").findings[0]["library"] == "libcudnn_ops.so.9"


def test_a_full_stop_is_no_part_of_the_symbol(shop):
    assert shop.report("explain", "ERROR: /far/a.so: undefined symbol: f_8.").findings[0].symbols == ["f_8"]


def test_a_translated_message(shop):
    app = shop.program("app", MAIN, shop.library("kit/libkit.so", ""))
    text = f"{app}: error while loading shared libraries: libkit.so: Kann die Shared-Object-Datei nicht öffnen: Datei"
    shop.report("explain", text).has_only("library-not-found/off-path", cured=True)


def test_nccls_info_lines_are_no_error(shop):
    missing = "libnccl-net9.so: cannot open shared object file: No such file or directory"
    target = shop.report("explain", f"gpu17:44:44 [0] NCCL INFO NET/Plugin : Plugin load returned 2 : {missing}")
    assert (target.findings, target.status) == ([], 0)
    assert shop.report("explain", f"gpu17:44:44 [0] NCCL INFO : {missing}\nOSError: {missing}").status == 1


def test_the_copy_that_won(shop):
    new = shop.library("libv.so", defines("f"), shop.versions("V2 { f; };"))
    old = shop.library("old/libv.so", defines("f"), shop.versions("V1 { f; };"))
    ext = shop.library("ext.so", calls("g", "f"), new, ORIGIN)
    app = shop.program("app", calls("main", "f"), new, ORIGIN)
    for log in [shop.run(shop.opener, old, ext).stdout, shop.run(app, env={"LD_LIBRARY_PATH": old.parent}).stderr]:
        shop.report("explain", log).has_only("version-not-found/shadowed", related="old/libv.so")


def test_the_system_was_linux(shop):
    path = Mac(shop).dylib("ext.so", defines("f"), arch="x86_64")
    shop.report("explain", shop.run(shop.opener, path).stdout).has_only("bad-file/wrong-format", says="Mach-O")


def test_the_architecture_that_was_needed(shop):
    path = Mac(shop).dylib("ext.so", defines("f"), arch="x86_64")
    text = f"ImportError: dlopen({path}, 0x0002): tried: '{path}' (mach-o file, but is an incompatible architecture "
    target = shop.report("explain", text + "(have 'x86_64', need 'arm64'))")
    assert (target["kind"], target.findings[0]["cause"]) == ("library", "wrong-architecture")


def test_javas_library_path(shop):
    text = f"java.lang.UnsatisfiedLinkError: no link9 in java.library.path: /nowhere:{shop / 'native'}"
    shop.library("native/link9.so", "")
    finding = shop.report("explain", text).has_only("library-not-found/missing-soname-link", related="native/link9.so")
    shop.must("sh", "-c", finding.first_command)
    shop.opens("native/liblink9.so").is_healthy()
    shop.remove("native")
    shop.library("other/liblink9.so", "")
    shop.report("explain", text, "--search", "other").has_only(
        "library-not-found/off-path", says="-Djava.library.path="
    )


def test_a_traceback_leads_to_the_extension(shop):
    site = venv(shop)
    shop.write(f"{site}/kit/__init__.py", "from . import _core\n")
    extension(shop, f"{site}/kit/_core.so", shop.library("gone/libpart9.so.1", ""))
    pip_install(shop, site, "kit")
    shop.remove("gone")
    log = shop.run("venv/bin/python", "-c", "import kit").stderr
    target = shop.report("explain", log)
    target.has_only("library-not-found/absent", file="_core.so")
    assert target["host"].startswith(str(shop / "venv"))


def test_qt_hides_the_loaders_message(shop):
    shop.library(
        "plugins/platforms/libqxcb.so", defines("qt_plugin_instance"), shop.library("gone/libxcb-odd.so.0", "")
    )
    shop.remove("gone")
    text = (
        f'qt.qpa.plugin: Could not load the Qt platform plugin "xcb" in "{shop / "plugins"}" even though it was found.'
    )
    shop.report("explain", text).has_only("library-not-found/absent", file="libqxcb.so", says="libxcb-odd.so.0")


def test_cudas_message_makes_a_warning_an_error(shop):
    driver_library(shop, ".", "470.82.01")
    app = program_with_runtime(shop, ".", 12, MAIN + fatbin("sm_80"))
    text = "CUDA driver version is insufficient for CUDA runtime version"
    target = shop.report("explain", text, "--host", app, env={"LD_LIBRARY_PATH": shop.dir})
    assert target.has_only("gpu-mismatch/driver-too-old", says="470.82.01")["severity"] == "error"


def real_failures(shop):
    """Each fails, and then its cause is taken away."""
    needs("musl-gcc")
    for cc in ["gcc", "musl-gcc"]:
        kit = shop.library(f"{cc}/libkit.so", defines("f"), shop.versions("V2 { f; };"), cc=cc)
        app = shop.program(f"{cc}/app", calls("main", "f"), kit, ORIGIN, cc=cc)
        ext = shop.library(f"{cc}/ext.so", calls("g", "f"), kit, ORIGIN, cc=cc)
        shop.copy(kit, "sound.so")
        for damage in [
            lambda kit=kit: kit.unlink(),
            lambda kit=kit: kit.write_text("short"),
            lambda kit=kit: kit.write_text("long" * 99),
            lambda kit=kit, cc=cc: shop.library(kit, defines("h"), shop.versions("V1 { h; };"), cc=cc),
            lambda kit=kit, cc=cc: shop.library(kit, defines("h"), shop.versions("V2 { h; };"), cc=cc),
        ]:
            damage()
            texts = [shop.run(app).stderr] + [shop.run(shop.opener, ext).stdout] * (cc == "gcc")
            yield from texts
            shop.copy("sound.so", kit)
            yield from texts


def test_no_real_failure_ends_in_ok(shop):
    for text in real_failures(shop):
        done = shop.doctor("explain", text)
        assert (done.returncode, "ok:" in done.stdout) == (1, False), text + done.stdout + done.stderr


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("unable to load shared object '/gone/kit.so':\n  /gone/kit.so: undefined symbol: inflateEnd", "libz.so"),
        ("Error relocating /gone/kit.so: backtrace: symbol not found", "musl lacks"),
        ("Error loading shared library libgone.so.1: No such file or directory", "apk add so:libgone.so.1"),
    ],
)
def test_what_the_text_of_a_file_that_is_gone_still_shows(shop, text, says):
    assert shop.report("explain", text).findings[0].says(says)


def test_a_library_that_only_this_shells_variable_finds(shop):
    shop.env["LD_LIBRARY_PATH"] = shop.library("sdk/lib/libkit.so.1", "").parent
    text = "ImportError: libkit.so.1: cannot open shared object file: No such file or directory"
    finding = shop.report("explain", text).has_only("library-not-found/off-path", says="sudo")
    assert finding["fixes"][0]["flags"] == f"env LD_LIBRARY_PATH={shop / 'sdk/lib'}"


@pytest.mark.parametrize(("path", "was_copied"), [("node_modules/kit/kit.node", True), ("lib/libkit.so", False)])
def test_a_package_that_was_copied_from_another_system(shop, path, was_copied):
    assert shop.report("explain", f"Error: /far/{path}: invalid ELF header").findings[0].says("copied") == was_copied


@pytest.mark.parametrize(("of_file", "of_program"), [(64, 32), (32, 64)])
def test_the_elf_class_shows_which_side_is_32_bit(shop, of_file, of_program):
    finding = shop.report("explain", f"/far/libkit.so: wrong ELF class: ELFCLASS{of_file}").findings[0]
    assert finding.says(f"is a {of_file}-bit library, and the program is {of_program}-bit")


def test_a_well_known_symbol_names_the_flag_that_was_left_out(shop):
    finding = shop.report("explain", "kit.so: undefined symbol: shm_open").has_only("undefined-symbol/unknown")
    assert finding["fixes"][0]["flags"] == "-lrt"
