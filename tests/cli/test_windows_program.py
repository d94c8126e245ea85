"""libdoctor.exe under Wine, from the zip in $LIBDOCTOR_DIST. It must say what the Linux program says."""

import json
import os
import re
import zipfile
from pathlib import Path

import pe
import pytest
import wine
from dll_graphs import write_graph
from packing import tar_of, zip_of
from workshop import GLIBC_LOADER, ORIGIN, VERSION, calls, defines, needs, seeds

ZIP = Path(os.environ.get("LIBDOCTOR_DIST", "/nowhere")).resolve() / f"libdoctor-{VERSION}-windows-x86_64.zip"
pytestmark = pytest.mark.skipif(not ZIP.exists(), reason="needs LIBDOCTOR_DIST with the zip for Windows")


@pytest.fixture(scope="session")
def exe(tmp_path_factory):
    top = tmp_path_factory.mktemp("unpacked")
    zipfile.ZipFile(ZIP).extractall(top)
    return next(top.rglob("libdoctor.exe"))


def summary_of(text):
    def plain(path):
        return re.sub(r"^Z:", "", path).replace("\\", "/")

    targets = json.loads(text)["targets"]
    return [
        (target["verdict"], [(each["code"], each.get("cause"), plain(each["file"])) for each in target["findings"]])
        for target in targets
    ]


def agreed(shop, exe, *words):
    on_windows = wine.run(shop, exe, "check", "--json", *words)
    on_linux = shop.doctor("check", "--json", *words)
    assert on_windows.returncode == on_linux.returncode, on_windows.stderr
    assert summary_of(on_windows.stdout) == summary_of(on_linux.stdout)
    return [code for _, findings in summary_of(on_windows.stdout) for code, _, _ in findings]


def test_it_needs_only_the_dlls_of_windows(shop, exe):
    target = shop.check(exe, "--clean-env", "--policy", "windows-10").is_healthy()
    assert ({each["via"] for each in target["objects"][1:]}, target.notes) == ({"system"}, [])


@pytest.mark.parametrize("seed", seeds(6))
def test_a_tree_of_dlls(shop, exe, seed):
    host = write_graph(shop, seed)
    agreed(shop, exe, "module", "--host", host.relative_to(shop.dir))


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz"])
def test_a_linux_root_and_its_image(shop, exe, compression):
    shop.copy(GLIBC_LOADER, "root" + GLIBC_LOADER)
    shop.copy("/lib/x86_64-linux-gnu/libc.so.6", "root/lib/x86_64-linux-gnu/libc.so.6")
    shop.program("root/opt/app", calls("main", "f"), shop.library("root/opt/libkit.so", defines("f")), ORIGIN)
    shop.library("root/opt/libkit.so", defines("g"))
    assert "undefined-symbol" in agreed(shop, exe, "--root", "root", "/opt")
    shop.write("kit.tar", tar_of({"lib/libkit.so": (shop / "root/opt/libkit.so").read_bytes()[:999]}, compression))
    assert agreed(shop, exe, "--root", "root", "kit.tar") == ["bad-file"]


def test_a_signed_tree_for_macos(shop, exe):
    needs("clang", "ld64.lld-19")
    shop.must("clang", "-target", "arm64-apple-macos12", "-c", "-x", "c", "-", "-o", "f.o", input=defines("f"))
    for name in ("whole", "edited"):
        output = shop.place(f"mac/lib{name}.dylib")
        shop.must(
            "ld64.lld-19", "-arch", "arm64", "-platform_version", "macos", "12", "12", "-dylib", "f.o", "-o", output
        )
    shop.patch("mac/libedited.dylib", 5000, b"changed")
    assert "not-loadable" in agreed(shop, exe, "mac")


def broken_python(shop, home):
    """Returns the module that lacks a DLL."""
    shop.write(f"{home}/python.exe", pe.build(imports={"python312.dll": ["Py_Main"]}, program=True))
    shop.write(f"{home}/python312.dll", pe.build(["Py_Main"]))
    shop.write(f"{home}/Lib/site-packages/kit/__init__.py", "from . import _core\n")
    return shop.write(f"{home}/Lib/site-packages/kit/_core.pyd", pe.build(["PyInit__core"], {"codec.dll": ["f"]}))


