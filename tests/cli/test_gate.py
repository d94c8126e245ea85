"""Directories in CI: policies, baselines, configuration and output formats."""

import json
import os
import shutil
from xml.etree import ElementTree

import pytest
from mac import Mac
from reports import CHECKOUT, parse_report
from workshop import LIBDOCTOR, MAIN, ORIGIN, calls, defines, runpath

SAMPLES = CHECKOUT / "tests/samples"


@pytest.fixture
def tree(shop):
    """With the two faults that the samples list."""
    shop.program("tree/bin/app", calls("main", "gone"), shop.library("libgone.so", defines("gone")))
    shop.remove("libgone.so")
    shop.library("tree/lib/libopen ends.so", calls("use", "nowhere_at_all"))
    shop.library("tree/lib/libfine.so", defines("fine"))
    return "tree/"


@pytest.mark.threaded
def test_a_shared_fault_is_shown_once_with_its_count(shop, tree):
    for number in range(30):
        shop.copy("tree/bin/app", f"tree/bin/app{number}")
    text = shop.doctor(tree).stdout
    assert (text.count("[library-not-found"), "31 files" in text, "libfine" in text) == (1, True, False)


@pytest.mark.threaded
@pytest.mark.parametrize("form", ["text", "json", "jsonl", "sarif", "junit", "github", "dot", "html"])
def test_every_format_is_the_same_whatever_the_jobs(shop, tree, form):
    one, many = (shop.doctor("check", tree, "--format", form, "--jobs", jobs) for jobs in ("1", "8"))
    assert (one.returncode, one.stdout, "libgone.so" in one.stdout) == (1, many.stdout, True)


def test_odd_names_stay_text_in_every_format(shop):
    odd = os.fsdecode(b"<script>&\"'%,\n::error::\x1b\xff\\")
    shop.library(f"tree/{odd}.so", calls("use", "nowhere_at_all"))
    said = {
        form: shop.doctor("tree/", "--format", form).stdout
        for form in ("jsonl", "sarif", "junit", "github", "dot", "html")
    }
    assert [json.loads(line)["verdict"] for line in said["jsonl"].splitlines()] == ["fails"]
    result = json.loads(said["sarif"])["runs"][0]["results"][0]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].startswith("tree/%3Cscript%3E")
    assert "<script>" in ElementTree.fromstring(said["junit"]).find("*/testcase/failure").text
    assert [line.split(" ")[0] for line in said["github"].splitlines()] == ["::error"]
    assert '&\\"' in said["dot"] and "<script" not in said["html"] and "\x1b" not in "".join(said.values())


def test_the_graph_marks_the_way_to_the_fault(shop):
    middle = shop.library("libmiddle.so", "", shop.library("libgone.so", ""))
    shop.program("app", MAIN, middle, shop.library("libside.so", ""), ORIGIN, "-Wl,-rpath-link,.")
    shop.remove("libgone.so")
    marked = [line for line in shop.doctor("./app", "--format", "dot").stdout.splitlines() if "penwidth" in line]
    assert (len(marked), any("libside" in line for line in marked)) == (2, False)
    assert shop.doctor("./app", "--format", "html").stdout.count('<path class="way"') == 2


def test_why_on_a_directory(shop, tree):
    assert shop.doctor("why", tree, "libgone.so").stdout == "tree/bin/app needs libgone.so: not found\n"
    assert shop.doctor("why", tree, "fine").stdout == "tree/lib/libfine.so defines fine\n"


