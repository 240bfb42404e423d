"""Cheap ways past `verify` under `policy: required`, and the honest work that looks like them."""

import re

import pytest
from support import sealed_task
from support.policy import BASE, PERSON, REQUIRED, finish, plan

TASK = ".add/tasks/price.md"
CODE = "src/price/code.py"
RULE = "- M9 a price is whole cents\n"
CHECK = "- test_cents · covers: M9 · no fractions\n"
RISK = ("gate", "price", "RISK-ACCEPTED", "--reason", "late")


def summary(repo):
    return repo.add_git("verify", "--format", "markdown", *BASE).stdout


def drop(repo):
    repo.ok("drop", "price", "--reason", "not needed")
    repo.ok("sync")


@pytest.fixture
def draft(repo):
    repo.write(".add-git.yaml", REQUIRED)
    repo.task("price", rails="[ spec/ ]")
    repo.edit(TASK, "## RULES\n", f"## RULES\n{RULE}")
    repo.edit(TASK, "## CHECKS\n", f"## CHECKS\n{CHECK}")
    repo.land()
    return repo


@pytest.fixture
def frozen(repo):
    plan(repo, price={})
    return repo


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (RULE, ""),
        (CHECK, ""),
        ("whole cents", "a number"),
        ("rails: [ spec/ ]\n", ""),
        ("title:", "kind: docs\ntitle:"),
        ("title:", "depth: quick\ntitle:"),
    ],
)
def test_what_a_plan_loses_is_reported_until_it_is_put_back(draft, old, new):
    draft.edit(TASK, old, new)

    assert draft.finding("contract_changed", *BASE)["severity"] == "warn"
    assert "planned, and not frozen" in summary(draft)

    draft.git("restore", TASK)
    assert draft.lacks("contract_changed", *BASE, "-v")


@pytest.mark.parametrize(
    ("old", "new"),
    [("test_cents", "test_whole"), ("no fractions", "1.5 is refused"), ("title:", "kind: fix\ntitle:")],
)
def test_a_plan_may_be_worked_out(draft, old, new):
    draft.edit(TASK, old, new)

    assert draft.lacks("contract_changed", *BASE, "-v")


def test_a_drop_is_shown_and_warns_if_a_new_task_comes_with_it(draft):
    drop(draft)
    assert draft.ok("verify", *BASE, "--strict")
    assert "**price**: open → dropped" in summary(draft)

    draft.task("cheap", source=False)
    assert draft.finding("contract_changed", *BASE)["severity"] == "warn"
    assert "Do they ask for enough?\n\n- **cheap**\n  - M1" in summary(draft)


def test_an_exempt_kind_gets_through_and_is_shown(frozen):
    frozen.edit(TASK, "title:", "kind: refactor\ntitle:")
    frozen.append(CODE, "TIDY = 1\n")
    finish(frozen, "price")

    assert frozen.codes(*BASE) == ["contract_changed"]
    assert frozen.errors(*BASE) == []
    assert "1 changed contract, 1 exempt task" in summary(frozen)


@pytest.mark.parametrize("how", ["drop", "narrow", "stop", "delete"])
def test_a_task_with_no_gate_owns_no_code(frozen, how):
    frozen.append(CODE, "WRONG = 7\n")
    if how == "stop":
        frozen.ok("gate", "price", "HARD-STOP", "--reason", "stuck")
    elif how == "delete":
        frozen.git("rm", "-q", TASK)
    else:
        drop(frozen)
    if how == "narrow":
        frozen.edit(TASK, "scope: [ src/price ]", "scope: [ src/other ]")
    frozen.commit()

    found = frozen.finding("unowned_change", *BASE)
    assert (found["path"], found["severity"]) == (CODE, "error")

    frozen.cure(found["fix"].partition("; or ")[0])
    assert frozen.lacks("unowned_change", *BASE)


