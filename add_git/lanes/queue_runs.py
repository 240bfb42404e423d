"""The queue's runs of the command, and its memory of those that were green."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from add_git import disk, shell
from add_git.bundle.node import Node
from add_git.commands.observe import Observed, observe
from add_git.git import path_status
from add_git.git.command import GitFailed
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.lanes import queue_checks
from add_git.lanes.queue_batch import Merged
from add_git.lanes.queue_worktree import QueueWorktree
from add_git.lanes.renewal import run_unrecorded
from add_git.lanes.request import wait
from add_git.lanes.trunk_move import TrunkMove
from add_git.load.bundle import Bundle
from add_git.runner import early_stop
from add_git.runner.process import CannotStart
from add_git.runner.results import Results
from add_git.runner.suite import Run as Execution
from add_git.runner.suite import Suite
from add_git.runner.user_command import TESTS, Command
from add_git.text import joined_lines
from add_git.work.bundle_store import BundleStore
from add_git.work.view import BundleView

_MAX_REMEMBERED = 200
_NO_RESULTS = Results({}, {}, frozenset(), frozenset())


class Run(NamedTuple):
    exit: int = 0
    results: Results = _NO_RESULTS
    problem: str = ""
    """What went wrong, other than a test."""
    observed: Mapping[str, Observed] = {}
    """By branch, for each lane that needs a new receipt."""
    unreached: Sequence[str] = ()
    """For a run on the trunk that ends with a failure: the tests that it does not report."""
    failed_new_tests: frozenset[str] = frozenset()
    """The failed tests that the batch adds. A build that an earlier run left may fail them on the trunk too."""

    @property
    def is_green(self) -> bool:
        return not (self.exit or self.problem or self.results.failed)


class Runs:
    def __init__(self, move: TrunkMove) -> None:
        self._move = move
        self._request = move.request
        self._memory = os.path.join(move.repo.common_dir, "add-git", "green-trees")
        self._of_this_call: dict[str, Run] = {}
        self._whole_suite = [word for word in move.request.command if word != TESTS]
        self.count = 0

    @cached_property
    def worktree(self) -> QueueWorktree:
        return QueueWorktree(self._move)

    def of_trunk(self) -> Run:
        """A remembered result will not do: what the command depends on may have broken since."""
        trunk = self._move.trunk
        key = self._key(trunk.tip, self._whole_suite)
        if key not in self._of_this_call:
            self._announce(self._whole_suite, trunk.name)
            run = self._run(trunk.tip, self._whole_suite, [])
            snapshot = Committed(self._move.repo, trunk.tip)
            unreached = early_stop.unreached(snapshot, self._whole_suite, self.worktree.path, run.results)
            self._keep(key, run._replace(unreached=unreached))
        return self._of_this_call[key]

    def of_batch(self, batch: Sequence[Merged]) -> Run:
        words = self._request.command
        commit = batch[-1].commit
        key = self._key(commit, words)
        # A receipt is written only from a run that has just been watched.
        if not any(merged.needs_receipt for merged in batch):
            if key in self._of_this_call:
                return self._of_this_call[key]
            if key in self._remembered():
                self._move.listener.stage("the command has passed on this very tree before")
                return Run()

        self._announce(words, ", ".join(merged.queued.item.id for merged in batch))
        run = self._run(commit, words, batch)
        self._keep(key, run)
        return run

    def _announce(self, words: Sequence[str], what: str) -> None:
        self._move.listener.stage(f"running {shell.join(words)} on {what}")

    def _run(self, commit: str, words: Sequence[str], batch: Sequence[Merged]) -> Run:
        request = self._request
        worktree = self.worktree
        try:
            checkout = worktree.at(commit)
        except GitFailed as failure:
            # A lane may name a commit of a submodule that was never pushed.
            return Run(problem=f"git could not check it out: {' '.join(failure.details)}")
        command = Command(words, request.reports, checkout.root, request.output)
        try:
            execution, observed = self._execute(WorkingTree(checkout), command, batch)
        except CannotStart as failure:
            # A lane may have deleted the script.
            return Run(problem=failure.message)
        self.count += 1
        if execution.was_interrupted:
            raise wait("the command was interrupted, so its exit code says nothing of any lane", request.again)
        for note in execution.notes:
            self._move.listener.stage(note)
        problem = queue_checks.skipped_check(execution.results, batch)
        changed = path_status.uncommitted(checkout).tracked
        if changed:
            problem = f"the command changed the tracked file {changed[0]}"
        new_tests = queue_checks.added_by(Committed(checkout, commit), self._move.trunk.tip, execution.results.failed)
        return Run(execution.exit, execution.results, problem, observed, failed_new_tests=new_tests)

    def _execute(
        self, tree: WorkingTree, command: Command, batch: Sequence[Merged]
    ) -> tuple[Execution, dict[str, Observed]]:
        again = self._request.again
        base = self._move.trunk.tip
        tree.prepare([""])
        tasks = _tasks_in(tree, batch)
        if not any(merged.needs_receipt for merged in batch):
            return run_unrecorded(tree, list(tasks.values()), command, base, again, self._move.listener), {}
        observed = observe(list(tasks.values()), Suite(command, again), base, again, whole=True)
        return observed[0].run, dict(zip(tasks, observed, strict=True))

    def _key(self, commit: str, words: Sequence[str]) -> str:
        facts = [self._move.repo.objects.ref_target(f"{commit}^{{tree}}"), *words]
        # Which files it stands for depends on what the trunk has.
        if TESTS in words:
            facts.append(self._move.trunk.tip)
        return hashlib.sha256(json.dumps([facts, self._request.reports]).encode()).hexdigest()

    def _remembered(self) -> list[str]:
        return (disk.read(self._memory) or "").split()

    def _keep(self, key: str, run: Run) -> None:
        self._of_this_call[key] = run
        keys = [each for each in self._remembered() if each != key]
        if run.is_green:
            keys.append(key)
        disk.write(self._memory, joined_lines(keys[-_MAX_REMEMBERED:]))


def _tasks_in(tree: WorkingTree, batch: Sequence[Merged]) -> dict[str, tuple[BundleView, Node]]:
    """The batch's tasks as this worktree has them, by branch."""
    views: dict[str, BundleView] = {}
    tasks = {}
    for merged in batch:
        store = merged.work.store
        if isinstance(store, BundleStore):
            view = views.setdefault(store.name, BundleView(Bundle(tree, store.bundle.root)))
            task = store.task(merged.work.item)
            tasks[merged.queued.lane.name] = (view, view.bundle.node(task.path) or task)
    return tasks
