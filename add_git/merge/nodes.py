"""Merging a node: first the values that follow from both sides together, then its body and its frontmatter."""

import re
from collections.abc import Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

from add_git.base.text import joined_lines
from add_git.base.threeway import Sides, at, numbered, surviving_keys
from add_git.bundle import contract, edits, layout, lifecycle
from add_git.bundle.markers import outside_fences
from add_git.bundle.milestones import BOX
from add_git.bundle.node import DECIDING_ACTS, SEALS, Node, Stamp, latest
from add_git.bundle.values import as_list, as_map
from add_git.merge import lesson_ids
from add_git.merge.conflicts import Conflicts
from add_git.merge.fields import merge_frontmatter, merge_value
from add_git.merge.prose import merge_list

_SECTIONS_OF_TERM = {contract.BOUND_IDS: ("EDGES", "ASSUMPTIONS")}
"""Any other term of the contract has the name of its own key or section."""

_LIST_SECTIONS = ("EXIT", "TASKS", "LESSONS", "NOTES", "DECISIONS THAT BIND", "CLOSE", "LOG")
_BOXES = re.compile(r"(?m)^([ \t]*[-*+] +)\[[ xX]\]")
_END = "\0"
"""The name of an empty last section, which holds the blank lines at the end of the file."""


class _Decision(NamedTuple):
    """What a stamp decided. Who decided, when, and on which run makes no difference."""

    act: str
    outcome: str = ""
    to: str = ""
    direction: str = ""
    binding: str = ""

    def __str__(self) -> str:
        if self.outcome:
            return f"{self.act} {self.outcome}"
        return self.act


class _Sections(NamedTuple):
    """A body's sections by upper-case heading. The text above the first heading has the empty name."""

    texts: dict[tuple[str, int], str]
    gaps: dict[tuple[str, int], str]
    """The blank lines above each section. They are kept apart so that adding a section changes no other."""


def merge_node(path: str, texts: Sides[str], conflicts: Conflicts) -> str | None:
    """Returns None if a side cannot be read or edited. `path` may start with the bundle's folder."""
    if layout.record_owner(path):
        return conflicts.mark(texts, "two different records have this name; add-git resolve keeps both", whole=True)
    if not texts.base:
        return conflicts.mark(texts, "both sides added this file")

    # The path matters only to a spec, which may cite its own lessons.
    spec_path = f"specs/{layout.slug(path)}.md"
    nodes = texts.map(lambda text: Node(spec_path, text))
    if any(node.problem for node in nodes):
        return None
    try:
        return _merge_readable(nodes, conflicts)
    except edits.Uneditable:
        return None


def _merge_readable(nodes: Sides[Node], conflicts: Conflicts) -> str:
    is_spec = nodes.ours.type == "Spec"
    if is_spec:
        incoming = lesson_ids.moves(nodes).theirs
        conflicts.new_ids = [(old_id, new_id) for (_, old_id), new_id in incoming.items()]
        nodes = lesson_ids.reconciled(nodes)
    disputed = _disputes(nodes)
    if not disputed and _both_stamped(nodes):
        nodes = _with_last_evidence(nodes)
        nodes = _with_furthest_status(nodes)

    body = _merge_body(nodes, conflicts, disputed)
    if is_spec:
        nodes = _with_lesson_counters(nodes, body)
    front = merge_frontmatter(nodes, conflicts, disputed)
    if not conflicts.reasons and Node("", front).problem:
        # Two edits that are valid alone, such as of an anchor and of its alias, may be invalid together.
        fronts = nodes.map(lambda node: node.plain.removesuffix(node.body))
        front = conflicts.mark(fronts, "the two sides' frontmatter cannot be read together")
    return front + body


def _both_stamped(nodes: Sides[Node]) -> bool:
    return bool(_own_stamps(nodes.ours, nodes) and _own_stamps(nodes.theirs, nodes))


def _with_value(nodes: Sides[Node], key: str, value: str) -> Sides[Node]:
    """Gives both sides the same value for a key, unless neither has the key."""
    if not nodes.ours.field(key) and not nodes.theirs.field(key):
        return nodes
    ours = edits.with_value(nodes.ours, key, value)
    theirs = edits.with_value(nodes.theirs, key, value)
    return Sides(nodes.base, ours, theirs)


