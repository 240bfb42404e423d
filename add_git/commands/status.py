"""`status`: what is open in any store, what blocks it, and its next command."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git import shell
from add_git.bundle import lifecycle, milestones
from add_git.bundle.stamps import PASS
from add_git.commands.blocks import Block, blocks
from add_git.commands.lane_states import AWAITS_MERGE, LANDED, LaneState, lane_states
from add_git.commands.standing import Standing, standings
from add_git.findings.finding import Finding
from add_git.git import operation
from add_git.git.repository import Repository
from add_git.judge import ranges
from add_git.judge.project import Project
from add_git.judge.trunk import Trunk
from add_git.load.versions import Version
from add_git.work import remedies, resolver
from add_git.work.bundle_store import BundleStore, bundle_stores
from add_git.work.freshness import receipt_state
from add_git.work.next_step import is_finished
from add_git.work.pass_rule import closing_gate_holds
from add_git.work.store import DONE, Item, Store, require_readable
from add_git.work.task import Task


class Status(NamedTuple):
    standings: list[Standing]
    notes: list[str]
    blocks: list[Block]
    lanes: list[LaneState]
    stores: list[Store]
    milestone: Version | None
    """The one that was asked for."""


def status(project: Project, name: str | None) -> Status:
    """The standing of the item that is named, or else those of all that are not finished or that block something.

    The name of a milestone keeps them to its tasks.
    """
    snapshot = project.snapshot
    stores = project.stores
    require_readable(stores)
    main = project.trunk
    found = blocks(snapshot, main)
    errors = [block.cause for block in found if isinstance(block.cause, Finding)]
    milestone = _milestone_named(stores, name)
    lanes = {lane.branch: lane for lane in lane_states(project, stores)}
    renewals = _renewals(stores, lanes.get(snapshot.repo.branch or ""), main)
    if name is None or milestone:
        blocking = {error.path for error in errors} | renewals.keys()
        to_read = [(store, _items_to_list(store, blocking, milestone)) for store in stores]
    else:
        store, named = resolver.find_item(stores, name)
        # Only the store's full list knows each item's milestone.
        to_read = [(store, [item for item in store.items if item.id == named.id])]

    listed = [standing for store, items in to_read for standing in standings(store, items, main)]
    for standing in listed:
        _add_lane(standing, lanes.get(standing.item.branch), snapshot.repo.branch)
        _add_errors(standing, errors)
        _add_renewal(standing, renewals.get(standing.item.path))
        _add_conflict(standing, snapshot.repo)
    notes = [note for store in stores for note in store.notes]
    return Status(listed, notes, found, list(lanes.values()), stores, milestone)


def _milestone_named(stores: Sequence[Store], name: str | None) -> Version | None:
    """A task comes before a milestone of the same slug."""
    if name is None or resolver.look_up_item(stores, name):
        return None
    bundles = [store.bundle for store in bundle_stores(stores)]
    return resolver.look_up_node(bundles, name, ("Milestone",))


def _items_to_list(store: Store, blocking: set[str], milestone: Version | None) -> list[Item]:
    """Many tickets may share one file, so a path names only a task."""
    if not store.has_receipts:
        blocking = set()
    return [item for item in items_of(store, milestone) if item.path in blocking or not _is_finished(store, item)]


def items_of(store: Store, milestone: Version | None) -> list[Item]:
    """The milestone's tasks or, with none given, all the store's items."""
    if milestone is None:
        return store.items
    bundle, node = milestone
    members = set(map(bundle.full, milestones.members(bundle.main_nodes)[node.path]))
    return [item for item in store.items if item.path in members]


def _add_errors(standing: Standing, errors: Sequence[Finding]) -> None:
    """An open task has its own blockers and next step. A finished one has only what the judge finds."""
    own = [error for error in errors if error.path == standing.item.path]
    if own and standing.task and not standing.next:
        standing.blockers = list(dict.fromkeys(error.message for error in own))
        standing.next = own[0].fix


def _renewals(stores: Sequence[Store], own_lane: LaneState | None, main: Trunk) -> dict[str, str]:
    """The cure for this lane's task, by its path, if its code has changed since its PASS. No hook blocks that."""
    if own_lane is None or own_lane.state != AWAITS_MERGE or own_lane.is_done_on_trunk:
        return {}
    cures = {}
    for store, item in resolver.items_of_branch(stores, own_lane.branch):
        if isinstance(store, BundleStore) and item.state == DONE:
            view = ranges.view_for_commit(store.bundle, main)
            task = store.task(item)
            gate = lifecycle.closing_stamp(task)
            if gate and gate.outcome == PASS and not closing_gate_holds(receipt_state(view, task)):
                cures[item.path] = Task(view, task).renew_cure()
    return cures


def _add_renewal(standing: Standing, cure: str | None) -> None:
    if cure and not standing.next:
        standing.blockers = ["its PASS no longer speaks for the code"]
        standing.next = cure


def _add_conflict(standing: Standing, repo: Repository) -> None:
    """Any other step would test or commit the conflict markers."""
    if standing.item.branch == repo.branch and operation.unmerged(repo):
        standing.next = remedies.FINISH_MERGE


def _add_lane(standing: Standing, lane: LaneState | None, current_branch: str | None) -> None:
    """Where another branch has the work, the step that this checkout's files call for is out of date."""
    standing.lane = lane
    if lane is None or not standing.next:
        return
    is_local_ticket = lane.is_local and not standing.task
    is_elsewhere = lane.state != LANDED and lane.branch != current_branch
    if lane.state == LANDED and lane.is_done_on_trunk:
        standing.blockers = []
        standing.next = shell.join(["git", "merge", lane.landed_on])
    elif lane.state == LANDED and is_local_ticket:
        standing.blockers = []
        standing.next = remedies.PRUNE
    elif is_elsewhere and lane.state == AWAITS_MERGE:
        standing.blockers = []
        standing.next = _how_to_merge(standing, lane)
    elif is_elsewhere and not is_local_ticket:
        standing.next = remedies.for_item("lane", standing.name)


def _how_to_merge(standing: Standing, lane: LaneState) -> str:
    """A branch that someone else has pushed is merged on the host."""
    if lane.ref != lane.branch:
        return ""
    return remedies.for_item("land", standing.name)


def _is_finished(store: Store, item: Item) -> bool:
    if isinstance(store, BundleStore):
        return is_finished(store.view, store.task(item))
    return store.is_finished(item)
