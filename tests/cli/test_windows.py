"""Windows files, checked from Linux."""

import json

import pe
import pytest
import wine
from packing import targets_in, zip_of
from workshop import MAIN, needs_helper

KERNEL = {"KERNEL32.dll": ["ExitProcess"]}


def app_needing(shop, imports, path="app/app.exe", **more):
    return shop.write(path, pe.build(imports={**KERNEL, **imports}, program=True, **more))


def drive(shop):
    """A drive C: whose System32 has next to nothing."""
    shop.write("c/Windows/System32/kernel32.dll", pe.build(["ExitProcess"]))
    return "--root", "c"


def python(shop, home="py", version="312"):
    shop.write(f"{home}/python{version}.dll", pe.build(["Py_Main"]))
    shop.write(f"{home}/Lib/os.py", "")
    return app_needing(shop, {f"python{version}.dll": ["Py_Main"]}, f"{home}/python.exe")


def extension(shop, imports, home="py"):
    shop.write(f"{home}/Lib/site-packages/kit/__init__.py", "from . import _core\n")
    return shop.write(f"{home}/Lib/site-packages/kit/_core.pyd", pe.build(["PyInit__core"], imports))


def test_names_match_in_any_case_and_forwarders_are_followed(shop):
    app = app_needing(shop, {"BLAS.DLL": ["dgemm", 1], "api-ms-win-crt-heap-l1-1-0.dll": ["malloc"]})
    shop.write("app/blas.dll", pe.build({"dgemm": "kernels.2.dll.dgemm_fast"}))
    assert shop.check(app).has_only("library-not-found/absent")["library"] == "kernels.2.dll"
    shop.write("app/Kernels.2.dll", pe.build(["dgemm_fast"]))
    shop.check(app).is_healthy()
    assert wine.loaded_files(shop, app)


def test_a_delay_import_is_never_an_error_but_an_ordinary_one_is(shop):
    assert shop.check(app_needing(shop, {}, delayed={"late.dll": ["f"]})).is_healthy().notes[0].says("delay-loads")
    shop.check(app_needing(shop, {"late.dll": ["f"]})).has_only("library-not-found/absent")


@pytest.mark.pinned
@pytest.mark.parametrize(
    ("dll", "cause", "words"),
    [
        ("MSVCP140.dll", "vc-runtime", "winget install --exact --id Microsoft.VCRedist.2015+.x64"),
        ("ucrtbased.dll", "developer-runtime", "debug build"),
        ("MFPlat.DLL", "windows-feature", "Media Feature Pack"),
        ("nvcuda.dll", "driver", "NVIDIA"),
    ],
)
def test_a_dll_that_something_else_installs(shop, dll, cause, words):
    app_needing(shop, {dll: ["f"]}, "c/app/app.exe")
    shop.check("/app/app.exe", *drive(shop)).has_only(f"library-not-found/{cause}", says=words)


def test_without_the_drive_a_redistributable_is_only_named(shop):
    assert shop.check(app_needing(shop, {"MSVCP140.dll": ["f"]})).is_healthy().notes[0].kind.endswith("vc-runtime")


@pytest.mark.pinned
def test_a_missing_assembly_is_fatal_even_with_its_dll_beside_the_program(shop):
    app = app_needing(shop, {"codec.dll": ["f"]}, manifest=pe.manifest_for("Acme.Codecs"))
    shop.write("app/codec.dll", pe.build(["f"]))
    shop.check(app).has_only("library-not-found/manifest")
    shop.move("app/codec.dll", "app/Acme.Codecs/codec.dll")
    shop.write("app/Acme.Codecs/Acme.Codecs.manifest", '<assembly><file name="codec.dll"/></assembly>')
    assert shop.check(app).is_healthy().via_of("codec.dll") == "manifest"
    assert shop.doctor("bundle", app, "-o", "out").returncode == 0
    shop.check("out/app.exe").is_healthy()


@pytest.mark.pinned
def test_new_controls_need_a_manifest(shop):
    shop.check(app_needing(shop, {"COMCTL32.dll": ["TaskDialogIndirect"]})).has_only("undefined-symbol/manifest")


