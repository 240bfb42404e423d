"""Watching a run, and writing its receipt and its stamp."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from add_git import __version__, disk
from add_git.bundle import contract, edits, lifecycle, outcomes, pins, templates
from add_git.bundle.node import Node
from add_git.bundle.receipts import stored_rows
from add_git.bundle.stamps import FAIL, PASS
from add_git.checks.floors import floor
from add_git.commands import numbers
from add_git.commands.editor import Done, NodeEditor, locked, today
from add_git.frontmatter import spelling
from add_git.frontmatter.values import Value, Values
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.report.findings_text import capped
from add_git.runner.execute import Execution, execute
from add_git.text import line_end
from add_git.work import needs, remedies
from add_git.work.resolver import find
from add_git.work.scope_digest import scope_digest
from add_git.work.view import BundleView


class Observed(NamedTuple):
    bundle: Bundle
    task: Node
    command: Sequence[str]
    reports: Sequence[str]
    execution: Execution
    digest: dict[str, str]
    unsteady: list[str]
    """Files of the scope that changed during the run."""
    needs: str


def observe(repo: Repository, name: str, command: Sequence[str], reports: Sequence[str], cwd: str = ".") -> Observed:
    bundle, task = find(discovery.required(WorkingTree(repo)), name)
    # A task that cannot take its stamp is refused before the tests have run, not after.
    edits.with_stamp(task, {"act": "run"})
    before, seen = scope_digest(bundle, task), needs.pinned_now(bundle, task)
    execution = execute(command, reports, cwd)
    after = scope_digest(Bundle(WorkingTree(repo), bundle.root), task)
    unsteady = sorted(path for path in before | after if before.get(path) != after.get(path))
    # No file has this id, so the receipt is never fresh, not even if the change is undone.
    digest = before | {path: "0" * len(before.get(path) or after[path]) for path in unsteady}
    return Observed(bundle, task, command, reports, execution, digest, unsteady, seen)


def record(run: Observed) -> Done:
    repo = run.bundle.repo
    code, reported = run.execution.exit, run.execution.outcomes
    with locked(repo):
        editor = NodeEditor(run.bundle, run.task)
        task, path = editor.node, numbers.next_receipt(editor.bundle, editor.node)
        text = templates.node(_receipt(task, run)).replace("\n", line_end(task.source))
        stamp: Values = {"by": "process:run", "at": today(), "act": "run", "authority": "process"}
        # The receipt goes first: a stamp must never cite what is not there.
        disk.write(repo.path(editor.bundle.full(path)), text)
        editor.write(edits.with_stamp(task, stamp | {"outcome": FAIL if code else PASS, "receipt": f"/{path}"}))
    tests = f"{sum(reported.values())} of {len(reported)} tests passed" if reported else "no tests reported"
    lines = [f"wrote {editor.bundle.full(path)}: exit {code}, {tests}", *run.execution.notes]
    if run.unsteady:
        lines.append("the run changed its own scope, so this receipt is stale; have git ignore what it generates")
        lines += (f"    {each}" for each in capped(run.unsteady))
    unproven = (reported or not contract.is_quick(task)) and outcomes.Reported(reported).shortfalls(task)
    if code or run.unsteady or unproven or not lifecycle.standing_seal(task):
        return Done(lines, f"add-git status {remedies.name(task)}")
    return Done(lines, remedies.gate(task, floor(BundleView(editor.bundle), task)))


def _receipt(task: Node, run: Observed) -> Values:
    reported = run.execution.outcomes
    matching = outcomes.Reported(reported).matching
    cited = {test for check in contract.listed_checks(task) for test in matching(check.test)}
    optional: dict[str, Value] = {
        "argv": "" if spelling.is_exact(shlex.join(run.command)) else pins.packed(run.command),
        "junit": pins.packed(run.reports),
        pins.NEEDS: run.needs,
        "passed": [test for test in sorted(cited) if reported[test]],
        "failed": [test for test in sorted(reported) if not reported[test]],
    }
    receipt: Values = {
        "kind": "test-ids" if reported else "command-exit",
        "ids": f"{sum(reported.values())}/{len(reported)} reported" if reported else "unknown",
        "exit": str(run.execution.exit),
        "freshness": "content",
        "at": today(),
        **{key: value for key, value in optional.items() if value},
        "scope_digest": stored_rows(run.digest),
    }
    return {
        "type": "Run",
        "runtime": "process",
        "task": f"/{task.path}",
        "computation": shlex.join(run.command),
        "receipt": receipt,
        "generated": {"by": f"add-git/{__version__}", "at": today()},
    }
