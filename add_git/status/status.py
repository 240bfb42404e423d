"""`status`: what is open in any store, what blocks it, and its next command."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from textwrap import wrap
from typing import Any, NamedTuple

from add_git.base.finding import Finding
from add_git.bundle import milestones
from add_git.bundle.node import Node
from add_git.lanes.branches import AWAITS_MERGE, LANDED, LaneState
from add_git.merge.log import entry
from add_git.status.blocks import Block, as_keys, as_lines, blocks
from add_git.status.copies import Copies
from add_git.status.evidence import state_keys
from add_git.status.standing import Standing, standings
from add_git.stores.project import Project
from add_git.verify.reports import document
from add_git.work import resolver
from add_git.work.bundle_store import BundleStore, bundle_stores
from add_git.work.change import Version
from add_git.work.next_step import is_finished
from add_git.work.remedies import FIRST_TASK, PRUNE
from add_git.work.rule_outcomes import RuleStatus
from add_git.work.store import Item, Store, require_readable

WIDTH = 80
_MAX_NAME_WIDTH = 24
_BEAT_WIDTH = 9


class Status(NamedTuple):
    standings: list[Standing]
    notes: list[str]
    blocks: list[Block]
    lanes: list[LaneState]
    stores: list[Store]
    milestone: Version | None
    """The one that was asked for."""
    copies: Copies


def status(project: Project, name: str | None, *, at_a_glance: bool = False) -> Status:
    """The standing of the item that is named, or else those of all that are not finished or that block something.

    The name of a milestone keeps them to its tasks.
    """
    copies = Copies(project, at_a_glance=at_a_glance)
    stores = copies.stores
    require_readable(stores)
    found = blocks(project.snapshot, project.trunk)
    errors = [block.cause for block in found if isinstance(block.cause, Finding)]
    milestone = _milestone_named(copies, name)
    if name is None or milestone:
        blocking = {error.path for error in errors}
        to_read = [(store, _items_to_list(copies, store, blocking, milestone)) for store in stores]
        listed = [each for store, items in to_read for each in standings(copies, store, items, errors)]
        listed = [standing for standing in listed if not standing.is_finished]
    else:
        store, named = copies.find(name)
        listed = standings(copies, store, [named], errors)

    lanes = copies.lanes | {standing.lane.branch: standing.lane for standing in listed if standing.lane}
    notes = [note for store in stores for note in store.notes]
    return Status(listed, notes, found, list(lanes.values()), stores, milestone, copies)


def _milestone_named(copies: Copies, name: str | None) -> Version | None:
    """A task comes before a milestone of the same slug."""
    if name is None or copies.look_up(name):
        return None
    bundles = [store.bundle for store in bundle_stores(copies.stores)]
    return resolver.look_up_node(bundles, name, ("Milestone",))


def _items_to_list(copies: Copies, store: Store, blocking: set[str], milestone: Version | None) -> list[Item]:
    """A finished task may block a push, or have a lane that has yet to land. Many tickets may share one file."""
    items = items_of(copies, store, milestone)
    if not store.has_receipts:
        return [item for item in items if not store.is_finished(item)]
    live = {lane.branch for lane in copies.lanes.values() if lane.state != LANDED}
    return [item for item in items if item.path in blocking or item.branch in live or not _is_finished(store, item)]


def items_of(copies: Copies, store: Store, milestone: Version | None) -> list[Item]:
    """The milestone's tasks and those that they wait for or, with none given, all the store's items."""
    items = copies.items(store)
    if milestone is None:
        return items
    bundle, node = milestone
    if store.name != bundle.root:
        return []
    members = set(map(bundle.full, milestones.members(bundle.main_nodes)[node.path]))
    own = [item for item in items if item.path in members or item.group == node.slug]
    wanted = {name for item in own for name in (item.id, *item.after)}
    return [item for item in items if item.id in wanted]


def _is_finished(store: Store, item: Item) -> bool:
    if isinstance(store, BundleStore):
        return is_finished(store.view, store.task(item))
    return store.is_finished(item)


# The output of `status`.


def list_as_json(status: Status) -> str:
    tasks = [standing_keys(standing) for standing in status.standings]
    lanes = [_lane_keys(lane) for lane in status.lanes]
    return document(tasks=tasks, blocks=as_keys(status.blocks), lanes=lanes)


def item_as_json(status: Status) -> str:
    standing = status.standings[0]
    keys = standing_keys(standing) | {"blocks": as_keys(status.blocks)}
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
        "gate": standing.gate and standing.gate._asdict(),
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
    return [*table_lines(status.standings), *_other_lane_lines(status), *as_lines(status.blocks)]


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
        return ["no task is open", f"  next: {FIRST_TASK}"]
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
    if standing.is_closed_only_in_lane:
        lines += hanging("      gate: ", gate_summary(standing))
    # A command is never cut, so that it can be copied.
    if standing.next:
        lines.append(f"      next: {standing.next}")
    return lines


def gate_summary(standing: Standing) -> str:
    gate = standing.gate
    if gate is None:
        return ""
    return ": ".join(filter(None, [gate.verdict, gate.reason]))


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
        ("gate", gate_summary(standing)),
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
    return lines + as_lines(status.blocks)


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
