"""Lessons in a merge. A lesson is known by its text and evidence, so its id may change."""

from collections.abc import Iterator, Mapping

from add_git.base.threeway import Sides, at, numbered
from add_git.bundle import edits, lessons
from add_git.bundle.lessons import Lesson
from add_git.bundle.node import Node
from add_git.bundle.refs import citations

_Key = tuple[str, int]
"""Identifies a lesson in all three versions of a spec."""
_Ids = dict[_Key, str]
Moves = Mapping[tuple[str, str], str]
"""The new id, by spec and old id."""


def _keyed_lessons(specs: Sides[Node]) -> Sides[dict[_Key, Lesson]]:
    base = lessons.deltas(specs.base)
    return specs.map(lambda spec: _by_base_text(lessons.deltas(spec), base))


def _by_base_text(own: list[Lesson], base: list[Lesson]) -> dict[_Key, Lesson]:
    """A lesson whose words were edited keeps its id, which leads to the text that it has in the base."""
    own_texts = {lesson.text for lesson in own}
    base_texts = {lesson.text for lesson in base}
    edited = {lesson.id: lesson.text for lesson in base if lesson.id and lesson.text not in own_texts}
    names = []
    for lesson in own:
        if lesson.text in base_texts:
            names.append(lesson.text)
        else:
            names.append(edited.get(lesson.id, lesson.text))
    return dict(zip(numbered(names), own, strict=True))


def moves(specs: Sides[Node]) -> Sides[Moves]:
    """For each side, the ids that must change so that no two lessons share one. On a clash, ours keeps the id."""
    ids = _keyed_lessons(specs).map(_ids)
    highest = max(specs.map(lessons.highest))
    final = _distinct_ids(_wanted_ids(ids), ids.ours, highest)
    return ids.map(lambda side: _moves_to(final, side, specs.ours.path))


def _ids(keyed: dict[_Key, Lesson]) -> _Ids:
    return {key: lesson.id for key, lesson in keyed.items() if lesson.id}


def _wanted_ids(ids: Sides[_Ids]) -> _Ids:
    """The id that each lesson would have if no other lesson wanted it too."""
    wanted = {}
    for key, current in (ids.theirs | ids.ours).items():
        # A lesson that one side removed keeps the id that it has on the other side.
        wanted[key] = at(ids, key).changed or current
    return wanted


def _distinct_ids(wanted: _Ids, ours: _Ids, highest: int) -> _Ids:
    """Our lessons keep their ids. Any other lesson whose id is taken gets the next number above `highest`."""
    final = {key: lesson_id for key, lesson_id in wanted.items() if ours.get(key) == lesson_id}
    taken = set(final.values())
    others = wanted.keys() - final.keys()
    for key in sorted(others, key=lambda key: (int(wanted[key][1:]), key)):
        lesson_id = wanted[key]
        if lesson_id in taken:
            highest += 1
            letter = lesson_id[0]
            lesson_id = f"{letter}{highest}"
        final[key] = lesson_id
        taken.add(lesson_id)
    return final


def _moves_to(final: _Ids, current: _Ids, path: str) -> Moves:
    found = {}
    for key, old_id in current.items():
        new_id = final.get(key, old_id)
        if new_id != old_id:
            found[path, old_id] = new_id
    return found


def moved(node: Node, moves: Moves) -> Node:
    """The node with these lessons, and its citations of them, under their new ids."""
    if not moves:
        return node
    changed: dict[int, str] = {}
    # Going from right to left keeps the columns valid when an id grows longer.
    for line, column, spec, old_id in sorted(_places_of_ids(node), reverse=True):
        new_id = moves.get((spec, old_id))
        if new_id:
            row = line - 1
            text = changed.get(row, node.lines[row])
            changed[row] = text[:column] + new_id + text[column + len(old_id) :]
    return edits.with_lines(node, changed)


def _places_of_ids(node: Node) -> Iterator[tuple[int, int, str, str]]:
    """The line, column, spec and id wherever the node cites a lesson or states one."""
    for citation in citations(node):
        yield citation.line, citation.column, citation.spec, citation.id
    for lesson in lessons.deltas(node):
        if lesson.id:
            text = node.lines[lesson.line - 1]
            column = text.index(f"· {lesson.id} ·") + len("· ")
            yield lesson.line, column, node.path, lesson.id


def reconciled(specs: Sides[Node]) -> Sides[Node]:
    """The three versions with one id for each lesson, and one line for a lesson that both sides added."""
    base, ours, theirs = map(moved, specs, moves(specs))
    keyed = _keyed_lessons(Sides(base, ours, theirs))
    added_by_both = [key for key in keyed.theirs if key in keyed.ours and key not in keyed.base]
    # Going upwards keeps the line numbers valid when a line is removed.
    for key in reversed(added_by_both):
        our_lesson = keyed.ours[key]
        their_lesson = keyed.theirs[key]
        their_row = their_lesson.line - 1
        only_they_closed = our_lesson.status == lessons.OPEN and their_lesson.status != lessons.OPEN
        if only_they_closed:
            ours = edits.with_lines(ours, {our_lesson.line - 1: theirs.lines[their_row]})

        closing_statuses = {our_lesson.status, their_lesson.status} - {lessons.OPEN}
        closed_differently = len(closing_statuses) > 1
        has_more_lines = theirs.lines[their_row + 1].startswith((" ", "\t"))
        if not closed_differently and not has_more_lines:
            theirs = edits.spliced(theirs, their_row, their_row + 1, [])
    return Sides(base, ours, theirs)


def _lesson_in(block: str) -> Lesson | None:
    first_line = block.partition("\n")[0]
    return lessons.parse(first_line)


def identity(block: str) -> str:
    """What a list item is, apart from a lesson's id, status and dates."""
    lesson = _lesson_in(block)
    if lesson:
        return lesson.text
    return block.rstrip()


def merge_item(blocks: Sides[str]) -> str | None:
    """If both sides closed a lesson in the same way on different days, the earlier day is kept."""
    our_lesson = _lesson_in(blocks.ours)
    if our_lesson is None or our_lesson != _lesson_in(blocks.theirs):
        return None
    further_lines = blocks.map(lambda block: block.partition("\n")[2])
    if further_lines.ours != further_lines.theirs:
        return None
    return min(blocks.ours, blocks.theirs)


def counters(specs: Sides[Node], merged: Node) -> dict[str, int]:
    return {
        "delta_seq": max(map(lessons.highest, (*specs, merged))),
        "open_deltas": lessons.open_count(merged),
    }