def test_a_baseline_moves_with_the_tree_and_tells_what_is_gone(shop, tree):
    assert shop.doctor(tree, "--write-baseline", "known").returncode == 0
    assert (shop / "known").read_text() == (SAMPLES / "baseline-1.txt").read_text()
    shop.move("tree", "far/away")
    assert shop.doctor("far/away", "--baseline", SAMPLES / "baseline-1.txt").returncode == 0
    shop.write("edited", b"\xef\xbb\xbf" + (shop / "known").read_bytes().replace(b"\n", b" \r\n\r\n"))
    shop.remove("far/away/bin")
    done = shop.doctor("far/away", "--baseline", "edited", "--json")
    assert (done.returncode, parse_report(done.stdout)["stale_baseline_entries"]) == (
        0,
        ["bin/app library-not-found absent libgone.so -"],
    )
    shop.library("far/away/lib/libopen ends.so", calls("use", "nowhere_at_all", "one_more"))
    assert shop.doctor("far/away", "--baseline", "known").returncode == 1


def test_a_baseline_that_is_written_again_keeps_its_mode(shop, tree):
    shop.write("known", "").chmod(0o660)
    assert shop.doctor(tree, "--write-baseline", "known").returncode == 0
    assert ((shop / "known").read_text() != "", (shop / "known").stat().st_mode & 0o777) == (True, 0o660)


@pytest.mark.parametrize("text", ["", "libdoctor-baseline 2\n", "libdoctor-baseline 1\ntoo few\n"])
def test_a_bad_baseline_is_status_2(shop, text):
    assert shop.doctor("sh", "--baseline", shop.write("known", text)).returncode == 2


@pytest.mark.parametrize("dress", [lambda text: text, lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")])
def test_the_configuration(shop, tree, dress):
    shop.write("libdoctor.toml", dress((SAMPLES / "config-1.toml").read_bytes()))
    assert shop.doctor(tree).returncode == 0
    shop.library("tree/lib/libloose.so", "", runpath("."))
    assert [shop.doctor(tree, *flags).returncode for flags in ([], ["--fail-on", "error"])] == [1, 0]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('\nfail_on = "error"', 'line 2: "fail_on" is unknown here. Did you mean "fail-on"'),
        ('[[ignore]]\ncode = "underlinkd"', '"underlinked"'),
        ("[[ignore]]", "every finding"),
        ("policy = 3", "string"),
        ("policy = ", "line 1"),
        ('policy = "manylinux_9"', "not a known policy"),
    ],
)
def test_a_bad_configuration_is_status_2(shop, text, says):
    done = shop.doctor("sh", "--config", shop.write("other.toml", text))
    assert (done.returncode, says in done.stderr) == (2, True), done.stderr


def test_a_policy_names_the_very_symbols(shop):
    shop.library("libnew.so", calls("use", "getpid", "gettid"))
    for flags in (
        ["--policy", "manylinux2014"],
        ["--policy", "manylinux_2_28_x86_64"],
        ["--max-version", "GLIBC_2.29"],
    ):
        target = shop.report("check", "./libnew.so", *flags)
        assert (target.status, target["verdict"], target.has_only("policy-violation/symbol-version").symbols) == (
            1,
            "loads",
            ["gettid"],
        )
    shop.check("./libnew.so", "--policy", "manylinux_2_31", "--max-version", "GLIBC_2.30").is_healthy()


@pytest.mark.pinned
def test_a_policy_knows_what_ships(shop):
    policy = ["--policy", "manylinux_2_34"]
    shop.library("ext.so", calls("use", "f"), shop.library("libs/libf.so", defines("f")), runpath("$ORIGIN/libs"))
    shop.check("./ext.so", *policy).is_healthy()
    assert shop.report("check", "./ext.so", *policy, "--env", f"LD_LIBRARY_PATH={shop / 'libs'}").has_only(
        "policy-violation/external-library"
    ).symbols == ["f"]
    shop.library("ext.so", "", runpath("/home/ci/build"))
    shop.report("check", "./ext.so", *policy).has_only("policy-violation/build-path", says="/home/ci/build")
    assert shop.report("check", "./ext.so", "--policy", "musllinux_1_2").findings[0].says("libc.so.6")


