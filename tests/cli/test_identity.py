"""When two findings are the same one: for a baseline, for the text, for `run` and for `diff`."""

import json

import pytest
from reports import parse_report
from workshop import ORIGIN, calls, defines


def twins(shop, job):
    names = [f"{job}_op{number}" for number in range(40)]
    return [shop.library(f"lib{job}{side}.so", defines(*names, result=ord(side))) for side in "ab"]


@pytest.fixture
def one_pair_then_two(shop):
    main = calls("main", "zip_op1")
    shop.program("app", main, *twins(shop, "zip"), ORIGIN)
    return lambda: shop.program("app", main, *twins(shop, "zip"), *twins(shop, "xml"), ORIGIN)


def gate(shop, *words):
    done = shop.doctor("check", "./app", "--fail-on", "warning", "--json", *words)
    return done.returncode, parse_report(done.stdout).get("stale_baseline_entries", [])


def test_a_baseline_with_one_pair_of_twins_hides_no_other(shop, one_pair_then_two):
    gate(shop, "--write-baseline", "known")
    assert "app runtime-conflict twins - libzipa.so,libzipb.so\n" in (shop / "known").read_text()
    assert gate(shop, "--baseline", "known") == (0, [])
    one_pair_then_two()
    assert gate(shop, "--baseline", "known") == (1, [])


def test_an_entry_that_names_no_pair_accepts_any(shop, one_pair_then_two):
    shop.write("known", "libdoctor-baseline 1\napp runtime-conflict twins - -\n")
    one_pair_then_two()
    assert gate(shop, "--baseline", "known") == (0, [])


def test_an_entry_without_a_symbol_accepts_no_undefined_one(shop):
    shop.library("app", calls("use", "nowhere_at_all"))
    shop.write("known", "libdoctor-baseline 1\napp undefined-symbol unknown - -\n")
    assert gate(shop, "--baseline", "known") == (1, ["app undefined-symbol unknown - -"])


def test_a_baseline_with_one_lender_hides_no_other(shop):
    lenders = [shop.library(f"lib{name}.so", defines(name)) for name in ("pack", "sign")]
    middle = shop.library("libmiddle.so", defines("middle"), *lenders, ORIGIN)
    shop.library("app", calls("use", "middle", "pack"), middle, ORIGIN)
    gate(shop, "--write-baseline", "known")
    assert gate(shop, "--baseline", "known") == (0, [])
    shop.library("app", calls("use", "middle", "pack", "sign"), middle, ORIGIN)
    assert gate(shop, "--baseline", "known") == (1, [])


def test_each_program_is_shown_the_fix_that_was_checked_for_it(shop):
    for name in ("one", "two"):
        shop.program(
            f"tree/{name}/app", calls("main", name), shop.library(f"tree/{name}/own/libutil9.so", defines(name))
        )
    shop.copy("tree/one/app", "tree/one/again")
    text = shop.doctor("tree/").stdout
    assert [text.count(f"LD_LIBRARY_PATH={shop / 'tree' / name}/own") for name in ("one", "two")] == [1, 1]
    assert "2 files: tree/one/again and tree/one/app" in text


def test_a_fix_is_not_called_checked_for_a_program_that_still_fails(shop):
    library = shop.library("tree/own/libutil9.so", defines("f"))
    shop.program("tree/one", calls("main", "f"), library)
    shop.program("tree/two", calls("main", "f"), library, shop.library("libgone.so", ""))
    shop.remove("libgone.so")
    assert "2 targets" not in shop.doctor("tree/").stdout


def test_run_tells_two_programs_of_one_name_apart(shop):
    for name in ("one", "two"):
        shop.program(f"{name}/app", calls("main", "gone"), shop.library("libgone.so", defines("gone")))
    shop.remove("libgone.so")
    shop.doctor("run", "--report", "r.json", "--", "sh", "-c", "one/app; two/app; one/app; true")
    targets = parse_report((shop / "r.json").read_text())["targets"]
    assert [each["file"] for target in targets for each in target["findings"] if each["severity"] == "error"] == [
        str(shop / "one/app"),
        str(shop / "two/app"),
    ]


def test_diff_goes_by_fields_and_not_by_wording(shop):
    shop.library("libf.so", calls("use", "nowhere_at_all"))
    report = json.loads(shop.doctor("./libf.so", "--json").stdout)
    shop.write("here.json", json.dumps(report))
    report["targets"][0]["findings"][0]["message"] = "as another release words it"
    assert shop.doctor("diff", "here.json", shop.write("there.json", json.dumps(report))).returncode == 0
    report["targets"][0]["findings"][0]["cause"] = "of-a-later-release"
    assert shop.doctor("diff", "here.json", shop.write("there.json", json.dumps(report))).returncode == 1
