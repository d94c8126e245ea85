"""Holds whole text reports to the copies in tests/snapshots/, so that a change of wording shows in a diff."""

import os
import re

from reports import CHECKOUT

SNAPSHOTS = CHECKOUT / "tests/snapshots"

# What differs from one machine, user or run to the next.
_VARYING = [
    (r"(?m)^  looked .*(\n {9}.*)*", "  looked in ..."),
    (r"(dpkg package \S+) \S+", r"\1 VERSION"),
    (r"(process|--pid) \d+", r"\1 N"),
    (r"(process N.*?) {2,}", r"\1  "),
    (r"x86-64-v\d", "x86-64-vN"),
    (r"sudo ", ""),
    # These take Debian 13 back to Debian 12.
    (r"python3\.13", "python3.11"),
    (r"libssl3t64", "libssl3"),
    (r"656 are left", "704 are left"),
    (r"Truncated input file \(.*\)", "Truncated ar archive"),  # As libarchive 3.6 says it.
    (r"--host .*/opener", "--host opener"),
]


def scrub(text, directory):
    text = text.replace(str(directory), "/shop")
    for pattern, replacement in _VARYING:
        text = re.sub(pattern, replacement, text)
    return text


def compare(test, text):
    """With LIBDOCTOR_UPDATE_SNAPSHOTS set, it writes the snapshot instead."""
    cases = [each.name for each in test.parent.collect() if getattr(each, "originalname", "") == test.originalname]
    name = test.originalname.removeprefix("test_") + (f"-{cases.index(test.name) + 1}" if len(cases) > 1 else "")
    path = SNAPSHOTS / test.path.stem.removeprefix("test_") / f"{name}.txt"
    if os.environ.get("LIBDOCTOR_UPDATE_SNAPSHOTS"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert text == path.read_text()


def pinned_kinds():
    text = "".join(path.read_text() for path in SNAPSHOTS.rglob("*.txt"))
    return {tag.replace(": ", "/") for tag in re.findall(r"(?m) \[([a-z: -]+)\]$", text)}
