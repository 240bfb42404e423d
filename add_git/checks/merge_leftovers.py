"""Faults that merges leave behind: conflict markers, and lesson ids that are used twice."""

from collections.abc import Iterator

from add_git.bundle import layout, lessons
from add_git.bundle.node import Node
from add_git.findings.finding import Finding
from add_git.frontmatter.markers import first_conflict
from add_git.text import plain
from add_git.work.view import BundleView


def conflict_markers(view: BundleView) -> Iterator[Finding]:
    texts = {node.path: node.source for node in view.nodes}
    for name in (layout.GRAPH, layout.ATTRIBUTES):
        if view.looks_at(name):
            texts[name] = view.bundle.text(name) or ""

    for path, text in texts.items():
        if "<<<<<<<" not in text and ">>>>>>>" not in text:
            continue
        line = first_conflict(plain(text).split("\n"))
        if not line:
            continue
        fix = "keep what is right of each side, and remove the markers"
        if path == layout.GRAPH:
            fix = "add-git sync"
        subject = str(text.count("<<<<<<<"))
        yield view.finding("conflict_markers", path, line, "a merge was left unresolved", fix, subject=subject)


def duplicate_lessons(view: BundleView) -> Iterator[Finding]:
    for node in view.nodes:
        if node.type == "Spec":
            yield from _duplicates_in(view, node)


def _duplicates_in(view: BundleView, spec: Node) -> Iterator[Finding]:
    line_by_id: dict[str, int] = {}
    # The newest lessons stand first, and it is the newer of two that should take another id.
    for lesson in reversed(lessons.deltas(spec)):
        if not lesson.id:
            continue
        if lesson.id not in line_by_id:
            line_by_id[lesson.id] = lesson.line
            continue
        free_number = lessons.highest(spec) + 1
        message = f"{lesson.id} is also the id of the lesson on line {line_by_id[lesson.id]}"
        fix = f"call this one {lesson.id[0]}{free_number}, and set delta_seq to {free_number}"
        yield view.finding("duplicate_lesson_id", spec.path, lesson.line, message, fix, subject=lesson.id)
