"""Checks that a change keeps to its tasks' scopes and rails."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.bundle import lifecycle
from add_git.bundle.node import Node
from add_git.bundle.scope import ScopeEntry, held
from add_git.git import history
from add_git.git.restore import undo
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree, uncommitted
from add_git.source import file_kinds
from add_git.source.file_kinds import is_prose
from add_git.work import bundle, config
from add_git.work.active import ActiveItem, Activity, active_item
from add_git.work.bundle_store import BundleStore, bundle_stores
from add_git.work.change import Change, Range
from add_git.work.config import Config
from add_git.work.freshness import freshness, with_sharing_advice
from add_git.work.resolver import StoredItem
from add_git.work.store import Ancestry, Item, Store, rail_touched, shared_among
from add_git.work.task import Task
from add_git.work.view import BundleView

# Brackets and commas are left out, since they move when an item is taken from a list.
_TOKEN = re.compile(rb"\w+|[^\w\s(),]")


class WorkedOn(NamedTuple):
    """A task that a change stamps, closes or has as its active one."""

    store: BundleStore
    task: Node
    item: Item
    """With the scope and rails that hold."""
    is_closed: bool


class LaneBounds:
    """Finds the active item, and holds the change to the scopes and rails of its tasks."""

    def __init__(
        self,
        snapshot: Snapshot,
        commit_range: Range | None,
        stores: Sequence[Store],
        changed: set[str],
        settings: Config,
    ) -> None:
        self._snapshot = snapshot
        self._range = commit_range
        self._stores = stores
        self._changed = changed
        self._settings = settings
        self._active = ActiveItem(None, [], [])
        self.notes: list[str] = []

    @property
    def branch(self) -> str | None:
        """That of the active item."""
        if self._active.found:
            return self._active.found.item.branch
        return None

    def find_active(self, activity: Activity, base_stores: Sequence[Store]) -> None:
        """The checks of a bundle ask their change for its active task, so this comes before them."""
        self._active = active_item(self._stores, [*self._in_target.values(), *base_stores], activity)
        self.notes += self._active.notes
        if not self._active.found:
            return
        store, item = self._active.found
        if not self._range or self._range.audit:
            unchecked = f"the scope and rails of {item.id} can be checked only against a base"
            if activity.task:
                raise Failure(unchecked, "give --base REF")
            self.notes.append(unchecked)
        else:
            store.mark_active(item)

    def of_active_item(self) -> list[Finding]:
        findings = list(self._active.findings)
        if not self._active.found or not self._range or self._range.audit:
            return findings
        store, item = self._active.found
        allowed = store.allowance(item, self._in_target.get(store.name))
        if not allowed.scope:
            self.notes.append(f"{item.id} has no scope, so only its rails were checked")
        free = self._in_every_scope(self.own_paths)
        findings += _crossed_bounds(store, allowed, self._snapshot, self._range, self.own_paths, free)
        if self._range.target:
            findings += store.active_problems(item, self._range.target)
        return findings

    def of_closed_tasks(self) -> list[Finding]:
        """A change that closes a task is held to that task's bounds, whatever its branch is called."""
        if not self._range or self._range.audit:
            return []
        tasks = _worked_on(self._stores)
        if not any(each.is_closed for each in tasks):
            return []
        return list(_unowned_changes(tasks, self.own_paths, self._unowned(tasks)))

    def of_ungated_tasks(self) -> list[Finding]:
        """A task owns no file unless the change gates it, whatever the branch is called."""
        if not self._range or not self._settings.is_required or self._range.audit or self._range.of_trunk:
            return []
        owners = []
        for each in _worked_on(self._stores):
            assert each.store.view.change
            if _speaks_for_its_scope(each.store.view.change, each.task):
                owners.append(each)
        paths = self._unowned(owners)
        findings: list[Finding] = []
        for store in bundle_stores(self._stores):
            if store.view.change:
                findings += _ungated_code(store.view, store.view.change, paths)
        reported = {finding.path for finding in self.of_closed_tasks()}
        return [finding for finding in findings if finding.path not in reported]

    def unowned_paths(self) -> set[str]:
        """What no task of the change owns, whether or not it closes one."""
        tasks = _worked_on(self._stores)
        outside = self._unowned(tasks)
        for each in tasks:
            outside -= _work_of_predecessors(each.store, each.item, self._snapshot, sorted(outside))
        findings = [*self.of_closed_tasks(), *self.of_ungated_tasks()]
        return outside | {finding.path for finding in findings if finding.code == "unowned_change"}

    def _unowned(self, tasks: Sequence[WorkedOn]) -> set[str]:
        outside = _outside_every_scope(tasks, self._active.found, self.own_paths)
        return outside - self._in_every_scope(outside)

    @cached_property
    def own_paths(self) -> set[str]:
        assert self._range
        return _own_paths(self._snapshot, self._range, _without_by_products(self._snapshot, self._changed))

    @cached_property
    def _in_target(self) -> dict[str, Store]:
        if not self._range or not self._range.target:
            return {}
        in_target = {}
        for store in self._stores:
            there = store.at(self._range.target)
            if there:
                in_target[store.name] = there
        return in_target

    def _in_every_scope(self, paths: Collection[str]) -> set[str]:
        free = {path for path in paths if path == config.FILE or any(store.owns(path) for store in self._stores)}
        if not self._settings.shared:
            return free
        shared = shared_among(self._stores, self._settings)
        return free | set(filter(shared.holds, paths))