@pytest.mark.pinned
def test_an_older_copy_earlier_on_path(shop):
    app = app_needing(shop, {"codec.dll": ["new"]})
    shop.write("git/codec.dll", pe.build(["old"]))
    shop.write("good/codec.dll", pe.build(["old", "new"]))
    target = shop.check(app, "--env", f"PATH={shop / 'git'};{shop / 'good'}")
    target.has_only("undefined-symbol/shadowed", related="good/codec.dll", cured=True)
    assert not wine.loaded_files(shop, app, path=["git", "good"])
    assert wine.loaded_files(shop, app, path=["good", "git"])


@pytest.mark.parametrize(("version", "kinds"), [("37", []), ("312", ["library-not-found/environment-ignored"])])
def test_python_stopped_searching_path(shop, version, kinds):
    host = python(shop, version=version)
    extension(shop, {"codec.dll": ["f"]})
    shop.write("sdk/codec.dll", pe.build(["f"]))
    targets = targets_in(shop, "--import", "kit", "--host", host, "--env", f"PATH={shop / 'sdk'}")
    assert [kind for target in targets for kind in target.kinds] == kinds


def test_a_wheel_adds_its_own_folder_but_still_needs_the_dll(shop):
    python(shop)
    module = extension(shop, {"codec-1a2b.dll": ["f"]})
    shop.write("py/Lib/site-packages/kit/__init__.py", "os.add_dll_directory(join(here, os.pardir, 'kit.libs'))\n")
    bundled = shop.write("py/Lib/site-packages/kit.libs/codec-1a2b.dll", pe.build(["f"]))
    shop.check(module).is_healthy()
    bundled.unlink()
    shop.check(module).has_only("library-not-found/absent")


@pytest.mark.parametrize(("runtime", "kinds"), [((14, 29), ["runtime-conflict/cxx-runtime"]), ((14, 40), [])])
def test_an_older_cxx_runtime_beside_the_program(shop, runtime, kinds):
    app = app_needing(shop, {"msvcp140.dll": ["_Mtx_lock"]}, linker=(14, 42))
    shop.write("app/msvcp140.dll", pe.build(["_Mtx_lock"], version=runtime))
    assert shop.check(app).kinds == kinds


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (pe.build(["f"], machine="x86"), "library-not-found/wrong-architecture"),
        (pe.build(["f"], machine="arm64"), "bad-file/wrong-architecture"),
        (pe.build(["f"])[:0x300], "bad-file/truncated"),
        (pe.build(["g"]), "undefined-symbol/removed"),
    ],
    ids=["x86", "arm64", "truncated", "older"],
)
def test_a_dll_that_does_not_fit(shop, content, kind):
    app = app_needing(shop, {"codec.dll": ["f"]})
    shop.write("app/codec.dll", content)
    shop.check(app).has_only(kind)
    assert not wine.loaded_files(shop, app)


def test_windows_files_among_linux_files_are_variants(shop):
    app_needing(shop, {"gone.dll": ["f"]})
    assert shop.doctor("check", "app").returncode == 1
    shop.program("app/tool", MAIN)
    assert shop.doctor("check", "app").returncode == 0


@pytest.mark.parametrize(("machine", "folder"), [("arm64", "app"), ("x86", "app/site-packages")])
def test_a_launcher_for_another_processor_is_skipped_but_a_dll_is_not(shop, machine, folder):
    for name in ("one", "two", "three"):
        app_needing(shop, {"codec.dll": ["f"]}, f"{folder}/{name}.exe")
    app_needing(shop, {"codec.dll": ["f"]}, f"{folder}/launcher.exe", machine=machine)
    shop.write(f"{folder}/codec.dll", pe.build(["f"]))
    assert shop.doctor("check", "app").returncode == 0
    shop.write(f"{folder}/codec.dll", pe.build(["f"], machine=machine))
    assert shop.doctor("check", "app").returncode == 1


def test_node_packages_are_for_windows_only_with_its_node(shop):
    shop.write("node_modules/kit/package.json", '{"name": "kit", "version": "1.0.0"}')
    shop.write("node_modules/kit/kit.node", pe.build(["napi_register_module_v1"]))
    assert shop.doctor("check", "node_modules").returncode == 1
    app_needing(shop, {}, "node_modules/node/bin/node.exe")
    assert shop.doctor("check", "node_modules").returncode == 0


def test_a_wheel_and_a_policy(shop):
    module = pe.build(["PyInit__core"], {"python312.dll": ["f"], "api-ms-win-core-path-l1-1-0.dll": ["f"]})
    wheel = shop.write("kit-1-cp312-cp312-win_amd64.whl", zip_of({"kit/_core.pyd": module}))
    assert [target["verdict"] for target in targets_in(shop, wheel)] == ["needs-host"]
    assert targets_in(shop, wheel, "--policy", "windows-7")[0].kinds == ["policy-violation/minimum-os"]
    assert targets_in(shop, wheel, "--policy", "windows-10")[0].kinds == []


