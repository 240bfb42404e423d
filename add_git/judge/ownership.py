"""Whether a change that closes a task brings anything that its tasks do not own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.scope import held
from add_git.checks import bounds
from add_git.findings.finding import Finding
from add_git.git.restore import undo
from add_git.load.change import Change
from add_git.work.bundle_store import BundleStore, bundle_stores
from add_git.work.order import Ancestry
from add_git.work.resolver import StoredItem
from add_git.work.scope_digest import freshness
from add_git.work.shared_files import with_suggestion
from add_git.work.store import Item, Store
from add_git.work.task import Task


class WorkedOn(NamedTuple):
    """A task that a change stamps, closes or has as its active one."""

    store: BundleStore
    task: Node
    item: Item
    """With the scope and rails that hold."""
    is_closed: bool


def worked_on(stores: Sequence[Store]) -> list[WorkedOn]:
    found = []
    for store in bundle_stores(stores):
        if not store.view.change:
            continue
        change = store.view.change
        target = BundleStore.of_target(change)
        for task in _tasks_worked_on(change):
            item = store.allowance(store.item_of(task), target)
            found.append(WorkedOn(store, task, item, _is_newly_done(change, task)))
    return found


def _is_newly_done(change: Change, task: Node) -> bool:
    """Renewing a task that was done already, as after a change to what it needs, does not close it."""
    return task.status == "done" and not change.was_done(task)


def _tasks_worked_on(change: Change) -> list[Node]:
    tasks = {}
    for task in change.tasks:
        is_stamped = any(change.is_new(task, stamp) for stamp in task.stamps)
        is_built_without_stamps = not task.stamps and task.status == "build"
        if is_stamped or is_built_without_stamps or change.closes(task):
            tasks[task.path] = task
    if change.active_task:
        tasks[change.active_task.path] = change.active_task
    return list(tasks.values())


def outside_every_scope(tasks: Sequence[WorkedOn], active: StoredItem | None, paths: set[str]) -> set[str]:
    scope = [entry for each in tasks for entry in each.item.scope]
    if active and not active.store.has_receipts:
        scope += active.item.scope
    return paths - held(scope, paths)


def unowned_changes(tasks: Sequence[WorkedOn], paths: set[str], outside: set[str]) -> Iterator[Finding]:
    """`paths` are the change's own. Those in `outside` are in no task's scope, and are not free for all."""
    closed = [each for each in tasks if each.is_closed]
    if not closed:
        return
    on_rails = {}
    for each in closed:
        on_rails.update({finding.path: finding for finding in _under_rails(each, tasks, paths)})
    yield from on_rails.values()

    first = closed[0]
    outside = outside - on_rails.keys()
    for each in closed:
        outside -= bounds.work_of_predecessors(each.store, each.item, each.store.snapshot, sorted(outside))
    names = ", ".join(each.task.slug for each in closed)
    widen = Task(first.store.view, first.task).refreeze_and_close_cure()
    for path in sorted(outside):
        message = f"the change closes {names}, and this is in no scope of its tasks"
        fix = f"{_undo(first, path)}; or add it to the scope of {first.task.slug}, then {widen}"
        yield Finding("unowned_change", path, 1, message, with_suggestion(fix, path))


def _under_rails(closed: WorkedOn, tasks: Sequence[WorkedOn], paths: set[str]) -> Iterator[Finding]:
    store, _, item, _ = closed
    touched = {path for path in held(item.rails, paths) if not store.is_record(item, path)}
    if not touched:
        return
    touched -= _tested_by_predecessors(closed, tasks, touched)
    touched -= bounds.work_of_predecessors(store, item, store.snapshot, sorted(touched))
    for path in sorted(touched):
        rail = next(rail for rail in item.rails if rail.holds(path))
        message = f"the change closes {item.id}, and this is under its rail `{rail.written}`"
        yield Finding("unowned_change", path, 1, message, _undo(closed, path))


def _tested_by_predecessors(closed: WorkedOn, tasks: Sequence[WorkedOn], paths: set[str]) -> set[str]:
    """The paths that are still as a predecessor, which the same change closes, left them."""
    store = closed.store
    ancestry = Ancestry(store.items)
    tested = set()
    for earlier in tasks:
        is_predecessor = earlier.store is store and ancestry.precedes(earlier.item.id, closed.item.id)
        if is_predecessor and earlier.is_closed:
            tested |= held(earlier.item.scope, paths) - _changed_since_gate(earlier)
    return tested


def _changed_since_gate(closed: WorkedOn) -> set[str]:
    view = closed.store.view
    gate = lifecycle.closing_stamp(closed.task)
    receipt = gate and view.bundle.receipt(closed.task, gate)
    if receipt:
        return set(freshness(view.bundle, [(closed.task, receipt)])[0].paths)
    verified = view.verified_version(closed.task)
    if verified:
        return view.bundle.snapshot.changed_since(verified.bundle.snapshot.commit)
    assert view.change
    return view.change.paths


def _undo(each: WorkedOn, path: str) -> str:
    change = each.store.view.change
    assert change
    return undo((change.base or change.target).snapshot, path)
