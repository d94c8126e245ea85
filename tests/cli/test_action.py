"""The step of the GitHub Action that runs the gate."""

import json
from pathlib import Path

import pytest
from reports import CHECKOUT
from workshop import LIBDOCTOR, SYSTEM_PATH, calls, defines


@pytest.fixture
def gate(shop):
    """Returns the status, the log, and the results that would be uploaded."""
    shop.library("out dir/libgood.so", defines("f"))
    shop.library("bad/libopen.so", calls("f", "nothing_has_this"))

    def run(**inputs):
        output = shop.write("runner/output", "")
        env = {"PATH": f"{Path(LIBDOCTOR).parent}:{SYSTEM_PATH}", "RUNNER_TEMP": output.parent, "GITHUB_OUTPUT": output}
        env |= {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        done = shop.run(CHECKOUT / "packaging/action", env=env)
        sarif = output.read_text().removeprefix("sarif-file=").strip()
        results = json.loads(Path(sarif).read_text())["runs"][0]["results"] if sarif else None
        return done.returncode, done.stdout + done.stderr, results

    return run


def test_a_healthy_build_passes_with_an_empty_report(gate):
    status, _, results = gate(targets="  out dir/*.so \r\n\n")
    assert (status, results) == (0, [])


def test_a_broken_build_fails_and_still_has_its_report(gate):
    status, log, results = gate(targets="out dir\nbad")
    assert (status, "::error" in log, len(results)) == (1, True, 1)
    assert gate(targets="bad", fail_on="never")[0] == 0
    assert gate(targets="bad/libopen.so\nout dir", options="--exclude=libopen.so\n--jobs=1")[0] == 0


def test_a_pattern_that_matches_nothing_fails(gate):
    assert gate(targets="out dir\ndist/*.whl")[0] == 1


def test_inputs_stay_text(shop, gate):
    assert gate(targets="$(touch made)\n`touch made`; touch made\n--version")[0] == 1
    assert not (shop / "made").exists()


def test_a_usage_error_leaves_nothing_to_upload(gate):
    status, log, results = gate(targets="bad", options="--no-such-option")
    assert (status, "--no-such-option" in log, results) == (2, True, None)