def _without_by_products(snapshot: Snapshot, changed: set[str]) -> set[str]:
    """What running the tests has left in a worktree is no work, even if git does not ignore it."""
    if not isinstance(snapshot, WorkingTree) or snapshot.unwritten:
        return changed
    # A hook reads the index, and should not pay for this import.
    from add_git.suite.furnish import is_by_product

    likely = [path for path in changed if is_by_product(snapshot.repo.root, path)]
    if not likely:
        return changed
    return changed - set(uncommitted(snapshot.repo).untracked).intersection(likely)


def _own_paths(snapshot: Snapshot, commit_range: Range, changed: Collection[str]) -> set[str]:
    """The changed paths, without those that a merge brought from a local trunk that is ahead of the base."""
    repo = snapshot.repo
    base = commit_range.base
    local_trunk = commit_range.local_trunk
    if not base or not local_trunk or local_trunk == base:
        return set(changed)
    merged = repo.merge_base(local_trunk, *snapshot.tips)
    if not merged or merged == snapshot.commit or not repo.holds(merged, base):
        return set(changed)
    return snapshot.changed_since(merged).intersection(changed)


def _work_of_predecessors(store: Store, item: Item, snapshot: Snapshot, paths: list[str]) -> set[str]:
    """In a stacked lane: the paths that a predecessor changed, within its own scope, and this lane left alone."""
    if not paths or not item.after:
        return set()
    ancestry = Ancestry(store.items)
    inherited: set[str] = set()
    for predecessor in store.items:
        if not ancestry.precedes(predecessor.id, item.id):
            continue
        in_its_scope = held(predecessor.scope, paths)
        if in_its_scope:
            inherited |= _unchanged_since_branch(snapshot, predecessor.branch, in_its_scope)
    return inherited


def _unchanged_since_branch(snapshot: Snapshot, branch: str, paths: set[str]) -> set[str]:
    repo = snapshot.repo
    unchanged: set[str] = set()
    for ref in repo.refs(f"refs/heads/{branch}", f"refs/remotes/*/{branch}").values():
        shared = repo.merge_base(ref.commit, *snapshot.tips)
        if shared:
            unchanged |= paths - snapshot.changed_since(shared)
    return unchanged


# The active item's scope and rails


def _crossed_bounds(
    store: Store, item: Item, snapshot: Snapshot, commit_range: Range, paths: set[str], free: set[str]
) -> list[Finding]:
    """`item` has the scope and rails that hold. `paths` are the lane's own, and those in `free` are in every scope."""
    base = Committed(snapshot.repo, commit_range.base or snapshot.repo.empty_tree)
    if snapshot.unwritten:
        paths = paths.intersection(snapshot.unwritten)
    in_scope = free | held(item.scope, paths)
    rails = _first_rails(item, paths)
    findings = []
    for path in sorted(paths):
        rail = rails.get(path)
        if rail and _is_forbidden(store, item, path, base):
            findings.append(rail_touched(item, rail, path, _how_to_undo(snapshot, base, path)))
        elif item.scope and path not in in_scope:
            widen = store.how_to_widen(item)
            message = f"this is outside the scope of {item.id}"
            fix = with_sharing_advice(f"{widen}; or {_how_to_undo(snapshot, base, path)}", path)
            findings.append(Finding("out_of_scope", path, 1, message, fix))
    written = [finding.path for finding in findings if finding.path not in snapshot.unwritten]
    inherited = _work_of_predecessors(store, item, snapshot, written)
    return [finding for finding in findings if finding.path not in inherited]


