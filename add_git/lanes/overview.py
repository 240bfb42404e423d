"""What is open, in any store, and how each lane stands."""

from collections.abc import Sequence
from shlex import quote
from typing import NamedTuple

from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.judge import ranges, store_checks, trunk
from add_git.lanes.lane import Lane, lanes, local_trunk
from add_git.load.change import Change
from add_git.report.status_text import Row, task_row
from add_git.text import count
from add_git.work import active
from add_git.work.bundle_store import BundleStore
from add_git.work.next_step import Progress, progress
from add_git.work.order import waiting
from add_git.work.readiness import is_closed
from add_git.work.store import OPEN, Item, Store
from add_git.work.view import BundleView

_NO_RECEIPTS = "-"


def rows(store: Store, items: Sequence[Item]) -> list[tuple[Row, Progress | None]]:
    """Only a bundle's tasks have receipts, and so a progress."""
    snapshot = store.snapshot
    main = trunk.find(snapshot.repo)
    if isinstance(store, BundleStore):
        commit_range = ranges.for_commit(snapshot, main)
        change = Change(store.bundle, commit_range, snapshot.changed_since(commit_range.base))
        found = progress(BundleView(store.bundle, None, change.target), change, [*map(store.task, items)])
        return [(task_row(each, item.group), each) for each, item in zip(found, items, strict=True)]
    by_id, opened = {item.id: item for item in store.items}, {lane.branch for lane in lanes(snapshot.repo, [store])}

    def row(item: Item) -> Row:
        drift = store.drift(item, main.tip) if main.tip else []
        blockers = [f"drift: {count(len(drift), 'file')}, {drift[0]}"] if drift else []
        command = (
            f"add-git land {quote(item.id)} -- <test command>"
            if item.branch in opened
            else f"add-git lane {quote(item.id)}"
        )
        beat = "build" if item.branch in opened and item.state == OPEN else item.state
        return Row(
            store.name,
            item.id,
            item.title,
            item.path,
            beat,
            _NO_RECEIPTS,
            waiting(item, by_id),
            blockers,
            command if item.state == OPEN else "",
        )

    return [(row(item), None) for item in items]


def open_rows(stores: Sequence[Store]) -> list[Row]:
    """A task that is typed done, with no gate, is still open."""

    def is_open(store: Store, item: Item) -> bool:
        return item.state == OPEN or (isinstance(store, BundleStore) and not is_closed(store.view, store.task(item)))

    return [row for store in stores for row, _ in rows(store, [item for item in store.items if is_open(store, item)])]


class LaneRow(NamedTuple):
    task: str
    branch: str
    path: str
    ahead: int
    behind: int
    freshness: str
    next: str


def lane_rows(repo: Repository, plan: str | None) -> list[LaneRow]:
    _, start = local_trunk(repo, plan)
    return [
        _lane_row(repo, lane, start, plan) for lane in lanes(repo, store_checks.every_store(WorkingTree(repo), plan))
    ]


def _lane_row(repo: Repository, lane: Lane, start: str, plan: str | None) -> LaneRow:
    behind, ahead = map(int, repo.git.text("rev-list", "--left-right", "--count", f"{start}...{lane.tip}").split())
    snapshot = WorkingTree(Repository(lane.path)) if lane.path else Committed(repo, lane.tip)
    found = active.of_branch(store_checks.every_store(snapshot, plan, required=False), lane.branch)
    if not found:
        return LaneRow("", lane.branch, lane.path, ahead, behind, _NO_RECEIPTS, "")
    store, item = found[0]
    row = rows(store, [item])[0][0]
    land = f"add-git land {quote(item.id)}" + ("" if row.freshness == "fresh" else " -- <test command>")
    command = row.next or (f"commit the work, then {land}" if snapshot.changed_since(lane.tip) else land)
    return LaneRow(item.id, lane.branch, lane.path, ahead, behind, row.freshness, command)
