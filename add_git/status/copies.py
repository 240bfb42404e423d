"""A task has a copy in this checkout, on the trunk and in its lane. This finds the one that tells how it stands."""

from collections.abc import Iterator
from functools import cached_property

from add_git.base.errors import Failure
from add_git.bundle import layout, milestones
from add_git.git.branches import branch_tips
from add_git.git.listing import can_exist
from add_git.git.repository import Repository
from add_git.git.snapshot import CheckedOut, Committed, Snapshot
from add_git.git.uncommitted import WorkingTree, has_uncommitted_changes
from add_git.lanes.branches import LANDED, LaneState, lane_states
from add_git.stores.project import Project
from add_git.work import discovery, resolver
from add_git.work.bundle import Bundle
from add_git.work.bundle_store import BundleStore, bundle_stores
from add_git.work.resolver import StoredItem
from add_git.work.store import OPEN, Item, Store
from add_git.work.view import BundleView


class Copies:
    """A lane is read only when its task is asked for."""

    def __init__(self, project: Project, *, at_a_glance: bool = False) -> None:
        """`at_a_glance` looks for uncommitted edits only in the files that decide how each lane's task stands."""
        self.project = project
        self._at_a_glance = at_a_glance
        self.faults: dict[str, str] = {}
        """Why a lane's copy could not be read, by its branch."""
        self._in_lanes: dict[tuple[str, str], StoredItem | None] = {}

    @cached_property
    def stores(self) -> list[Store]:
        """This checkout's. A bundle that only lanes have so far is among them, with no items."""
        project = self.project
        bundles = discovery.configured(project.snapshot, project.settings.checked())
        absent = [BundleStore(BundleView(bundle)) for bundle in bundles if not bundle.exists]
        only_in_lanes = [store for store in absent if _is_in_a_lane(store)]
        if only_in_lanes:
            return [*only_in_lanes, *project.present_stores]
        return project.stores

    @cached_property
    def lanes(self) -> dict[str, LaneState]:
        return {lane.branch: lane for lane in lane_states(self.project, self.stores)}

    def items(self, store: Store) -> list[Item]:
        """The store's own, and then the tasks that so far exist only in their lanes."""
        return [*store.items, *self._only_in_lanes(store)]

    def look_up(self, name: str) -> StoredItem | None:
        """The item, with this checkout's store for it."""
        found = resolver.look_up_item(self.stores, name)
        if found:
            # Only the store's full list knows each item's milestone.
            return next(StoredItem(found.store, item) for item in found.store.items if item.id == found.item.id)
        for store in self.stores:
            for item in self._only_in_lanes(store):
                if name in (item.id, item.path, f":/{item.path}"):
                    return StoredItem(store, item)
        return None

    def find(self, name: str) -> StoredItem:
        return self.look_up(name) or resolver.find_item(self.stores, name)

    def newest(self, store: Store, item: Item) -> StoredItem:
        """A ticket or a card records nothing of its work, so it is always read here."""
        here = StoredItem(store, item)
        if not isinstance(store, BundleStore) or item.branch == self.project.repo.branch:
            return here
        newer = self._newer_in_lane(store, item) or self._closed_on_trunk(store, item)
        if newer is None:
            return here
        # The plan is this checkout's, so the task stays under the milestone that it has here.
        return StoredItem(newer.store, newer.item._replace(group=item.group))

    def _newer_in_lane(self, store: BundleStore, item: Item) -> StoredItem | None:
        lane = self.lanes.get(item.branch)
        there = lane and self._in_lane(store, lane)
        if not lane or not there or there.item.path != item.path:
            return None
        main = self.project.trunk
        trunk_tip = main.local or main.remote
        if not lane.base or not trunk_tip:
            return there

        at_base = store.bundle.at(lane.base).snapshot.blob(item.path)
        on_trunk = store.bundle.at(trunk_tip).snapshot.blob(item.path)
        if on_trunk == at_base:
            return there
        is_edited_in_lane = there.store.snapshot.blob(item.path) != at_base
        is_closed_here = store.snapshot.exists(item.path) and item.state != OPEN
        if on_trunk and store.snapshot.exists(item.path) and (is_closed_here or not is_edited_in_lane):
            return None
        return there

    def _closed_on_trunk(self, store: BundleStore, item: Item) -> StoredItem | None:
        """A branch still has as open the tasks that have landed since it parted from the trunk."""
        if item.state != OPEN:
            return None
        for on_trunk, changed in self._trunks_ahead.get(store.name, []):
            closed = item.path in changed and on_trunk.item(f":/{item.path}")
            if closed and on_trunk.is_finished(closed):
                return StoredItem(on_trunk, closed)
        return None

    @cached_property
    def _trunks_ahead(self) -> dict[str, list[tuple[Store, set[str]]]]:
        """By the store's name: each trunk's version of it, with the paths changed since this branch left that trunk."""
        repo = self.project.repo
        main = self.project.trunk
        found: dict[str, list[tuple[Store, set[str]]]] = {}
        if not repo.head or repo.branch == main.name:
            return found
        for tip in dict.fromkeys(filter(None, [main.local, main.remote])):
            changed = Committed(repo, tip).changed_since(repo.merge_base(repo.head, tip))
            for store in bundle_stores(self.stores):
                if on_trunk := store.at(tip):
                    found.setdefault(store.name, []).append((on_trunk, changed))
        return found

    def _only_in_lanes(self, store: Store) -> Iterator[Item]:
        if not isinstance(store, BundleStore):
            return
        known = {item.branch for item in store.items}
        for lane in self.lanes.values():
            there = lane.branch not in known and self._in_lane(store, lane)
            if there and not store.snapshot.exists(there.item.path):
                yield there.item._replace(group=_milestone_of(there, store))

    def _in_lane(self, store: BundleStore, lane: LaneState) -> StoredItem | None:
        """None also for a lane that has landed, and for this checkout's own."""
        if lane.state == LANDED or lane.branch == self.project.repo.branch:
            return None
        if not lane.branch.startswith(store.branch_prefix):
            return None
        key = store.name, lane.branch
        if key not in self._in_lanes:
            self._in_lanes[key] = None
            try:
                self._in_lanes[key] = _read_lane(store, lane, at_a_glance=self._at_a_glance)
            except Failure as failure:
                self.faults[lane.branch] = failure.message
        return self._in_lanes[key]