def _first_rails(item: Item, paths: set[str]) -> dict[str, str]:
    """The first rail over each path that has one, as it is written."""
    ordered = sorted(paths)
    rails: dict[str, str] = {}
    for rail in item.rails:
        for path in rail.among(ordered):
            rails.setdefault(path, rail.written)
    return rails


def _is_forbidden(store: Store, item: Item, path: str, base: Snapshot) -> bool:
    """Whether a path under a rail may not be changed."""
    if store.is_record(item, path):
        return False
    return not store.may_create_under_rails or base.exists(path)


def _how_to_undo(snapshot: Snapshot, base: Snapshot, path: str) -> str:
    if path in snapshot.unwritten:
        return "leave it as the trunk has it"
    return undo(base, path)


# What a change that closes a task brings, and its tasks do not own


def _worked_on(stores: Sequence[Store]) -> list[WorkedOn]:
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


def _outside_every_scope(tasks: Sequence[WorkedOn], active: StoredItem | None, paths: set[str]) -> set[str]:
    scope = [entry for each in tasks for entry in each.item.scope]
    if active and not active.store.has_receipts:
        scope += active.item.scope
    return paths - held(scope, paths)


def _unowned_changes(tasks: Sequence[WorkedOn], paths: set[str], outside: set[str]) -> Iterator[Finding]:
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
        outside -= _work_of_predecessors(each.store, each.item, each.store.snapshot, sorted(outside))
    names = ", ".join(each.task.slug for each in closed)
    widen = Task(first.store.view, first.task).refreeze_and_close_cure()
    for path in sorted(outside):
        message = f"the change closes {names}, and this is in no scope of its tasks"
        fix = f"{_undo(first, path)}; or add it to the scope of {first.task.slug}, then {widen}"
        yield Finding("unowned_change", path, 1, message, with_sharing_advice(fix, path))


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


def _is_newly_done(change: Change, task: Node) -> bool:
    """Renewing a task that was done already, as after a change to what it needs, does not close it."""
    return task.status == "done" and not change.was_done(task)


def _under_rails(closed: WorkedOn, tasks: Sequence[WorkedOn], paths: set[str]) -> Iterator[Finding]:
    store, _, item, _ = closed
    touched = {path for path in held(item.rails, paths) if not store.is_record(item, path)}
    if not touched:
        return
    touched -= _tested_by_predecessors(closed, tasks, touched)
    touched -= _work_of_predecessors(store, item, store.snapshot, sorted(touched))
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


# Code in the scope of a task that the change does not gate


def _speaks_for_its_scope(change: Change, task: Node) -> bool:
    """Whether the change gates the task's code. If the active task is open, `task_unfinished` reports that."""
    if task.is_open_task:
        return _is_active(change, task)
    return change.closes(task) and not _rests_on_sources(task)


def _ungated_code(view: BundleView, change: Change, paths: set[str]) -> Iterator[Finding]:
    """`paths` are the changed ones that are not shared, and that no task speaks for."""
    if not change.base:
        return
    base = change.base.snapshot
    left = {path for path in paths if not is_prose(path)}
    if not left:
        return
    for task, scope in _tasks_and_scopes(view, change, left):
        in_scope = held(scope, left)
        if task.is_open_task and view.bundle.has(task.path):
            # A plan may bring its checks before their code.
            in_scope = {path for path in in_scope if not file_kinds.is_test_file(path)}
        brought = sorted(path for path in in_scope if _brings_code(base, view.bundle.snapshot, path))
        left -= in_scope
        if brought:
            yield from _ungated_findings(view, task, base, brought)


def _is_active(change: Change, task: Node) -> bool:
    return change.active_task is not None and change.active_task.path == task.path


def _rests_on_sources(task: Node) -> bool:
    gate = lifecycle.closing_stamp(task)
    return gate is not None and lifecycle.needs_no_receipt(task, gate)


