"""Which tasks `prove` judges, and which it only holds to their checks."""

from collections.abc import Sequence

from add_git.bundle import commit_sealed, lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import PASS
from add_git.code.finder import TestFinder
from add_git.proof.promises import Promise
from add_git.work import resolver
from add_git.work.done_checks import is_held_to_its_checks
from add_git.work.drops import drops_done_task
from add_git.work.view import BundleView


def judged(finder: TestFinder, views: list[BundleView], names: Sequence[str]) -> list[Promise]:
    """The named tasks, or else those that the range closes with a PASS."""
    by_root = {view.bundle.root: view for view in views}
    promises = {}
    for name in names:
        bundle, task = resolver.find_node([view.bundle for view in views], name)
        promises[bundle.full(task.path)] = Promise.of(by_root[bundle.root], task, finder)
    if names:
        return list(promises.values())
    return [Promise.of(view, task, finder) for view in views for task in _closed_with_a_pass(view)]


def _closed_with_a_pass(view: BundleView) -> list[Node]:
    if not view.change:
        return []
    return [task for task in view.change.tasks if view.change.closes(task) and _verdict(task) in (PASS, "")]


def _verdict(task: Node) -> str:
    """It is empty for a task that was only typed done."""
    gate = lifecycle.closing_stamp(task)
    if gate:
        return gate.outcome
    return commit_sealed.verdict(task)


def other_done(finder: TestFinder, views: list[BundleView], judged: list[Promise]) -> list[Promise]:
    judged_paths = {promise.path for promise in judged}
    done = []
    for view in views:
        tasks = [task for task in view.bundle.tasks if is_held_to_its_checks(task)]
        done += [Promise.of(view, task, finder) for task in tasks]
    return [promise for promise in done if promise.path not in judged_paths]


def withdrawn(finder: TestFinder, views: list[BundleView]) -> list[Promise]:
    """The done tasks that the change drops, and whose checks it may therefore delete."""
    promises = []
    for view in views:
        if view.change:
            tasks = [task for task in view.change.tasks if drops_done_task(view.change, task)]
            promises += [Promise.of(view, task, finder) for task in tasks]
    return promises
