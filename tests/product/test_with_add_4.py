"""A bundle from ADD 4.x's own installer, and a task that `status` leads through the hooks."""

import os
import sys

import pytest
from support.proved import REPORT, SMALL_RUNNER
from support.sealed_task import CHECK, CODE, STRICT, TASK, TEXT

PLANNED = TEXT.replace("status: build", "status: direction").replace("## RULES", "## CARD\ngoal: charge\n\n## RULES")
PLANNED = PLANNED.replace(
    "## CHECKS", f"## PLAN\nstrategy: a constant · check: grep -q FEE {CODE} · regression: true\n\n## CHECKS"
)
MILESTONE = """\
---
type: Milestone
title: Launch
status: active
---
## CARD
goal: sell

## EXIT
- [ ] a fee is charged — evidence: fee
- [ ] it is flat
"""


@pytest.fixture
def shop(empty):
    folder = os.environ.get("ADD4")
    if not folder:
        pytest.skip("ADD4 does not name a folder with pilotspace-add 4.1.0; .ci/run installs it")
    empty.sh(sys.executable, "-m", "add_method", "init", env={**os.environ, "PYTHONPATH": folder})
    empty.ok("install")
    empty.commit("Adopt ADD")
    return empty


def shown(repo):
    return repo.ok("status", "fee", "--format", "json").json


def paste(repo):
    return repo.sh("sh", "-c", shown(repo)["next"])


def test_a_fresh_bundle_has_no_findings(shop):
    assert shop.findings(command="check") == []
    assert shop.findings() == []
    assert shop.findings("--history") == []


@pytest.mark.rotated
@pytest.mark.parametrize("branch", ["work", "task/fee"])
def test_status_leads_a_task_from_freeze_to_done(shop, branch):
    shop.write(".add/milestones/launch.md", MILESTONE)
    shop.commit("Plan the launch")
    shop.switch(branch, "main")
    shop.write(TASK, PLANNED)
    shop.write(CHECK, STRICT)
    assert shown(shop)["blockers"] == ["line 4: set `status: build`"]

    shop.edit(TASK, "status: direction", "status: build")
    assert paste(shop).stderr == ""
    assert shop.dirty == ""

    shop.write(CODE, "FEE = 5\n")
    shop.cure(shown(shop)["next"], [*SMALL_RUNNER, REPORT])
    assert shop.git("log", "-1", "--format=%s").stdout == "verify(fee): PASS\n"
    assert shown(shop)["beat"] == "done"

    shop.edit(".add/milestones/launch.md", "[ ] a fee", "[x] a fee")
    shop.edit(".add/milestones/launch.md", "[ ] it is flat", "[x] it is flat — evidence: fee")
    shop.edit(".add/milestones/launch.md", "active", "done")
    shop.write(".add/specs/domain.md", "---\ntype: Spec\nlens: domain\n---\n## Deltas\n- 2026-09-28 open · flat\n")
    assert shop.commit("Close the launch").stderr == ""
    assert shop.findings("--base", "main") == []
    assert shop.findings("--history") == []