def _with_furthest_status(nodes: Sides[Node]) -> Sides[Node]:
    """If both sides moved a task forward, it gets the status of the side that went further."""
    statuses = nodes.map(lambda node: node.status)
    all_known = set(statuses) <= set(lifecycle.PROGRESS)
    if not statuses.clashes or not all_known:
        return nodes
    steps = statuses.map(lifecycle.PROGRESS.index)
    if steps.base != min(steps):
        return nodes
    return _with_value(nodes, "status", lifecycle.PROGRESS[max(steps)])


def _with_lesson_counters(specs: Sides[Node], merged_body: str) -> Sides[Node]:
    """If both sides changed the lessons, the counters are taken from the merged lessons."""
    deltas = specs.map(lambda spec: spec.section("DELTAS").lines)
    if not deltas.clashes:
        return specs
    counters = lesson_ids.counters(specs, Node("", merged_body))
    for key, count in counters.items():
        specs = _with_value(specs, key, str(count))
    return specs


def _with_last_evidence(nodes: Sides[Node]) -> Sides[Node]:
    """If both sides gated alike, both get the EVIDENCE lines of the gate that comes last."""
    our_gate = latest(_own_stamps(nodes.ours, nodes), "gate")
    their_gate = latest(_own_stamps(nodes.theirs, nodes), "gate")
    if not our_gate or not their_gate:
        return nodes

    last_gate = latest(_merged_stamps(nodes), "gate")
    if last_gate and last_gate.values == our_gate.values:
        return nodes._replace(theirs=_with_evidence_of(nodes.ours, nodes.theirs))
    return nodes._replace(ours=_with_evidence_of(nodes.theirs, nodes.ours))


def _merged_stamps(nodes: Sides[Node]) -> list[Stamp]:
    stamp_lists = nodes.map(lambda node: node.values.get("verified"))
    merged = merge_value("verified", stamp_lists)
    return [Stamp(as_map(item)) for item in as_list(merged)]


def _with_evidence_of(source: Node, node: Node) -> Node:
    """Replaces each EVIDENCE line of the node by the source's line with the same label."""
    source_rows = edits.recorded(source, "EVIDENCE")
    changed = {}
    for label, row in edits.recorded(node, "EVIDENCE").items():
        if label in source_rows:
            changed[row] = source.lines[source_rows[label]]
    return edits.with_lines(node, changed)


# What a person must decide, however cleanly its lines would merge.


def _disputes(nodes: Sides[Node]) -> dict[str, str]:
    """The reason for each dispute, by lower-case frontmatter key or upper-case section."""
    ours = _decisions(nodes.ours, nodes)
    theirs = _decisions(nodes.theirs, nodes)
    found = _decision_disputes(ours, theirs)
    if nodes.ours.type == "Task":
        return _contract_disputes(nodes, we_gated=_has_gate(ours), they_gated=_has_gate(theirs)) | found
    return found


def _own_stamps(side: Node, nodes: Sides[Node]) -> list[Stamp]:
    """The stamps that only this side has."""
    elsewhere: set[str] = set()
    for node in nodes:
        if node is not side:
            elsewhere.update(repr(stamp.values) for stamp in node.stamps)
    return [stamp for stamp in side.stamps if repr(stamp.values) not in elsewhere]


def _decisions(side: Node, nodes: Sides[Node]) -> list[_Decision]:
    """What only this side decided. The same decision twice in a row counts once."""
    decisions = [_decision(stamp) for stamp in _own_stamps(side, nodes) if stamp.act in DECIDING_ACTS]
    return [decision for decision, _ in groupby(decisions)]


def _decision(stamp: Stamp) -> _Decision:
    if stamp.act in SEALS:
        return _Decision("freeze", direction=stamp.text("direction"), binding=stamp.text("binding"))
    return _Decision(stamp.act, outcome=stamp.outcome, to=stamp.text("to").lower())


def _has_gate(decisions: list[_Decision]) -> bool:
    return any(decision.act == "gate" for decision in decisions)


def _decision_disputes(ours: list[_Decision], theirs: list[_Decision]) -> dict[str, str]:
    shared_freezes = {decision for decision in ours if decision.act == "freeze"}.intersection(theirs)
    ours = [decision for decision in ours if decision not in shared_freezes]
    theirs = [decision for decision in theirs if decision not in shared_freezes]
    if not ours or not theirs or ours == theirs:
        return {}
    reason = f"the sides decided differently: {ours[-1]} against {theirs[-1]}"
    return {"verified": reason, "status": reason}


