"""A library that is nowhere is named by its package, with no network."""

import gzip

import pytest
from installing import conda_install, dpkg_install, pip_install, venv
from mac import Mac
from workshop import MAIN, calls, defines, needs


def stand_ins(shop, sonames):
    return [shop.library(f".link/{soname}", "") for soname in sonames]


def first_commands(shop, system, *sonames):
    """For a program in a root of that system, which needs these."""
    shop.make_root()
    shop.write("root/etc/os-release", system + "\n")
    shop.program("root/opt/app", MAIN, *stand_ins(shop, sonames))
    return [finding.first_command for finding in shop.starts("/opt/app", root="root").findings]


@pytest.mark.parametrize(
    ("system", "command"),
    [
        ("ID=ubuntu\r\nID_LIKE=debian", "apt-get update && apt-get install libgl1 libglib2.0-0 zlib1g"),
        ('ID="rocky"\nID_LIKE="rhel fedora"', "dnf install 'libGL.so.1()(64bit)' 'libglib-2.0.so.0()(64bit)' "),
        ('ID="opensuse-leap"', "zypper install 'libGL.so.1()(64bit)' 'libglib-2.0.so.0()(64bit)' "),
        ("ID=alpine", "apk add so:libGL.so.1 so:libglib-2.0.so.0 so:libz.so.1"),
    ],
)
def test_one_command_installs_all_that_are_absent(shop, system, command):
    [only] = set(first_commands(shop, system, "libGL.so.1", "libglib-2.0.so.0", "libz.so.1"))
    assert only.startswith(command)


@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize(
    ("soname", "package"),
    [("libquux.so.7", "libquux7t64"), ("libQuux_2.so.1", "libquux-2-1"), ("libglib-2.0.so.0", "libglib2.0-0t64")],
)
def test_apts_lists_settle_the_name(shop, is_compressed, soname, package):
    text = "".join(f"Package: {name}\nVersion: 1\n\n" for name in ("libquux6", package, "libquux-dev")).encode()
    path = "root/var/lib/apt/lists/mirror_main_binary-amd64_Packages"
    shop.write(path + ".gz", gzip.compress(text)) if is_compressed else shop.write(path, text)
    assert first_commands(shop, "ID=debian", soname) == [f"apt-get install {package}"]


@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize("before_seam", [-1, 0, 1, 5, 15])
def test_a_name_at_the_seam_of_a_long_list_is_found(shop, is_compressed, before_seam):
    """Lists are read in pieces, of at most 4 MiB."""
    filler = b"Source-Package: libquux7\n".ljust((4 << 20) - before_seam - 1, b" ")
    text = filler + b"\nPackage: libquux7t64\nVersion: 1\n"
    path = "root/var/lib/apt/lists/mirror_main_binary-amd64_Packages"
    shop.write(path + ".gz", gzip.compress(text)) if is_compressed else shop.write(path, text)
    assert first_commands(shop, "ID=debian", "libquux.so.7") == ["apt-get install libquux7t64"]


def test_a_name_that_apts_lists_lack_is_not_offered(shop):
    shop.write("root/var/lib/apt/lists/mirror_main_binary-amd64_Packages", "Package: libgl1\n")
    known, unknown = first_commands(shop, "ID=debian", "libGL.so.1", "libinhouse.so.2")
    assert known == "apt-get install libgl1"
    assert "libinhouse2" not in unknown


@pytest.mark.parametrize("soname", ["libcuda.so.1", "libcells-0a1b2c3d.so.3", "libc.musl-x86_64.so.1"])
def test_no_package_is_made_up_for_what_no_distribution_ships(shop, soname):
    assert not any("apt-get install" in command for command in first_commands(shop, "ID=debian", soname))


def test_nvidias_libraries_come_from_the_manager_of_the_environment(shop):
    site = venv(shop)
    libraries = stand_ins(shop, ["libcudart.so.11.0", "libcublas.so.11"])
    wheel = shop.library(f"{site}/kit/libkit.so", "", *libraries)
    own = shop.library("env/lib/libkit.so", "", *libraries)
    shop.remove(".link")
    pip_install(shop, site, "kit")
    command = shop.opens(str(wheel)).findings[0].first_command
    assert command.endswith(" -m pip install nvidia-cuda-runtime-cu11 nvidia-cublas-cu11")
    conda_install(shop, "kit", "lib")
    assert shop.opens(str(own)).findings[0].first_command.endswith(" cudatoolkit=11")


