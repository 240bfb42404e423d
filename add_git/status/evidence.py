"""`fresh`, `hash` and `stale`: whether each task's evidence still holds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from add_git.base.errors import Failure
from add_git.base.finding import INFO, Finding
from add_git.bundle.node import Node
from add_git.bundle.receipts import digest_rows
from add_git.git.repository import UNSHALLOW
from add_git.git.snapshot import Snapshot
from add_git.stores.project import Project
from add_git.verify.reports import document, finding_keys, finding_lines
from add_git.verify.severity import apply_severities
from add_git.work import config, discovery, needs, resolver
from add_git.work.freshness import (
    FRESH,
    NO_RECEIPT,
    STALE,
    UNSCOPED,
    ReceiptState,
    receipt_state,
    receipt_states,
    scope_digest,
)
from add_git.work.needs import StaleNeed
from add_git.work.task import Task
from add_git.work.unreadable import broken_nodes, require_none
from add_git.work.view import BundleView

_STATE_WORDS = {FRESH: "is fresh", STALE: "is stale", UNSCOPED: "has no scope to compare with"}


class FreshResult(NamedTuple):
    states: list[ReceiptState]
    ok: bool


class HashedScope(NamedTuple):
    task: Node
    rows: list[dict[str, str]]
    """Each file's `path` and `blob`, as a receipt has them."""


class StaleDependent(NamedTuple):
    stale_need: StaleNeed
    finding: Finding


class StaleDependents(NamedTuple):
    dependents: list[StaleDependent]

    @property
    def ok(self) -> bool:
        """One that the team has waived, or made an info, is listed and fails nothing."""
        return all(dependent.finding.severity == INFO for dependent in self.dependents)


# `fresh`: each task's latest receipt, against the files of its scope.


def fresh(snapshot: Snapshot, names: Sequence[str]) -> FreshResult:
    """With no names, it looks at the open tasks, which need not have a receipt yet."""
    bundles = discovery.required(snapshot)
    trunk_tip = Project(snapshot.repo).trunk.tip
    states = []
    if names:
        for name in names:
            bundle, task = resolver.find_node(bundles, name)
            states.append(receipt_state(BundleView.towards(bundle, trunk_tip), task))
        return FreshResult(states, ok=all(each.state not in (STALE, NO_RECEIPT) for each in states))

    for bundle in bundles:
        require_none(broken_nodes(bundle, bundle.main_nodes))
        open_tasks = [task for task in bundle.tasks if task.is_open_task]
        states += receipt_states(BundleView.towards(bundle, trunk_tip), open_tasks)
    return FreshResult(states, ok=all(each.state != STALE for each in states))


def fresh_lines(result: FreshResult) -> list[str]:
    return [line for state in result.states for line in _state_lines(state)] or ["no task is open"]


def fresh_json(result: FreshResult) -> str:
    return document(ok=result.ok, tasks=[state_keys(state) for state in result.states])


def state_keys(state: ReceiptState) -> dict[str, Any]:
    receipt_path = None
    if state.receipt:
        receipt_path = state.bundle.full(state.receipt.path)
    return {
        "task": state.task.slug,
        "path": state.bundle.full(state.task.path),
        "receipt": receipt_path,
        "state": state.state,
        "changed": state.difference.changed,
        "added": state.difference.added,
        "vanished": state.difference.vanished,
    }


def _state_lines(state: ReceiptState) -> list[str]:
    task = state.task
    if not state.receipt:
        return [f"{task.slug}: no receipt", f"  next: {Task(state.view, task).renew_cure()}"]
    lines = [f"{task.slug}: {state.receipt.name} {_STATE_WORDS[state.state]}"]
    lines += [f"    {line}" for line in state.difference.lines()]
    if state.state == STALE:
        lines.append(f"  fix: {Task(state.view, task).renew_cure()}")
    return lines


# `hash`: git's blob id for each file in a task's scope.


def hash_scope(snapshot: Snapshot, name: str) -> HashedScope:
    bundle, task = resolver.find_node(discovery.required(snapshot), name)
    return HashedScope(task, digest_rows(scope_digest(bundle, task)))


# `stale`: the tasks whose needs have changed since their evidence.


def stale(snapshot: Snapshot) -> StaleDependents:
    settings = config.read(snapshot)
    dependents = []
    for bundle in discovery.required(snapshot):
        require_none(broken_nodes(bundle, bundle.main_nodes))
        view = BundleView(bundle)
        for stale_need in needs.stale_dependents(view):
            for finding in apply_severities([needs.stale_finding(view, stale_need)], settings):
                dependents.append(StaleDependent(stale_need, finding))
        if view.lineage.cut_short:
            raise Failure("this clone is shallow, and lacks the commits that show what a task saw", UNSHALLOW)
    return StaleDependents(dependents)


def stale_lines(result: StaleDependents) -> list[str]:
    lines = [line for dependent in result.dependents for line in finding_lines(dependent.finding, whole=True)]
    return lines or ["no dependent is stale"]


def stale_json(result: StaleDependents) -> str:
    return document(
        ok=result.ok,
        findings=[finding_keys(dependent.finding) for dependent in result.dependents],
        dependents=[_dependent_keys(dependent) for dependent in result.dependents],
    )


def _dependent_keys(dependent: StaleDependent) -> dict[str, Any]:
    task, need, seen = dependent.stale_need
    return {
        "task": task.slug,
        "path": dependent.finding.path,
        "provider": f"/{need.provider}",
        "fragment": need.fragment,
        "dropped": need.dropped,
        "old": seen.text,
        "new": need.text,
    }