def test_requires_and_diff(shop):
    shop.write("old/codec.dll", pe.build(["f", "g"], {"vcruntime140.dll": ["memcpy"]}))
    shop.write("new/codec.dll", pe.build(["f"]))
    assert "2015+" in shop.doctor("requires", "old/codec.dll").stdout
    changes = json.loads(shop.doctor("diff", "old/codec.dll", "new/codec.dll", "--json").stdout)["changes"]
    assert [change["kind"] for change in changes] == ["dropped-exports"]


@pytest.mark.parametrize(
    "log",
    [
        'OSError: [WinError 126] Das Modul wurde nicht gefunden. Error loading "C:\\my py\\lib\\site-packages\\kit\\_core.pyd" or one',
        '  File "C:\\my py\\Lib\\site-packages\\kit\\__init__.py", line 1\nImportError: DLL load failed while importing _core: 找不到',
        "Error: The specified module could not be found.\r\n\\\\?\\C:\\my py\\Lib\\site-packages\\kit\\_core.pyd\r\n",
        "Could not find module 'C:\\\\my py\\\\Lib\\\\site-packages\\\\kit\\\\_core.pyd' (or one of its dependencies).",
    ],
    ids=["torch", "traceback", "node", "ctypes"],
)
def test_explain_names_the_dll_that_windows_does_not(shop, log):
    python(shop, "c/my py")
    extension(shop, {"codec.dll": ["f"]}, "c/my py")
    assert shop.report("explain", log, *drive(shop)).has_only("library-not-found/absent")["library"] == "codec.dll"
    elsewhere = shop.report("explain", log)
    assert (elsewhere["kind"], elsewhere.findings[0].says("libdoctor run")) == ("logged", False)


def real_program(shop, dll):
    """Built by a real linker, so that an edit meets real tables."""
    wine.prepare()
    shop.must(wine.MINGW, "-shared", "-x", "c", "-", "-o", shop.place(dll), input="int f(void) { return 0; }")
    source = "int f(void); int main(void) { return f(); }"
    shop.must(wine.MINGW, "-x", "c", "-", "-x", "none", dll, "-o", shop.place("app/app.exe"), input=source)
    return shop / "app/app.exe"


def test_a_bundle_runs_without_path(shop):
    app = real_program(shop, "sdk/codec.dll")
    late = app_needing(shop, {}, "app/late.exe", delayed={"extra.dll": ["f"]})
    shop.write("sdk/extra.dll", pe.build(["f"]))
    assert shop.doctor("bundle", app, "-o", "out").returncode == 1
    assert shop.doctor("bundle", app, late, "-o", "out", "--env", f"PATH={shop / 'sdk'}").returncode == 0
    assert {path.name for path in (shop / "out").glob("[!.]*")} == {"app.exe", "codec.dll", "late.exe", "extra.dll"}
    assert wine.loaded_files(shop, "out/app.exe")


def test_fix_renames_an_imported_dll(shop):
    needs_helper("pe")
    app = real_program(shop, "app/codec1.dll")
    shop.move("app/codec1.dll", "app/libcodec.dll")
    assert not wine.loaded_files(shop, app)
    assert shop.must_fix(app, "-o", "app/fixed.exe")["edits"] == ["link to libcodec.dll instead of codec1.dll"]
    assert wine.loaded_files(shop, "app/fixed.exe")


def test_fix_adds_a_manifest_but_refuses_a_signed_file(shop):
    needs_helper("pe")
    wine.prepare()
    source = "void TaskDialogIndirect(void); int main(int count) { if (count > 5) TaskDialogIndirect(); return 0; }"
    shop.must(wine.MINGW, "-w", "-x", "c", "-", "-lcomctl32", "-o", "app.exe", input=source)
    shop.must_fix("app.exe", "-o", "fixed.exe")
    assert wine.loaded_files(shop, "fixed.exe")
    signed = app_needing(shop, {"COMCTL32.dll": ["TaskDialogIndirect"]}, signed=True)
    assert "signed" in shop.report("fix", signed, "-o", "other.exe")["mending"]["obstacle"]
    assert not (shop / "other.exe").exists()
