"""`run`: watching a task's tests, and writing the receipt and its stamp."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from add_git import __version__, disk
from add_git.bundle import contract, edits, lifecycle, outcomes, pins, templates
from add_git.bundle.node import Node
from add_git.bundle.receipts import ref_to, stored_rows
from add_git.bundle.stamps import FAIL, PASS
from add_git.commands import numbers
from add_git.commands.editor import NodeEditor, locked
from add_git.commands.result import Done
from add_git.commands.signing import today
from add_git.frontmatter import spelling
from add_git.frontmatter.values import Values
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.runner.execute import Execution, execute
from add_git.text import capped, line_end
from add_git.work import needs, remedies, resolver
from add_git.work.floor import floor
from add_git.work.scope_digest import scope_digest
from add_git.work.view import BundleView


class Observed(NamedTuple):
    """A run that has ended, and what it saw."""

    bundle: Bundle
    task: Node
    command: Sequence[str]
    reports: Sequence[str]
    execution: Execution
    digest: dict[str, str]
    changed_during_run: list[str]
    needs: str


def observe(repo: Repository, name: str, command: Sequence[str], reports: Sequence[str], cwd: str = ".") -> Observed:
    bundle, task = resolver.find_node(discovery.required(WorkingTree(repo)), name)
    # A task that cannot take its stamp is refused before the tests have run, not after.
    edits.with_stamp(task, {"act": "run"})
    before = scope_digest(bundle, task)
    pinned_needs = needs.pinned_now(bundle, task)

    execution = execute(command, reports, cwd)

    after = scope_digest(Bundle(WorkingTree(repo), bundle.root), task)
    digest = before | after
    changed = sorted(path for path in digest if before.get(path) != after.get(path))
    for path in changed:
        # No file has this id, so the receipt is never fresh, not even if the change is undone.
        digest[path] = "0" * len(digest[path])
    return Observed(bundle, task, command, reports, execution, digest, changed, pinned_needs)


def record(run: Observed) -> Done:
    bundle = run.bundle
    with locked(bundle.repo):
        editor = NodeEditor(bundle, run.task)
        task = editor.node
        path = numbers.next_receipt(bundle, task)
        receipt = templates.node(_receipt_frontmatter(task, run)).replace("\n", line_end(task.source))
        # The receipt goes first: a stamp must never cite what is not there.
        disk.write(bundle.repo.path(bundle.full(path)), receipt)
        editor.write(edits.with_stamp(task, _run_stamp(run.execution, path)))
    return Done(_report(run, path), _next_step(run, task))


def _run_stamp(execution: Execution, receipt_path: str) -> Values:
    outcome = PASS
    if execution.exit:
        outcome = FAIL
    signature: Values = {"by": "process:run", "at": today(), "act": "run", "authority": "process"}
    return signature | {"outcome": outcome, "receipt": ref_to(receipt_path)}


def _report(run: Observed, receipt_path: str) -> list[str]:
    results = run.execution.outcomes
    tests = "no tests reported"
    if results:
        tests = f"{sum(results.values())} of {len(results)} tests passed"
    lines = [f"wrote {run.bundle.full(receipt_path)}: exit {run.execution.exit}, {tests}", *run.execution.notes]
    if run.changed_during_run:
        lines.append("the run changed its own scope, so this receipt is stale; have git ignore what it generates")
        lines += [f"    {path}" for path in capped(run.changed_during_run)]
    return lines


def _next_step(run: Observed, task: Node) -> str:
    results = run.execution.outcomes
    exit_code_will_do = contract.is_quick(task) and not results
    checks_passed = exit_code_will_do or not outcomes.Reported(results).shortfalls(task)
    is_sound = run.execution.exit == 0 and not run.changed_during_run
    if is_sound and checks_passed and lifecycle.standing_seal(task):
        return remedies.gate(task, floor(BundleView(run.bundle), task))
    return f"add-git status {remedies.name(task)}"


def _receipt_frontmatter(task: Node, run: Observed) -> Values:
    results = run.execution.outcomes
    receipt: Values = {"kind": "command-exit", "ids": "unknown"}
    if results:
        receipt = {"kind": "test-ids", "ids": f"{sum(results.values())}/{len(results)} reported"}
    receipt |= {"exit": str(run.execution.exit), "freshness": "content", "at": today()}
    receipt |= {key: value for key, value in _optional_keys(task, run).items() if value}
    receipt["scope_digest"] = stored_rows(run.digest)
    return {
        "type": "Run",
        "runtime": "process",
        "task": f"/{task.path}",
        "computation": shlex.join(run.command),
        "receipt": receipt,
        "generated": {"by": f"add-git/{__version__}", "at": today()},
    }


def _optional_keys(task: Node, run: Observed) -> Values:
    results = run.execution.outcomes
    reported = outcomes.Reported(results)
    cited_tests = set()
    for check in contract.listed_checks(task):
        cited_tests.update(reported.matching(check.test))
    exact_command = ""
    if not spelling.is_exact(shlex.join(run.command)):
        exact_command = pins.packed(run.command)
    return {
        "argv": exact_command,
        "junit": pins.packed(run.reports),
        pins.NEEDS: run.needs,
        "passed": [test for test in sorted(cited_tests) if results[test]],
        "failed": [test for test in sorted(results) if not results[test]],
    }
