"""`gate` and `verify` agree: each history ends with one verdict, given once by the verb and once by hand."""

import re
import shutil
from typing import NamedTuple

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.repo import Repo
from support.tiers import examples

TASK = ".add/tasks/price.md"
MILESTONE = ".add/milestones/launch.md"
PERSON = ("--by", "bob", "--authority", "human")

# `verify` says these of gates that are in order too, so they are no answer to a refusal.
REMARKS = ("risk_accepted", "gate_unscoped", "scope_widened", "compiled_stale", "criterion_removed")


class Claim(NamedTuple):
    outcome: str = "PASS"
    authority: str = "human"
    reason: str = "it was agreed"


def substitute(repo, path, pattern, new):
    repo.write(path, re.sub(pattern, new, repo.read(path), count=1, flags=re.MULTILINE))


def remove_receipts(repo):
    shutil.rmtree(repo.path / ".add/tasks/price.d", ignore_errors=True)


# A verb among these steps may refuse, which only makes the history shorter.
TASK_STEPS = {
    "freeze": lambda repo: repo.add_git("freeze", "price", *PERSON),
    "run": lambda repo: repo.record_run("price"),
    "fail a run": lambda repo: repo.record_run("price", exit=1),
    "skip a check": lambda repo: repo.record_run("price", test_rounds="skip"),
    "run with no report": lambda repo: repo.add_git("run", "price", "--", "true"),
    "remove the receipts": remove_receipts,
    "edit the code": lambda repo: repo.append("src/price/code.py", "STEP = 5\n"),
    "edit a rule": lambda repo: repo.edit(TASK, "rounds down", "rounds down twice"),
    "list another check": lambda repo: repo.edit(TASK, "## CHECKS\n", "## CHECKS\n- test_more · covers: M1 · x\n"),
    "narrow the scope": lambda repo: substitute(repo, TASK, r"^scope: .*", "scope: [ src/price ]"),
    "lower the floor": lambda repo: substitute(repo, TASK, r"^sensitivity: .*\n", ""),
    "change the need": lambda repo: repo.edit(".add/tasks/tax.md", "returns", "returns rounded"),
    "drop the need": lambda repo: repo.add_git("drop", "tax", "--reason", "later"),
    "write findings": lambda repo: repo.append(TASK, "## FINDINGS\n- prices end in 9 (source: the till)\n"),
    "pass": lambda repo: repo.add_git("gate", "price", "PASS", *PERSON),
    "stop": lambda repo: repo.add_git("gate", "price", "HARD-STOP", "--reason", "in doubt"),
    "reopen": lambda repo: repo.add_git("reopen", "price", "--to", "build", "--reason", "a bug"),
    "send back": lambda repo: repo.add_git("reopen", "price", "--to", "direction", "--reason", "a bug"),
    "drop": lambda repo: repo.add_git("drop", "price", "--reason", "later"),
    "commit": lambda repo: repo.commit(),
    "land": lambda repo: (repo.commit(), repo.git("branch", "-f", "main")),
}
MILESTONE_STEPS = {
    "tick": lambda repo: substitute(repo, MILESTONE, r"\[ \]", "[x]"),
    "add a criterion": lambda repo: repo.edit(MILESTONE, "## EXIT\n", "## EXIT\n- [ ] tax is due\n"),
    "list a missing task": lambda repo: substitute(repo, MILESTONE, r"^tasks: .*", "tasks: [ /tasks/gone.md ]"),
    "add a task": lambda repo: repo.task("tax", milestone="launch"),
    "drop the task": TASK_STEPS["drop"],
    "reopen the task": TASK_STEPS["reopen"],
    "freeze": lambda repo: repo.add_git("freeze", "launch", *PERSON),
    "pass": lambda repo: repo.add_git("gate", "launch", "PASS", *PERSON),
    "drop": lambda repo: repo.add_git("drop", "launch", "--reason", "later"),
    "reopen": lambda repo: repo.add_git("reopen", "launch", "--to", "build", "--reason", "a bug"),
    "commit": TASK_STEPS["commit"],
    "land": TASK_STEPS["land"],
}

claims = st.builds(
    Claim,
    outcome=st.sampled_from(["PASS", "PASS", "PASS", "RISK-ACCEPTED", "HARD-STOP"]),
    authority=st.sampled_from(["human", "human", "plan", "process"]),
    reason=st.sampled_from(["it was agreed", "it was agreed", ""]),
)
sensitivities = st.sampled_from(["", "", "data", "security"])
task_keys = st.fixed_dictionaries(
    {
        "depth": st.sampled_from(["standard", "quick", "deep"]),
        "kind": st.sampled_from(["", "", "explore"]),
        "sensitivity": sensitivities,
    }
)
beginnings = st.sampled_from([["freeze", "run"], ["freeze", "run"], ["freeze", "run", "pass"], ["freeze"], []])


