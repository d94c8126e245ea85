"""The package records say which files must be there, whether or not anything links to them."""

import os
import sqlite3
import struct

import pe
import pytest
from installing import conda_install, dpkg_checksums, dpkg_install, extension, pip_install, venv
from mac import Mac
from workshop import calls, defines

PLUGIN = "usr/lib/security/pam_unix.so"
DAMAGES = {
    "deleted": lambda shop, path: path.unlink(),
    "empty": lambda shop, path: path.write_bytes(b""),
    "text": lambda shop, path: path.write_text("<html>Not found</html>"),
    "for ARM": lambda shop, path: shop.patch(path, 18, b"\xb7\0"),
    "for macOS": lambda shop, path: Mac(shop).dylib(path, defines("f")),
    "no entry point": lambda shop, path: shop.library(path, "int data;"),
}


@pytest.fixture
def root(shop):
    root = shop.make_root()
    shop.library(f"root/{PLUGIN}", defines("pam_sm_authenticate"))
    shop.library("root/usr/lib/security/pam_permit.so", defines("pam_sm_authenticate"))
    dpkg_install(shop, "pam-modules", "usr/lib")
    dpkg_checksums(shop, "pam-modules")
    return root


def errors(shop, *words):
    return [finding for target in shop.sweep(*words).values() for finding in target.findings]


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_a_damaged_plugin_of_a_system_package(shop, root, damage):
    assert errors(shop, "/usr", "--root", root) == []
    damage(shop, root / PLUGIN)
    first = errors(shop, "/usr", "--root", root)[0]
    assert (first["file"], "--reinstall pam-modules" in first.first_command) == (f"/{PLUGIN}", True)


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_a_damaged_extension_of_a_wheel(shop, damage):
    site = venv(shop)
    module = extension(shop, f"{site}/kit/_fast.abi3.so")
    shop.write(f"{site}/kit/__init__.py", "FAST = len('x')\nif FAST:\n    from . import _fast\n")
    pip_install(shop, site, "kit")
    damage(shop, module)
    assert shop.run("venv/bin/python", "-c", "import kit").returncode == 1
    for words in (["venv"], ["--import", "kit", "--host", "venv/bin/python"]):
        first = errors(shop, *words)[0]
        assert (first.says("_fast.abi3.so"), "--force-reinstall" in first.first_command) == (True, True)


def test_a_file_that_has_changed_and_still_loads_is_a_note(shop):
    site = venv(shop)
    module = extension(shop, f"{site}/kit/_fast.so")
    pip_install(shop, site, "kit")
    shop.must("strip", module)
    os.utime(module, (2**32, 2**32))
    done = shop.doctor("check", "venv", "--fail-on", "warning", "-v")
    assert (done.returncode, "has changed since it was installed" in done.stdout) == (0, True)


def test_an_intact_file_is_never_damaged(shop):
    site = venv(shop)
    shop.write(f"{site}/kit/marker.so", "")
    shop.patch(shop.library(f"{site}/kit/sample.so", defines("f")), 18, b"\xb7\0")
    extension(shop, f"{site}/kit/_fast.so")
    pip_install(shop, site, "kit")
    assert errors(shop, "venv") == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("etc/dpkg/dpkg.cfg.d/lean", "path-exclude=/usr/lib/security/*\npath-include=*permit*\n"),
        ("var/lib/dpkg/diversions", f"/{PLUGIN}\n/usr/lib/pam_unix.old\n:\n"),
    ],
)
def test_what_dpkg_was_told_to_leave_out_or_divert_is_not_lost(shop, root, path, text):
    shop.move(root / PLUGIN, "root/usr/lib/pam_unix.old")
    shop.write(root / path, text)
    assert errors(shop, "/usr", "--root", root) == []
    shop.remove("root/usr/lib/security/pam_permit.so")
    assert [each["file"] for each in errors(shop, "/usr", "--root", root)] == ["/usr/lib/security/pam_permit.so"]


