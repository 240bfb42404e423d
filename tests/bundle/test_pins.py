"""Freeze stamps that ADD's own engine wrote, whose `scope` is a digest and not a pin."""

import re

import pytest

TASK = ".add/tasks/price.md"


@pytest.fixture
def lane(frozen):
    digests = 'gives: "sha256:0123456789abcdef", scope: "sha256:fedcba9876543210" }'
    frozen.write(TASK, re.sub(r"(act: freeze.*?)scope: .*", rf"\1{digests}", frozen.read(TASK)))
    frozen.land()
    frozen.switch("task/price", "main")
    return frozen


def test_work_within_the_scope_is_quiet(lane):
    lane.write("src/price/more.py", "STEP = 5\n")
    assert lane.errors("--base", "main") == []


def test_the_scope_holds_as_the_freezes_commit_has_it(lane):
    lane.write("elsewhere.py", "STEP = 5\n")
    assert lane.errors("--base", "main") == ["out_of_scope"]
