"""A script that knows only the installed block and `add-git brief` finishes a task that another left half done."""

import re

import pytest
from support.repo import Repo

TESTS = """\
from price.code import cents, total

def test_cents():
    assert cents(1.5) == 150

def test_total():
    assert total([1, 2]) == 3
"""
HALF = "def cents(amount):\n    return int(amount * 100)\n\ndef total(amounts):\n    return 0\n"


def leave_half_done(repo):
    repo.ok("init")
    repo.ok("install", "--agent", "claude")
    repo.write(".gitignore", "__pycache__/\n")
    rules = ["--rule", "amounts are cents => test_cents", "--rule", "`total` is `sum(amounts)` => test_total"]
    repo.ok("new", "task", "price", "--scope", "price/", *rules)
    repo.ok("freeze", "price")
    repo.commit("Plan price")
    lane = Repo(repo.ok("lane", "price", "--format", "json").json["path"])
    lane.write("price/__init__.py", "")
    lane.write("price/test_price.py", TESTS)
    lane.write("price/code.py", HALF)
    lane.commit("Convert to cents")
    lane.add_git("run", "price", "--", "pytest", "-q", f"--junitxml={repo.path.parent}/price.xml")


def find(pattern, text):
    match = re.search(pattern, text, re.M)
    assert match, text
    return match[1]


@pytest.mark.rotated
def test_the_block_and_the_brief_are_enough_to_finish_a_task(empty, tmp_path):
    leave_half_done(empty)

    block = empty.read("CLAUDE.md")
    ask = find(r"Start with `(.*?)`", block).split()
    test_command = find(r"as in `(.*?)`", block).replace("/tmp/TASK", str(tmp_path / "mine"))
    lane = Repo(find(r"lane: (.*), in-progress", empty.sh(*ask).stdout))
    brief = lane.sh(*ask).stdout

    failing = find(r"did not pass: .*::(\w+)", brief)
    rule = find(rf"^\| {failing} · covers: (\w+)", brief)
    cure = find(rf"^\| {rule} .* is `(.*)`", brief)
    lane.edit(find(r"^\| (\S+/code\.py)$", brief), "return 0", f"return {cure}")

    for _ in ("finish", "land"):
        command = find(r"^\| next: (.*)", lane.sh(*ask).stdout)
        command = command.replace(", then ", " && ").replace("<name>", "bob").replace("<test command>", test_command)
        lane.sh("sh", "-c", command)

    assert "commits:\n| Convert to cents" in brief
    assert "return sum(amounts)" in empty.show("price/code.py", "main")
    assert "status: done" in empty.show(".add/tasks/price.md", "main")
    assert "No task is open." in empty.sh(*ask).stdout
    assert empty.errors("--history") == []
