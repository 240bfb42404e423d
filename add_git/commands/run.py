"""`run`: watching a task's tests, and writing the receipt and its stamp."""

import os
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from add_git import disk, shell
from add_git.bundle import contract, edits, lifecycle
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt, ref_to
from add_git.bundle.stamps import FAIL, PASS
from add_git.code import script_titles
from add_git.commands import hidden_edits, numbers, pending_receipt, receipt_text
from add_git.commands.editor import NodeEditor, locked
from add_git.commands.receipt_text import Invocation
from add_git.commands.result import Done
from add_git.commands.signing import today
from add_git.frontmatter.values import Values
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.runner import foreign_code
from add_git.runner.execute import Execution, execute
from add_git.text import capped
from add_git.work import needs, remedies, resolver, shortfall_text
from add_git.work.floor import floor
from add_git.work.scope_digest import scope_digest
from add_git.work.view import BundleView

# One marked file makes a receipt stale, and a run may generate more than a receipt can list.
_MAX_MARKED = 100


class Observed(NamedTuple):
    """A run that has ended, and what it saw."""

    bundle: Bundle
    task: Node
    invocation: Invocation
    execution: Execution
    digest: dict[str, str]
    changed_during_run: list[str]


def observe(
    repo: Repository, name: str, command: Sequence[str], reports: Sequence[str], cwd: str = ".", again: str = ""
) -> Observed:
    """`again` is the command line to repeat after a refusal, where that is not `add-git run`."""
    tree = WorkingTree(repo)
    # One listing serves for the bundle, the scope and the links.
    tree.prepare([""])
    bundle, task = resolver.find_node(discovery.required(tree), name)
    folder = os.path.relpath(os.path.realpath(cwd), repo.root).replace(os.sep, "/")
    invocation = Invocation(command, reports, folder, needs.pinned_now(bundle, task))
    before = scope_digest(bundle, task)

    # A run that could not be recorded is refused before the tests have run, not after.
    edits.with_stamp(task, {"act": "run"})
    receipt_text.require_room(task, invocation, before)
    foreign_code.require_none(tree, command, cwd, again or _command_line(name, invocation))

    execution = execute(command, reports, cwd, cache(lambda: script_titles.find(WorkingTree(repo))))

    after = scope_digest(Bundle(WorkingTree(repo), bundle.root), task)
    changed = sorted(path for path in before | after if before.get(path) != after.get(path))
    digest = dict(before)
    # No file has this id, so the receipt is never fresh, not even if the change is undone.
    for path in changed[:_MAX_MARKED]:
        digest[path] = "0" * len(before.get(path) or after[path])
    return Observed(bundle, task, invocation, execution, digest, changed)


def _command_line(name: str, invocation: Invocation) -> str:
    words = ["add-git", "run", name]
    for path in invocation.reports:
        words += ["--junit", path]
    return shell.join([*words, "--", *invocation.command])


def record(run: Observed) -> Done:
    bundle = run.bundle
    repo = bundle.repo
    with locked(repo):
        pending_receipt.undo_unfinished(repo)
        editor = NodeEditor(bundle, run.task)
        task = editor.node
        path = numbers.next_receipt(bundle, task)
        text = receipt_text.render(task, run.invocation, run.execution, run.digest)
        with pending_receipt.noted(repo, bundle.full(path), editor.path):
            # The receipt goes first: a stamp must never cite what is not there.
            disk.write(repo.path(bundle.full(path)), text)
            editor.write(edits.with_stamp(task, _run_stamp(run.execution, path)))
    return _report(run, task, Receipt(Node(path, text)))


def _run_stamp(execution: Execution, receipt_path: str) -> Values:
    outcome = PASS
    if execution.exit:
        outcome = FAIL
    signature: Values = {"by": "process:run", "at": today(), "act": "run", "authority": "process"}
    return signature | {"outcome": outcome, "receipt": ref_to(receipt_path)}


def _report(run: Observed, task: Node, receipt: Receipt) -> Done:
    tests = run.execution.results.tests
    summary = "no tests reported"
    if tests:
        summary = f"{sum(tests.values())} of {len(tests)} tests passed"
    lines = [f"wrote {run.bundle.full(receipt.path)}: exit {run.execution.exit}, {summary}", *run.execution.notes]

    shortfalls = receipt.reported.shortfalls(task)
    if tests and run.execution.exit == 0:
        lines += capped(shortfall_text.details(receipt, shortfalls))
    if run.changed_during_run:
        lines.append("the run changed its own scope, so this receipt is stale; have git ignore what it generates")
        lines += [f"    {path}" for path in capped(run.changed_during_run)]
    hidden = hidden_edits.in_scope(run.bundle, task)
    if hidden:
        return Done([*lines, hidden_edits.PROBLEM], hidden_edits.cure(run.bundle, hidden))

    exit_code_will_do = contract.is_quick(task) and not tests
    checks_passed = exit_code_will_do or not shortfalls
    is_sound = run.execution.exit == 0 and not run.changed_during_run
    if is_sound and checks_passed and lifecycle.standing_seal(task):
        return Done(lines, remedies.gate(task, floor(BundleView(run.bundle), task)))
    return Done(lines, f"add-git status {remedies.name(task)}")
