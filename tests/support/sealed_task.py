"""The steps of `fee`, a task of ADD 4.x, which commits seal."""

TASK = ".add/tasks/fee.md"
CHECK = "tests/test_fee.py"
CODE = "src/fee/code.py"
TEXT = """\
---
type: Task
title: The fee
status: build
sensitivity: none
scope: [ src/fee ]
gives: [ fee(x) returns cents ]
---
## RULES
- M1 the fee is flat

## CHECKS
- C1 covers: M1 · acceptance · tests/test_fee.py::test_flat · falsifier: a fee that grows

## EVIDENCE
"""


STRICT = "def test_flat(): assert open('src/fee/code.py').read() == 'FEE = 5\\n'\n"
"""A check that passes on what `build` writes, and on nothing else."""


def seal(repo):
    repo.write(TASK, TEXT)
    repo.write(CHECK, STRICT)
    repo.commit("freeze(fee): a flat fee")


def build(repo):
    repo.write(CODE, "FEE = 5\n")
    repo.commit("Charge the fee")


def verify(repo, verdict="PASS", head=None):
    repo.append(TASK, f"freeze: {repo.rev('HEAD~')[:7]} · head: {head or repo.rev()[:7]}\nverdict: {verdict}\n")
    if verdict != "HARD-STOP":
        repo.edit(TASK, "status: build", "status: done")
    return repo.commit(f"verify(fee): {verdict}")
