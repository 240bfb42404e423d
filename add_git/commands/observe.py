"""Running a test command once, and noting what it saw of each task's scope."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle import edits
from add_git.bundle.node import Node
from add_git.commands import receipt_text
from add_git.commands.receipt_text import Invocation
from add_git.commands.select_tests import select_tests
from add_git.git.uncommitted import WorkingTree
from add_git.load.bundle import Bundle
from add_git.runner.suite import Run, Suite
from add_git.runner.user_command import TESTS
from add_git.text import count
from add_git.work import needs
from add_git.work.scope_digest import scope_digest
from add_git.work.shared_files import shared_files
from add_git.work.view import BundleView

# One marked file makes a receipt stale, and a run may generate more than a receipt can list.
_MAX_MARKED = 100


class Observed(NamedTuple):
    """A run that has ended, and what it saw of one task."""

    view: BundleView
    task: Node
    invocation: Invocation
    run: Run
    digest: dict[str, str]
    changed_during_run: list[str]


def observe(
    tasks: Sequence[tuple[BundleView, Node]], suite: Suite, base: str | None, again: str, *, whole: bool = False
) -> list[Observed]:
    """`base` is the merge base with the trunk, and `again` the command line to repeat after a refusal.

    With `whole`, `{tests}` leaves out no test.
    """
    tree = tasks[0][0].bundle.snapshot
    assert isinstance(tree, WorkingTree)
    repo = tree.repo
    command = suite.command
    folder = repo.relative(os.path.realpath(command.cwd))
    before = []
    for view, task in tasks:
        pinned = needs.pinned_now(view.bundle, task)
        invocation = Invocation(command.words, command.reports, folder, pinned, base or "", repo.head or "")
        digest = scope_digest(view.bundle, task)
        # A run that could not be recorded is refused before the tests have run, not after.
        edits.with_stamp(task, {"act": "run"})
        receipt_text.require_room(task, invocation, digest)
        before.append((invocation, digest))
    if command.selects_tests and not whole:
        tests = select_tests(tree, tasks, command, base, again)
        run = suite.run(tree, tests)
        run = run._replace(notes=[f"{TESTS} stood for {count(len(tests), 'file')}", *run.notes])
    else:
        run = suite.run(tree)
    if run.changed:
        shared = shared_files(tasks[0][0])
        run = run._replace(changed=[path for path in run.changed if not shared.holds(path)])

    afterwards = WorkingTree(repo)
    observed = []
    for (view, task), (invocation, digest) in zip(tasks, before, strict=True):
        after = scope_digest(Bundle(afterwards, view.bundle.root), task)
        changed = sorted(path for path in digest | after if digest.get(path) != after.get(path))
        observed.append(Observed(view, task, invocation, run, _marked(digest, after, changed), changed))
    return observed


def _marked(before: dict[str, str], after: dict[str, str], changed: list[str]) -> dict[str, str]:
    """No file has an id of zeros, so the receipt is never fresh, not even if the change is undone."""
    digest = dict(before)
    for path in changed[:_MAX_MARKED]:
        digest[path] = "0" * len(before.get(path) or after[path])
    return digest
