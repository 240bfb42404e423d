"""`learn`, `fold` and `lessons`: what the specs have learned."""

import re
from typing import NamedTuple

from add_git.base.errors import Failure, Refusal
from add_git.base.text import suggestion
from add_git.bundle import contract, edits, lessons, values
from add_git.bundle.lessons import Lens, Lesson
from add_git.bundle.node import Node
from add_git.bundle.refs import ref_path
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot
from add_git.tasks.editor import Done, next_lesson, open_editor
from add_git.tasks.signing import today
from add_git.work import discovery, resolver
from add_git.work.unreadable import broken_nodes, require_none

_DECISIONS = "Decisions that bind"
_SEPARATOR = " · "

_NODE_REF = r"/\S+\.md(?:#|$)"

_ANY_STATUS = "all"


class LessonRow(NamedTuple):
    lens: str
    id: str
    status: str
    text: str
    path: str
    line: int


def learn(repo: Repository, lens_name: str, text: str, evidence: str) -> Done:
    """File a lesson under a spec's Deltas."""
    lens = _lens_named(lens_name)
    text = values.one_line(text)
    evidence = values.one_line(evidence)
    if not text or not evidence:
        raise Refusal("a lesson needs its text and its evidence", f"add-git learn {lens.short} <text> --evidence <ref>")

    with open_editor(repo, lens.path, ("Spec",)) as editor:
        spec = edits.with_section(editor.node, "Deltas")
        number = next_lesson(editor.bundle, spec, lens.letter)
        lesson_id = f"{lens.letter}{number}"
        line = f"- [{lens.short.upper()} · {lesson_id} · open · {today()}] {text} (evidence: {evidence})"
        spec = _with_first_item(spec, "Deltas", line)
        spec = edits.with_value(spec, "open_deltas", str(lessons.open_count(spec)))
        spec = edits.with_value(spec, "delta_seq", str(number))
        editor.save("add a lesson to", spec)

    lines = [f"recorded /{lens.path}#{lesson_id}"]
    if re.match(_NODE_REF, evidence) and not editor.bundle.has(ref_path("", evidence)):
        lines.append(f"warning: the bundle has no {evidence}")
    return Done(lines, facts={"lens": lens.short, "id": lesson_id, "path": editor.path})


def fold(repo: Repository, lens_name: str, lesson_id: str, *, reject: bool, bind: str | None) -> Done:
    """Close a lesson, as taken in or as wrong."""
    lens = _lens_named(lens_name)
    sentence = values.one_line(bind or "")
    if reject and bind is not None:
        raise Failure("a lesson that is rejected cannot bind", "give --reject or --bind, not both")
    if bind is not None and not sentence:
        raise Failure("the sentence of --bind is empty", "give the decision in one sentence, or leave --bind out")
    status = lessons.FOLDED
    if reject:
        status = lessons.REJECTED

    with open_editor(repo, lens.path, ("Spec",)) as editor:
        lesson = _open_lesson(editor.node, lens, lesson_id)
        ref = f"/{lens.path}#{lesson.id}"
        spec = _with_closed(editor.node, lesson, status)
        lines = [f"{status} {ref}"]
        if sentence:
            spec = _with_decision(spec, sentence, ref)
            lines.append(f"it now binds: {sentence}")
        editor.save("fold a lesson of", spec)
    facts = {"lens": lens.short, "id": lesson.id, "path": editor.path, "status": status, "decision": sentence}
    return Done(lines, facts=facts)


def list_lessons(snapshot: Snapshot, status: str, lens_name: str | None) -> list[LessonRow]:
    """Those of the nearest bundle, in the order of its specs."""
    lenses = list(lessons.LENSES)
    if lens_name is not None:
        lenses = [_lens_named(lens_name)]
    bundle = resolver.nearest_bundle(discovery.required(snapshot))
    rows = []
    for lens in lenses:
        spec = bundle.node(lens.path)
        if spec is None:
            continue
        require_none(broken_nodes(bundle, [spec]))
        for lesson in lessons.in_any_form(spec):
            rows.append(
                LessonRow(lens.short, lesson.id, lesson.status, lesson.text, bundle.full(spec.path), lesson.line)
            )
    return [row for row in rows if status in (row.status, _ANY_STATUS)]


def _lens_named(name: str) -> Lens:
    by_name = {}
    for lens in lessons.LENSES:
        by_name[lens.short] = lens
        by_name[lens.name] = lens
    if name.lower() not in by_name:
        raise Failure(f"there is no lens `{name}`{suggestion(name, by_name)}", f"use one of {', '.join(by_name)}")
    return by_name[name.lower()]


def _with_first_item(spec: Node, heading: str, item: str) -> Node:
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


def _open_lesson(spec: Node, lens: Lens, lesson_id: str) -> Lesson:
    listing = f"add-git lessons --lens {lens.short}"
    found = [lesson for lesson in lessons.deltas(spec) if lesson.id and lesson.id == lesson_id.upper()]
    if not found:
        raise Failure(f"{lens.path} has no lesson `{lesson_id}`", listing)
    if len(found) > 1:
        lines = ", ".join(str(lesson.line) for lesson in found)
        raise Refusal(f"{lens.path} has {found[0].id} more than once, on lines {lines}", "give each its own number")
    [lesson] = found
    if lesson.status != lessons.OPEN:
        raise Refusal(f"{lens.path}:{lesson.line}: {lesson.id} is {lesson.status} already", listing)
    return lesson


def _with_closed(spec: Node, lesson: Lesson, status: str) -> Node:
    """A lesson that has no first date gets no last one."""
    index = lesson.line - 1
    tag, _, text = spec.lines[index].partition("]")
    lens, lesson_id, _, *rest = tag.split(_SEPARATOR)
    if rest:
        first_date = rest[0].partition("→")[0]
        rest[0] = f"{first_date}→{today()}"
    closed = edits.with_lines(spec, {index: f"{_SEPARATOR.join([lens, lesson_id, status, *rest])}]{text}"})
    return edits.with_value(closed, "open_deltas", str(lessons.open_count(closed)))


def _with_decision(spec: Node, sentence: str, lesson_ref: str) -> Node:
    spec = edits.with_section(spec, _DECISIONS)
    return _with_first_item(spec, _DECISIONS, f"- {sentence} (from: {lesson_ref})")
