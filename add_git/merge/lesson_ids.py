"""Lessons in a merge. A lesson is its text and evidence, so its id may move."""

from collections.abc import Mapping

from add_git.bundle import edits, lessons
from add_git.bundle.citations import citations
from add_git.bundle.lessons import Lesson
from add_git.bundle.node import Node
from add_git.threeway import Sides, at, numbered

_Key = tuple[str, int]
Moves = Mapping[tuple[str, str], str]
"""The new id, by spec and old id."""


def _keyed(spec: Node, base: list[Lesson]) -> dict[_Key, Lesson]:
    """By the text that the base has for it: a lesson whose words were edited keeps its id."""
    own, old_texts = lessons.deltas(spec), {lesson.text for lesson in base}
    texts = {lesson.text for lesson in own}
    edited = {lesson.id: lesson.text for lesson in base if lesson.id and lesson.text not in texts}
    names = (lesson.text if lesson.text in old_texts else edited.get(lesson.id, lesson.text) for lesson in own)
    return dict(zip(numbered(names), own, strict=True))


def _all_keyed(specs: Sides[Node]) -> Sides[dict[_Key, Lesson]]:
    base = lessons.deltas(specs.base)
    return specs.map(lambda spec: _keyed(spec, base))


def moves(specs: Sides[Node]) -> Sides[Moves]:
    """For each side, the ids that must move so that no two lessons share one. On a clash, ours keeps it."""
    keyed = _all_keyed(specs)
    ids = keyed.map(lambda side: {key: lesson.id for key, lesson in side.items() if lesson.id})
    wanted = {key: lesson_id for key in ids.ours | ids.theirs if (lesson_id := at(ids, key).changed or _kept(ids, key))}
    ours = {key: lesson_id for key, lesson_id in wanted.items() if ids.ours.get(key) == lesson_id}
    final, taken, highest = dict(ours), set(ours.values()), max(map(lessons.highest, specs))
    for key in sorted(wanted.keys() - ours.keys(), key=lambda key: (int(wanted[key][1:]), key)):
        if wanted[key] in taken:
            highest += 1
        final[key] = f"{wanted[key][0]}{highest}" if wanted[key] in taken else wanted[key]
        taken.add(final[key])
    path = specs.ours.path
    return ids.map(lambda side: {(path, old): final[key] for key, old in side.items() if final.get(key, old) != old})


def _kept(ids: Sides[dict[_Key, str]], key: _Key) -> str:
    """The id of a lesson that one side removed: it conflicts or goes, under the id that it has."""
    return ids.ours.get(key) or ids.theirs.get(key) or ""


def moved(node: Node, moves: Moves) -> Node:
    """The node with these lessons, and its citations of them, under their new ids."""
    if not moves:
        return node
    places = [(found.line, found.column, found.spec, found.id) for found in citations(node)]
    for lesson in lessons.deltas(node):
        if lesson.id:
            places.append(
                (lesson.line, node.lines[lesson.line - 1].index(f"· {lesson.id} ·") + 2, node.path, lesson.id)
            )
    changed: dict[int, str] = {}
    for line, column, spec, old in sorted(places, reverse=True):
        if new := moves.get((spec, old)):
            text = changed.get(line - 1, node.lines[line - 1])
            changed[line - 1] = text[:column] + new + text[column + len(old) :]
    return edits.with_lines(node, changed)


def reconciled(specs: Sides[Node]) -> Sides[Node]:
    """The three versions with one id for each lesson, and one line for a lesson that both sides learned."""
    base, ours, theirs = map(moved, specs, moves(specs))
    keyed = _all_keyed(Sides(base, ours, theirs))
    twice = [key for key in keyed.theirs if key in keyed.ours and key not in keyed.base]
    for key in reversed(twice):
        mine, line = keyed.ours[key], keyed.theirs[key].line - 1
        if mine.status == lessons.OPEN != keyed.theirs[key].status:
            ours = edits.with_lines(ours, {mine.line - 1: theirs.lines[line]})
        rival = len({mine.status, keyed.theirs[key].status} - {lessons.OPEN}) > 1
        if not rival and not theirs.lines[line + 1].startswith((" ", "\t")):
            theirs = edits.spliced(theirs, line, line + 1, [])
    return Sides(base, ours, theirs)


def identity(block: str) -> str:
    lesson = lessons.parse(block.partition("\n")[0])
    return lesson.text if lesson else block.rstrip()


def merge_item(blocks: Sides[str]) -> str | None:
    """Both sides closed it alike, on different days: the earlier stands."""
    first = blocks.map(lambda block: lessons.parse(block.partition("\n")[0]))
    rest = blocks.map(lambda block: block.partition("\n")[2])
    return (
        min(blocks.ours, blocks.theirs)
        if first.ours and first.ours == first.theirs and rest.ours == rest.theirs
        else None
    )


def counters(specs: Sides[Node], merged: Node) -> dict[str, int]:
    return {
        "delta_seq": max(map(lessons.highest, (*specs, merged))),
        "open_deltas": lessons.open_count(merged),
    }
