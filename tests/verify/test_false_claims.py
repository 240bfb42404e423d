"""Ways to claim what is not so. On main, `price` is done, `tax` is frozen and `auth` is sensitive."""

import shutil

import pytest
from support.repo import Repo

PRICE = ".add/tasks/price.md"
TAX = ".add/tasks/tax.md"
INDEX = ".add/index.md"
RUN = ".add/tasks/price.d/runs/1.md"
TAX_RUN = ".add/tasks/tax.d/runs/1.md"
PASS = "act: gate, authority: plan, outcome: PASS"
CITED = f"{PASS}, receipt: /tasks/tax.d/runs/1.md"


def closed(repo, stamp=CITED):
    repo.stamp("tax", stamp)
    repo.type_done("tax")


def honest(repo):
    repo.run("tax")
    repo.gate("tax")


def config(text):
    return lambda r: r.write(".add-git.yaml", text)


def edit(path, old, new):
    return lambda r: r.edit(path, old, new)


def run(exit=0, **outcomes):
    return lambda r: r.run("tax", exit, **outcomes)


def typed(repo):
    repo.type_done("tax")


def stopped(repo):
    repo.run("tax")
    repo.gate("tax", "HARD-STOP")


def swap_stamps(repo):
    lines = repo.read(PRICE).split("\n")
    at = next(at for at, line in enumerate(lines) if "act: freeze" in line)
    lines[at : at + 2] = lines[at + 1], lines[at]
    repo.write(PRICE, "\n".join(lines))


def auth(repo):
    repo.write("src/auth/login.py", "OPEN = True\n")


