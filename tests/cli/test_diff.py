"""`diff`: it works there and not here."""

import json
import re

import pytest
from reports import CHECKOUT, parse_report
from workshop import LIBDOCTOR, calls, defines, needs, runpath


@pytest.fixture
def app(shop):
    shop.library("old/libf.so", defines("f"))
    return shop.program(
        "app", calls("main", "g"), shop.library("new/libf.so", defines("f", "g")), runpath("$ORIGIN/new")
    )


def save(shop, name, *words, **variables):
    return shop.write(name, shop.doctor("check", "./app", *(words or ["--json"]), env=variables).stdout)


def groups_of(shop, *words, **options):
    done = shop.doctor("diff", "--json", *words, **options)
    groups = parse_report(done.stdout)["groups"]
    assert done.returncode == (len(groups) > 1)
    return groups


def test_a_variable_made_it_so(shop, app):
    save(shop, "good.json", SECRET="hunter2")
    save(shop, "bad.json", LD_LIBRARY_PATH=shop / "old")
    assert "hunter2" not in (shop / "good.json").read_text()
    usual, odd = groups_of(shop, "bad.json", "good.json")
    [difference] = odd["differences"]
    assert (usual["verdict"], odd["verdict"]) == ("loads", "fails")
    assert (difference["library"], difference["setting"]) == ("libf.so", "LD_LIBRARY_PATH")
    assert difference["odd"]["build_id"] in shop.must("readelf", "-n", "old/libf.so")
    assert "LD_LIBRARY_PATH makes the loader use libf.so" in " ".join(
        shop.doctor("diff", "good.json", "bad.json").stdout.split()
    )
    assert len(groups_of(shop, "good.json", "good.json")) == 1


@pytest.mark.parametrize(
    ("change", "says"), [("cp old/libf.so new", "different builds"), ("rm new/libf.so", "RUNPATH")]
)
def test_a_file_made_it_so(shop, app, change, says):
    save(shop, "good.json")
    shop.must(*change.split())
    [difference] = groups_of(shop, "good.json", save(shop, "bad.json"))[1]["differences"]
    assert (difference["library"], says in difference["explanation"][0]) == ("libf.so", True)


@pytest.mark.parametrize("options", [[], ["--tag-output"]])
def test_the_odd_rank_under_a_real_mpirun(shop, app, options):
    needs("mpirun")
    padding = [shop.library(f"new/lib{'p' * 200}{number}.so", "") for number in range(12)]
    shop.program("app", calls("main", "f"), shop / "new/libf.so", *padding, runpath("$ORIGIN/new"))
    script = '[ "$OMPI_COMM_WORLD_RANK" != 2 ] || export LD_LIBRARY_PATH=old; exec "$0" check --format jsonl ./app'
    lines = shop.must(
        "mpirun", "--allow-run-as-root", "--oversubscribe", *options, "-n", "4", "sh", "-c", script, LIBDOCTOR
    )
    usual, odd = groups_of(shop, "-", input=lines)
    assert (len(usual["machines"]), odd["machines"][0][:7], odd["differences"][0]["library"]) == (
        3,
        "rank 2 ",
        "libf.so",
    )


def test_torn_and_labelled_lines(shop, app):
    lines = [save(shop, "line", "--format", "jsonl", SLURM_PROCID=rank).read_text() for rank in range(3)]
    labelled = "srun: job 7 queued\n" + "".join(f"{rank}: {line}" for rank, line in enumerate(lines))
    torn = "".join(
        f"[1,{rank}]<stdout>:{line[part]}" for part in (slice(300), slice(300, None)) for rank, line in enumerate(lines)
    )
    for text in (labelled, torn):
        assert [len(group["machines"]) for group in groups_of(shop, "-", input=text)] == [3]


def test_a_report_of_the_first_release_still_opens(shop):
    old = json.loads((CHECKOUT / "tests/samples/report-1.json").read_text())
    old["targets"][0]["objects"].pop()
    assert (
        len(groups_of(shop, CHECKOUT / "tests/samples/report-1.json", shop.write("other.json", json.dumps(old)))) == 2
    )


@pytest.mark.parametrize(
    "text", ["", "{", '{"schema": 2}', '{"schema": 1, "targets": [3]}', '{"a":' * 99999], ids=range(5)
)
def test_what_is_no_report_is_status_2(shop, app, text):
    assert shop.doctor("diff", save(shop, "good.json"), shop.write("bad.json", text)).returncode == 2


@pytest.mark.parametrize("size", ["1.5e83", "-1", '"large"'])
def test_a_size_that_is_no_size_is_unknown(shop, size):
    text = shop.doctor("ls", "--json").stdout
    shop.write("odd.json", re.sub(r'"size": \d+', f'"size": {size}', text))
    assert shop.doctor("diff", shop.write("sound.json", text), "odd.json").returncode == 0


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda text: text[:200].encode(), "truncated"),
        (lambda text: text.replace('"targets"', "targets", 1).encode(), "not valid JSON, at line"),
    ],
)
def test_a_damaged_report_gets_its_own_cause(shop, app, damage, says):
    whole = save(shop, "whole.json")
    done = shop.doctor("diff", whole, shop.write("bad.json", damage(whole.read_text())))
    assert (done.returncode, says in done.stderr, "mpirun" in done.stderr) == (2, True, False), done.stderr
