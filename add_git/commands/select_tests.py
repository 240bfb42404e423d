"""Putting files in the place of `{tests}`, for `run` and `renew`."""

import os
from collections.abc import Sequence

from add_git.bundle.node import Node
from add_git.bundle.scope import held, within
from add_git.errors import Refusal
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.judge.project import Project
from add_git.load import config
from add_git.runner import report_flags
from add_git.runner.user_command import TESTS, Command
from add_git.work.view import BundleView


def select_tests(
    tree: WorkingTree, tasks: Sequence[tuple[BundleView, Node]], command: Command, base: str | None, again: str
) -> list[str]:
    """`again` is the command line to repeat after a refusal."""
    # Most commands need no import graph.
    from add_git.work.tests_that_matter import tests_that_matter

    settings = config.read(tree)
    changed = None
    if base:
        settings = config.read(Committed(tree.repo, base))
        changed = _changed(tree, tasks, command, base)
    runner = command.runner
    paths = tests_that_matter(tree, settings, [task for _, task in tasks], changed, runner.can_run)
    # Given no file, one runner would run every test and another none.
    if not paths:
        why = f"{TESTS} stands for no file that {runner.name or 'the command'} can run, so nothing was run"
        whole_suite = again.replace(f" '{TESTS}'", "")
        raise Refusal(why, whole_suite, "no such file holds a listed check, and the change reaches none")
    return paths


def _changed(tree: WorkingTree, tasks: Sequence[tuple[BundleView, Node]], command: Command, base: str) -> set[str]:
    changed = tree.changed_since(base)
    # On the trunk nothing tells a task's commits from the others, so all of its scope counts.
    if tree.repo.branch == Project(tree.repo).trunk.name:
        for view, task in tasks:
            changed |= held(view.bundle.scope(task.texts("scope")), tree.files(""))
    # No test reaches the report of an earlier run, so it would select them all.
    reports = _report_paths(tree, command)
    return {path for path in changed if not (path.endswith(".xml") and any(within(path, each) for each in reports))}


def _report_paths(tree: WorkingTree, command: Command) -> list[str]:
    names = command.reports or report_flags.report_paths(command.words)
    places = [os.path.realpath(os.path.join(command.cwd, name)) for name in names]
    return [tree.repo.relative(place) for place in places]
