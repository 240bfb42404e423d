"""Edits to a spec that close a lesson, and that make a decision of it."""

from add_git.bundle import contract, edits, lessons
from add_git.bundle.lessons import Lesson
from add_git.bundle.node import Node

_DECISIONS = "Decisions that bind"
_SEPARATOR = " · "


def with_closed(spec: Node, lesson: Lesson, status: str, today: str) -> Node:
    """A lesson that has no first date gets no last one."""
    index = lesson.line - 1
    tag, _, text = spec.lines[index].partition("]")
    lens, lesson_id, _, *rest = tag.split(_SEPARATOR)
    if rest:
        first_date = rest[0].partition("→")[0]
        rest[0] = f"{first_date}→{today}"
    closed = edits.with_lines(spec, {index: f"{_SEPARATOR.join([lens, lesson_id, status, *rest])}]{text}"})
    return edits.with_value(closed, "open_deltas", str(lessons.open_count(closed)))


def with_decision(spec: Node, sentence: str, lesson_ref: str) -> Node:
    spec = edits.with_section(spec, _DECISIONS)
    return with_first_item(spec, _DECISIONS, f"- {sentence} (from: {lesson_ref})")


def with_first_item(spec: Node, heading: str, item: str) -> Node:
    """The item goes above the section's first, or in its place if that is only the scaffold's blank."""
    section = spec.section(heading.upper())
    for number, line in section.numbered():
        if not line.startswith("- "):
            continue
        index = number - 1
        is_blank = contract.bracketed(line) == line.removeprefix("- ").rstrip()
        if is_blank:
            return edits.spliced(spec, index, index + 1, [item])
        return edits.spliced(spec, index, index, [item])
    return edits.spliced(spec, section.start + 1, section.start + 1, [item])
