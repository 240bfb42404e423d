"""Finding the active item, and holding the change to its scope and rails."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.checks import bounds
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.load import config
from add_git.load.change import Range
from add_git.work.active import Activity, active_item
from add_git.work.store import Store


class LaneResult(NamedTuple):
    findings: list[Finding]
    notes: list[str]
    branch: str | None = None
    """The branch of the item that was active."""


def judge_lane(
    snapshot: Snapshot,
    commit_range: Range | None,
    activity: Activity,
    stores: Sequence[Store],
    base_stores: Sequence[Store],
    changed: set[str],
) -> LaneResult:
    in_target = _stores_in_target(stores, commit_range)
    active = active_item(stores, [*in_target.values(), *base_stores], activity)
    findings = list(active.findings)
    notes = list(active.notes)
    if not active.found:
        return LaneResult(findings, notes)
    store, item = active.found

    if not commit_range or commit_range.audit:
        unchecked = f"the scope and rails of {item.id} can be checked only against a base"
        if activity.task:
            raise Failure(unchecked, "give --base REF")
        return LaneResult(findings, [*notes, unchecked], item.branch)

    allowed = store.allowance(item, in_target.get(store.name))
    if not allowed.scope:
        notes.append(f"{item.id} has no scope, so only its rails were checked")
    paths = bounds.own_paths(snapshot, commit_range, changed)
    free = {path for path in paths if _is_in_every_scope(path, stores)}
    findings += bounds.crossed(store, allowed, snapshot, commit_range, paths, free)
    if commit_range.target:
        findings += store.active_problems(item, commit_range.target)
    return LaneResult(findings, notes, item.branch)


def _stores_in_target(stores: Sequence[Store], commit_range: Range | None) -> dict[str, Store]:
    if not commit_range or not commit_range.target:
        return {}
    in_target = {}
    for store in stores:
        there = store.at(commit_range.target)
        if there:
            in_target[store.name] = there
    return in_target


def _is_in_every_scope(path: str, stores: Sequence[Store]) -> bool:
    return path == config.FILE or any(store.owns(path) for store in stores)
