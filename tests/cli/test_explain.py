"""Pasted errors and logs, and the manual."""

import pytest
from reports import Target, parse_report
from workshop import MUSL_LOADER, ORIGIN, calls, defines, needs

WRAPPERS = {
    "bare": "{error}",
    "python": 'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\nImportError: {error}\n',
    "luajit": "luajit: error loading module 'ext' from file '{path}':\n\t{error}\nstack traceback:\n\t[C]: in ?",
    "node": "node:internal/modules/cjs/loader:1651\n  return process.dlopen(module);\n\nError: {error}\n    at Module.load",
    "java": 'Exception in thread "main" java.lang.UnsatisfiedLinkError: {path}: {error}\n\tat java.base/jdk.Loader.load',
    "r": "Error: package or namespace load failed for ‘ext’ in dyn.load(file):\n unable to load shared object '{path}':\n  {error}",
    "ruby": "x.rb:1:in `require': {error} - {path} (LoadError)",
    "perl": "Can't load '{path}' for module Ext: {error} at DynaLoader.pm line 206.",
    "ci": "2026-01-05T10:00:01.5Z \x1b[31mOSError\x1b[0m: \x1b[1m{error}\x1b[0m\r\n2026-01-05T10:00:02Z done\r\n",
    "stamped": "[10:00:01] {error}\r\n",
    "json": '{{"log":"ImportError: {error}\\n","stream":"stderr"}}',
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_real_error_in_any_wrapping(shop, wrapper):
    path = shop.library("my dir/ext.so", calls("run", "rt_start"))
    shop.library("my dir/librt9.so", defines("rt_start"))
    log = WRAPPERS[wrapper].format(path=path, error=shop.run(shop.opener, path).stdout.strip())
    shop.report("explain", "-", input=log).has_only("undefined-symbol/missing-link", file="my dir/ext.so", cured=True)


@pytest.mark.parametrize("wrapper", ["luajit", "java", "r", "ruby", "perl"])
def test_the_wrapping_names_the_file_that_the_loader_does_not(shop, wrapper):
    path = shop.library("ext.so", calls("run", "f"), shop.library("deps/libdep.so", defines("f")))
    log = WRAPPERS[wrapper].format(path=path, error=shop.run(shop.opener, path).stdout.strip())
    shop.report("explain", log).has_only("library-not-found/off-path", file="ext.so")


@pytest.mark.parametrize("cc", ["gcc", "musl-gcc"])
def test_failures_at_the_start(shop, cc):
    needs(MUSL_LOADER)
    kit = shop.library("kit/libkit.so", defines("kit_a", "kit_b"), cc=cc)
    lost = shop.program("lost", calls("main", "kit_a"), kit, cc=cc)
    lacking = shop.program("kit/lacking", calls("main", "kit_b"), kit, ORIGIN, cc=cc)
    shop.library("kit/libkit.so", defines("kit_a"), cc=cc)
    log = shop.write("log.txt", "".join(f"noise\n{shop.run(program).stderr}" for program in (lost, lacking, lost)))
    targets = parse_report(shop.doctor("explain", log, "--json").stdout)["targets"]
    assert [Target(target).kinds for target in targets] == [
        ["library-not-found/off-path"],
        ["undefined-symbol/removed"],
    ]


def test_a_missing_version_and_a_bad_file(shop):
    app = shop.program(
        "app", calls("main", "f"), shop.library("libv.so", defines("f"), shop.versions("V2 { f; };")), ORIGIN
    )
    shop.library("libv.so", defines("f"), shop.versions("V1 { f; };"))
    shop.report("explain", shop.run(app).stderr).has_only("version-not-found/too-old", file="app")
    shop.write("libv.so", "INPUT(libv.so.1)" + " " * 99)
    shop.report("explain", shop.run(app).stderr).has_only("bad-file/linker-script")


@pytest.mark.parametrize(
    ("text", "kind", "says"),
    [
        (
            "ImportError: /far/libstdc++.so.6: version `GLIBCXX_3.4.29' not found (required by /far/a.so)",
            "version-not-found/unknown",
            "GCC 11.1",
        ),
        (
            "./far: /lib64/libc.so.6: version ‘GLIBC_2.34’ not found (required by ./far)",
            "version-not-found/unknown",
            "Ubuntu 22.04",
        ),
        (
            "OSError: /far/a.so: undefined symbol: _ZN3c104stopERKSs",
            "undefined-symbol/unknown",
            "c10::stop(std::string const&)",
        ),
        ("Error relocating /far/a.so: __sprintf_chk: symbol not found", "undefined-symbol/unknown", "__sprintf_chk"),
        (
            "/far/app: error while loading shared libraries: libcuda.so.1: cannot open shared object file: No such file",
            "library-not-found/driver",
            "--gpus",
        ),
        (
            "OSError: /far/libgomp.so.1: cannot allocate memory in static TLS block",
            "not-loadable/static-tls",
            "libgomp",
        ),
        (
            "bash: /far/run.sh: /bin/sh^M: bad interpreter: No such file or directory",
            "interpreter-not-found/unknown",
            "run.sh",
        ),
    ],
)
def test_what_the_text_alone_proves(shop, text, kind, says):
    target = shop.report("explain", text)
    target.has_only(kind, says=says, cured=False)
    assert (target["kind"], "not on this system" in target["remarks"][0]) == ("logged", True)


@pytest.mark.pinned
def test_a_failure_that_cannot_be_reproduced(shop):
    path = shop.library("ext.so", "void once_upon_a_time(void) __attribute__((weak)); void *used = once_upon_a_time;")
    target = shop.report("explain", f"{path}: undefined symbol: once_upon_a_time")
    target.has_only("undefined-symbol/unknown", says=["once_upon_a_time", "libdoctor run"])
    assert (target.status, "does not occur here" in target["remarks"][0]) == (1, True)


@pytest.mark.parametrize("text", ["all tests passed", "no-such-cause", ""])
def test_text_without_a_failure_is_status_2(shop, text):
    assert shop.doctor("explain", text).returncode == 2


@pytest.mark.parametrize(
    "words",
    [
        ["missing-link"],
        ["undefined-symbol:", "missing-link"],
        ["[undefined-symbol: missing-link]"],
        ["undefined-symbol"],
    ],
)
def test_the_manual(shop, words):
    done = shop.doctor("explain", *words)
    assert (done.returncode, "undefined-symbol: missing-link\n" in done.stdout, "--as-needed" in done.stdout) == (
        0,
        True,
        True,
    )


def test_a_cause_that_two_codes_share(shop):
    entries = parse_report(shop.doctor("explain", "shadowed", "--json").stdout)["manual"]
    assert [entry["code"] for entry in entries] == ["version-not-found", "undefined-symbol", "duplicate-library"]
    assert "runpath-not-inherited" in shop.doctor("explain", input="").stdout
