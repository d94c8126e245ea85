"""Breaks a small package, pastes fix 1 into a shell with the real package manager, and checks the result.

LIBDOCTOR_MANAGERS names a folder with the managers that the system lacks. scripts/trial-managers makes one.
"""

import functools
import hashlib
import http.server
import json
import os
import shutil
import tarfile
import threading
import zipfile

import pytest
from installing import addon, extension, record_of
from workshop import ORIGIN, SYSTEM_PATH, calls, defines, needs

PATH = ":".join(filter(None, [SYSTEM_PATH, os.environ.get("LIBDOCTOR_MANAGERS")]))


def use(shop, *tools):
    for tool in tools:
        if not shutil.which(tool, path=PATH):
            pytest.skip(f"needs {tool}")
    shop.env["PATH"] = PATH


def spoil(path, how):
    """In place, so that a hard link in a manager's cache is spoiled too."""
    path.chmod(0o755)
    path.unlink() if how == "deleted" else os.truncate(path, 1000)


def native_files(top):
    paths = (path for path in top.rglob("*") if path.is_file() and (".so" in path.name or path.suffix == ".node"))
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in paths}


def repair(shop, top, name, how, job, *target, is_rebuilt=False):
    shop.must(*job)
    before = native_files(shop / top)
    for path in (path for path in before if path.name == name):
        spoil(path, how)
    assert shop.run(*job).returncode != 0
    done = shop.doctor("check", *(target or [top]), "--json")
    findings = [each for report in json.loads(done.stdout)["targets"] for each in report["findings"]]
    command = next(each for each in findings if each["severity"] == "error")["fixes"][0]["command"]
    shop.must("sh", "-c", command, input="y\n" * 3, timeout=300)
    shop.must(*job)
    after = native_files(shop / top)
    assert after.keys() == before.keys() and (is_rebuilt or after == before), command


both_ways = pytest.mark.parametrize("how", ["deleted", "truncated"])


