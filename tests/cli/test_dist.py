"""What scripts/package made, each installed as a user would. LIBDOCTOR_DIST names the folder."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from mac import Mac
from reports import Target, parse_report
from watching import host, underlinked
from workshop import VERSION, calls, defines, needs

DIST = Path(os.environ.get("LIBDOCTOR_DIST", "/dev/null")).resolve()
PACKAGES = sorted(path.name for path in DIST.glob(f"libdoctor?{VERSION}*") if "-win" not in path.name)
ARM_SYSTEM = "/usr/aarch64-linux-gnu"
# In a user namespace of its own, so that the machine's table of formats stays as it is.
EMULATING = [
    *("unshare", "--map-root-user", "--mount", "sh", "-ec"),
    'mount -t binfmt_misc none "$0"; printf %s "$1" > "$0/register"; shift; exec "$@"',
    "/proc/sys/fs/binfmt_misc",
]
ARM_FORMAT = r":arm:M:16:\x02\x00\xb7\x00:\xfe\xff\xff\xff:{}:"


def emulating(shop):
    """A helper program gets no environment, so qemu must get its folder as an option."""
    qemu = shop.write(".qemu", f'#!/bin/sh\nexec /usr/bin/qemu-aarch64 -L {ARM_SYSTEM} "$@"\n', 0o755)
    return [*EMULATING, ARM_FORMAT.format(qemu)]


def those(*endings):
    return pytest.mark.parametrize("name", [name for name in PACKAGES if name.endswith(endings or "")])


def is_for_arm(name):
    return "aarch64" in name or "arm64" in name


def install(shop, name):
    """Returns the program."""
    package, place = DIST / name, shop / "installed"
    place.mkdir()
    if name.endswith(".whl"):
        pip = [sys.executable, "-m", "pip", "install", "--no-index", "--target", place, "--only-binary=:all:"]
        shop.must(*pip, "--platform", name.removesuffix(".whl").split("-")[-1].split(".")[-1], package)
    elif name.endswith(".deb"):
        shop.write("installed/var/lib/dpkg/status", "")
        shop.must("dpkg", f"--root={place}", "--log=/dev/null", "--force-depends,architecture,not-root", "-i", package)
    elif name.endswith(".rpm"):
        shop.must("rpm", "--root", place, "--nodeps", "--ignorearch", "--install", package)
    elif name.endswith(".tar.gz"):
        shop.must("tar", "-xf", package, "-C", place, "--strip-components=1")
    else:
        return shop.copy(package, "installed/libdoctor")
    return next(place.glob("**/bin/libdoctor"))


def compiler_for(shop, name):
    """From now on, the package's programs can be started."""
    if not is_for_arm(name):
        return "gcc"
    needs("qemu-aarch64", ARM_SYSTEM)
    shop.needs_right_to(*emulating(shop), "true")
    shop.prefix = emulating(shop)
    shop.env["QEMU_LD_PREFIX"] = ARM_SYSTEM
    return "aarch64-linux-gnu-gcc"


def first_target(shop, *command):
    return Target(parse_report(shop.run(*shop.prefix, *command, "--json").stdout)["targets"][0])


@those()
def test_it_finds_and_fixes_a_forgotten_link(shop, name):
    program, cc = install(shop, name), compiler_for(shop, name)
    library = underlinked(shop, "libcomm.so", cc=cc)
    opener = host(shop, 'return !dlopen("./libfixed.so", RTLD_NOW)', cc=cc)
    assert shop.must(*shop.prefix, program, "--version") == f"libdoctor {VERSION}\n"
    first_target(shop, program, library).has_only("undefined-symbol/missing-link", cured=True)
    shop.must(*shop.prefix, program, "fix", library, "-o", "libfixed.so")
    shop.must(*shop.prefix, opener)


@those(".whl", ".deb", ".rpm", ".tar.gz")
def test_its_modules_work(shop, name):
    program, cc = install(shop, name), compiler_for(shop, name)
    underlinked(shop, "lib/libcomm.so", cc=cc)
    shop.must("tar", "cJf", "lib.tar.xz", "lib")
    assert first_target(shop, program, "lib.tar.xz")["verdict"] == "fails"

    # The child's environment comes after more arguments than fit into registers.
    shop.move(
        host(shop, 'dlopen("libcomm.so", RTLD_NOW); puts(getenv("LAST"))', "-Wl,-rpath,$ORIGIN/lib", cc=cc), "child"
    )
    words = '"./child", ' * 12
    parent = host(shop, f'putenv("LAST=kept"); execle({words}NULL, environ)', cc=cc, before="extern char **environ;")
    assert shop.must(*shop.prefix, program, "run", "--report=run.json", "--", parent) == "kept\n"
    targets = parse_report((shop / "run.json").read_text())["targets"]
    assert [kind for target in targets for kind in Target(target).kinds] == ["undefined-symbol/missing-link"]


