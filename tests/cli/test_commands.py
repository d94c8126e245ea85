"""The command line: targets, options, text and exit statuses."""

import os
import pty
import re
import subprocess

import pytest
from reports import parse_report
from workshop import LIBDOCTOR, MAIN, ORIGIN, calls, defines, needs, runpath


@pytest.fixture
def app(shop):
    base = shop.library("lib/libbase.so", defines("base", "shared"))
    left = shop.library("lib/libleft.so", calls("left", "base"), base, ORIGIN)
    right = shop.library("lib/libright.so", calls("right", "base") + defines("shared"), base, ORIGIN)
    shop.program("app", calls("main", "left", "right", "shared"), left, right, runpath("$ORIGIN/none", "$ORIGIN/lib"))
    return "./app"


def test_a_healthy_target_gets_one_line(shop, app):
    done = shop.doctor(app)
    assert (done.returncode, done.stdout, done.stderr) == (0, "ok: ./app loads (5 libraries)\n", "")
    assert shop.doctor("check", "-q", app).stdout == ""


@pytest.mark.parametrize("flags", [["-static"], ["-static-pie"]])
def test_a_static_program_is_said_to_be_static(shop, flags):
    shop.program("alone", MAIN, *flags)
    assert shop.starts("./alone").is_healthy()["kind"] == "static-program"
    assert "static" in shop.doctor("./alone").stdout


def test_a_bare_name_is_a_file_here_then_a_library_then_a_program(shop):
    assert shop.check("libm.so.6").is_healthy()["objects"][0]["via"] == "cache"
    assert shop.check("sh").is_healthy()["kind"] == "program"
    shop.library("libm.so.6", "")
    target = shop.check("libm.so.6")
    assert target["path"] == str(shop / "libm.so.6")
    assert "the loader would use" in target["remarks"][0]


def test_env_and_clean_env(shop):
    shop.program("app", calls("main", "f"), shop.library("lib/libf.so", defines("f")))
    setting = f"LD_LIBRARY_PATH={shop / 'lib'}"
    assert shop.check("--env", "LD_LIBRARY_PATH=/", "--env", setting, "./app").status == 0
    shop.env["LD_LIBRARY_PATH"] = shop / "lib"
    assert [
        shop.check("./app", *flags).status for flags in ([], ["--clean-env"], ["--env", setting, "--clean-env"])
    ] == [0, 1, 0]


def test_several_targets_and_fail_on(shop, app):
    done = shop.doctor("check", app, "./gone.so", "--format", "json")
    assert (done.returncode, parse_report(done.stdout)["summary"]["targets"]) == (1, 2)
    assert shop.doctor("./gone.so", "--fail-on", "never").returncode == 0
    warned = [app, "--env", "LD_PRELOAD=libgone.so"]
    assert [shop.doctor(*warned, "--fail-on", level).returncode for level in ("error", "warning")] == [0, 1]


@pytest.mark.parametrize(
    "words",
    [
        ["check"],
        ["why", "sh"],
        ["sh", "--nonsense"],
        ["sh", "--env", "X"],
        ["sh", "--format", "xml"],
        ["sh", "--root", "/no/such"],
        ["sh", "--host", "/no/such"],
        [""],
    ],
)
def test_bad_usage_is_status_2(shop, words):
    done = shop.doctor(*words)
    assert (done.returncode, done.stdout, done.stderr.startswith("libdoctor: ")) == (2, "", True)


def test_unwritable_output_is_status_2(shop):
    with open("/dev/full", "w") as full:
        assert shop.doctor("sh", capture_output=False, stdout=full, stderr=subprocess.DEVNULL).returncode == 2


