"""Wrapper scripts are read, not run. The real shell is the reference."""

import random

import pytest
from workshop import calls, defines, seeds

START = '#!/bin/bash\nD=$(dirname "$(readlink -f "$0")")\n'
SETTINGS = [
    "",
    'export LD_LIBRARY_PATH="$D/{}"',
    'LD_LIBRARY_PATH="$D/{}"',
    'LD_LIBRARY_PATH="$D/{}"; export LD_LIBRARY_PATH',
    'export LD_LIBRARY_PATH="$D/{}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"',
    'LD_LIBRARY_PATH="$D/{}" /bin/true',
    '( export LD_LIBRARY_PATH="$D/{}" )',
    'if [ -n "$NEVER" ]; then export LD_LIBRARY_PATH="$D/{}"; fi',
    '[ -d "$D/{0}" ] && export LD_LIBRARY_PATH="$D/{0}"',
    'set_path() {{ export LD_LIBRARY_PATH="$1"; }}\nset_path "$D/{}"',
    'case "$D" in /*) export LD_LIBRARY_PATH="$D/{}" ;; esac',
    'for each in nowhere {}; do export LD_LIBRARY_PATH="$D/$each"; done',
    "unset LD_LIBRARY_PATH",
]
STARTS = [
    'exec "$D/libexec/app" "$@"',
    'exec "$D/libexec/app" \\\n  --flag "$@"',
    'exec -a "$0" "$D/libexec/app" "$@"',
    'exec "$D/libexec/gone" "$@"',
    '"$D/libexec/app" "$@"\necho finished',
    'exec nice "$D/libexec/app" "$@"',
    'cd "$D/libexec" && exec ./app "$@"',
    'exec env LD_LIBRARY_PATH="$D/lib" "$D/libexec/app"',
]


@pytest.fixture
def app(shop):
    (shop / "empty").mkdir()
    return shop.program("libexec/app", calls("main", "v"), shop.library("lib/libv.so", defines("v")))


@pytest.mark.parametrize("seed", seeds(5))
def test_random_wrappers_agree_with_the_shell(shop, app, seed):
    draw = random.Random(seed)
    for _ in range(20):
        lines = [draw.choice(SETTINGS).format(draw.choice(["lib", "lib", "empty"])) for _ in range(2)]
        script = shop.write("wrapper", START + "\n".join([*lines, draw.choice(STARTS)]) + "\n", 0o755)
        expected = "fails" if shop.run(script).stderr else "loads"
        assert shop.check(script)["verdict"] == expected, script.read_text()


@pytest.mark.parametrize(
    "script",
    [
        START + 'exec "$(cat "$D/which")" "$@"',
        START + 'eval "$(cat "$D/settings")"\nexec "$D/libexec/app"',
        '#!/usr/bin/perl\nexec "libexec/app";',
    ],
)
def test_a_script_that_is_not_understood_is_unknown(shop, app, script):
    wrapper = shop.write("wrapper", script, 0o755)
    assert shop.check(wrapper)["verdict"] == "unknown"
    assert "libdoctor run" in shop.doctor("check", wrapper).stdout
