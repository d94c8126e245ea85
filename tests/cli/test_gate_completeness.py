"""Status 0 means that everything was looked at, and what was not is named with its true cause."""

import os
import re
import resource
import struct
import zipfile

import pytest
from reports import Target, parse_report
from workshop import IS_SANITIZED, calls, defines

WINDOWS_DLL = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I", 0x40) + b"PE\0\0".ljust(200, b"\0")
unsanitized = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs memory, descriptors and threads of its own")


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


def sweep(shop, *words):
    done = shop.doctor("check", *words, "--json")
    report = parse_report(done.stdout)
    findings = [finding for target in report["targets"] for finding in target["findings"]]
    passed_over = {(os.path.basename(each["path"]), each["kind"]) for each in report.get("not_checked", [])}
    return Target(report, findings=findings, exit=done.returncode, passed_over=passed_over)


def pack(shop, name, files):
    with zipfile.ZipFile(shop.place(name), "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)


@pytest.fixture
def fine(shop):
    return shop.library("dist/libfine.so", defines("fine")).read_bytes()


@unsanitized
@pytest.mark.parametrize("descriptors", [4, 5, 6, 8])
def test_few_descriptors_drop_no_file(shop, fine, descriptors):
    for number in range(499):
        shop.write(f"dist/lib{number}.so", fine)
    done = shop.doctor("check", "dist", "--jobs", "8", **limited(resource.RLIMIT_NOFILE, descriptors))
    assert (done.returncode, "500 load" in done.stdout, "open files" in done.stderr) in [
        (0, True, False),
        (2, False, True),
    ]


@unsanitized
def test_too_little_memory_is_called_so(shop, fine):
    os.truncate(shop / "dist/libfine.so", 900 << 20)
    for target in ("dist", "dist/libfine.so"):
        done = shop.doctor("check", target, **limited(resource.RLIMIT_AS, 600 << 20))
        assert (done.returncode, "memory" in done.stderr) == (2, True), done


@unsanitized
def test_neighbours_that_do_not_fit_into_memory_are_not_read_for_each_target(shop):
    for number in range(8):
        os.truncate(shop.library(f"far/libbig{number}.so", defines(f"big{number}")), 100 << 20)
    shop.library("far/libwanted.so", defines("wanted"))
    broken = shop.library("libbroken.so", calls("f", "wanted")).read_bytes()
    for number in range(50):
        shop.write(f"tree/a/b/lib{number}.so", broken)
    log = shop.use_strace("-f", "-e", "trace=%file", "-e", "status=successful")
    targets = shop.sweep("tree", "--search", "far", **limited(resource.RLIMIT_AS, 1600 << 20))
    assert {tuple(each.kinds) for each in targets.values()} == {("undefined-symbol/missing-link",)}
    assert 0 < len(re.findall(r'open.*libbig0\.so"', log.read_text())) < 15


@unsanitized
def test_without_threads_it_goes_on_with_one(shop, fine):
    for number in range(39):
        shop.write(f"dist/lib{number}.so", fine)
    log = shop.use_strace("-e", "inject=clone,clone3:error=EAGAIN")
    done = shop.doctor("check", "dist", "--jobs", "8")
    assert (done.returncode, "40 load" in done.stdout, "INJECTED" in log.read_text()) == (0, True, True)


@pytest.mark.pinned
def test_a_path_that_is_too_long(shop, fine):
    shop.must(
        "sh",
        "-ec",
        'cd dist; for i in $(seq 21); do mkdir "$0"; cd -P "$0"; done; cp "$1" .',
        "d" * 200,
        shop / "dist/libfine.so",
    )
    seen = sweep(shop, "dist")
    seen.has_only("bad-file/unreadable", says="name too long")
    assert seen["exit"] == 1
    shop.pin("check", "dist")
    shop.texts = [shop.texts[0].replace("d" * 200, "d")]
    shop.must("rm", "-r", "dist")


@pytest.mark.parametrize("mode", [0o000, 0o444])
def test_a_closed_folder(shop, fine, mode):
    shop.write("dist/closed/libinner.so", fine).parent.chmod(mode)
    shop.give_up_roots_rights()
    seen = sweep(shop, "dist")
    (shop / "dist/closed").chmod(0o755)
    assert (seen["exit"], seen.has_only("bad-file/permission").says("Docker")) == (1, False)


def test_archives_and_windows_files_in_a_directory_are_named(shop, fine):
    pack(shop, "dist/app.whl", {"libfine.so": fine})
    shop.write("dist/fine.dll", WINDOWS_DLL)
    shop.must("gzip", shop.write("dist/page.1", "text"))
    seen = sweep(shop, "dist")
    assert (seen["exit"], seen["passed_over"]) == (0, {("app.whl", "archive"), ("fine.dll", "windows")})
    assert sweep(shop, "dist", "dist/app.whl")["passed_over"] == {("fine.dll", "windows")}
    for form in ("text", "junit"):
        done = shop.doctor("check", "dist", "--format", form)
        assert "1 archive (" in done.stdout + done.stderr


def test_an_archive_without_native_code_stops_no_other(shop):
    pack(shop, "pure.jar", {"A.class": b"x"})
    pack(shop, "native.jar", {"libbad.so": shop.library("libbad.so", calls("bad", "nowhere")).read_bytes()})
    shop.remove("libbad.so")
    seen = sweep(shop, "pure.jar", "native.jar")
    assert (seen["exit"], seen.kinds) == (1, ["undefined-symbol/unknown"])
    assert shop.doctor("check", "pure.jar").returncode == 2


def test_android_libraries_are_not_for_this_loader(shop, fine):
    log = shop.library("stub/libphonelog.so", defines("print"), "-nostdlib")
    native = shop.library("stub/libnative.so", calls("JNI_OnLoad", "print"), "-nostdlib", log).read_bytes()
    shop.remove("stub")
    pack(shop, "app.apk", {"AndroidManifest.xml": b"", "lib/x86_64/libnative.so": native})
    seen = sweep(shop, "app.apk")
    assert seen["exit"] == 1 and seen.findings[0].says("which is not in the app for x86_64")

    pack(shop, "app.zip", {"lib/x86_64/libnative.so": native})
    sweep(shop, "app.zip").has_only("library-not-found/absent")


@pytest.mark.parametrize(
    ("limit", "status"),
    [("GLIBC_2.17", 1), ("glibc_2.17", 1), ("Glibc_2.99", 0), ("GLBC_2.17", 2), ("GLIBC2.17", 2), ("GLIBCXX_3.4", 0)]
    + [("dicelib_1", 1), ("DICELIB_2", 0), ("DICLIB_1", 2), ("UNRELATED_1", 0)],
)
def test_no_spelling_switches_a_version_limit_off(shop, limit, status):
    dice = shop.library("system/libdice.so", defines("roll"), shop.versions("DICELIB_2 { roll; };"))
    shop.program("dist/app", calls("main", "roll"), dice)
    shop.env["LD_LIBRARY_PATH"] = dice.parent
    assert shop.doctor("check", "dist/app", "--max-version", limit).returncode == status


@pytest.mark.parametrize(("key", "says"), [("fail_on", 'mean "fail-on"'), ("colour", "The known ones are")])
def test_an_unknown_key_gets_only_a_near_suggestion(shop, fine, key, says):
    shop.write("libdoctor.toml", f'{key} = "warning"')
    done = shop.doctor("check", "dist")
    assert (done.returncode, says in done.stderr) == (2, True), done.stderr


@pytest.fixture
def broken(shop, fine):
    return shop.library("dist/tests/data/libbad.so", calls("bad", "nowhere"))


@pytest.mark.parametrize(
    ("pattern", "is_excluded"),
    [(each, True) for each in ("libbad.so", "*bad*", "tests", "tests/", "./dist/tests", "tests/*", "data/lib*.so")]
    + [(each, False) for each in ("bad.so", "test", "dist/data", "pytest*")],
)
def test_what_is_excluded_is_counted(shop, broken, pattern, is_excluded):
    expected = (0, {("libbad.so", "excluded")}) if is_excluded else (1, set())
    seen = sweep(shop, "dist", "--exclude", pattern)
    assert (seen["exit"], seen["passed_over"]) == expected
    shop.write("libdoctor.toml", f'exclude = ["{pattern}"]')
    assert sweep(shop, "dist")["passed_over"] == expected[1]


def test_excluding_in_archives_and_among_named_files(shop, fine, broken):
    pack(shop, "app.zip", {"libfine.so": fine, "tests/libbad.so": broken.read_bytes()})
    for targets in (["app.zip"], [broken, "dist/libfine.so"]):
        assert [sweep(shop, *targets, *words)["exit"] for words in ([], ["--exclude", "libbad.*"])] == [1, 0]
        assert shop.doctor("check", *targets, "--exclude", "*").returncode == 2


@pytest.mark.parametrize(
    ("path", "evidence", "kind"),
    [
        ("ext.so.orig", "ext.so", "backup"),
        ("ext.so.orig.2", "ext.so", "backup"),
        ("orig.libext.so", "libext.so", "backup"),
        ("CMakeFiles/3.30/probe.so", "CMakeCache.txt", "scratch"),
    ],
)
def test_leftovers_are_passed_over_only_on_evidence(shop, fine, broken, path, evidence, kind):
    shop.move(broken, f"dist/{path}")
    assert sweep(shop, "dist")["exit"] == 1
    shop.write(f"dist/{evidence}", fine if kind == "backup" else "")
    seen = sweep(shop, "dist")
    assert (seen["exit"], seen["passed_over"]) == (0, {(os.path.basename(path), kind)})
    assert sweep(shop, f"dist/{path}")["exit"] == 1
