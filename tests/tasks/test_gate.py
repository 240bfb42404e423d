"""`gate`, for tasks and milestones."""

import re

import pytest

TASK = ".add/tasks/price.md"
MILESTONE = ".add/milestones/launch.md"
PERSON = ("--by", "bob", "--authority", "human")


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda repo: repo.record_run("price", exit=1), "did not pass"),
        (lambda repo: repo.record_run("price", test_rounds="skip"), "test_rounds did not pass"),
        (lambda repo: repo.ok("run", "price", "--", "true"), "names no tests"),
        (lambda repo: repo.write("src/price/new.py", ""), "added    src/price/new.py"),
        (lambda repo: repo.edit(TASK, "rounds down", "rounds"), "contract has changed"),
        (
            lambda repo: (repo.edit(TASK, "rounds down", "rounds"), repo.ok("freeze", "price")),
            "older than the contract",
        ),
    ],
)
def test_a_pass_is_refused_and_its_fix_earns_it(frozen, spoil, said):
    frozen.record_run("price")
    spoil(frozen)
    assert said in frozen.refused("gate", "price", "PASS")
    for _ in range(3):
        if (result := frozen.add_git("gate", "price", "PASS")).code:
            frozen.cure(result.stderr.partition("fix: ")[2])
    assert "status: done" in frozen.read(TASK)
    assert frozen.errors() == []


def test_a_scope_that_was_narrowed_before_any_commit_is_caught_by_the_pin(repo):
    repo.land()
    repo.task("price", scope="[ src/price, lib ]")
    repo.ok("freeze", "price")
    repo.edit(TASK, "[ src/price, lib ]", "[ src/price ]")
    repo.record_run("price")
    assert "the scope has lost lib" in repo.refused("gate", "price", "PASS")


def test_above_the_process_floor_nothing_is_assumed(repo):
    repo.task("price", sensitivity="security")
    assert "needs a name" in repo.refused("freeze", "price", "--authority", "human")
    repo.ok("freeze", "price", *PERSON)
    repo.record_run("price")
    assert "never assumed" in repo.refused("gate", "price", "PASS", "--by", "bob")
    assert "only a PASS" in repo.refused("gate", "price", "RISK-ACCEPTED", "--reason", "late", *PERSON)
    repo.ok("gate", "price", "PASS", *PERSON)


def test_a_hard_stop_takes_a_done_task_back(frozen):
    frozen.freeze_run_gate("price")
    frozen.ok("gate", "price", "hard-stop", "--reason", "it rounds up")
    assert "status: build" in frozen.read(TASK)
    assert frozen.errors() == []


def test_a_pin_shows_a_stale_need_that_a_squash_would_hide(repo):
    repo.task("tax")
    repo.land()
    repo.task("price", needs="[ /tasks/tax.md#gives ]")
    repo.freeze_run_gate("price")
    repo.edit(".add/tasks/tax.md", "returns cents", "returns euros")
    repo.commit()
    assert repo.errors("--base", "main") == ["gate_on_stale_needs"]
    assert "has changed" in repo.refused("gate", "price", "PASS")


def test_an_explore_task_passes_on_its_findings(repo):
    repo.ok("new", "task", "survey", "--kind", "explore", "--goal", "know the market")
    repo.ok("freeze", "survey")
    assert "no findings" in repo.refused("gate", "survey", "PASS")
    repo.edit(".add/tasks/survey.md", "## FINDINGS\n", "## FINDINGS\n- prices end in 9 (source: the till)\n")
    repo.ok("gate", "survey", "PASS")
    assert repo.errors("--history") == []


def test_a_milestone_closes_once_its_criteria_and_tasks_are_settled(repo):
    repo.ok("new", "milestone", "launch")
    repo.drop_lines(MILESTONE, "- [ ]")
    repo.edit(MILESTONE, "## EXIT\n", "## EXIT\n- [ ] prices round\n- [ ] ~~tax is due~~ 2026-12-01\n")
    for slug in ("price", "tax"):
        repo.task(slug, milestone="launch")
    said = repo.refused("gate", "launch", "PASS")
    assert all(words in said for words in ("`prices round` is not met", "its task price", "its task tax"))

    repo.edit(MILESTONE, "[ ] prices", "[x] prices")
    repo.freeze_run_gate("price")
    repo.ok("drop", "tax", "--reason", "later")
    repo.ok("gate", "launch", "PASS")

    close = repo.read(MILESTONE).partition("## CLOSE")[2]
    assert "(/tasks/price.d/runs/1.md)" in close
    assert "- tax: dropped" in close
    assert repo.errors() == []


def test_a_persons_lines_under_evidence_stay(frozen):
    notes = "scope: we also tried it by hand\n  on a phone\ngate: waiting for legal\n"
    frozen.edit(TASK, "## EVIDENCE\n", f"## EVIDENCE\nreceipt: <runs/<n>.md>\n{notes}")
    for _ in range(2):
        frozen.freeze_run_gate("price")
    assert re.search(
        f"## EVIDENCE\nreceipt: runs/2.md\n{notes}gate: PASS.*\nscope: fresh, 1 file\n\n", frozen.read(TASK)
    )


def test_a_floor_cannot_be_lowered_before_the_freeze_is_committed(repo):
    repo.land()
    repo.task("price", sensitivity="security")
    repo.ok("freeze", "price", *PERSON)
    repo.record_run("price")
    repo.drop_lines(TASK, "sensitivity: security\n")
    assert "sensitivity was lowered" in repo.refused("gate", "price", "PASS")
