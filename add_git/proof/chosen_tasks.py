"""Which tasks `prove` judges, and which it only holds to their checks."""

from collections.abc import Sequence

from add_git.bundle.stamps import PASS
from add_git.code.finder import TestFinder
from add_git.proof.promises import Promise
from add_git.work import resolver
from add_git.work.drops import drops_done_task
from add_git.work.task import Task
from add_git.work.view import BundleView


def judged(finder: TestFinder, views: list[BundleView], names: Sequence[str]) -> list[Promise]:
    """The named tasks, or else those that the range closes with a PASS."""
    by_root = {view.bundle.root: view for view in views}
    promises = {}
    for name in names:
        bundle, node = resolver.find_node([view.bundle for view in views], name)
        promises[bundle.full(node.path)] = Promise.of(Task(by_root[bundle.root], node), finder)
    if names:
        return list(promises.values())
    return [Promise.of(task, finder) for view in views for task in _closed_with_a_pass(view)]


def _closed_with_a_pass(view: BundleView) -> list[Task]:
    """Or with no verdict at all."""
    if not view.change:
        return []
    closed = [Task(view, node) for node in view.change.tasks if view.change.closes(node)]
    return [task for task in closed if task.outcome in (PASS, "")]


def other_done(finder: TestFinder, views: list[BundleView], judged: list[Promise]) -> list[Promise]:
    judged_paths = {promise.path for promise in judged}
    done = []
    for view in views:
        tasks = [Task(view, node) for node in view.bundle.tasks]
        done += [Promise.of(task, finder) for task in tasks if task.is_held_to_its_checks]
    return [promise for promise in done if promise.path not in judged_paths]


def withdrawn(finder: TestFinder, views: list[BundleView]) -> list[Promise]:
    """The done tasks that the change drops, and whose checks it may therefore delete."""
    promises = []
    for view in views:
        if view.change:
            tasks = [Task(view, node) for node in view.change.tasks if drops_done_task(view.change, node)]
            promises += [Promise.of(task, finder) for task in tasks]
    return promises
