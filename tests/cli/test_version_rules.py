"""Compares libdoctor's reading of requirements with that of each package manager, on generated pairs."""

import json
import os
import random
import re
import shlex

import pytest
from installing import conda_install, pip_install, venv
from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from workshop import calls, defines, needs, seeds

PAIRS = 300


def number(rng):
    return str(rng.choice([0, 0, 1, 1, 2, 10]))


def release(rng, least=1):
    return ".".join(number(rng) for _ in range(rng.randint(least, 3)))


def sometimes(rng, *choices):
    return rng.choice(choices) if rng.random() < 0.25 else ""


def pip_version(rng, start):
    endings = ("a", "b", "rc"), (".post",), (".dev",)
    return start + "".join(each and each + number(rng) for each in (sometimes(rng, *marks) for marks in endings))


def pip_pair(rng):
    start = sometimes(rng, "1!", "", "") + release(rng, 2)
    relation = rng.choice(["==", "!=", "<", ">", "<=", ">=", "~="])
    near = rng.choice([start, start, release(rng, 2)])
    bound = pip_version(rng, near)
    if relation in ("==", "!="):
        bound = rng.choice([bound, near + ".*", bound + "+cu118"])
    return pip_version(rng, start) + sometimes(rng, "+cu118", "+cpu"), relation + bound


def conda_version(rng, start):
    return start + sometimes(rng, "a0", "rc1", ".0a0", "_1", ".dev0", ".post1", "w", "b")


def conda_pair(rng):
    start = sometimes(rng, "1!", "", "") + release(rng)

    def clause():
        near = rng.choice([start, start, release(rng)])
        exact = rng.choice(["", "==", "!=", "<", ">", "<=", ">="]) + conda_version(rng, near)
        return rng.choice([exact, exact, near + ".*", f"!={near}.*"])

    versions = clause() + (rng.choice(",|") + clause() if rng.random() < 0.4 else "")
    return conda_version(rng, start), versions + sometimes(rng, " h0_0", " h*", " mpi_*", " *_0")


def unmet_by_libdoctor(shop, path, *options):
    """The numbers of the requirements that fix 1 installs. libgone comes from a package that is missing."""
    command = shop.check(path, *options).findings[0].first_command
    return {int(found[1]) for word in shlex.split(command) if (found := re.match(r"dep(\d+)", word))}


def broken_library(shop, path):
    gone = shop.library("libgone.so.1", defines("gone"))
    shop.library(path, calls("use", "gone"), gone)
    gone.unlink()
    return path


@pytest.mark.parametrize("seed", seeds(2)[:5])
def test_specifiers_as_pip_reads_them(shop, seed):
    pytest.importorskip("packaging", minversion="26", reason="older releases differ on epochs and post-releases")
    rng, site = random.Random(seed), venv(shop)
    pairs = [pip_pair(rng) for _ in range(PAIRS)]
    path = broken_library(shop, f"{site}/kit/libuser.so")
    for i, (version, _) in enumerate(pairs):
        # Otherwise the command would also pin each local version that pip installed.
        shop.write(f"{site}/dep{i}-{version}.dist-info/INSTALLER", "conda")
    pip_install(shop, site, "kit", requires=["libgone"] + [f"dep{i}{wanted}" for i, (_, wanted) in enumerate(pairs)])
    unmet = {i for i, (version, wanted) in enumerate(pairs) if not SpecifierSet(wanted).contains(version, True)}
    assert [pairs[i] for i in unmet ^ unmet_by_libdoctor(shop, path)] == []


def marker(rng, depth=0):
    if depth < 2 and rng.random() < 0.5:
        return f"({marker(rng, depth + 1)} {rng.choice(['and', 'or'])} {marker(rng, depth + 1)})"
    return rng.choice(
        [
            f"python_version {rng.choice(['<', '>=', '==', '!='])} '3.{rng.choice([9, 11, 12])}'",
            f'sys_platform {rng.choice(["==", "!="])} "{rng.choice(["linux", "win32"])}"',
            f"platform_system == '{rng.choice(['Linux', 'Darwin'])}'",
            f"'{rng.choice(['lin', 'dar'])}' {rng.choice(['in', 'not in'])} sys_platform",
            "extra == 'gpu'",
            "os_name=='posix'",
        ]
    )


@pytest.mark.parametrize("seed", seeds(1)[:5])
def test_markers_as_pip_reads_them(shop, seed):
    rng, site = random.Random(seed), venv(shop)
    markers = [marker(rng) for _ in range(PAIRS)]
    path = broken_library(shop, f"{site}/kit/libuser.so")
    pip_install(shop, site, "kit", requires=["libgone"] + [f"dep{i}; {each}" for i, each in enumerate(markers)])
    facts = {"python_version": site.parent.name.removeprefix("python"), "extra": ""}
    wanted = {i for i, each in enumerate(markers) if Marker(each).evaluate(facts)}
    assert [markers[i] for i in wanted ^ unmet_by_libdoctor(shop, path)] == []


ASK_CONDA = """import json, sys
from conda.models.match_spec import MatchSpec
specs = [(MatchSpec("dep " + wanted), version) for version, wanted in json.load(sys.stdin)]
record = {"name": "dep", "build": "h0_0", "build_number": 0}
print(json.dumps([spec.match({**record, "version": version}) for spec, version in specs]))"""


@pytest.mark.parametrize("seed", seeds(2)[:25])
def test_requirements_as_conda_reads_them(shop, seed):
    python = os.environ.get("LIBDOCTOR_MANAGERS", "/absent") + "/python"
    needs(python, installable=False)
    rng = random.Random(seed)
    pairs = [conda_pair(rng) for _ in range(PAIRS)]
    path = broken_library(shop, "env/lib/libuser.so")
    for i, (version, _) in enumerate(pairs):
        conda_install(shop, f"dep{i}", version=version)
    requires = [f"dep{i} {wanted}" for i, (_, wanted) in enumerate(pairs)]
    conda_install(shop, "kit", "lib/libuser.so", requires=["libgone", *requires])
    answers = json.loads(shop.must(python, "-c", ASK_CONDA, input=json.dumps(pairs)))
    assert [pairs[i] for i in {i for i, fits in enumerate(answers) if not fits} ^ unmet_by_libdoctor(shop, path)] == []