def _tasks_and_scopes(view: BundleView, change: Change, paths: set[str]) -> Iterator[tuple[Node, list[ScopeEntry]]]:
    """The tasks whose work the change may hold. A deleted one is given as it last was."""
    versions = [*change.tasks, *filter(None, [change.active_task])]
    versions += [version.node for version in (*change.earlier(), *change.on_the_way())]
    # Every version's scope counts, so that narrowing it frees no file.
    written: dict[str, list[str]] = {}
    newest: dict[str, Node] = {}
    for version in versions:
        if version.type == "Task":
            written.setdefault(version.path, []).extend(version.texts("scope"))
            newest.setdefault(version.path, view.bundle.node(version.path) or version)
    for path, task in newest.items():
        if not _is_left_finished(change, task):
            yield task, view.bundle.scope(dict.fromkeys(written[path]))

    # A hotfix may edit the scope of a task that it does not touch. But a new file that the task names is its work.
    assert change.base
    created = {path for path in paths if not change.base.snapshot.exists(path)}
    if not created:
        return
    file_names = sorted({path.rpartition("/")[2] for path in created})
    for task in view.bundle.nodes(bundle.mentioning(change.base, file_names)):
        if task.is_open_task and task.path not in newest:
            named = held(view.bundle.scope(task.texts("scope")), created).intersection(_as_paths(view, task))
            yield task, [ScopeEntry(path) for path in named]


def _is_left_finished(change: Change, task: Node) -> bool:
    """Tidying the record of a task that had ended in the base is no work on it."""
    assert change.base
    if _is_active(change, task):
        return False
    before = change.before(task)
    old = before.node if before else change.base.node(task.path)
    if old is None or old.is_open_task:
        return False
    if not change.tip.has(task.path):
        return old.is_withdrawn
    return task.status == old.status and not change.closes(task)


def _as_paths(view: BundleView, task: Node) -> set[str]:
    return {f"{view.bundle.parent}/{entry}".removeprefix("/") for entry in task.texts("scope")}


def _brings_code(base: Snapshot, tip: Snapshot, path: str) -> bool:
    """To delete lines, to shorten them, or to put back what the file once had brings none."""
    old_lines = _lines(base, path)
    new_lines = _lines(tip, path)
    kept = set(new_lines)
    removed = [token for line in old_lines if line not in kept for token in _TOKEN.findall(line)]
    # Python needs a `pass` where a block has lost its last line.
    added = {line for line in kept - {*old_lines, b"pass"} if not _is_part_of(line, removed)}
    if not added:
        return False
    for commit in history.log(base.repo, base.tips, path):
        added -= set(_lines(Committed(base.repo, commit.id), path))
        if not added:
            return False
    return True


def _lines(snapshot: Snapshot, path: str) -> list[bytes]:
    return [line.strip() for line in (snapshot.read(path) or b"").splitlines()]


def _is_part_of(line: bytes, tokens: list[bytes]) -> bool:
    """Whether the line's tokens are all among these, in the same order."""
    remaining = iter(tokens)
    return all(token in remaining for token in _TOKEN.findall(line))


def _ungated_findings(view: BundleView, task: Node, base: Snapshot, paths: list[str]) -> Iterator[Finding]:
    earn_a_pass = Task(view, task).close_cure()
    if not view.bundle.has(task.path):
        state = "is deleted"
        earn_a_pass = "put it in the scope of a task that this change closes"
    elif task.is_withdrawn:
        state = f"is {task.status}"
        earn_a_pass = "put it in the scope of a task that this change closes"
    elif task.is_open_task:
        state = "is still open"
    elif _rests_on_sources(task):
        state = "was closed without a run"
    elif task.stamps and view.change and not view.change.closes(task):
        message = f"{task.slug} was done in the base, and this change brings code in its scope with no new PASS"
        fix = Task(view, task).renew_cure()
        yield view.finding("changed_after_gate", task.path, task.line("status"), message, fix, *paths)
        return
    else:
        state = "has no verdict on it"

    for path in paths:
        message = f"this brings code in the scope of {task.slug}, which {state}"
        yield Finding("unowned_change", path, 1, message, f"{undo(base, path)}; or {earn_a_pass}")