@pytest.mark.parametrize("command", [[], ["check"], ["tree"], ["why"]])
def test_help_has_examples(shop, command):
    done = shop.doctor(*command, "--help")
    assert (done.returncode, "Examples:\n  libdoctor " in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("chek sh", "libdoctor check ..."),
        ("-v why sh", "libdoctor why --help"),
        ("why sh", "libdoctor why --help"),
        ("explain offpath", "Did you mean off-path?"),
    ],
)
def test_a_slip_gets_a_hint(shop, words, hint):
    assert hint in shop.doctor(*words.split()).stderr


def test_help_is_a_command_unless_it_is_a_file(shop):
    assert shop.doctor("help", "fix").stdout == shop.doctor("fix", "--help").stdout
    shop.report(shop.program("help").name).is_healthy()


def test_colour_only_on_a_terminal(shop):
    def on_terminal(*flags, **env):
        ours, theirs = pty.openpty()
        shop.doctor("sh", *flags, env=env, capture_output=False, stdout=theirs)
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal:
            return b"\x1b[" in terminal.read(4096)

    assert [on_terminal(), on_terminal(NO_COLOR="1"), on_terminal("--color", "never")] == [True, False, False]
    assert ["\x1b[" in shop.doctor("sh", *flags).stdout for flags in ([], ["--color", "always"])] == [False, True]


def test_tree_shows_rules_folds_repeats_and_marks_misses(shop, app):
    lines = shop.doctor("tree", app).stdout.replace(str(shop.dir), "").splitlines()
    assert lines[:4] == [
        "/app",
        "├── libleft.so => /lib/libleft.so [RUNPATH] +1",
        "│   └── libbase.so => /lib/libbase.so [RUNPATH] +1",
        "├── libright.so => /lib/libright.so [RUNPATH] +2",
    ]
    assert shop.doctor("tree", "-v", app).stdout.count("libbase.so =>") == 2
    shop.remove("lib/libbase.so")
    done = shop.doctor("tree", app)
    assert (done.returncode, "libbase.so => not found" in done.stdout) == (1, True)


def test_why_a_library(shop, app):
    first, second = shop.report("why", app, "libbase.so")["why"]["searches"]
    assert [os.path.basename(path) for path in first["chain"]] == ["app", "libleft.so"]
    assert (second["places"], second["path"]) == ([], first["path"])
    places = shop.report("why", app, "libleft")["why"]["searches"][0]["places"]
    assert [(place["via"], place["outcome"]) for place in places] == [("RUNPATH", "no such file"), ("RUNPATH", "found")]
    assert "RUNPATH of app" in shop.doctor("why", app, "libleft.so").stdout


@pytest.mark.parametrize("name", ["libpcre2-8", "pcre2-8", "libpcre2-8.so", "pcre2"])
def test_why_takes_a_short_name(shop, name):
    shop.library("libuser.so", "", shop.library("libpcre2-8.so.0", ""), ORIGIN)
    assert len(shop.report("why", "./libuser.so", name)["why"]["searches"]) == 1


def test_why_a_symbol(shop, app):
    answer = shop.report("why", app, "shared")["why"]
    assert [(os.path.basename(each["path"]), each["wins"]) for each in answer["providers"]] == [
        ("libright.so", True),
        ("libbase.so", False),
    ]
    assert [os.path.basename(use["from"]) for use in answer["uses"]] == ["app"]
    assert "Nothing that ./app loads" in shop.doctor("why", app, "unheard_of").stdout


def test_why_takes_a_cxx_name(shop):
    shop.library("libui.so", "namespace ui { void show(int) {} void show(char) {} void shown() {} }", cc="g++")
    providers = shop.report("why", "./libui.so", "ui::show")["why"]["providers"]
    assert sorted(each["symbol"]["demangled"] for each in providers) == ["ui::show(char)", "ui::show(int)"]


