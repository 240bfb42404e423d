"""`lane`: a worktree and a branch for one work item."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from typing import NamedTuple

from add_git.base import disk, shell
from add_git.base.errors import Refusal
from add_git.base.text import capped
from add_git.git import branches, history, worktrees
from add_git.git.branches import BranchTip, branch_tips
from add_git.git.repository import Repository
from add_git.git.worktrees import Worktree
from add_git.lanes.branches import LANDED, furthest, lane_states, lanes, local_trunk
from add_git.lanes.landed import Landings
from add_git.lanes.overlap import ScopeComparer
from add_git.stores.project import Project
from add_git.suite.furnish import furnish
from add_git.tasks.new import require_slug
from add_git.work import remedies, resolver
from add_git.work.resolver import StoredItem
from add_git.work.store import DONE, OPEN, Ancestry, Item, Store, lane_prefixes, require_readable, waiting


class OpenedLane(NamedTuple):
    task: str
    branch: str
    path: str
    is_new: bool
    warnings: list[str]
    has_new_branch: bool = False


class _Pushed(NamedTuple):
    """A remote's copy of a lane's branch, as last fetched."""

    tip: BranchTip
    landed_on: str
    is_done_on_trunk: bool


def open_lane(project: Project, name: str, path: str | None) -> OpenedLane:
    repo = project.repo
    with _one_at_a_time(repo):
        stores = project.stores
        task, branch = _id_and_branch(name, stores, _lane_tips(repo, stores))
        opened = _open(project, stores, task, branch, path)
    return furnished(repo, opened)


def open_for_plan(project: Project, name: str, path: str | None) -> OpenedLane:
    """The task, and even the bundle, may be yet to be written there. The caller furnishes the lane."""
    with _one_at_a_time(project.repo):
        task, branch = lane_branch(project, name)
        return _open(project, project.present_stores, task, branch, path, may_be_unplanned=True)


def lane_branch(project: Project, name: str) -> tuple[str, str]:
    """The id and the branch of an item of this worktree or of the trunk, or else of a new task."""
    _, trunk_tip = local_trunk(project)
    for version in (project, project.at_commit(trunk_tip)):
        found = resolver.look_up_item(version.present_stores, name)
        if found:
            return found.item.id, found.item.branch
    require_slug(name, "add-git start")
    return name, Store.branch_prefix + name


def open_next_lane(project: Project, path: str | None) -> OpenedLane:
    repo = project.repo
    with _one_at_a_time(repo):
        stores, item = _next_item(project)
        opened = _open(project, stores, item.id, item.branch, path)
    return furnished(repo, opened)


def _one_at_a_time(repo: Repository) -> AbstractContextManager[None]:
    """All worktrees share this lock, so no two callers see the same task as free."""
    repo.require_writable()
    return disk.lock(os.path.join(repo.common_dir, "add-git-lane.lock"))


def _id_and_branch(name: str, stores: list[Store], tips: list[BranchTip]) -> tuple[str, str]:
    """A task that was planned in its lane is known only by that branch."""
    if not resolver.look_up_item(stores, name):
        for store in stores:
            if any(tip.name == store.branch_prefix + name for tip in tips):
                return name, store.branch_prefix + name
    item = resolver.find_item(stores, name).item
    return item.id, item.branch


def _lane_tips(repo: Repository, stores: list[Store]) -> list[BranchTip]:
    return branch_tips(repo, lane_prefixes(stores))


def _open(
    project: Project, stores: list[Store], task: str, branch: str, path: str | None, *, may_be_unplanned: bool = False
) -> OpenedLane:
    repo = project.repo
    main, trunk_tip = local_trunk(project)
    tips = _lane_tips(repo, stores)
    pushed = _pushed(project, [tip for tip in tips if tip.name == branch])
    checkouts = worktrees.listed(repo)
    existing = lanes(repo, stores, checkouts).get(branch)
    warnings = _notes_on_pushed(pushed, is_local=existing is not None)
    if existing and existing.path:
        return OpenedLane(task, branch, existing.path, is_new=False, warnings=warnings)

    on_trunk = resolver.items_of_branch(project.at_commit(trunk_tip).present_stores, branch)
    folder = _free_folder(checkouts, branch, path)
    has_new_branch = False
    if existing:
        existing.forget_missing_worktree()
        worktrees.add(repo, folder, branch, None)
    elif pushed and not pushed.landed_on:
        worktrees.add(repo, folder, branch, pushed.tip.commit)
        worktrees.set_upstream(repo, branch, pushed.tip.remote)
    else:
        if on_trunk or not may_be_unplanned:
            _require_open(on_trunk, task, main.name)
        if pushed and pushed.is_done_on_trunk:
            raise Refusal(f"{task} has landed on {main.remote_name}", f"pull on {main.name}")
        worktrees.add(repo, folder, branch, trunk_tip)
        has_new_branch = True
        if main.is_behind(repo):
            merge = shell.join(["git", "merge", main.remote_name])
            warnings.append(f"warning: it starts from {main.name}, which is behind; to catch up, in the lane: {merge}")

    if on_trunk:
        warnings += _warnings(on_trunk[0], trunk_tip)
    return OpenedLane(task, branch, folder, is_new=True, warnings=warnings, has_new_branch=has_new_branch)


def _pushed(project: Project, copies: list[BranchTip]) -> _Pushed | None:
    """None if no remote's copy is further on than the local branch."""
    if not any(copy.remote for copy in copies):
        return None
    landings = Landings(project, {copy.commit for copy in copies})
    tip = furthest(copies, landings)
    if not tip.remote:
        return None
    return _Pushed(tip, landings.landed_on(tip.name, tip.commit), landings.is_done(tip.name))


