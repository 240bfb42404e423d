"""How each lane stands, for `lane --list`, and the lines that `lane --prune` and `preflight` print."""

from collections.abc import Sequence
from textwrap import wrap
from typing import NamedTuple

from add_git.git import repository, worktrees
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.lanes.branches import Branch, lanes, local_trunk
from add_git.lanes.landed import Landings
from add_git.lanes.removal import Pruned
from add_git.status.standing import NO_RECEIPTS, standings
from add_git.status.status import WIDTH
from add_git.stores.project import Project
from add_git.work import remedies, resolver
from add_git.work.freshness import FRESH
from add_git.work.trunk import Trunk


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
        distance = repository.distance(repo, trunk_tip, lane.tip)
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


def lane_lines(rows: Sequence[LaneRow]) -> list[str]:
    if not rows:
        return ["no lane is open", "  next: add-git lane <task>"]
    width = max(len(row.branch) for row in rows)
    lines = [f"{'LANE':{width}}  AHEAD  BEHIND  EVIDENCE"]
    for row in rows:
        lines.append(f"{row.branch:{width}}  {row.ahead:5}  {row.behind:6}  {row.freshness}")
        lines.append(f"    in: {row.path or 'no worktree'}")
        if row.landed_on:
            lines.append(f"    landed on {row.landed_on}")
        if row.next:
            lines.append(f"    next: {row.next}")
    return lines


def pruned_lines(lanes: Sequence[Pruned]) -> list[str]:
    lines = []
    for lane in lanes:
        if lane.removed:
            lines.append(f"removed {lane.branch}, which has landed on {lane.landed_on}")
        else:
            lines.append(f"kept {lane.branch}, though it has landed on {lane.landed_on}")
        lines += [f"    {note}" for note in lane.notes]
    return lines or ["no lane has landed, so none was removed"]


def order_lines(order: Sequence[Sequence[str]]) -> list[str]:
    lines = []
    label = "ready now"
    for wave in order:
        lines += wrap(f"{label}: {', '.join(wave)}", WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        label = "then"
    return lines or ["no task is open"]