@pytest.mark.pinned
def test_a_minimum_macos(shop):
    library = Mac(shop).dylib("libf.dylib", defines("f"), minimum="13.0")
    shop.report("check", library, "--policy", "macosx_12_0_arm64").has_only("policy-violation/minimum-os")
    shop.check(library, "--max-version", "macOS_13").is_healthy()


@pytest.mark.parametrize("mode", ["", "TEST"])
def test_the_cmake_module(shop, mode):
    shop.env["PATH"] += f":{os.path.dirname(shutil.which('cmake'))}:{os.path.dirname(LIBDOCTOR)}"
    shop.write("core.c", defines("core"))
    shop.write("top.c", calls("top", "core"))
    project = f"""cmake_minimum_required(VERSION 3.20)
        project(small C)
        enable_testing()
        include("{CHECKOUT}/cmake/LibdoctorCheck.cmake")
        add_library(core SHARED core.c)
        add_library(top SHARED top.c)
        add_dependencies(top core)
        libdoctor_check(TARGET top {mode} ARGS --fail-on warning)
    """
    for addition, passes in (("", False), ("target_link_libraries(top core)", True)):
        shop.write("CMakeLists.txt", project + addition)
        done = shop.run(
            "sh", "-c", "cmake -G Ninja -B out && cmake --build out && ctest --test-dir out --output-on-failure"
        )
        assert (done.returncode == 0, "missing-link" in done.stdout) == (passes, not passes), done.stdout + done.stderr


@pytest.mark.parametrize("addition", ["", "target_link_libraries(plugin editor)"])
def test_the_cmake_module_finds_a_modules_host(shop, addition):
    shop.env["PATH"] += f":{os.path.dirname(shutil.which('cmake'))}:{os.path.dirname(LIBDOCTOR)}"
    shop.write("editor.c", defines("main", "editor_api"))
    shop.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.20)
        project(small C)
        include("{CHECKOUT}/cmake/LibdoctorCheck.cmake")
        add_library(plugin MODULE plugin.c)
        libdoctor_check(TARGET plugin)
        add_library(other MODULE editor.c)
        libdoctor_check(TARGET other)
        add_executable(editor editor.c)
        set_target_properties(editor PROPERTIES ENABLE_EXPORTS ON)
        {addition}""",
    )
    shop.write("plugin.c", calls("start", "editor_api"))
    shop.must("sh", "-c", "cmake -G Ninja -B out && cmake --build out")
    shop.write("editor.c", defines("main"))
    assert "editor_api" in shop.run("cmake", "--build", "out", "--clean-first").stdout


@pytest.mark.parametrize("level", ["error", "warning", "never"])
def test_short_text_ends_as_the_full_report_does(shop, tree, level):
    """Short text is spared the work on what it does not show."""
    shop.library("tree/lib/libstray.so", "", runpath("/nowhere/at/all"), shop.library("tree/lib/libidle.so", ""))
    for target in (tree, "tree/lib/libfine.so", "tree/lib/libstray.so", "tree/bin/app"):
        short, long, data = (
            shop.doctor("check", target, "--fail-on", level, *more) for more in ([], ["-v"], ["--json"])
        )
        assert short.returncode == long.returncode == data.returncode != 2
        loud = [
            finding
            for each in parse_report(data.stdout)["targets"]
            for finding in each["findings"]
            if finding["severity"] != "note"
        ]
        assert all(f"[{finding['code']}" in short.stdout for finding in loud)
        assert bool(loud) == (target != "tree/lib/libfine.so")


def test_the_entries_of_an_excluded_file_are_not_called_stale(shop):
    shop.program("build/app")
    shop.library("build/libwork.so", calls("work", "helper"))
    shop.doctor("check", "build", "--write-baseline", "known.txt")
    assert "No longer" not in shop.doctor("check", "build", "--baseline", "known.txt", "--exclude", "libwork.so").stdout
    shop.library("build/libwork.so", "")
    assert "No longer" in shop.doctor("check", "build", "--baseline", "known.txt").stdout