def test_homebrew_has_it_in_another_prefix_or_not_yet(shop):
    mac = Mac(shop)
    omp = mac.dylib(".link/libomp.dylib", defines("fork_call"), name="/usr/local/opt/libomp/lib/libomp.dylib")
    mac.dylib("root/app/trees.so", calls("fit", "fork_call"), omp)
    assert shop.check("/app/trees.so", "--root", "root").findings[0].first_command == "brew install libomp"
    shop.copy(omp, "root/opt/homebrew/Cellar/libomp/13/lib/libomp.dylib")
    shop.link("root/opt/homebrew/opt/libomp", "../Cellar/libomp/13")
    assert shop.check("/app/trees.so", "--root", "root").findings[0].relates("/lib/libomp.dylib")


@pytest.mark.parametrize(
    ("owner", "offered", "wanted"),
    [
        ("libloom2.0-0t64", "libloom2.0-dev", "apt-get install libloom2.0-dev"),
        ("loom1g", "loom-dev", "apt-get install loom-dev"),
        ("libloom0", "libloo-dev", "apt-file search /libloom.so"),
    ],
)
def test_the_development_package_has_the_name_without_a_version(shop, owner, offered, wanted):
    shop.write("root/var/lib/apt/lists/mirror_main_binary-amd64_Packages", f"Package: {offered}\n")
    shop.library("root/usr/lib/libloom.so.0", "")
    dpkg_install(shop, owner, "usr/lib")
    assert first_commands(shop, "ID=debian", "libloom.so") == [wanted]


def qt_program(shop, source):
    """Its platform plugin needs a library that the program does not."""
    gui = shop.library("root/opt/lib/libQt6Gui.so.6", defines("_ZN15QGuiApplicationC1ERiPPci"))
    shop.library("root/opt/plugins/platforms/libqxcb.so", "", *stand_ins(shop, ["libxcb-cursor.so.0"]))
    shop.library("root/opt/plugins/platforms/libqoffscreen.so", "")
    shop.write("root/etc/os-release", "ID=debian")
    shop.make_root()
    return ["root/opt/bin/app", source, gui, "-Wl,-rpath,/opt/lib"]


def test_a_qt_program_needs_the_libraries_of_its_platform_plugin(shop):
    recipe = qt_program(shop, calls("main", "_ZN15QGuiApplicationC1ERiPPci"))
    shop.program(*recipe)

    def check(*settings):
        return shop.check("--root", "root", "/opt/bin/app", *(f"--env={each}" for each in settings))

    assert check("DISPLAY=:0").has_only("library-not-found/absent").first_command.endswith(" libxcb-cursor0")
    check("DISPLAY=:0", "QT_QPA_PLATFORM=offscreen").is_healthy()
    check().is_healthy()
    shop.program(*recipe, *stand_ins(shop, ["libGL.so.1"]))
    assert check().findings[0].first_command.endswith(" libgl1 libxcb-cursor0")


def test_a_qt_program_without_windows_needs_no_platform_plugin(shop):
    shop.program(*qt_program(shop, MAIN))
    shop.check("--root", "root", "/opt/bin/app", "--env=DISPLAY=:0").is_healthy()


def test_a_32_bit_program_gets_the_32_bit_package(shop):
    needs("/lib32/libc.so.6")
    shop.write("root/etc/os-release", "ID=debian")
    shop.copy("/lib32/ld-linux.so.2", "root/lib/ld-linux.so.2")
    shop.library("root/usr/lib/x86_64-linux-gnu/libGL.so.1", "")
    shop.link("root/usr/lib/libGL.so.1", "x86_64-linux-gnu/libGL.so.1")
    bare = ["-m32", "-nostdlib"]
    shop.program("root/opt/app", "void _start(void) {}", shop.library(".link/libGL.so.1", "", *bare), *bare)
    finding = shop.check("--root", "root", "/opt/app").has_only("library-not-found/wrong-architecture")
    assert finding.first_command.endswith("apt-get install libgl1:i386")


@pytest.mark.parametrize(("name", "is_left_out"), [("libawt_xawt.so", True), ("libtypo.so", False)])
def test_a_headless_java(shop, name, is_left_out):
    shop.make_root()
    shop.write("root/etc/os-release", "ID=debian")
    shop.library("root/usr/lib/jvm/lib/libawt.so", "")
    dpkg_install(shop, "openjdk-17-jre-headless", "usr/lib/jvm")
    text = f"/usr/lib/jvm/lib/{name}: cannot open shared object file: No such file or directory"
    finding = shop.report("explain", text, "--root", "root").findings[0]
    assert (finding.first_command == "apt-get install openjdk-17-jre") == is_left_out