def _is_in_a_lane(store: BundleStore) -> bool:
    return any(store.at(tip.commit) for tip in branch_tips(store.snapshot.repo, store.branch_prefixes))


def _read_lane(store: BundleStore, lane: LaneState, *, at_a_glance: bool) -> StoredItem | None:
    if not lane.worktree:
        return _task_in(Committed(store.snapshot.repo, lane.tip), store, lane)
    checkout = Repository(lane.worktree)
    # A commit is far quicker to read, since it needs no list of all its files.
    committed = CheckedOut(checkout, lane.tip)
    watched = []
    if at_a_glance:
        watched = _deciding_paths(store.bundle.in_snapshot(committed), lane.branch.removeprefix(store.branch_prefix))
    if not has_uncommitted_changes(checkout, *watched):
        return _task_in(committed, store, lane)
    tree = WorkingTree(checkout)
    # One listing serves for the bundle and the scope.
    tree.prepare([""])
    return _task_in(tree, store, lane)


def _deciding_paths(bundle: Bundle, slug: str) -> list[str]:
    """The task's own files and, once its code counts, its scope. With none, every path may decide."""
    task = bundle.node(f"tasks/{slug}.md")
    if not task or not task.stamps:
        return []
    paths = [bundle.full(task.path), bundle.full(layout.runs_folder(task.path))]
    if any(stamp.act == "run" for stamp in task.stamps):
        paths += [entry.folder or "." for entry in bundle.scope(task.texts("scope")) if can_exist(entry.folder)]
    return paths


def _task_in(snapshot: Snapshot, store: BundleStore, lane: LaneState) -> StoredItem | None:
    there = BundleStore(BundleView(store.bundle.in_snapshot(snapshot)))
    resolver.require_no_absence(there, lane.branch.removeprefix(store.branch_prefix))
    item = there.item_of_branch(lane.branch)
    if item is None:
        return None
    return StoredItem(there, item)


def _milestone_of(in_lane: StoredItem, store: BundleStore) -> str:
    """Of the milestones that this checkout has, the one that a lane's task belongs to."""
    task = in_lane.store.node_of(in_lane.item)
    assert task
    known = [node for node in store.bundle.main_nodes if node.type == "Milestone"]
    for milestone, members in milestones.members([*known, task]).items():
        if task.path in members:
            return layout.slug(milestone)
    return ""
