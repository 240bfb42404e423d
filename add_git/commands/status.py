"""`status`: what is open in any store, what blocks it, and its next command."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git import shell
from add_git.bundle import lifecycle, milestones
from add_git.bundle.stamps import PASS
from add_git.commands.blocks import Block, blocks
from add_git.commands.lane_states import AWAITS_MERGE, LANDED, LaneState, lane_states
from add_git.findings.finding import Finding
from add_git.git import operation
from add_git.git.repository import Repository
from add_git.judge import ranges
from add_git.judge.project import Project
from add_git.judge.trunk import Trunk
from add_git.load.versions import Version
from add_git.text import count
from add_git.work import remedies, resolver, sealed_step
from add_git.work.bundle_store import BundleStore
from add_git.work.freshness import ReceiptState, receipt_state
from add_git.work.next_step import is_finished, progress
from add_git.work.order import waiting
from add_git.work.pass_rule import closing_gate_holds
from add_git.work.store import DONE, OPEN, Item, Store, require_readable
from add_git.work.task import Task

NO_RECEIPTS = "-"

_NOT_STARTED = ("todo", "direction", "open")


class StatusRow(NamedTuple):
    group: str
    task: str
    title: str
    path: str
    beat: str
    freshness: str
    waits_for: list[str]
    blockers: list[str]
    next: str
    receipt_state: ReceiptState | None = None
    """None for a ticket or a card."""
    branch: str = ""
    lane: LaneState | None = None

    @property
    def is_ready_to_start(self) -> bool:
        return not self.waits_for and not self.lane and self.beat in _NOT_STARTED


class Status(NamedTuple):
    rows: list[StatusRow]
    notes: list[str]
    blocks: list[Block]
    lanes: list[LaneState]
    stores: list[Store]
    milestone: Version | None
    """The one that was asked for."""


def status(project: Project, name: str | None) -> Status:
    """The row of the item that is named, or else those of all that are not finished or that block something.

    The name of a milestone keeps the rows to its tasks.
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
    rows = []
    if name is None or milestone:
        blocking = {error.path for error in errors} | renewals.keys()
        for store in stores:
            rows += status_rows(store, _items_to_list(store, blocking, milestone), main)
    else:
        store, named = resolver.find_item(stores, name)
        # Only the store's full list knows each item's milestone.
        rows = status_rows(store, [item for item in store.items if item.id == named.id], main)

    rows = [_with_lane(row, lanes.get(row.branch), snapshot.repo.branch) for row in rows]
    rows = [_with_errors(row, errors) for row in rows]
    rows = [_with_renewal(row, renewals.get(row.path)) for row in rows]
    rows = [_with_conflict(row, snapshot.repo) for row in rows]
    notes = [note for store in stores for note in store.notes]
    return Status(rows, notes, found, list(lanes.values()), stores, milestone)


def _milestone_named(stores: Sequence[Store], name: str | None) -> Version | None:
    """A task comes before a milestone of the same slug."""
    if name is None or resolver.look_up_item(stores, name):
        return None
    bundles = [store.bundle for store in stores if isinstance(store, BundleStore)]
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


def _with_errors(row: StatusRow, errors: Sequence[Finding]) -> StatusRow:
    """An open task has its own blockers and next step. A finished one has only what the judge finds."""
    own = [error for error in errors if error.path == row.path]
    if not own or row.next or row.receipt_state is None:
        return row
    return row._replace(blockers=list(dict.fromkeys(error.message for error in own)), next=own[0].fix)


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


def _with_renewal(row: StatusRow, cure: str | None) -> StatusRow:
    if not cure or row.next:
        return row
    return row._replace(blockers=["its PASS no longer speaks for the code"], next=cure)


def _with_conflict(row: StatusRow, repo: Repository) -> StatusRow:
    """Any other step would test or commit the conflict markers."""
    if row.branch == repo.branch and operation.unmerged(repo):
        return row._replace(next=remedies.FINISH_MERGE)
    return row


def _with_lane(row: StatusRow, lane: LaneState | None, current_branch: str | None) -> StatusRow:
    """Where another branch has the work, the step that this checkout's files call for is out of date."""
    row = row._replace(lane=lane)
    if lane is None or not row.next:
        return row
    if lane.state == LANDED:
        return _after_landing(row, lane)
    if lane.branch == current_branch:
        return row
    if lane.state == AWAITS_MERGE:
        return row._replace(blockers=[], next=_how_to_merge(row, lane))
    if row.receipt_state is None and lane.is_local:
        return row
    return row._replace(next=remedies.for_item("lane", row.task))


def _after_landing(row: StatusRow, lane: LaneState) -> StatusRow:
    if lane.is_done_on_trunk:
        return row._replace(blockers=[], next=shell.join(["git", "merge", lane.landed_on]))
    if row.receipt_state is None and lane.is_local:
        return row._replace(blockers=[], next=remedies.PRUNE)
    return row


def _how_to_merge(row: StatusRow, lane: LaneState) -> str:
    """A branch that someone else has pushed is merged on the host."""
    if lane.ref != lane.branch:
        return ""
    return remedies.for_item("land", row.task)


def _is_finished(store: Store, item: Item) -> bool:
    if isinstance(store, BundleStore):
        return is_finished(store.view, store.task(item))
    return store.is_finished(item)


def status_rows(store: Store, items: Sequence[Item], main: Trunk) -> list[StatusRow]:
    if isinstance(store, BundleStore):
        return _task_rows(store, items, main)
    by_id = {item.id: item for item in store.items}
    branches = store.snapshot.repo.refs(*(f"refs/heads/{prefix}" for prefix in store.branch_prefixes))
    return [_ticket_row(store, item, by_id, main, has_lane=f"refs/heads/{item.branch}" in branches) for item in items]


def _task_rows(store: BundleStore, items: Sequence[Item], main: Trunk) -> list[StatusRow]:
    view = ranges.view_for_commit(store.bundle, main)
    by_id = {item.id: item for item in store.items}
    rows = []
    for item, found in zip(items, progress(view, [store.task(item) for item in items]), strict=True):
        state = found.receipt_state
        freshness = state.state
        if state.receipt and not state.receipt.is_green:
            freshness = "red"
        elif sealed_step.applies(view, state.task):
            freshness = NO_RECEIPTS
        waits_for = []
        if found.next:
            waits_for = waiting(item, by_id)
        row = StatusRow(
            group=item.group,
            task=state.task.slug,
            title=item.title,
            path=item.path,
            beat=found.beat,
            freshness=freshness,
            waits_for=waits_for,
            blockers=found.blockers,
            next=found.next,
            receipt_state=state,
            branch=item.branch,
        )
        rows.append(row)
    return rows


def _ticket_row(store: Store, item: Item, by_id: dict[str, Item], main: Trunk, *, has_lane: bool) -> StatusRow:
    blockers = []
    if main.tip:
        drift = store.drift(item, main.tip)
        if drift:
            blockers.append(f"drift: {count(len(drift), 'file')}, {drift[0]}")
    beat = item.state
    command = ""
    if item.state == OPEN and has_lane:
        beat = "build"
        command = f"{remedies.for_item('land', item.id)} -- <test command>"
    elif item.state == OPEN:
        command = remedies.for_item("lane", item.id)
    waits_for = waiting(item, by_id)
    row = StatusRow(item.store, item.id, item.title, item.path, beat, NO_RECEIPTS, waits_for, blockers, command)
    return row._replace(branch=item.branch)
