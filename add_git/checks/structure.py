"""Faults that merges leave behind: conflict markers, cycles and lesson ids that are used twice."""

from collections.abc import Iterator

from add_git.bundle import layout, lessons, lifecycle
from add_git.bundle.edges import Edge, edges
from add_git.bundle.node import Node
from add_git.findings.finding import Finding
from add_git.frontmatter.markers import first_conflict
from add_git.load.bundle import Bundle
from add_git.text import plain
from add_git.work import order
from add_git.work.view import BundleView


def conflict_markers(view: BundleView) -> Iterator[Finding]:
    texts = {node.path: node.source for node in view.nodes}
    texts |= {name: view.bundle.text(name) or "" for name in (layout.GRAPH, layout.ATTRIBUTES) if view.looks_at(name)}
    for path, text in texts.items():
        if (("<" in text and "<<<<<<<" in text) or (">" in text and ">>>>>>>" in text)) and (
            line := first_conflict(plain(text).split("\n"))
        ):
            fix = "add-git sync" if path == layout.GRAPH else "keep what is right of each side, and remove the markers"
            subject = str(text.count("<<<<<<<"))
            yield view.finding("conflict_markers", path, line, "a merge was left unresolved", fix, subject=subject)


def _waits_for(bundle: Bundle, node: Node | None) -> dict[str, Edge]:
    live = edges(node.path, node.values, lifecycle.WAITS_FOR) if node and node.status != "dropped" else ()
    return {edge.target(bundle.has): edge for edge in live}


def cycles(view: BundleView) -> Iterator[Finding]:
    bundle = view.bundle
    waits_for: dict[str, dict[str, Edge]] = {}
    # A cycle through a node lies among those that it waits for.
    pending = [node for node in view.nodes if "needs" in node.values or "depends_on" in node.values]
    if since := view.since:
        pending = [
            node
            for node in pending
            if _waits_for(bundle, node).keys() - _waits_for(since, since.node(node.path)).keys()
        ]
    while pending:
        if (node := pending.pop()).path not in waits_for:
            waits_for[node.path] = _waits_for(bundle, node)
            pending += filter(None, map(bundle.node, waits_for[node.path]))
    for cycle in order.cycles(waits_for):
        edge = waits_for[cycle[0]][cycle[1]]
        first = bundle.node(edge.source)
        if first and any(map(view.looks_at, cycle)):
            chain = " -> ".join(map(layout.slug, cycle))
            message, fix = f"these wait for each other: {chain}", "remove one of these refs from depends_on or needs"
            yield view.finding(
                "dependency_cycle", first.path, first.line(edge.key, edge.item), message, fix, subject=chain
            )


def duplicate_lessons(view: BundleView) -> Iterator[Finding]:
    for spec in (node for node in view.nodes if node.type == "Spec"):
        first: dict[str, lessons.Lesson] = {}
        numbered = [lesson for lesson in lessons.deltas(spec) if lesson.id]
        # The newest stand first, and it is the newer one that should give way.
        for lesson in reversed(numbered):
            if (other := first.setdefault(lesson.id, lesson)) is not lesson:
                free = lessons.highest(spec) + 1
                message = f"{lesson.id} is also the id of the lesson on line {other.line}"
                fix = f"call this one {lesson.id[0]}{free}, and set delta_seq to {free}"
                yield view.finding("duplicate_lesson_id", spec.path, lesson.line, message, fix, subject=lesson.id)
