"""Merging a node: first the values that follow from both sides together, then its body and its frontmatter."""

from add_git.bundle import edits, gate_record, layout, lifecycle
from add_git.bundle.node import Node
from add_git.bundle.stamps import Stamp, latest
from add_git.frontmatter.values import as_list, as_map
from add_git.merge import lesson_ids
from add_git.merge.body import merge_body
from add_git.merge.conflicts import Conflicts
from add_git.merge.disputes import disputes, own_stamps
from add_git.merge.field_values import merge_value
from add_git.merge.fields import merge_frontmatter
from add_git.threeway import Sides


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
    disputed = disputes(nodes)
    if not disputed and _both_stamped(nodes):
        nodes = _with_last_evidence(nodes)
        nodes = _with_furthest_status(nodes)

    body = merge_body(nodes, conflicts, disputed)
    if is_spec:
        nodes = _with_lesson_counters(nodes, body)
    front = merge_frontmatter(nodes, conflicts, disputed)
    if not conflicts.reasons and Node("", front).problem:
        # Two edits that are valid alone, such as of an anchor and of its alias, may be invalid together.
        fronts = nodes.map(lambda node: node.plain.removesuffix(node.body))
        front = conflicts.mark(fronts, "the two sides' frontmatter cannot be read together")
    return front + body


def _both_stamped(nodes: Sides[Node]) -> bool:
    return bool(own_stamps(nodes.ours, nodes) and own_stamps(nodes.theirs, nodes))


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
    our_gate = latest(own_stamps(nodes.ours, nodes), "gate")
    their_gate = latest(own_stamps(nodes.theirs, nodes), "gate")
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
    source_rows = gate_record.recorded(source, "EVIDENCE")
    changed = {}
    for label, row in gate_record.recorded(node, "EVIDENCE").items():
        if label in source_rows:
            changed[row] = source.lines[source_rows[label]]
    return edits.with_lines(node, changed)