def _notes_on_pushed(pushed: _Pushed | None, *, is_local: bool) -> list[str]:
    if not pushed:
        return []
    label = pushed.tip.label
    if pushed.landed_on:
        return [f"warning: {label} has landed, so this lane starts afresh and must replace it when pushed"]
    if is_local:
        merge = shell.join(["git", "merge", label])
        return [f"warning: {label} has newer commits, by {pushed.tip.author}; in the lane, {merge}"]
    return [f"it continues {label}, whose newest commit is by {pushed.tip.author}"]


def _free_folder(checkouts: list[Worktree], branch: str, path: str | None) -> str:
    roots = [os.path.realpath(checkout.path) for checkout in checkouts if os.path.isdir(checkout.path)]
    default = os.path.join(f"{roots[0]}.lanes", branch.partition("/")[2])
    folder = os.path.realpath(path or default)
    if any(folder.startswith(os.path.join(root, "")) for root in roots):
        why = f"{folder} is inside a checkout, whose tools would take it for their own files"
        raise Refusal(why, "give another --path")
    is_empty_folder = os.path.isdir(folder) and not os.listdir(folder)
    if os.path.lexists(folder) and not is_empty_folder:
        raise Refusal(f"{folder} is there already", "give another --path")
    return folder


def _require_open(on_trunk: list[StoredItem], name: str, trunk: str) -> None:
    if not on_trunk:
        raise Refusal(f"{trunk} does not have {name} yet, so its lane would lack it", remedies.for_item("start", name))
    item = on_trunk[0].item
    if item.state != OPEN:
        raise Refusal(f"{item.id} is {item.state}", "reopen it, and commit that")


def _warnings(found: StoredItem, trunk_tip: str) -> list[str]:
    store, item = found
    lines = []
    predecessors = waiting(item, {each.id: each for each in store.items})
    if predecessors:
        lines.append(f"warning: it waits for {', '.join(predecessors)}, still open")
    drift = store.drift(item, trunk_tip)
    if drift:
        lines.append("warning: its scope has changed since it was planned")
        lines += [f"    {path}" for path in capped(drift)]
    return lines + store.notes


def furnished(repo: Repository, opened: OpenedLane) -> OpenedLane:
    """Its files come from the main worktree. A bare repository has none, and then they come from the current one."""
    if not opened.is_new:
        return opened
    furnished = furnish(opened.path, list(dict.fromkeys([worktrees.listed(repo)[0].path, repo.root])))
    notes = list(furnished.notes)
    for path in furnished.virtualenvs:
        activate = shell.join([".", f"{path}/bin/activate"])
        notes.append(f"to use it, in the lane: {activate}")
    if furnished.install:
        notes.append(f"warning: its packages differ from the checkout's; to install them: {furnished.install}")
    return opened._replace(warnings=[*notes, *opened.warnings])


def _next_item(project: Project) -> tuple[list[Store], Item]:
    """The trunk's stores, and the oldest ready item that has no lane and overlaps none that is live.

    The caller holds the lock until it has opened the lane.
    """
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
            landed |= branches.merged_into(self._repo, self._tip, prefix)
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