@those(".whl", ".deb", ".rpm", ".tar.gz", "-static")
def test_it_reads_mach_o(shop, name):
    program = install(shop, name)
    compiler_for(shop, name)
    mac = Mac(shop)
    user = mac.dylib(
        "libuser.dylib", calls("use", "f"), mac.dylib("libf.dylib", defines("f")), "-rpath", "@loader_path"
    )
    assert shop.run(*shop.prefix, program, user).returncode == 0
    mac.dylib("libf.dylib", defines("g"))
    assert "undefined-symbol" in shop.run(*shop.prefix, program, user).stdout


@those(".whl", ".tar.gz")
def test_it_reads_an_appimage(shop, name):
    needs("mksquashfs")
    program = install(shop, name)
    cc = compiler_for(shop, name)
    runtime = bytearray(shop.program("runtime", cc=cc).read_bytes())
    runtime[8:11] = b"AI\2"
    shop.program("AppDir/AppRun", cc=cc)
    shop.must("mksquashfs", "AppDir", "payload", "-quiet", "-mem", "64M")
    image = shop.write("App.AppImage", bytes(runtime) + (shop / "payload").read_bytes(), 0o755)
    assert "App.AppImage!/AppRun" in shop.run(*shop.prefix, program, image, "--json").stdout


@those()
def test_it_passes_the_gate_and_requires_only_an_old_glibc(shop, name):
    system = ["--root", ARM_SYSTEM] * is_for_arm(name)
    done = shop.doctor("check", DIST / name, "--fail-on", "warning", "--max-version", "GLIBC_2.17", *system)
    assert done.returncode == 0, done.stdout + done.stderr
    needed = parse_report(shop.doctor("requires", DIST / name, "--json").stdout)["requires"]
    fits = {each["name"] for each in needed["distributions"] if each["fits"]}
    assert ("rhel-9" if "manylinux_2_34" in name else "rhel-7") in fits


@those(".whl")
def test_auditwheel_agrees_with_the_tag(shop, name):
    said = " ".join(shop.must(sys.executable, "-m", "auditwheel", "show", DIST / name).split())
    tag = name.removesuffix(".whl").split("-")[-1].split(".")[-1]
    assert f'is consistent with the following platform tag: "{tag}"' in said


@those(".deb", ".rpm")
def test_a_system_package_has_the_man_page_and_completions(shop, name):
    share = install(shop, name).parents[1] / "share"
    zsh = "vendor-completions" if name.endswith(".deb") else "site-functions"
    assert "--fail-on" in shop.must("man", "-M", share / "man", "libdoctor")
    for path in ("bash-completion/completions/libdoctor", f"zsh/{zsh}/_libdoctor", "fish/*/libdoctor.fish"):
        assert "fail-on" in next(share.glob(path)).read_text()


@pytest.mark.skipif(not any("x86_64.whl" in name for name in PACKAGES), reason="there is no wheel")
def test_pip_picks_a_wheel_and_installs_the_program_itself(shop):
    shop.must(sys.executable, "-m", "venv", "env")
    shop.must("env/bin/pip", "install", "--no-index", "--find-links", DIST, "libdoctor")
    assert (shop / "env/bin/libdoctor").read_bytes().startswith(b"\x7fELF")
    shop.must("env/bin/libdoctor", "check", "--fail-on", "warning", "env/bin/libdoctor", "env/libexec")
    shop.must("env/bin/pip", "uninstall", "--yes", "libdoctor")
    assert [path for path in (shop / "env").rglob("*libdoctor*") if not path.is_dir()] == []


@pytest.mark.skipif(not (DIST / "conda").is_dir(), reason="there is no conda package")
def test_the_conda_package(shop):
    needs("micromamba")
    channels = ["--override-channels", "--channel", DIST / "conda", "--channel", "conda-forge"]
    shop.must(
        shutil.which("micromamba"),
        "create",
        "-yq",
        "-p",
        shop / "env",
        *channels,
        "libdoctor",
        env=os.environ,
        timeout=600,
    )
    program = shop / "env/bin/libdoctor"
    first_target(shop, program, underlinked(shop, "libcomm.so")).has_only("undefined-symbol/missing-link", cured=True)
    assert first_target(shop, program, Mac(shop).dylib("libf.dylib", defines("f")))["verdict"] == "loads"
    [package] = DIST.glob(f"conda/*/libdoctor-{VERSION}-*.conda")
    for command in (["check", "--fail-on", "warning"], ["requires"]):
        shop.must(program, *command, package, "--root", shop / "env")
