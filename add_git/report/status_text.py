"""The output of `status`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from textwrap import wrap
from typing import Any

from add_git.bundle.node import Node
from add_git.commands.lane_states import AWAITS_MERGE, LANDED, LaneState
from add_git.commands.standing import Standing
from add_git.commands.status import Status
from add_git.compile.log import entry
from add_git.report import blocks_text
from add_git.report.fresh_text import state_keys
from add_git.report.json_output import document
from add_git.work.remedies import PRUNE
from add_git.work.rule_outcomes import RuleStatus

WIDTH = 80
_MAX_NAME_WIDTH = 24
_BEAT_WIDTH = 9


def list_as_json(status: Status) -> str:
    tasks = [standing_keys(standing) for standing in status.standings]
    lanes = [_lane_keys(lane) for lane in status.lanes]
    return document(tasks=tasks, blocks=blocks_text.as_keys(status.blocks), lanes=lanes)


def item_as_json(status: Status) -> str:
    standing = status.standings[0]
    keys = standing_keys(standing) | {"blocks": blocks_text.as_keys(status.blocks)}
    state = standing.receipt_state
    if state is None:
        return document(**keys)
    rules = [_rule_keys(rule) for rule in standing.rules]
    stamps = [stamp.values for stamp in state.task.stamps]
    return document(**state_keys(state) | keys, rules=rules, stamps=stamps)


def standing_keys(standing: Standing) -> dict[str, Any]:
    return {
        "milestone": standing.group or None,
        "task": standing.name,
        "title": standing.item.title,
        "path": standing.item.path,
        "beat": standing.beat,
        "freshness": standing.freshness,
        "waits_for": standing.waits_for,
        "blockers": standing.blockers,
        "next": standing.next,
        "ready": not standing.waits_for,
        "lane": standing.lane and _lane_keys(standing.lane),
    }


def _lane_keys(lane: LaneState) -> dict[str, Any]:
    return {
        "branch": lane.branch,
        "ref": lane.ref,
        "path": lane.path,
        "owner": lane.owner,
        "state": lane.state,
        "landed_on": lane.landed_on,
    }


def _rule_keys(rule: RuleStatus) -> dict[str, Any]:
    return {"id": rule.id, "text": rule.text, "checks": [check._asdict() for check in rule.checks]}


def list_as_lines(status: Status) -> list[str]:
    return [*table_lines(status.standings), *_other_lane_lines(status), *blocks_text.as_lines(status.blocks)]


def _other_lane_lines(status: Status) -> list[str]:
    """The lanes of tasks that are finished in this checkout, or that it does not have."""
    listed = {standing.item.branch for standing in status.standings}
    others = [lane for lane in status.lanes if lane.branch not in listed]
    if not others:
        return []
    lines = ["", "other lanes", *(f"  {_lane_summary(lane)}" for lane in others)]
    if any(lane.is_local and lane.state == LANDED for lane in others):
        lines.append(f"      next: {PRUNE}")
    return lines


def _lane_summary(lane: LaneState) -> str:
    parts = [lane.ref]
    if lane.owner:
        parts.append(f"by {lane.owner}")
    return ", ".join([*parts, lane_state(lane)])


def lane_state(lane: LaneState) -> str:
    if lane.state == LANDED:
        return f"landed on {lane.landed_on}"
    if lane.state == AWAITS_MERGE:
        return "awaits merging"
    return "in progress"


def table_lines(standings: Sequence[Standing]) -> list[str]:
    if not standings:
        return ["no task is open", "  next: add-git new task <slug>"]
    longest_name = max(len("TASK"), *(len(standing.name) for standing in standings))
    name_width = min(longest_name, _MAX_NAME_WIDTH)
    names = _shown_names(standings, name_width)
    lines = [f"  {'TASK':{name_width}}  {'BEAT':{_BEAT_WIDTH}}  {'EVIDENCE':10}  BLOCKED BY"]
    for group, members in _by_group(standings):
        lines += ["", _shortened(group or "no milestone", WIDTH)]
        for standing in members:
            lines += _row_lines(standing, names[standing.name], name_width)
    return lines + _ready_lines(standings)


def _by_group(standings: Sequence[Standing]) -> list[tuple[str, list[Standing]]]:
    """In the order of their names. The rows with no milestone come last."""
    groups = defaultdict(list)
    for standing in standings:
        groups[standing.group].append(standing)
    return [(name, groups[name]) for name in sorted(groups, key=lambda name: (not name, name))]


def _shown_names(standings: Sequence[Standing], width: int) -> dict[str, str]:
    """Long names are cut short, unless that would make two of them alike."""
    short = {standing.name: _shortened(standing.name, width) for standing in standings}
    uses = Counter(short.values())
    whole = {name: name for name in short if uses[short[name]] > 1}
    return short | whole


def _row_lines(standing: Standing, name: str, name_width: int) -> list[str]:
    state = f"  {_shortened(standing.beat, _BEAT_WIDTH):{_BEAT_WIDTH}}  {standing.freshness:10}  "
    column = len(f"  {'':{name_width}}{state}")
    first, *rest = wrap(_first_blocker(standing), WIDTH - column, max_lines=2, placeholder=" …")
    lines = [f"  {name:{name_width}}{state}{first}", *(" " * column + line for line in rest)]
    if standing.lane:
        lines += hanging("      lane: ", _lane_summary(standing.lane))
    # A command is never cut, so that it can be copied.
    if standing.next:
        lines.append(f"      next: {standing.next}")
    return lines


def _first_blocker(standing: Standing) -> str:
    reasons = list(standing.blockers)
    if standing.waits_for:
        reasons.insert(0, f"waits for {', '.join(standing.waits_for)}")
    if not reasons:
        return "-"
    if len(reasons) == 1:
        return reasons[0]
    return f"{reasons[0]} (+{len(reasons) - 1})"


def _ready_lines(standings: Sequence[Standing]) -> list[str]:
    ready = [standing.name for standing in standings if standing.is_ready_to_start]
    if not ready:
        return []
    text = f"ready to start: {', '.join(ready)}"
    return ["", *wrap(text, WIDTH, subsequent_indent="  ", max_lines=4, break_on_hyphens=False, break_long_words=False)]


def item_as_lines(status: Status) -> list[str]:
    standing = status.standings[0]
    group_label = "store"
    if standing.task:
        group_label = "milestone"
    facts = [
        ("file", standing.item.path),
        ("beat", standing.beat),
        ("evidence", standing.freshness),
        (group_label, standing.group),
        ("waits for", ", ".join(standing.waits_for)),
        *(("blocked", blocker) for blocker in standing.blockers),
    ]
    if standing.lane:
        facts.append(("lane", _lane_summary(standing.lane)))
    lines = [_shortened(f"{standing.name}: {standing.item.title}", WIDTH)]
    for label, text in facts:
        lines += hanging(f"  {label:11}", text)
    if standing.next:
        lines.append(f"  {'next':11}{standing.next}")
    if standing.task:
        lines += _rule_lines(standing.rules)
        lines += _stamp_lines(standing.task.node)
    return lines + blocks_text.as_lines(status.blocks)


def _rule_lines(rules: list[RuleStatus]) -> list[str]:
    if not rules:
        return []
    lines = ["", "Rules"]
    for rule in rules:
        lines += hanging("  ", f"{rule.id} {rule.text}")
        lines += [f"      {check.test}: {check.outcome}" for check in rule.checks] or ["      in no check"]
    return lines


def _stamp_lines(task: Node) -> list[str]:
    lines = []
    for stamp in task.stamps:
        logged = entry(stamp)
        if logged:
            day, text = logged
            lines += hanging(f"  {day:12}", text)
    if not lines:
        return []
    return ["", "Stamps", *lines]


def _shortened(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    return f"{text[: width - 1]}…"


def hanging(label: str, text: str) -> list[str]:
    """A path or an id stays whole, so that it can be copied."""
    indent = " " * len(label)
    return wrap(
        text, WIDTH, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )
