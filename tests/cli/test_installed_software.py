"""The model against the real loader, on whatever this machine has installed."""

import json
import os
import re
from pathlib import Path

import pytest
from workshop import GLIBC_LOADER


def is_plain_dynamic_program(path):
    """Tracing would run a static program, and is refused for a privileged one."""
    if not path.is_file() or path.stat().st_mode & 0o6000 or not os.access(path, os.R_OK | os.X_OK):
        return False
    with open(path, "rb") as file:
        head = file.read(4096)
    return (
        head.startswith(b"\x7fELF")
        and GLIBC_LOADER.encode() + b"\0" in head
        and path.resolve() != Path(GLIBC_LOADER).resolve()
    )


@pytest.mark.threaded
def test_every_program_in_usr_bin_loads_what_the_loader_loads(shop):
    programs = [path for path in sorted(Path("/usr/bin").iterdir()) if is_plain_dynamic_program(path)]
    targets = json.loads(shop.doctor("check", "--json", *programs).stdout)["targets"]
    assert len(targets) == len(programs) > 50
    for program, target in zip(programs, targets, strict=True):
        listing = shop.must(program, env={"LD_TRACE_LOADED_OBJECTS": "1"})
        if "not found" in listing:
            assert target["verdict"] == "fails", program
        else:
            assert [each["path"] for each in target["objects"][1:]] == re.findall(r"(/\S+) \(0x", listing), program
