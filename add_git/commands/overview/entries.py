"""Every item of a store, finished ones too, with its owner and the day that it last moved."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.node import CLOSED
from add_git.bundle.receipts import Receipt, cited
from add_git.commands.overview.task_record import TaskRecord, last_signer, last_stamped, task_record
from add_git.commands.status import NO_RECEIPTS, StatusRow
from add_git.git import history
from add_git.work.bundle_store import BundleStore
from add_git.work.store import Item, Store


class Entry(NamedTuple):
    item: Item
    row: StatusRow
    owner: str
    """The author of its lane, or else whoever stamped it last."""
    day: str
    """That of its lane's newest commit or its newest stamp. With neither, that of the last commit to its file."""
    record: TaskRecord | None
    """None for a ticket or a card."""

    @property
    def is_finished(self) -> bool:
        """A task that is marked done, but has a step left or blocks a push, is not."""
        return self.row.beat in CLOSED and not self.row.next


def entries(store: Store, items: Sequence[Item], open_rows: Sequence[StatusRow]) -> list[Entry]:
    by_place = {(row.path, row.branch): row for row in open_rows}
    rows = [by_place.get((item.path, item.branch)) or _finished_row(item) for item in items]
    if isinstance(store, BundleStore):
        found = _task_entries(store, items, rows)
    else:
        found = [Entry(item, row, "", "", None) for item, row in zip(items, rows, strict=True)]
    return _with_days_from_git(store, [_with_lane(entry) for entry in found])


def _finished_row(item: Item) -> StatusRow:
    """Its scope is not hashed, since what changes there after its gate is other tasks' work."""
    return StatusRow(item.group, item.id, item.title, item.path, item.state, NO_RECEIPTS, [], [], "")


def _task_entries(store: BundleStore, items: Sequence[Item], rows: Sequence[StatusRow]) -> list[Entry]:
    gated = _gated_receipts(store, items)
    found = []
    for item, row in zip(items, rows, strict=True):
        task = store.task(item)
        receipt = gated.get(item.path)
        if row.receipt_state:
            receipt = row.receipt_state.receipt
        found.append(Entry(item, row, last_signer(task), last_stamped(task), task_record(store.view, task, receipt)))
    return found


def _gated_receipts(store: BundleStore, items: Sequence[Item]) -> Mapping[str, Receipt | None]:
    """The receipt that each task's gate cites, by the task's path."""
    citations = {}
    for item in items:
        task = store.task(item)
        gate = lifecycle.standing_gate(task)
        if gate and (path := cited(task, gate)):
            citations[item.path] = path
    # One read for all of them is far quicker than one for each.
    store.bundle.nodes(citations.values())
    return {task: store.bundle.receipt_at(path) for task, path in citations.items()}


def _with_lane(entry: Entry) -> Entry:
    lane = entry.row.lane
    if lane is None:
        return entry
    return entry._replace(owner=lane.owner or entry.owner, day=max(lane.day, entry.day))


def _with_days_from_git(store: Store, found: Sequence[Entry]) -> list[Entry]:
    undated = {entry.item.path for entry in found if not entry.day and not entry.is_finished}
    days = history.last_edited(store.snapshot.repo, undated)
    return [entry._replace(day=entry.day or days.get(entry.item.path, "")) for entry in found]
