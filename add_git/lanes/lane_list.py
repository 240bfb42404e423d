"""`lane --list`: how each lane stands."""

from typing import NamedTuple

from add_git import shell
from add_git.commands.status import NO_RECEIPTS, status_rows
from add_git.git import revisions, worktrees
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.judge.trunk import Trunk
from add_git.lanes.branches import Branch, lanes, local_trunk
from add_git.work import resolver
from add_git.work.all_stores import every_store
from add_git.work.freshness import FRESH


class LaneRow(NamedTuple):
    task: str
    branch: str
    path: str
    ahead: int
    behind: int
    freshness: str
    next: str


def lane_rows(repo: Repository, plan: str | None) -> list[LaneRow]:
    main, trunk_tip = local_trunk(repo, plan)
    stores = every_store(WorkingTree(repo), plan)
    rows = []
    for lane in lanes(repo, stores, worktrees.listed(repo)).values():
        distance = revisions.distance(repo, trunk_tip, lane.tip)
        row = LaneRow("", lane.name, lane.path, distance.ahead, distance.behind, NO_RECEIPTS, "")
        rows.append(_with_its_item(row, _snapshot_of(repo, lane), lane, main, plan))
    return rows


def _snapshot_of(repo: Repository, lane: Branch) -> Snapshot:
    if lane.path:
        return WorkingTree(lane.checkout)
    return Committed(repo, lane.tip)


def _with_its_item(row: LaneRow, snapshot: Snapshot, lane: Branch, main: Trunk, plan: str | None) -> LaneRow:
    found = resolver.items_of_branch(every_store(snapshot, plan, required=False), lane.name)
    if not found:
        return row
    store, item = found[0]
    status = status_rows(store, [item], main)[0]
    command = status.next
    if not command:
        command = shell.join(["add-git", "land", item.id])
        if status.freshness != FRESH:
            command += " -- <test command>"
        if snapshot.changed_since(lane.tip):
            command = f"commit the work, then {command}"
    return row._replace(task=item.id, freshness=status.freshness, next=command)
