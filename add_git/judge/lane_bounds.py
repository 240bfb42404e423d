"""Finding the active item, and holding the change to its scope and rails."""

from collections.abc import Collection, Sequence
from functools import cached_property

from add_git.checks import bounds
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.judge import ownership, ungated_code
from add_git.load import config
from add_git.load.change import Range
from add_git.load.config import Config
from add_git.work.active import ActiveItem, Activity, active_item
from add_git.work.bundle_store import bundle_stores
from add_git.work.store import Store, shared_among


class LaneBounds:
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
        findings += bounds.crossed(store, allowed, self._snapshot, self._range, self.own_paths, free)
        if self._range.target:
            findings += store.active_problems(item, self._range.target)
        return findings

    def of_closed_tasks(self) -> list[Finding]:
        """A change that closes a task is held to that task's bounds, whatever its branch is called."""
        if not self._range or self._range.audit:
            return []
        tasks = ownership.worked_on(self._stores)
        if not any(each.is_closed for each in tasks):
            return []
        return list(ownership.unowned_changes(tasks, self.own_paths, self._unowned(tasks)))

    def of_ungated_tasks(self) -> list[Finding]:
        """A task owns no file unless the change gates it, whatever the branch is called."""
        if not self._range or not self._settings.is_required or self._range.audit or self._range.of_trunk:
            return []
        owners = []
        for each in ownership.worked_on(self._stores):
            assert each.store.view.change
            if ungated_code.speaks_for_its_scope(each.store.view.change, each.task):
                owners.append(each)
        paths = self._unowned(owners)
        findings: list[Finding] = []
        for store in bundle_stores(self._stores):
            if store.view.change:
                findings += ungated_code.ungated_code(store.view, store.view.change, paths)
        reported = {finding.path for finding in self.of_closed_tasks()}
        return [finding for finding in findings if finding.path not in reported]

    def unowned_paths(self) -> set[str]:
        """What no task of the change owns, whether or not it closes one."""
        tasks = ownership.worked_on(self._stores)
        outside = self._unowned(tasks)
        for each in tasks:
            outside -= bounds.work_of_predecessors(each.store, each.item, self._snapshot, sorted(outside))
        findings = [*self.of_closed_tasks(), *self.of_ungated_tasks()]
        return outside | {finding.path for finding in findings if finding.code == "unowned_change"}

    def _unowned(self, tasks: Sequence[ownership.WorkedOn]) -> set[str]:
        outside = ownership.outside_every_scope(tasks, self._active.found, self.own_paths)
        return outside - self._in_every_scope(outside)

    @cached_property
    def own_paths(self) -> set[str]:
        assert self._range
        return bounds.own_paths(self._snapshot, self._range, self._changed)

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