def _contract_disputes(nodes: Sides[Node], *, we_gated: bool, they_gated: bool) -> dict[str, str]:
    base, ours, theirs = nodes.map(contract.terms)
    differing = [name for name in base if ours[name] != theirs[name]]
    we_changed = _differ_in(differing, base, ours)
    they_changed = _differ_in(differing, base, theirs)
    if we_changed and they_changed:
        return _at_terms(differing, "both sides changed the contract")
    if (we_changed and they_gated) or (they_changed and we_gated):
        return _at_terms(differing, "one side changed the contract that the other gated")
    return {}


def _differ_in(names: list[str], one: Mapping[str, object], other: Mapping[str, object]) -> bool:
    return any(one[name] != other[name] for name in names)


def _at_terms(terms: list[str], reason: str) -> dict[str, str]:
    """The reason, under each key or section that holds one of these terms."""
    places: list[str] = []
    for term in terms:
        places.extend(_SECTIONS_OF_TERM.get(term, [term]))
    return dict.fromkeys(places, reason)


# Merging the body, section by section.


def _merge_body(nodes: Sides[Node], conflicts: Conflicts, disputes: Mapping[str, str]) -> str:
    """`disputes` gives, by section, the reason why a person must decide it."""
    sections = nodes.map(_sections)
    all_texts = sections.map(lambda side: side.texts)
    all_gaps = sections.map(lambda side: side.gaps)
    merged = []
    for key in surviving_keys(all_texts):
        name, _ = key
        texts = at(all_texts, key).map(lambda text: text or "")
        merged.append(_merge_gap(at(all_gaps, key)))
        if name in disputes and texts.ours.split() != texts.theirs.split():
            merged.append(conflicts.mark(texts, disputes[name]))
        else:
            merged.append(_merge_section(name, texts, conflicts))
    return "".join(merged)


def _sections(node: Node) -> _Sections:
    lines = node.lines[:-1]
    names = [""]
    starts = [node.body_start]
    for row, line in outside_fences(lines, node.body_start):
        if line.startswith("## "):
            names.append(line.removeprefix("## ").strip().upper())
            starts.append(row)
    names.append(_END)
    starts.append(len(lines))

    sections = _Sections({}, {})
    previous_end = node.body_start
    spans = pairwise([*starts, len(lines)])
    for key, (start, end) in zip(numbered(names), spans, strict=True):
        while end > start and not lines[end - 1].strip():
            end -= 1
        sections.gaps[key] = joined_lines(lines[previous_end:start])
        sections.texts[key] = joined_lines(lines[start:end])
        previous_end = end
    return sections


def _merge_gap(gaps: Sides[str | None]) -> str:
    if gaps.changed is not None:
        return gaps.changed
    # One side removed the section, so the gap is that of the other side.
    return gaps.ours or gaps.theirs or ""


def _merge_section(name: str, texts: Sides[str], conflicts: Conflicts) -> str:
    if not texts.clashes:
        return texts.changed
    headings = texts.map(lambda text: text.partition("\n")[0])
    if not texts.base and headings.ours == headings.theirs:
        # Both sides added the section, so they merge as if the base had its heading.
        texts = texts._replace(base=f"{headings.ours}\n")
    if name == "DELTAS":
        return merge_list(texts, conflicts, "both sides changed one lesson", lesson_ids.identity, lesson_ids.merge_item)

    # Ticks on neighbouring lines are no clash, though git's text merge takes them for one.
    without_boxes = texts.map(lambda text: _BOXES.sub(r"\1", text))
    if name in _LIST_SECTIONS or not without_boxes.clashes:
        return merge_list(texts, conflicts, _reason(name), _unticked, _merge_tick)
    return conflicts.text(texts, _reason(name))


def _reason(name: str) -> str:
    if name:
        return f"both sides changed the same lines of {name}"
    return "both sides changed the same lines above the first section"


def _unticked(block: str) -> str:
    if BOX.match(block):
        block = BOX.sub(r"\1[ ] ", block, count=1)
    return block.rstrip()


def _is_ticked(block: str) -> bool:
    box = BOX.match(block)
    return box is not None and box[2] != " "


def _merge_tick(blocks: Sides[str]) -> str:
    ticked = blocks.map(_is_ticked)
    if ticked.ours == ticked.changed:
        return blocks.ours
    return blocks.theirs
