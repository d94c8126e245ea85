"""The examples of the README and the guides, run as they are printed."""

import os
import re
import shlex
from pathlib import Path

import pytest
from reports import CHECKOUT, DOCUMENTED_KINDS
from scenes import SCENES
from snapshots import pinned_kinds, scrub
from workshop import LIBDOCTOR, SYSTEM_PATH, needs

# It is as long as the folder of a pinned test, so lines break in the same places.
PROJECT = "/home/you/project"


def console(shop, block):
    """Returns the block as it should be. A line of ... stands for any output."""
    updated = ""
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
        said = scrub(shop.run("sh", "-c", f"exec 2>&1; {command}").stdout, shop.dir).replace("/shop", PROJECT)
        pieces = (re.escape(" ".join(piece.split())) for piece in re.split(r"(?m)^\.\.\.$", shown))
        is_as_shown = re.fullmatch(".*".join(pieces), " ".join(said.split()))
        updated += f"$ {command}\n{shown if is_as_shown else said}"
    return updated


@pytest.mark.pinned(snapshot=False)
@pytest.mark.parametrize(
    "page", [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/guides/*.md"))], ids=lambda page: page.stem
)
def test_the_examples_do_what_the_page_says(shop, page):
    needs("cc", "python3")
    shop.env["PATH"] = f"{Path(LIBDOCTOR).parent}:{SYSTEM_PATH}"
    SCENES.get(page.stem, lambda _: None)(shop)

    def run(block):
        language, text = block.groups()
        if language == "console":
            return f"```console\n{console(shop, text)}```"
        if language == "kotlin":
            text = shlex.join(re.findall(r'"(.*?)"', text.partition("commandLine")[2]))
        for line in text.splitlines():
            done = shop.run("sh", "-c", line)
            assert done.returncode == ("exit status 1" in line), line + done.stdout + done.stderr
        return block[0]

    real = re.sub(r"```(\w*)\n(.*?)```", run, page.read_text(), flags=re.DOTALL)
    if os.environ.get("LIBDOCTOR_UPDATE_SNAPSHOTS"):
        page.write_text(real)
    assert real == page.read_text()


def test_every_link_leads_somewhere():
    for page in [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")]:
        for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / (file or page.name)).read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings]
            assert anchor in ["", *anchors], (page, file)


def test_every_code_and_cause_has_a_snapshot():
    pinned = pinned_kinds()
    codes = {kind.split("/")[0] for kind in pinned}
    assert {kind for kind in DOCUMENTED_KINDS - pinned - codes if not kind.endswith("/unknown")} == set()
    assert "undefined-symbol/unknown" in pinned
