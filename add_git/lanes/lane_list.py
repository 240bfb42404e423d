"""`lane --list`: how each lane stands."""

from typing import NamedTuple

from add_git.commands.landed import Landings
from add_git.commands.standing import NO_RECEIPTS, standings
from add_git.git import revisions, worktrees
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.judge.project import Project
from add_git.judge.trunk import Trunk
from add_git.lanes.branches import Branch, lanes, local_trunk
from add_git.work import remedies, resolver
from add_git.work.freshness import FRESH


class LaneRow(NamedTuple):
    task: str
    branch: str
    path: str
    ahead: int
    behind: int
    freshness: str
    next: str
    landed_on: str = ""
    """The trunk that has its work, if one has."""


def lane_rows(project: Project) -> list[LaneRow]:
    repo = project.repo
    main, trunk_tip = local_trunk(project)
    found = lanes(repo, project.stores, worktrees.listed(repo)).values()
    landings = Landings(project, {lane.tip for lane in found})
    rows = []
    for lane in found:
        distance = revisions.distance(repo, trunk_tip, lane.tip)
        row = LaneRow("", lane.name, lane.path, distance.ahead, distance.behind, NO_RECEIPTS, "")
        row = _with_its_item(row, project.at(_snapshot_of(repo, lane)), lane, main)
        landed_on = landings.landed_on(lane.name, lane.tip)
        if landed_on:
            row = row._replace(landed_on=landed_on, next=remedies.PRUNE)
        rows.append(row)
    return rows


def _snapshot_of(repo: Repository, lane: Branch) -> Snapshot:
    if lane.path:
        return WorkingTree(lane.checkout)
    return Committed(repo, lane.tip)


def _with_its_item(row: LaneRow, in_lane: Project, lane: Branch, main: Trunk) -> LaneRow:
    found = resolver.items_of_branch(in_lane.present_stores, lane.name)
    if not found:
        return row
    store, item = found[0]
    [standing] = standings(store, [item], main)
    command = standing.next
    if not command:
        command = remedies.for_item("land", item.id)
        if standing.freshness != FRESH:
            command += " -- <test command>"
        if in_lane.snapshot.changed_since(lane.tip):
            command = f"commit the work, then {command}"
    return row._replace(task=item.id, freshness=standing.freshness, next=command)