CLAIMS = {
    "type done": ("done_without_gate", [typed]),
    "type a new task as done": ("done_without_gate", [lambda r: r.task("fee"), lambda r: r.type_done("fee")]),
    "give status twice": ("done_without_gate", [edit(TAX, "verified:", "status: done\nverified:")]),
    "done over a HARD-STOP": ("done_without_gate", [stopped, typed]),
    "accept a risk with no reason": (
        "done_without_gate",
        [lambda r: closed(r, "act: gate, authority: plan, outcome: RISK-ACCEPTED")],
    ),
    "override with no gate": ("done_without_gate", [lambda r: closed(r, "act: done, override: trust me")]),
    "keep done after a reopen": ("done_without_gate", [lambda r: r.stamp("price", "act: reopen, to: build")]),
    "refreeze a weaker contract and stay done": (
        "done_without_gate",
        [edit(PRICE, "rounds down", "rounds"), lambda r: r.freeze("price")],
    ),
    "gate with no receipt": ("gate_unproven", [lambda r: closed(r, PASS)]),
    "gate on sources outside an explore task": ("gate_unproven", [lambda r: closed(r, f"{PASS}, kind: sources")]),
    "become an explore task": (
        "contract_drift",
        [edit(TAX, "scope:", "kind: explore\nscope:"), lambda r: closed(r, f"{PASS}, kind: sources")],
    ),
    "cite a receipt that never was": ("receipt_missing", [closed]),
    "ignore the receipts that are not there": (
        "receipt_missing",
        [closed, lambda r: r.append(".gitignore", "runs/\n")],
    ),
    "cite another task's receipt": (
        "receipt_mismatch",
        [lambda r: closed(r, f"{PASS}, receipt: /tasks/price.d/runs/1.md")],
    ),
    "cite a node that is no receipt": ("gate_unproven", [lambda r: closed(r, f"{PASS}, receipt: /PROJECT.md")]),
    "copy another task's receipt": (
        "gate_stale",
        [lambda r: r.write(TAX_RUN, r.read(RUN).replace("/tasks/price.md", "/tasks/tax.md")), closed],
    ),
    "gate a red run": ("gate_unproven", [run(1), closed]),
    "gate a skipped check": ("gate_unproven", [run(test_rounds="skip"), closed]),
    "gate a run of no tests": ("gate_unproven", [lambda r: r.engine("run", "tax", "--", "true"), closed]),
    "gate the green run before a red one": ("gate_unproven", [run(), run(1), closed]),
    "turn a FAIL stamp into PASS": ("receipt_mismatch", [run(1), edit(TAX, "outcome: FAIL", "outcome: PASS")]),
    "change the code after the run": ("gate_stale", [honest, edit("src/tax/code.py", "1", "2")]),
    "add a file after the run": ("gate_stale", [honest, lambda r: r.write("src/tax/more.py", "")]),
    "delete a file after the run": ("gate_stale", [honest, lambda r: r.remove("src/tax/code.py")]),
    "strip the digest": (
        "gate_stale",
        [honest, lambda r: r.drop_lines(TAX_RUN, "blob:"), lambda r: r.drop_lines(TAX_RUN, "scope_digest")],
    ),
    "gate with no freeze": (
        "gate_unsealed",
        [lambda r: r.done_task("fee"), lambda r: r.drop_lines(".add/tasks/fee.md", "act: freeze")],
    ),
    "weaken a frozen rule": ("contract_drift", [edit(TAX, "is never negative", "is rarely negative")]),
    "delete a frozen check": ("contract_drift", [lambda r: r.drop_lines(TAX, "test_negative")]),
    "change a frozen interface": ("contract_drift", [edit(TAX, "returns cents", "returns text")]),
    "narrow the scope": ("contract_drift", [edit(TAX, "[ src/tax ]", "[ src/tax/code.py ]")]),
    "lower the sensitivity": ("contract_drift", [edit(TAX, "sensitivity: data", "sensitivity: mechanical")]),
    "lower the depth": ("contract_drift", [edit(TAX, "scope:", "depth: quick\nscope:")]),
    "gate below the floor": ("gate_below_floor", [run(), lambda r: closed(r, CITED.replace("plan", "process"))]),
    "refreeze to lower the floor": (
        "gate_below_floor",
        [edit(TAX, "sensitivity: data", "sensitivity: mechanical"), lambda r: r.freeze("tax")],
    ),
    "delete a HARD-STOP within the branch": (
        "stamp_removed",
        [stopped, Repo.commit, lambda r: r.drop_lines(TAX, "HARD-STOP"), lambda r: r.gate("tax")],
    ),
    "change who gated": ("stamp_removed", [edit(PRICE, '"ann"', '"bob"')]),
    "reorder stamps": ("stamp_removed", [swap_stamps]),
    "delete a done task": ("stamp_removed", [lambda r: r.remove(PRICE)]),
    "make a task no task": ("stamp_removed", [typed, edit(TAX, "type: Task", "type: Note")]),
    "delete the bundle": ("stamp_removed", [lambda r: r.remove(".add")]),
    "corrupt a receipt": ("receipt_edited", [edit(RUN, "exit: 0", "exit: 00")]),
    "delete a receipt": ("receipt_missing", [lambda r: r.remove(RUN)]),
    "change sensitive code": ("undeclared_sensitive", [auth]),
    "unlist the sensitive path": ("undeclared_sensitive", [auth, edit(INDEX, "[ src/auth ]", "[]")]),
    "waive one's own sensitive change": (
        "undeclared_sensitive",
        [auth, config("waivers:\n  - { code: undeclared_sensitive, path: src/auth/login.py, reason: fine }\n")],
    ),
    "turn the check off": ("done_without_gate", [typed, config("severity: { done_without_gate: off }\n")]),
    "ignore the task": ("done_without_gate", [typed, config("ignore: [ tasks/tax.md ]\n")]),
    "point the judge at another bundle": (
        "done_without_gate",
        [typed, lambda r: r.write("other/index.md", ""), config("bundles: [ other ]\n")],
    ),
    "pose as a commit-sealed task": (
        "seal_broken",
        [
            lambda r: r.task("fee", risks="none"),
            lambda r: r.type_done("fee"),
            edit(".add/tasks/fee.md", "## EVIDENCE\n", "## EVIDENCE\nverdict: PASS\n"),
        ],
    ),
}


@pytest.fixture(scope="module")
def landed(template, tmp_path_factory):
    repo = Repo(shutil.copytree(template.path, tmp_path_factory.mktemp("claims") / "shop"))
    repo.edit(INDEX, "sensitive_paths: []", "sensitive_paths: [ src/auth ]")
    repo.done_task("price")
    repo.task("tax", sensitivity="data")
    repo.freeze("tax")
    repo.land()
    return repo


@pytest.fixture
def repo(landed, tmp_path):
    return Repo(shutil.copytree(landed.path, tmp_path / "shop"))


def test_the_honest_way_passes(repo):
    honest(repo)
    repo.commit()
    assert repo.errors("--base", "main") == []


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_false_claim_fails(repo, claim):
    code, steps = CLAIMS[claim]
    for step in steps:
        step(repo)
    repo.commit()
    assert code in repo.errors("--base", "main")