def test_another_task_may_own_a_dropped_tasks_file(repo):
    plan(repo, price={}, tax={"scope": "[ src/ ]"})
    repo.append(CODE, "TAXED = 1\n")
    drop(repo)
    finish(repo, "tax")

    assert repo.errors(*BASE) == []


@pytest.mark.parametrize("left", ["", "PRICE = 1\n", "from money import cents\n"])
def test_a_dropped_feature_may_be_removed_or_reverted(frozen, left):
    frozen.write(CODE, "from money import (\n    cents,\n    euros,\n)\nPRICE = euros(2)\n")
    finish(frozen, "price")
    frozen.git("branch", "-f", "main")
    frozen.write(CODE, left)
    drop(frozen)

    assert frozen.errors(*BASE) == []


def test_a_hotfix_may_edit_an_open_tasks_scope_but_not_create_the_file_that_it_names(repo):
    plan(repo, price={"scope": "[ src/price, rate.py ]"})
    repo.append(CODE, "FIXED = 1\n")
    assert repo.errors(*BASE) == []

    repo.write("rate.py", "RATE = 7\n")
    assert repo.finding("unowned_change", *BASE)["path"] == "rate.py"


def test_a_branch_that_names_a_done_task_needs_a_new_pass(frozen):
    finish(frozen, "price")
    frozen.git("branch", "-f", "main")
    frozen.switch("task/price", "main")
    frozen.append(CODE, "MORE = 7\n")
    frozen.commit()

    found = frozen.finding("changed_after_gate", *BASE)
    assert found["severity"] == "error"

    frozen.cure(found["fix"])
    assert frozen.errors(*BASE) == []


def test_an_explore_task_brings_code_only_with_a_run(repo):
    plan(repo, price={"kind": "explore"})
    repo.append(TASK, "\n## FINDINGS\n- it can be done\n")
    repo.append(CODE, "WRONG = 7\n")
    repo.ok("gate", "price", "PASS")

    repo.cure(repo.finding("unowned_change", *BASE)["fix"].partition("; or ")[2])

    assert repo.errors(*BASE) == []


def test_only_a_person_accepts_a_risk(frozen):
    frozen.write(".add-git.yaml", "policy: advisory\n")
    assert "a person must run: add-git gate price RISK-ACCEPTED" in frozen.refused(*RISK)

    frozen.ok(*RISK, *PERSON)
    assert frozen.errors(*BASE) == []


def test_a_risk_that_the_engine_accepted_needs_a_person_too(frozen):
    frozen.ok("run", "price", "--", *frozen.test_command())
    frozen.gate("price", "RISK-ACCEPTED")

    frozen.cure(frozen.finding("gate_below_floor", *BASE)["fix"])

    assert frozen.errors(*BASE) == []


def test_a_typed_risk_needs_the_bases_waiver(repo):
    plan(repo)
    sealed_task.seal(repo)
    sealed_task.build(repo)
    sealed_task.verify(repo, "RISK-ACCEPTED")
    assert repo.errors(*BASE) == ["gate_below_floor"]

    repo.switch("main")
    repo.append(".add-git.yaml", f"waivers: [{{ code: gate_below_floor, path: {sealed_task.TASK}, reason: agreed }}]\n")
    repo.commit()
    repo.switch("work")
    assert repo.errors(*BASE) == []


def test_a_change_waives_nothing_for_itself(frozen):
    frozen.switch("task/price", "main")
    frozen.append(".add-git.yaml", f"waivers: [{{ code: task_unfinished, path: {TASK}, reason: trust me }}]\n")

    assert frozen.errors(*BASE) == ["task_unfinished"]


def test_an_override_needs_a_person_too(frozen):
    frozen.ok("gate", "price", "HARD-STOP", "--reason", "stuck")
    frozen.stamp("price", "act: done, authority: process, override: late")
    frozen.write(TASK, re.sub(r"status: \w+", "status: done", frozen.read(TASK)))

    frozen.cure(frozen.finding("gate_below_floor", *BASE)["fix"])

    assert frozen.errors(*BASE) == []