def test_a_python_that_only_the_registry_knows(shop, exe):
    module = broken_python(shop, "Python312")
    key = r"HKCU\Software\Python"
    try:
        folder = wine.spelled(shop / "Python312")
        assert (
            wine.run(shop, "reg", "add", key + r"\PythonCore\3.12\InstallPath", "/ve", "/d", folder, "/f").returncode
            == 0
        )
        done = wine.run(shop, exe, "kit", "--json")
    finally:
        wine.run(shop, "reg", "delete", key, "/f")
    assert json.loads(done.stdout)["targets"][0]["findings"][0]["file"] == wine.spelled(module)


def test_a_program_on_a_network_share(shop, exe):
    shop.write("share/app/app.exe", pe.build(imports={"codec.dll": ["f"], "gone.dll": ["f"]}, program=True))
    shop.write("share/app/codec.dll", pe.build(["f"]))
    wine.prepare()
    server = wine.HOME / "prefix/dosdevices/unc/server"
    server.parent.mkdir(exist_ok=True)
    server.symlink_to(shop.dir)
    try:
        done = wine.run(shop, exe, "check", "--json", r"\\server\share\app\app.exe")
    finally:
        server.unlink()
    [finding] = json.loads(done.stdout)["targets"][0]["findings"]
    assert (finding["file"], finding["library"]) == (r"\\server\share\app\app.exe", "gone.dll")


def test_a_known_dll_is_not_taken_from_beside_the_program(shop, exe):
    shop.write("app/app.exe", pe.build(imports={"winmm.dll": ["timeGetTime"]}, program=True))
    shop.write("app/winmm.dll", pe.build(["other"]))
    key = r"HKLM\System\CurrentControlSet\Control\Session Manager\KnownDLLs"
    assert wine.run(shop, exe, "check", r"app\app.exe").returncode == 1
    try:
        assert wine.run(shop, "reg", "add", key, "/v", "winmm", "/d", "winmm.dll", "/f").returncode == 0
        done = wine.run(shop, exe, "check", r"app\app.exe")
    finally:
        wine.run(shop, "reg", "delete", key, "/v", "winmm", "/f")
    assert done.returncode == 0, done.stdout


def test_a_python_in_an_odd_folder(shop, exe):
    home = "Zoë's env"
    module = broken_python(shop, home)
    done = wine.run(shop, exe, "kit", "--json", path=[home])
    finding = json.loads(done.stdout)["targets"][0]["findings"][0]
    assert (done.returncode, finding["file"], finding["library"]) == (1, wine.spelled(module), "codec.dll")
    checkup = wine.run(shop, exe, env={"VIRTUAL_ENV": wine.spelled(shop / home)})
    assert (checkup.returncode, "codec.dll" in checkup.stdout) == (1, True), checkup
    message = f'[WinError 126] Error loading "{wine.spelled(module)}" or one of its dependencies.'
    assert "codec.dll" in wine.run(shop, exe, "explain", message).stdout


def test_threads_that_wait_for_each_other_wake_up(shop, exe):
    for number in range(12):
        shop.write(f"a/b/c/m{number}.pyd", pe.build([f"PyInit_m{number}"], {"codec.dll": ["f"]}))
    assert {wine.run(shop, exe, "check", "--jobs", "4", "a").returncode for _ in range(60)} == {1}


def test_the_other_commands(shop, exe):
    shop.write("app/app.exe", pe.build(imports={"codec.dll": ["f"], "VERSION.dll": ["VerQueryValueW"]}, program=True))
    shop.write("sdk/codec.dll", pe.build(["f"]))
    shop.write("kit.zip", zip_of({"zoë/codec.dll": pe.build(["f"])}))

    def said(*words):
        done = wine.run(shop, exe, *words, path=["sdk"])
        assert done.returncode == 0, done
        return done.stdout

    assert r"C:\windows\system32\version.dll" in said("tree", r"app\*.exe").replace("System32", "system32")
    assert "PATH" in said("why", wine.spelled(shop / "app/app.exe"), "codec.dll")
    assert "codec.dll" in said("requires", r"app\app.exe")
    assert "zoë" in said("check", "kit.zip")
    for _ in range(2):
        said("bundle", r"app\app.exe", "--output", "my out")
    assert wine.loaded_files(shop, "my out/app.exe")
    said("diff", r"sdk\codec.dll", r"my out\codec.dll")
    for words in (["run", "--", "app"], ["check", "--pid", "1"]):
        done = wine.run(shop, exe, *words)
        assert (done.returncode, "only on Linux" in done.stderr) == (2, True)
