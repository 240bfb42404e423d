"""interface.txt holds what scripts rely on. A line that goes needs an upgrade step in CHANGELOG.md.

To write it and the manual's tables again: REWRITE=1 python3 dev.py test tests/cli
"""

import os
from pathlib import Path

import pytest
from support import interface, reference
from support.paths import PROJECT

from add_git.verify import explain

# The manual's tables are written from interface.txt, so these tests run in order.
pytestmark = pytest.mark.xdist_group("interface")

GOLDEN = Path(__file__).with_name("interface.txt")


def test_the_interface_is_the_recorded_one(empty):
    lines = {
        *interface.command_lines(),
        *interface.hook_lines(empty, PROJECT),
        *interface.action_lines(PROJECT),
        *interface.finding_lines(empty),
        *interface.Tour(empty).json_lines(),
    }
    if "REWRITE" in os.environ:
        GOLDEN.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")

    recorded = set(GOLDEN.read_text("utf-8").splitlines())

    assert sorted(recorded - lines) == [], "these are gone"
    assert sorted(lines - recorded) == [], "these are new; REWRITE=1 records them"


def test_the_keys_of_every_command_that_prints_json_are_recorded():
    lines = GOLDEN.read_text("utf-8").splitlines()

    offering = {line.split()[1] for line in lines if line.endswith(" --format = json")}
    recorded = {line.split()[1] for line in lines if line.startswith("json ")}

    assert recorded == offering


def test_the_manuals_tables_are_those_of_the_code():
    pages = {path: reference.with_current_tables(path.read_text("utf-8")) for path in PROJECT.glob("docs/*.md")}
    pages[PROJECT / "docs/findings.md"] = f"{explain.page()}\n"
    if "REWRITE" in os.environ:
        for path, text in pages.items():
            path.write_text(text, "utf-8")

    assert [path.name for path, text in pages.items() if path.read_text("utf-8") != text] == []
