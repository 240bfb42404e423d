"""A line that a pasted space makes unreadable is reported by that cause."""

import pytest

TASK = ".add/tasks/price.md"
NBSP = "\u00a0"


def line_of(repo, text):
    return repo.read(TASK).partition(text)[0].count("\n") + 1


@pytest.mark.parametrize(
    ("typed", "pasted"),
    [
        ("  - S1", f"{NBSP}{NBSP}- S1"),
        ("  - S1", f"  -{NBSP}S1"),
        ("  - { by", f"{NBSP} - {{ by"),
        ("type: Task", "\u200btype: Task"),
        ("status: ", "\u3000status: "),
    ],
)
def test_in_the_frontmatter(frozen, typed, pasted):
    frozen.edit(TASK, typed, pasted)

    found = frozen.finding("missing_frontmatter")

    assert "space (U+" in found["message"]
    assert found["line"] == line_of(frozen, pasted)
    assert frozen.errors() == ["missing_frontmatter"]


@pytest.mark.parametrize(
    ("typed", "pasted"),
    [
        ("- test_rounds", f"-{NBSP}test_rounds"),
        ("- M1 ", f"-{NBSP}M1 "),
        ("## CHECKS", f"##{NBSP}CHECKS"),
        ("covers: M1", "covers: M1\u200b"),
    ],
)
def test_in_the_contract(repo, typed, pasted):
    repo.task("price")
    repo.edit(TASK, typed, pasted)

    said = repo.refused("freeze", "price")

    assert f"{TASK}:{line_of(repo, pasted)}: this line cannot be read" in said
    assert "is in no check" not in said


def test_a_criterion_that_cannot_be_read_is_not_taken_as_met(repo):
    repo.write(".add/milestones/launch.md", f"---\ntype: Milestone\n---\n## EXIT\n-{NBSP}[ ] prices round\n")

    assert "no-break space" in repo.refused("gate", "launch", "PASS")


def test_within_a_text_they_are_only_text(repo):
    repo.task("price", goal=f"10{NBSP}km", note=f"|\n  {NBSP}- indented\n  see{NBSP}this")
    repo.edit(TASK, "The price", f"Bug{NBSP}#12")
    repo.edit(TASK, "rounds down", f"rounds{NBSP}down")

    repo.freeze_run_gate("price")

    assert repo.errors() == []


def test_a_gate_that_cannot_be_read_is_not_reported_as_missing(frozen):
    frozen.freeze_run_gate("price")
    frozen.edit(TASK, "  - { by", f"  -{NBSP}{{ by")

    assert frozen.errors() == ["missing_frontmatter"]


@pytest.mark.parametrize("line", [f"trunk:{NBSP}main", f"  -{NBSP}notes/", f"{NBSP}{NBSP}- notes/"])
def test_in_the_settings(repo, line):
    repo.write(".add-git.yaml", f"\ufeffignore:\n{line}\ncompiled: always\n")

    assert ".add-git.yaml:2: this line cannot be read: it has a no-break space" in repo.add_git("verify").output


def test_a_verb_does_not_call_the_file_absent(repo):
    repo.task("price")
    repo.write(TASK, NBSP + repo.read(TASK))

    assert f"{TASK}:1" in repo.add_git("freeze", "price").output