@pytest.fixture(scope="module")
def new_repo(template, tmp_path_factory):
    def copy():
        repo = Repo(shutil.copytree(template.path, tmp_path_factory.mktemp("history") / "shop"))
        repo.switch("work", "main")
        return repo

    return copy


def type_gate(repo, path, claim):
    """Write by hand what `gate` would have written."""
    text = repo.read(path)
    keys = f"by: bob, at: 2026-12-25, act: gate, authority: {claim.authority}, outcome: {claim.outcome}"
    receipts = re.findall(r"act: run\b.*receipt: ([^ ,]+)", text)
    if receipts:
        keys += f", receipt: {receipts[-1]}"
    elif "kind: explore" in text and claim.outcome == "PASS":
        keys += ", kind: sources"
    if claim.reason:
        keys += f", reason: {claim.reason}"
    head, _, body = text.replace("verified: []", "verified:").partition("\n---\n")
    repo.write(path, f"{head}\n  - {{ {keys} }}\n---\n{body}")
    if claim.outcome == "HARD-STOP":
        substitute(repo, path, r"^status: done", "status: build")
    else:
        substitute(repo, path, r"^status: .*", "status: done")


def codes_in(repo, path, *severities):
    findings = repo.findings("--base", "main")
    return {each["code"] for each in findings if each["path"] == path and each["severity"] in severities}


def assert_gate_and_verify_agree(repo, path, claim):
    before = repo.read(path)
    excused = set()
    if claim.outcome == "HARD-STOP":
        # Anyone may stop a task, whatever else is wrong with it.
        excused = codes_in(repo, path, "error")

    gated = repo.add_git(
        "gate", path, claim.outcome, "--by", "bob", "--authority", claim.authority, "--reason", claim.reason
    )

    assert gated.code in (0, 1), gated.output
    if gated.code == 0:
        repo.commit()
        assert codes_in(repo, path, "error") <= excused
        return
    assert repo.read(path) == before
    type_gate(repo, path, claim)
    repo.commit()
    assert codes_in(repo, path, "error", "warn") - {*REMARKS, *excused}, gated.output


@examples(40)
@given(
    keys=task_keys, beginning=beginnings, steps=st.lists(st.sampled_from(list(TASK_STEPS)), max_size=4), claim=claims
)
@example(keys={}, beginning=["freeze", "run"], steps=["edit a rule", "freeze"], claim=Claim())
@example(keys={}, beginning=["freeze", "run"], steps=["drop"], claim=Claim("HARD-STOP"))
@example(keys={}, beginning=["freeze", "run"], steps=["pass", "land", "edit the code"], claim=Claim())
@example(keys={}, beginning=["freeze", "run"], steps=["change the need", "land"], claim=Claim())
def test_gate_and_verify_agree_on_a_task(new_repo, keys, beginning, steps, claim):
    repo = new_repo()
    repo.task("tax")
    repo.task("price", scope="[ src/price, lib ]", needs="[ /tasks/tax.md#gives ]", **keys)
    if keys.get("depth") == "quick":
        repo.edit(TASK, "covers: M1", "covers: goal")
        repo.edit(TASK, "covers: R:NEGATIVE", "covers: G1")
    for step in [*beginning, *steps]:
        TASK_STEPS[step](repo)

    assert_gate_and_verify_agree(repo, TASK, claim)


@pytest.mark.rotated
@examples(15)
@given(sensitivity=sensitivities, steps=st.lists(st.sampled_from(list(MILESTONE_STEPS)), max_size=4), claim=claims)
@example(sensitivity="", steps=["drop"], claim=Claim())
@example(sensitivity="", steps=["drop", "reopen"], claim=Claim())
@example(sensitivity="", steps=[], claim=Claim("RISK-ACCEPTED", reason=""))
def test_gate_and_verify_agree_on_a_milestone(new_repo, sensitivity, steps, claim):
    repo = new_repo()
    keys = f"type: Milestone\ntitle: Launch\nstatus: direction\nsensitivity: {sensitivity}\ntasks: []\nverified: []"
    repo.write(MILESTONE, f"---\n{keys}\n---\n## EXIT\n- [x] prices round\n")
    repo.task("price", milestone="launch")
    repo.freeze_run_gate("price")
    for step in steps:
        MILESTONE_STEPS[step](repo)

    assert_gate_and_verify_agree(repo, MILESTONE, claim)
