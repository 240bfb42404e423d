"""How each lane stands, for `lane --list`, and the lines that `lane --prune` and `preflight` print."""

from collections.abc import Sequence
from textwrap import wrap
from typing import NamedTuple

from add_git.git import repository, worktrees
from add_git.lanes.branches import lanes, local_trunk
from add_git.lanes.removal import Pruned
from add_git.status.copies import Copies
from add_git.status.standing import NO_RECEIPTS, Standing, standings
from add_git.status.status import WIDTH
from add_git.stores.project import Project
from add_git.work import remedies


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
    _, trunk_tip = local_trunk(project)
    copies = Copies(project)
    found = lanes(repo, copies.stores, worktrees.listed(repo))
    by_branch: dict[str, Standing] = {}
    for store in reversed(copies.stores):
        items = [item for item in copies.items(store) if item.branch in found]
        by_branch |= {standing.item.branch: standing for standing in standings(copies, store, items)}

    rows = []
    for lane in found.values():
        distance = repository.distance(repo, trunk_tip, lane.tip)
        row = LaneRow("", lane.name, lane.path, distance.ahead, distance.behind, NO_RECEIPTS, "")
        if standing := by_branch.get(lane.name):
            row = row._replace(task=standing.item.id, freshness=standing.freshness, next=standing.next)
        if landed_on := copies.lanes[lane.name].landed_on:
            row = row._replace(landed_on=landed_on, next=remedies.PRUNE)
        rows.append(row)
    return rows


def lane_lines(rows: Sequence[LaneRow]) -> list[str]:
    if not rows:
        return ["no lane is open", "  next: add-git start <task>"]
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
