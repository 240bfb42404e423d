"""The output of `lane --list` and `preflight`."""

from collections.abc import Sequence
from textwrap import wrap

from add_git.lanes.lane_list import LaneRow
from add_git.lanes.prune import Pruned
from add_git.report.status_text import WIDTH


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
