"""Merging a node by meaning."""

from contextlib import suppress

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
    """None if a side cannot be read. `path` may start with the bundle's own."""
    if layout.record_owner(path):
        return conflicts.mark(texts, "two different records have this name; add-git resolve keeps both", whole=True)
    if not texts.base:
        return conflicts.mark(texts, "both sides added this file")
    # Only a spec's path matters, for its citations of itself.
    nodes = texts.map(lambda text: Node(f"specs/{layout.slug(path)}.md", text))
    if any(node.problem for node in nodes):
        return None
    if nodes.ours.type == "Spec":
        nodes = lesson_ids.reconciled(nodes)
    disputed = disputes(nodes)
    agreed = not disputed and all(own_stamps(side, nodes) for side in nodes[1:])
    nodes = _one_evidence(nodes) if agreed else nodes
    body = merge_body(nodes, conflicts, disputed)
    settled = _status(nodes) if agreed else {}
    if nodes.ours.type == "Spec" and nodes.map(lambda node: node.section("DELTAS").lines).clashes:
        settled |= {key: str(count) for key, count in lesson_ids.counters(nodes, Node("", body)).items()}
    for key, value in settled.items():
        if nodes.ours.field(key) or nodes.theirs.field(key):
            nodes = Sides(nodes.base, *(edits.with_value(node, key, value) for node in nodes[1:]))
    front = merge_frontmatter(nodes, conflicts, disputed)
    if not conflicts.reasons and Node("", front).problem:
        # Two edits that each read well, such as of an anchor and of its alias, may not together.
        fronts = nodes.map(lambda node: node.plain.removesuffix(node.body))
        front = conflicts.mark(fronts, "the two sides' frontmatter cannot be read together")
    return front + body


def _status(nodes: Sides[Node]) -> dict[str, str]:
    """Where both sides' stamps moved a task on, it stands where the one that went further does."""
    words = nodes.map(lambda node: node.status)
    with suppress(ValueError):
        steps = words.map(lifecycle.PROGRESS.index)
        if words.clashes and steps.base == min(steps):
            return {"status": lifecycle.PROGRESS[max(steps)]}
    return {}


def _one_evidence(nodes: Sides[Node]) -> Sides[Node]:
    """Where both sides gated alike, EVIDENCE tells of the gate that comes last."""
    ours, theirs = (latest(own_stamps(side, nodes), "gate") for side in nodes[1:])
    if not (ours and theirs):
        return nodes
    merged = as_list(merge_value("verified", nodes.map(lambda node: node.values.get("verified"))))
    last = latest([Stamp(as_map(item)) for item in merged], "gate")
    standing = nodes.ours if last and last.values == ours.values else nodes.theirs
    lines = {label: standing.lines[at] for label, at in gate_record.recorded(standing, "EVIDENCE").items()}

    def aligned(node: Node) -> Node:
        own = gate_record.recorded(node, "EVIDENCE")
        return edits.with_lines(node, {at: lines[label] for label, at in own.items() if label in lines})

    return Sides(nodes.base, aligned(nodes.ours), aligned(nodes.theirs))
