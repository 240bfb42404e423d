"""`status`: what is open in any store, what blocks it, and its next command."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from textwrap import wrap
from typing import Any, NamedTuple

from add_git.base import shell
from add_git.base.finding import Finding
from add_git.bundle import lifecycle, milestones
from add_git.bundle.node import PASS, Node
from add_git.git import operation
from add_git.git.repository import Repository
from add_git.lanes.branches import AWAITS_MERGE, LANDED, LaneState, lane_states
from add_git.merge.log import entry
from add_git.status.blocks import Block, as_keys, as_lines, blocks
from add_git.status.evidence import state_keys
from add_git.status.standing import Standing, standings
from add_git.stores.project import Project
from add_git.verify import ranges
from add_git.verify.reports import document
from add_git.work import remedies, resolver
from add_git.work.bundle_store import BundleStore, bundle_stores
from add_git.work.change import Version
from add_git.work.freshness import receipt_state
from add_git.work.next_step import is_finished
from add_git.work.pass_rule import closing_gate_holds
from add_git.work.remedies import PRUNE
from add_git.work.rule_outcomes import RuleStatus
from add_git.work.store import DONE, Item, Store, require_readable
from add_git.work.task import Task
from add_git.work.trunk import Trunk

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


def status(project: Project, name: str | None) -> Status:
    """The standing of the item that is named, or else those of all that are not finished or that block something.

    The name of a milestone keeps them to its tasks.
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
    if name is None or milestone:
        blocking = {error.path for error in errors} | renewals.keys()
        to_read = [(store, _items_to_list(store, blocking, milestone)) for store in stores]
    else:
        store, named = resolver.find_item(stores, name)
        # Only the store's full list knows each item's milestone.
        to_read = [(store, [item for item in store.items if item.id == named.id])]

    listed = [standing for store, items in to_read for standing in standings(store, items, main)]
    for standing in listed:
        _add_lane(standing, lanes.get(standing.item.branch), snapshot.repo.branch)
        _add_errors(standing, errors)
        _add_renewal(standing, renewals.get(standing.item.path))
        _add_conflict(standing, snapshot.repo)
    notes = [note for store in stores for note in store.notes]
    return Status(listed, notes, found, list(lanes.values()), stores, milestone)


def _milestone_named(stores: Sequence[Store], name: str | None) -> Version | None:
    """A task comes before a milestone of the same slug."""
    if name is None or resolver.look_up_item(stores, name):
        return None
    bundles = [store.bundle for store in bundle_stores(stores)]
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


def _add_errors(standing: Standing, errors: Sequence[Finding]) -> None:
    """An open task has its own blockers and next step. A finished one has only what the judge finds."""
    own = [error for error in errors if error.path == standing.item.path]
    if own and standing.task and not standing.next:
        standing.blockers = list(dict.fromkeys(error.message for error in own))
        standing.next = own[0].fix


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


def _add_renewal(standing: Standing, cure: str | None) -> None:
    if cure and not standing.next:
        standing.blockers = ["its PASS no longer speaks for the code"]
        standing.next = cure


def _add_conflict(standing: Standing, repo: Repository) -> None:
    """Any other step would test or commit the conflict markers."""
    if standing.item.branch == repo.branch and operation.unmerged(repo):
        standing.next = remedies.FINISH_MERGE


def _add_lane(standing: Standing, lane: LaneState | None, current_branch: str | None) -> None:
    """Where another branch has the work, the step that this checkout's files call for is out of date."""
    standing.lane = lane
    if lane is None or not standing.next:
        return
    is_local_ticket = lane.is_local and not standing.task
    is_elsewhere = lane.state != LANDED and lane.branch != current_branch
    if lane.state == LANDED and lane.is_done_on_trunk:
        standing.blockers = []
        standing.next = shell.join(["git", "merge", lane.landed_on])
    elif lane.state == LANDED and is_local_ticket:
        standing.blockers = []
        standing.next = remedies.PRUNE
    elif is_elsewhere and lane.state == AWAITS_MERGE:
        standing.blockers = []
        standing.next = _how_to_merge(standing, lane)
    elif is_elsewhere and not is_local_ticket:
        standing.next = remedies.for_item("lane", standing.name)


def _how_to_merge(standing: Standing, lane: LaneState) -> str:
    """A branch that someone else has pushed is merged on the host."""
    if lane.ref != lane.branch:
        return ""
    return remedies.for_item("land", standing.name)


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