def wheel(shop, name):
    core = shop.library(f"src/{name}/libcore{name}.so", defines("core"))
    extension(shop, f"src/{name}/_ext.so", core, ORIGIN, uses=["core"])
    shop.write(f"src/{name}/__init__.py", "from . import _ext")
    info = f"{name}-1.0.dist-info"
    shop.write(f"src/{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    shop.write(f"src/{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n")
    paths = [*(shop / "src" / name).iterdir(), *(shop / "src" / info).iterdir()]
    with zipfile.ZipFile(shop.place(f"wheels/{name}-1.0-py3-none-linux_x86_64.whl"), "w") as archive:
        for path in paths:
            archive.write(path, path.relative_to(shop / "src"))
        rows = [f"{path.relative_to(shop / 'src')},{record_of(path)}\n" for path in paths]
        archive.writestr(f"{info}/RECORD", "".join(rows) + f"{info}/RECORD,,\n")


@both_ways
@pytest.mark.parametrize("tool", ["pip", "uv", "pip without pip", "pip --target"])
def test_python_installers(shop, tool, how):
    use(shop, "uv" if tool == "uv" else "pip3")
    for name in ("kit", "other"):
        wheel(shop, name)
    shop.env |= {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": shop / "wheels",
        "UV_OFFLINE": "1",
        "UV_FIND_LINKS": shop / "wheels",
    }
    shop.must("/usr/bin/python3", "-m", "venv", "--without-pip", "venv")
    python, top = shop / "venv/bin/python", "venv"
    if tool == "pip" and shop.run(python, "-m", "ensurepip").returncode != 0:
        pytest.skip("needs ensurepip")
    if tool == "pip --target":
        shop.env["PYTHONPATH"] = top = shop / "layer"
        if shop.run("python3", "-m", "pip", "install", "--target", top, "kit", "other").returncode != 0:
            pytest.skip("needs the system's pip")
    else:
        installer = (
            ["uv", "pip", "install", "--python", python] if tool == "uv" else ["pip3", "--python", python, "install"]
        )
        shop.must(*installer, "kit", "other")
    repair(shop, top, "libcorekit.so", how, [python, "-Bc", "import kit, other"], "--import", "kit", "--host", python)


def conda_channel(shop):
    core = shop.library("src/core/lib/libcore.so.1", defines("core"))
    shop.program("src/app/bin/app", calls("main", "core"), core, "-Wl,-rpath,$ORIGIN/../lib")
    packages = {}
    for name, path, depends in (("core", "lib/libcore.so.1", []), ("app", "bin/app", ["core"])):
        index = {
            "name": name,
            "version": "1.0",
            "build": "0",
            "build_number": 0,
            "depends": depends,
            "subdir": "linux-64",
        }
        data = (shop / "src" / name / path).read_bytes()
        entry = {
            "_path": path,
            "path_type": "hardlink",
            "sha256": hashlib.sha256(data).hexdigest(),
            "size_in_bytes": len(data),
        }
        shop.write(f"src/{name}/info/index.json", json.dumps(index))
        shop.write(f"src/{name}/info/files", path + "\n")
        shop.write(f"src/{name}/info/paths.json", json.dumps({"paths": [entry], "paths_version": 1}))
        file = shop.place(f"channel/linux-64/{name}-1.0-0.tar.bz2")
        with tarfile.open(file, "w:bz2") as archive:
            for each in (shop / "src" / name).iterdir():
                archive.add(each, each.name)
        data = file.read_bytes()
        sums = {"md5": hashlib.md5(data).hexdigest(), "sha256": hashlib.sha256(data).hexdigest(), "size": len(data)}
        packages[file.name] = index | sums
    shop.write("channel/linux-64/repodata.json", json.dumps({"info": {"subdir": "linux-64"}, "packages": packages}))
    shop.write("channel/noarch/repodata.json", json.dumps({"info": {"subdir": "noarch"}, "packages": {}}))
    return f"file://{shop / 'channel'}"


@both_ways
@pytest.mark.parametrize("tool", ["conda", "micromamba", "pixi"])
def test_conda_clients(shop, tool, how):
    use(shop, tool)
    channel, top = conda_channel(shop), "env"
    shop.write("home/.condarc", f"channels: [{channel}]\npkgs_dirs: [{shop / 'pkgs'}]\nnotify_outdated_conda: false\n")
    shop.env |= {"CONDA_NO_PLUGINS": "true", "CONDA_SOLVER": "classic", "CONDA_CHANNELS": channel}
    if tool == "pixi":
        shop.write(
            "pixi.toml", f'[workspace]\nchannels = ["{channel}"]\nplatforms = ["linux-64"]\n[dependencies]\napp = "*"'
        )
        shop.must("pixi", "install")
        top = ".pixi/envs/default"
    else:
        shop.must(tool, "create", "--yes", "--prefix", shop / top, "--override-channels", "--channel", channel, "app")
    repair(shop, top, "libcore.so.1", how, [shop / top / "bin/app"])
    shutil.rmtree(shop / ("home/.cache" if tool == "pixi" else "pkgs"))
    repair(shop, top, "libcore.so.1", how, [shop / top / "bin/app"])


@pytest.fixture
def web(shop):
    """The address of the shop's folder."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=shop.dir)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@both_ways
@pytest.mark.parametrize("tool", ["npm", "pnpm", "yarn", "bun"])
def test_node_installers(shop, web, tool, how):
    use(shop, "node", tool)
    for name in ("kit", "other"):
        addon(shop, f"src/{name}/package/{name}.node")
        shop.write(
            f"src/{name}/package/package.json", json.dumps({"name": name, "version": "1.0.0", "main": f"{name}.node"})
        )
        shop.must("tar", "-czf", f"{name}.tgz", "-C", f"src/{name}", "package")
    wanted = {name: f"{web}/{name}.tgz" for name in ("kit", "other")}
    shop.write("app/package.json", json.dumps({"name": "app", "dependencies": wanted}))
    shop.write(
        "app/.yarnrc.yml", "nodeLinker: node-modules\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n"
    )
    shop.env |= {"npm_config_registry": web, "npm_config_audit": "false", "npm_config_update_notifier": "false"}
    shop.must(tool, "install", cwd=shop / "app")
    job = ["node", "-e", "require('./app/node_modules/kit'); require('./app/node_modules/other')"]
    repair(shop, "app/node_modules", "kit.node", how, job)


@both_ways
def test_r(shop, how):
    use(shop, "Rscript")
    shop.write("src/kit/DESCRIPTION", "Package: kit\nVersion: 1.0\nTitle: Kit\nLicense: MIT\nRepository: CRAN\n")
    shop.write("src/kit/NAMESPACE", "useDynLib(kit)\n")
    shop.write("src/kit/src/kit.c", "void R_init_kit(void *library) {}")
    shop.must("tar", "-czf", shop.place("cran/src/contrib/kit_1.0.tar.gz"), "-C", "src", "kit")
    shop.write("cran/src/contrib/PACKAGES", "Package: kit\nVersion: 1.0\n")
    shop.write("home/.Rprofile", f'options(repos=c(CRAN="file://{shop / "cran"}"))\n')
    shop.write("home/.R/Makevars", "CC=gcc\nCFLAGS=\nCPPFLAGS=\nLDFLAGS=\n")
    shop.env["R_LIBS"] = shop.place("library/kit").parent
    shop.must("Rscript", "-e", 'install.packages("kit")')
    repair(shop, "library", "kit.so", how, ["Rscript", "-e", "library(kit)"], "--import", "kit", is_rebuilt=True)


@pytest.mark.parametrize("tool", ["gem", "bundle"])
def test_ruby_installers(shop, tool):
    use(shop, "ruby", tool, "make")
    shop.write("src/ext/extconf.rb", 'require "mkmf"; create_makefile("kit")')
    shop.write("src/ext/kit.c", "void Init_kit(void) {}")
    spec = 's.name, s.version, s.summary, s.authors = "kit", "1.0", "Kit", ["-"]; s.files = Dir["ext/*"]'
    shop.write("src/kit.gemspec", f'Gem::Specification.new {{ |s| {spec}; s.extensions = ["ext/extconf.rb"] }}')
    shop.must("gem", "build", "kit.gemspec", "-o", shop.place("vendor/cache/kit-1.0.gem"), cwd=shop / "src")
    job, top = ["ruby", "-e", "require 'kit'"], "gems"
    if tool == "gem":
        shop.env["GEM_HOME"] = shop / top
        shop.must("gem", "install", "--local", "--no-document", "vendor/cache/kit-1.0.gem")
    else:
        shop.write("Gemfile", 'source "http://127.0.0.1:1"\ngem "kit"')
        shop.env["BUNDLE_PATH"] = top = "vendor/bundle"
        shop.must("bundle", "install", "--local")
        job = ["bundle", "exec", *job]
    repair(shop, top, "kit.so", "truncated", job, is_rebuilt=True)


def system_files(shop, folder):
    core = shop.library(f"src/core/{folder}/libcore.so.1", defines("core"))
    shop.program("src/app/usr/bin/app", calls("main", "core"), core, f"-Wl,-rpath,/{folder}")


@both_ways
def test_apt(shop, how):
    needs("apt-get", "dpkg-deb", "dpkg-scanpackages", installable=False)
    root = shop.make_root()
    system_files(shop, "usr/lib")
    for name, depends in (("core", ""), ("app", "Depends: core\n")):
        control = f"Package: {name}\nVersion: 1\nArchitecture: amd64\nMaintainer: -\nDescription: -\n{depends}"
        shop.write(f"src/{name}/DEBIAN/control", control)
        shop.must("dpkg-deb", "--build", f"src/{name}", shop.place(f"debs/{name}.deb"))
    shop.write("debs/Packages", shop.must("dpkg-scanpackages", ".", cwd=shop / "debs"))
    for folder in (
        "var/lib/dpkg/updates",
        "var/lib/apt/lists/partial",
        "var/cache/apt/archives/partial",
        "var/log/apt",
    ):
        (root / folder).mkdir(parents=True)
    shop.write("root/var/lib/dpkg/status", "")
    shop.write("root/etc/os-release", "ID=debian")
    shop.write("root/etc/apt/sources.list", f"deb [trusted=yes] file:{shop / 'debs'} ./")
    settings = f'Dir "{root}"; Dir::State::status "{root}/var/lib/dpkg/status"; DPkg::Options {{"--root={root}"; "--log=/dev/null";}};'
    shop.env["APT_CONFIG"] = shop.write("apt.conf", settings)
    shop.must("sh", "-c", "apt-get update && apt-get install -y app")
    repair(shop, "root", "libcore.so.1", how, ["chroot", root, "/usr/bin/app"], "--root", root, "/usr/bin/app")


@both_ways
def test_dnf(shop, how):
    needs("dnf", "rpmbuild", "createrepo_c", installable=False)
    root = shop.make_root()
    system_files(shop, "usr/lib64")
    for name, path in (("core", "/usr/lib64/libcore.so.1"), ("app", "/usr/bin/app")):
        head = f"Name: {name}\nVersion: 1\nRelease: 1\nSummary: -\nLicense: MIT\nAutoReqProv: no\n%description\n"
        spec = shop.write(
            f"{name}.spec", f"{head}%install\ncp -a {shop / 'src' / name}/. %{{buildroot}}\n%files\n{path}\n"
        )
        shop.must("rpmbuild", "-bb", "--define", f"_rpmdir {shop / 'rpms'}", "--define", "_build_id_links none", spec)
    shop.must("createrepo_c", "rpms")
    shop.write("root/etc/os-release", "ID=fedora")
    shop.write("home/.rpmmacros", "%_dbpath /var/lib/rpm\n")
    options = f"--installroot={root} --releasever=1 --nogpgcheck --repofrompath=own,{shop / 'rpms'}"
    shop.write("bin/dnf", f'#!/bin/sh\nexec /usr/bin/dnf {options} "$@"', 0o755)
    shop.env["PATH"] = f"{shop / 'bin'}:{SYSTEM_PATH}"
    shop.must("sh", "-c", "dnf install -y app core")
    repair(shop, "root", "libcore.so.1", how, ["chroot", root, "/usr/bin/app"], "--root", root, "/usr/bin/app")
