"""What some paths bear on."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle import commit_sealed, contract
from add_git.bundle.node import Node
from add_git.code.pytest_ids import Locator
from add_git.errors import Failure
from add_git.git.snapshot import Snapshot, can_exist
from add_git.judge import ranges, store_checks, trunk
from add_git.work.bundle_store import BundleStore
from add_git.work.freshness import receipt_states
from add_git.work.needs import need_edges
from add_git.work.store import DROPPED, OPEN, Store


class Affected(NamedTuple):
    paths: list[str]
    owners: list[dict[str, object]]
    rails: list[dict[str, str]]
    receipts: list[dict[str, str]]
    dependents: list[dict[str, str]]
    checks: list[dict[str, str | None]]
    decisions: list[dict[str, str]]


def _paths(snapshot: Snapshot, named: Sequence[str], plan: str | None) -> list[str]:
    """The named files and all below the named folders; else what has changed since the trunk."""
    repo, found = snapshot.repo, set[str]()
    if not named:
        return sorted(snapshot.changed_since(ranges.for_commit(snapshot, trunk.find(repo, plan=plan)).base))
    for name in named:
        folder, last = os.path.split(os.path.abspath(name))
        path = os.path.relpath(os.path.join(os.path.realpath(folder), last), repo.root).replace(os.sep, "/")
        if path != "." and not can_exist(path):
            raise Failure(f"{name} is outside the repository", "give a path within it")
        found |= snapshot.files("" if path == "." else path).keys() or {path}
    return sorted(found)


def affected(snapshot: Snapshot, named: Sequence[str], plan: str | None) -> Affected:
    stores = store_checks.every_store(snapshot, plan)
    store_checks.need_readable(stores)
    found = Affected(_paths(snapshot, named, plan), [], [], [], [], [], [])
    for store in stores:
        _add_store(found, store, changed_already=not named)
    return found


def _add_store(found: Affected, store: Store, *, changed_already: bool) -> None:
    paths, owners = found.paths, []
    for item in (item for item in store.items if item.state != DROPPED):
        if held := sorted({path for entry in item.scope for path in entry.among(paths)}):
            owners.append(item)
            found.owners.append({"task": item.id, "state": item.state, "paths": held})
        for rail in item.rails if item.state == OPEN else ():
            found.rails.extend({"task": item.id, "rail": rail.written, "path": path} for path in rail.among(paths))
    found.decisions.extend({"id": name, "text": text} for name, text in store.decisions(paths).items())
    if isinstance(store, BundleStore):
        _add_evidence(found, store, [*map(store.task, owners)], changed_already)
    else:
        names = {item.id for item in owners}
        found.dependents.extend(
            {"task": item.id, "needs": first} for item in store.items for first in item.after if first in names
        )


def _add_evidence(found: Affected, board: BundleStore, owners: list[Node], changed_already: bool) -> None:
    bundle, paths = board.bundle, found.paths
    providers = {*bundle.own(paths), *(task.path for task in owners)}
    to_run = {task.path: task for task in owners}
    for task in (task for task in bundle.tasks if task.status != "dropped"):
        for edge in need_edges(task):
            if edge.target(bundle.has) in providers:
                found.dependents.append({"task": task.slug, "needs": edge.ref})
                to_run[task.path] = task
    locator = Locator(bundle)
    for _, task, receipt, difference in receipt_states(bundle, list(to_run.values())):
        if receipt and task in owners and not (changed_already and difference.is_fresh):
            found.receipts.append({"task": task.slug, "receipt": bundle.full(receipt.path)})
        for test in [check.test for check in contract.listed_checks(task)] or commit_sealed.check_ids(task):
            reported = receipt.reported.matching(test) if receipt else []
            ids: list[str | None] = [*locator.node_ids(test, reported)]
            found.checks.extend({"task": task.slug, "test": test, "id": each} for each in ids or [None])
