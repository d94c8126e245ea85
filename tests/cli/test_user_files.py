"""No command loses a user's file, and text files are read as users save them."""

import codecs
import os
import signal
import subprocess

import pytest
from workshop import LIBDOCTOR, MAIN, ORIGIN, calls, defines, runpath


@pytest.fixture
def app(shop):
    library = shop.library("lib/libv.so", defines("v"))
    return shop.program("app", calls("main", "v"), library, runpath(shop / "lib"))


@pytest.mark.parametrize("victim", ["lib/libv.so", "app", "notes.txt", "package.json"])
@pytest.mark.parametrize(
    "words",
    [
        "check --write-baseline {} ./app",
        "run --report {} -- ./app",
        "run --report {} --format text -- ./app",
        "fix ./other.so --add-path /added -o {}",
        "bundle ./app --output {}",
    ],
)
def test_an_output_option_does_not_replace_another_kind_of_file(shop, app, victim, words):
    shop.write("notes.txt", "Things to do\n")
    shop.write("package.json", '{"name": "mine"}\n')
    shop.library("other.so", defines("other"))
    before = (shop / victim).read_bytes()
    done = shop.doctor(*words.format(victim).split())
    assert (done.returncode != 0, (shop / victim).read_bytes()) == (True, before), done.stderr


@pytest.mark.parametrize("words", ["check ./app --write-baseline out", "run --report out -- ./app"])
def test_an_output_option_replaces_its_own_earlier_output(shop, app, words):
    assert [shop.doctor(*words.split()).returncode for _ in range(2)] == [0, 0]


def test_a_report_is_written_in_the_format_that_was_asked_for(shop, app):
    shop.doctor("run", "--report", "out", "--format", "text", "--", app)
    assert "\nok: " in (shop / "out").read_text()


@pytest.mark.parametrize("change", ["same-size edit", "added folder", "mode"])
def test_a_changed_bundle_is_not_replaced(shop, app, change):
    assert [shop.doctor("bundle", app, "-o", "out").returncode for _ in range(2)] == [0, 0]
    library = shop / "out/lib/libv.so"
    if change == "same-size edit":
        shop.patch(library, library.stat().st_size - 1, b"x")
    elif change == "added folder":
        (shop / "out/var").mkdir()
    else:
        library.chmod(0o700)

    def state():
        return library.read_bytes(), library.stat().st_mode, (shop / "out/var").exists()

    before = state()
    assert (shop.doctor("bundle", app, "-o", "out").returncode, state()) == (2, before)


def test_an_empty_output_folder_is_filled(shop, app):
    (shop / "out").mkdir(0o700)
    before = (shop / "out").stat()
    assert shop.doctor("bundle", app, "-o", ".", cwd=shop / "out").returncode == 0
    assert ((shop / "out").stat().st_ino, (shop / "out").stat().st_mode) == (before.st_ino, before.st_mode)
    shop.must("out/bin/app")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_bundle_leaves_nothing_hidden(shop, stop):
    one = shop.library("one", "int v;", soname="")
    names = [shop.copy(one, f"libv{number}.so").name for number in range(150)]
    app = shop.program("app", MAIN, "-L.", *(f"-l:{name}" for name in names), ORIGIN)
    command = [LIBDOCTOR, "bundle", app, "-o", shop.place("to/out")]
    with subprocess.Popen(command, env=shop.env, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as process:
        while process.poll() is None and not os.listdir(shop / "to"):
            pass
        process.send_signal(stop)
    assert os.listdir(shop / "to") in ([], ["out"])


ENCODINGS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_text_files_are_read_in_any_encoding(shop, app, encode):
    shop.remove("lib")
    shop.doctor("check", app, "--write-baseline", "known")
    shop.doctor("run", "--report", "report", "--", app)
    shop.write("config", '[[ignore]]\nlibrary = "libv.so"\n')
    shop.write("log", shop.run(app).stderr)
    commands = ["check ./app --baseline known", "check ./app --config config", "explain log", "diff report report"]

    def results():
        return [(done.returncode, done.stdout) for done in (shop.doctor(*each.split()) for each in commands)]

    clean = results()
    assert [status for status, _ in clean[:3]] == [0, 0, 1]
    for name in ("known", "config", "log", "report"):
        shop.write(name, encode((shop / name).read_text()))
    assert results() == clean


def test_a_read_error_on_standard_input_is_reported(shop):
    folder = os.open(shop.dir, os.O_RDONLY)
    done = shop.doctor("explain", "-", stdin=folder)
    os.close(folder)
    assert (done.returncode, "Is a directory" in done.stderr) == (2, True)
