"""`lane --next`: the oldest ready item that has no lane, and overlaps none that is live."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from add_git import shell
from add_git.checks.overlap import ScopeComparer
from add_git.commands.landed import Landings
from add_git.commands.lane_states import LANDED, lane_states
from add_git.errors import Refusal
from add_git.git import history, merged_branches
from add_git.judge.project import Project
from add_git.lanes.branches import local_trunk
from add_git.work.order import Ancestry, waiting
from add_git.work.store import DONE, OPEN, Item, Store, require_readable


def next_item(project: Project) -> tuple[list[Store], Item]:
    """The trunk's stores, and the item to take. The caller holds the lock until it has opened the lane."""
    backlog = _Backlog(project.reopened(project.repo))
    # A landing moves the trunk and then deletes the lane. Between two looks, its task would seem open and free.
    while backlog.trunk_has_moved():
        backlog = _Backlog(project.reopened(project.repo))
    return backlog.stores, backlog.take()


class _Backlog:
    """The trunk's items, and the lanes as they were just after it was read."""

    def __init__(self, project: Project) -> None:
        self._repo = project.repo
        self._project = project
        self._main, self._tip = local_trunk(project)
        self._on_trunk = project.at_commit(self._tip)
        self.stores = self._on_trunk.present_stores
        if not self.stores:
            project.require_a_store()
            raise _none_left(f"{self._main.name} has no tasks yet", f"commit them on {self._main.name}", {})
        require_readable(self.stores)
        self._lanes = {lane.branch: lane for lane in lane_states(project, self.stores)}
        self._items = {store.name: self._items_of(store) for store in self.stores}
        self._live = list(self._live_items())

    def trunk_has_moved(self) -> bool:
        return self._repo.objects.ref_target(f"refs/heads/{self._main.name}") != self._tip

    def take(self) -> Item:
        free = [item for items in self._items.values() for item in items.values() if self._is_free(item)]
        reasons = {}
        for item in self._oldest_first(free):
            reasons[item.id] = self._why_not(item)
            if not reasons[item.id]:
                return item
        if not free:
            raise self._all_taken()
        if any(self._waits_only_for_lanes(item) for item in free):
            why = "no task is ready now; more will be once a lane has landed"
            raise _none_left(why, f"wait for a landing, then {self._again}", reasons, more=True)
        raise _none_left("no task is ready, and no landing would change that", "add-git preflight", reasons)

    def _items_of(self, store: Store) -> dict[str, Item]:
        """A ticket or a card does not say of itself that it has landed, so git is asked."""
        items = {item.id: item for item in store.items}
        if store.has_receipts:
            return items
        landed = {lane.branch for lane in self._lanes.values() if lane.state == LANDED}
        for prefix in store.branch_prefixes:
            landed |= merged_branches.merged_into(self._repo, self._tip, prefix)
        return items | {item.id: item._replace(state=DONE) for item in items.values() if item.branch in landed}

    def _live_items(self) -> Iterator[Item]:
        """A lane may have widened its task's scope, or planned a task that the trunk lacks."""
        for store in self.stores:
            by_branch = {item.branch: item for item in self._items[store.name].values()}
            for lane in self._lanes.values():
                on_trunk = by_branch.get(lane.branch)
                if lane.state == LANDED or (on_trunk and on_trunk.state != OPEN):
                    continue
                in_lane = self._in_lane(store, lane.branch, lane.ref)
                yield from filter(None, [on_trunk, in_lane])

    def _in_lane(self, store: Store, branch: str, ref: str) -> Item | None:
        if not store.has_receipts:
            return None
        commit = self._repo.commit(ref)
        if commit is None:
            return None
        there = store.at(commit)
        if there is None:
            return None
        return there.item_of_branch(branch)

    def _is_free(self, item: Item) -> bool:
        """A pushed branch that has landed is left over from before its task was reopened."""
        lane = self._lanes.get(item.branch)
        has_lane = lane is not None and (lane.is_local or lane.state != LANDED)
        return item.state == OPEN and not has_lane

    def _oldest_first(self, items: list[Item]) -> list[Item]:
        """By the commit that added the file. Items that share a file keep its order."""
        tracked = {item.path for item in items if not posixpath.isabs(item.path) and not item.path.startswith("..")}
        folders = sorted({posixpath.dirname(path) or path for path in tracked})
        added = history.in_order_added(self._repo, self._tip, folders)
        position = {path: index for index, path in enumerate(added)}
        return sorted(items, key=lambda item: position.get(item.path, len(added)))

    def _why_not(self, item: Item) -> str:
        """It is empty for an item that may be taken."""
        if item.fault:
            return item.fault.message
        predecessors = waiting(item, self._items[item.store])
        if predecessors:
            return f"it waits for {', '.join(predecessors)}"
        if self._is_done_on_remote(item):
            return f"it is done on {self._main.remote_name}; pull on {self._main.name}"
        for other in self._live:
            if self._comparer.overlap(item, other) and not self._precedes(item, other):
                return f"its scope overlaps that of {other.id}"
        return ""

    def _precedes(self, item: Item, other: Item) -> bool:
        """A lane that was opened early cannot land before its predecessor, and must not hold that back."""
        items = self._items[item.store]
        if other.store != item.store or other.id not in items or not other.after:
            return False
        return Ancestry(list(items.values())).precedes(item.id, other.id)

    def _waits_only_for_lanes(self, item: Item) -> bool:
        if item.fault or self._is_done_on_remote(item):
            return False
        live = {other.id for other in self._live if other.store == item.store}
        return live.issuperset(waiting(item, self._items[item.store]))

    def _is_done_on_remote(self, item: Item) -> bool:
        remote = self._main.remote
        if remote is None or self._trunk_holds_remote:
            return False
        return self._landings.is_done(item.branch)

    @cached_property
    def _trunk_holds_remote(self) -> bool:
        return self._repo.holds(self._tip, self._main.remote or self._tip)

    @cached_property
    def _landings(self) -> Landings:
        return Landings(self._project, [])

    @cached_property
    def _comparer(self) -> ScopeComparer:
        return ScopeComparer(self.stores, self._on_trunk.snapshot, self._on_trunk.settings.checked())

    @property
    def _again(self) -> str:
        words = ["add-git", "lane", "--next"]
        if self._project.plan:
            words += ["--plan", self._project.plan]
        return shell.join(words)

    def _all_taken(self) -> Refusal:
        if self._live:
            return _none_left("every open task has a lane, so no more will become ready", "add-git status", {})
        return _none_left(f"{self._main.name} has no open task left to take", "add-git status", {})


def _none_left(why: str, fix: str, reasons: dict[str, str], *, more: bool = False) -> Refusal:
    refusal = Refusal(why, fix, *(f"{task}: {reason}" for task, reason in reasons.items()))
    refusal.facts["more"] = more
    refusal.facts["waiting"] = [{"task": task, "reason": reason} for task, reason in reasons.items()]
    return refusal