def test_a_distributions_dll_that_is_no_longer_one(shop, root):
    shop.write("root/usr/lib/wine/codec.dll", pe.build(["f"]))
    dpkg_install(shop, "wine", "usr/lib/wine")
    dpkg_checksums(shop, "wine")
    assert errors(shop, "/usr", "--root", root) == []
    shop.write("root/usr/lib/wine/codec.dll", "<html>Not found</html>")
    assert "--reinstall wine" in errors(shop, "/usr", "--root", root)[0].first_command


def test_a_replaced_library_is_the_cause_of_its_users_failure(shop, root):
    library = shop.library("root/usr/lib/libsql.so.0", defines("sql_open", "sql_new"))
    shop.program("root/usr/bin/app", calls("main", "sql_new"), library)
    dpkg_install(shop, "libsql0", "usr/lib/libsql.so.0")
    dpkg_checksums(shop, "libsql0")
    shop.library(library, defines("sql_open"))
    assert "--reinstall libsql0" in shop.check("/usr/bin/app", "--root", root).findings[0].first_command


@pytest.mark.pinned
def test_a_missing_requirement(shop):
    shop.library("env/lib/libkit.so", defines("kit"))
    conda_install(shop, "kit", "lib", requires=["arrays >=2"])
    shop.check("./env").has_only("package-damaged/missing-package", says="arrays")


@pytest.mark.parametrize(("source", "count"), [('const char *name = "arrays";', 1), ("", 0)])
def test_a_wheel_may_do_without_a_requirement_that_it_does_not_import(shop, source, count):
    site = venv(shop)
    shop.library(f"{site}/kit/_fast.so", source + defines("PyInit__fast"))
    pip_install(shop, site, "kit", requires=["arrays"])
    assert len(errors(shop, "venv")) == count


def test_a_wheel_for_another_system(shop):
    site = venv(shop)
    Mac(shop).dylib(f"{site}/kit/_fast.so", defines("PyInit__fast"))
    pip_install(shop, site, "kit")
    shop.write(f"{site}/kit-1.0.dist-info/WHEEL", "Tag: py3-none-any\n")
    assert errors(shop, "venv") == []
    shop.write(f"{site}/kit-1.0.dist-info/WHEEL", "Tag: cp311-cp311-macosx_11_0_arm64\n")
    assert [each.kind for each in errors(shop, "venv")] == ["package-damaged/platform"]


@pytest.mark.pinned
def test_a_program_that_has_lost_its_execute_bit(shop):
    shop.program("tools/libexec/cc1").chmod(0o644)
    shop.program("tools/samples/hello").chmod(0o644)
    assert [each.kind for each in errors(shop, "tools")] == ["not-loadable/permission"]
    shop.pin("./tools")


def test_one_script_from_elsewhere_does_not_move_an_environment(shop):
    venv(shop)
    for name, prefix in {"a": shop / "venv", "b": shop / "venv", "c": "/home/builder/env"}.items():
        shop.write(f"venv/bin/{name}", f"#!{prefix}/bin/python\n", 0o755)
    assert errors(shop, "venv") == []


def rpm_header(name, folder, file):
    index = data = b""
    for tag, text in ((1000, name), (1001, "1"), (1002, "2"), (1117, file), (1118, folder), (1116, "\0\0\0")):
        index += struct.pack(">4I", tag, 6, len(data), 1)
        data += text.encode() + b"\0"
    return struct.pack(">2I", len(index) // 16, len(data)) + index + data


def test_rpms_records_in_the_write_ahead_log(shop):
    root = shop.make_root()
    shop.library("root/usr/lib/libopen.so", calls("f", "nothing_has_this"))
    database = sqlite3.connect(shop.place("root/var/lib/rpm/rpmdb.sqlite"), isolation_level=None)
    database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE Packages(blob); PRAGMA wal_checkpoint(TRUNCATE)")
    database.execute("INSERT INTO Packages VALUES(?)", (rpm_header("open", "/usr/lib/", "libopen.so"),))
    assert shop.check("/usr/lib/libopen.so", "--root", root).findings[0]["package"]["name"] == "open"
    database.close()