def test_absolute_links_stay_inside_a_root(shop):
    root = shop.make_root()
    shop.program("root/app", calls("main", "f"), shop.library("root/opt/libf.so", defines("f")))
    shop.link("root/lib/libf.so", "/opt/../../../opt/libf.so")
    assert shop.starts("/app", root=root).is_healthy().path_of("libf.so") == "/lib/libf.so"
    assert shop.check(root / "app", "--root", root)["path"] == "/app"
    shop.remove("root/lib/libf.so")
    shop.link("root/lib/libf.so", root / "opt/libf.so")
    shop.starts("/app", root=root).has_only("library-not-found/dangling-link")


def test_a_target_outside_the_root_is_judged_as_if_copied_in(shop, app):
    root = shop.make_root()
    shop.check(app, "--root", root).is_healthy()
    shop.program("maths", MAIN, "-lm")
    assert shop.check("./maths", "--root", root).has_only("library-not-found/absent")["library"] == "libm.so.6"


def test_a_big_endian_root(shop):
    needs("/usr/s390x-linux-gnu/lib/libm.so.6", "qemu-s390x")
    target = shop.check("libm.so.6", "--root", "/usr/s390x-linux-gnu", "--bindings").is_healthy()
    tracing = ["-E", "LD_TRACE_LOADED_OBJECTS=1", "-E", "LD_WARN=1", "-E", "LD_BIND_NOW=1", "-E", "LD_DEBUG=bindings"]
    log = shop.run(
        "qemu-s390x", "-L", "/usr/s390x-linux-gnu", *tracing, "/usr/s390x-linux-gnu/lib/ld64.so.1", "/lib/libm.so.6"
    ).stderr
    bound = [each for each in target["bindings"] if each["from"] == "/lib/libm.so.6" and each["to"] == "/lib/libc.so.6"]
    real = set(re.findall(r"binding file /lib/libm.so.6 .0. to /lib/libc.so.6 .*`(\w+)' \[(\S+)\]", log))
    assert real and {(each["symbol"], each["version"]) for each in bound} == real


def test_it_starts_under_a_path_full_of_broken_look_alikes(shop):
    for name in ("libstdc++.so.6", "libgcc_s.so.1", "libfmt.so.12", "libcrypto.so.3"):
        shop.write(f"broken/{name}", "not a library\n" * 9)
    if "RPATH" not in shop.must("readelf", "-d", LIBDOCTOR):
        pytest.skip("this build uses the system's libraries")
    assert shop.doctor("sh", env={"LD_LIBRARY_PATH": shop / "broken"}).returncode == 0


def test_brackets_in_a_word_make_no_list(shop):
    for name in ("[a,b]", "[c]"):
        shop.program(name)
    done = shop.doctor("check", "[a,b]", "[c]", "--exclude", "[c]", "--json")
    assert [target["target"] for target in parse_report(done.stdout)["targets"]] == ["[a,b]"]


def test_a_program_is_not_taken_for_a_folder_of_its_name(shop):
    for name in ("snake", "libsnake.so"):
        shop.program(f"bin/{name}")
        shop.place(f"lib/{name}/x")
    shop.env.update(PATH=f"{shop / 'bin'}:{shop.env['PATH']}", LD_LIBRARY_PATH=shop / "lib")
    assert shop.starts("snake").is_healthy()["path"] == str(shop / "bin/snake")
    shop.opens("libsnake.so").has_only("bad-file/wrong-format")


def test_a_plugin_is_no_user_of_what_only_its_host_needs(shop):
    library = shop.library("tree/lib/libf.so", defines("f"))
    shop.program(
        "tree/bin/app", calls("main", "f") + defines("log_it"), library, "-rdynamic", "-Wl,-rpath,$ORIGIN/../lib"
    )
    shop.library("tree/lib/idle.so", calls("start", "log_it"))
    shop.library("tree/lib/user.so", calls("start", "log_it", "f"), library, "-Wl,-rpath,$ORIGIN")
    said = shop.doctor("why", "tree", "libf").stdout
    assert [f"{name} needs" in said for name in ("app", "user.so", "idle.so")] == [True, True, False]
