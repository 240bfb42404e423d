"""Which of a milestone's tasks the page draws, where, and the arrows between them. What comes first is on the left."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple
from unicodedata import east_asian_width

from add_git.base.text import visible
from add_git.status.plan import Group
from add_git.status.standing import Standing
from add_git.work.store import Ancestry, Item, acyclic

BOX_HEIGHT = 48
_MIN_BOX_WIDTH = 168
_BOX_PADDING = 12
# That of the fixed-width font which page.css gives to a name.
_LETTER_WIDTH = 8
_COLUMN_GAP = 36
_ROW = BOX_HEIGHT + 14
_MARGIN = 4
_UNLINKED_PER_ROW = 4

# A larger group is drawn without the finished tasks that nothing open waits for.
_MAX_WHOLE = 60
_MAX_DRAWN = 200


class Box(NamedTuple):
    x: int
    y: int
    width: int


class Arrow(NamedTuple):
    first: str
    then: str
    path: str
    """In SVG's notation."""


class Layout(NamedTuple):
    width: int
    height: int
    boxes: dict[str, Box]
    """By id."""
    arrows: list[Arrow]


class _Cell(NamedTuple):
    """A place in a column: for the box of `name` or, if `passing`, for its arrows on their way to a later column."""

    name: str
    column: int
    passing: bool = False


class Drawing(NamedTuple):
    layout: Layout
    standings: dict[str, Standing]
    """By id."""
    outside: set[str]
    """The ids of other milestones' tasks that these wait for."""
    left_out: int


def drawing(group: Group, every_standing: Mapping[tuple[str, str], Standing]) -> Drawing:
    """`every_standing` is by store and id."""
    chosen = group.planned
    if len(chosen) > _MAX_WHOLE:
        chosen = [standing for standing in chosen if not standing.is_finished][:_MAX_DRAWN]
    standings = {standing.item.id: standing for standing in chosen}
    for standing in chosen:
        for name in standing.item.after:
            predecessor = every_standing.get((standing.item.store, name))
            if predecessor:
                standings.setdefault(name, predecessor)

    own = {standing.item.id for standing in group.standings}
    left_out = [standing for standing in group.planned if standing.item.id not in standings]
    layout = lay_out([standing.item for standing in standings.values()])
    return Drawing(layout, standings, standings.keys() - own, len(left_out))


def lay_out(items: Sequence[Item]) -> Layout:
    waits_for = _direct_predecessors(items)
    columns = _columns(waits_for)
    routes = {(first, then): _route(first, then, columns) for then in waits_for for first in waits_for[then]}

    rows: dict[_Cell, int] = {}
    top = 0
    for linked in _linked_sets(list(routes.values())):
        rows |= {cell: top + row for cell, row in _rows(linked).items()}
        top = max(rows.values()) + 1

    unlinked = [name for name in waits_for if _Cell(name, columns[name]) not in rows]
    for position, name in enumerate(unlinked):
        row, column = divmod(position, _UNLINKED_PER_ROW)
        rows[_Cell(name, column)] = top + row

    boxes = _boxes(rows)
    return Layout(
        width=max((box.x + box.width for box in boxes.values()), default=0) + _MARGIN,
        height=max((box.y + BOX_HEIGHT for box in boxes.values()), default=0) + _MARGIN,
        boxes={cell.name: box for cell, box in boxes.items() if not cell.passing},
        arrows=[Arrow(*ends, _path([boxes[cell] for cell in route])) for ends, route in routes.items()],
    )


def _direct_predecessors(items: Sequence[Item]) -> dict[str, list[str]]:
    """An arrow that a chain of others implies is left out."""
    ancestry = Ancestry(items)
    direct = {}
    for name, firsts in acyclic(items).items():
        direct[name] = [first for first in firsts if not any(ancestry.precedes(first, other) for other in firsts)]
    return direct


def _columns(waits_for: Mapping[str, Sequence[str]]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for name in TopologicalSorter(waits_for).static_order():
        columns[name] = max((columns[first] + 1 for first in waits_for[name]), default=0)
    return columns


def _route(first: str, then: str, columns: Mapping[str, int]) -> list[_Cell]:
    """An arrow takes a place in each column that it passes, so that it crosses no box."""
    between = [_Cell(first, column, passing=True) for column in range(columns[first] + 1, columns[then])]
    return [_Cell(first, columns[first]), *between, _Cell(then, columns[then])]


def _linked_sets(routes: Sequence[list[_Cell]]) -> list[list[list[_Cell]]]:
    """The routes, in sets that share no task. Each set is drawn in rows of its own."""
    set_of: dict[str, set[str]] = {}
    for first, *_, then in routes:
        joined = set_of.get(first.name, {first.name}) | set_of.get(then.name, {then.name})
        set_of |= dict.fromkeys(joined, joined)
    by_set = defaultdict(list)
    for route in routes:
        by_set[min(set_of[route[0].name])].append(route)
    return list(by_set.values())


def _rows(routes: Sequence[list[_Cell]]) -> dict[_Cell, int]:
    """Each cell stands as near as it can to the rows that its arrows come from, so that few arrows cross."""
    comes_from: dict[_Cell, list[_Cell]] = {route[0]: [] for route in routes}
    for route in routes:
        for earlier, later in pairwise(route):
            comes_from.setdefault(later, []).append(earlier)

    rows: dict[_Cell, int] = {}
    for cells in _by_column(comes_from):
        wanted = {cell: fmean([rows[earlier] for earlier in comes_from[cell]] or [0]) for cell in cells}
        first_free = 0
        for cell in sorted(cells, key=wanted.__getitem__):
            rows[cell] = max(first_free, int(wanted[cell]))
            first_free = rows[cell] + 1
    return rows


def _boxes(rows: Mapping[_Cell, int]) -> dict[_Cell, Box]:
    """A column is as wide as its longest name, so that no name is cut."""
    boxes: dict[_Cell, Box] = {}
    left = _MARGIN
    for cells in _by_column(rows):
        width = max(_box_width(cell) for cell in cells)
        boxes |= {cell: Box(left, _MARGIN + rows[cell] * _ROW, width) for cell in cells}
        left += width + _COLUMN_GAP
    return boxes


def _box_width(cell: _Cell) -> int:
    if cell.passing:
        return _MIN_BOX_WIDTH
    letters = sum(2 if east_asian_width(letter) in ("W", "F") else 1 for letter in visible(cell.name))
    return max(_MIN_BOX_WIDTH, letters * _LETTER_WIDTH + 2 * _BOX_PADDING)


def _by_column(cells: Iterable[_Cell]) -> list[list[_Cell]]:
    found = defaultdict(list)
    for cell in cells:
        found[cell.column].append(cell)
    return [found[column] for column in sorted(found)]


def _path(boxes: Sequence[Box]) -> str:
    """From the right edge of the first box to the left edge of the last, with a curve between each two columns."""
    steps = []
    for start, end in pairwise(boxes):
        start_x = start.x + start.width
        start_y = start.y + BOX_HEIGHT // 2
        end_y = end.y + BOX_HEIGHT // 2
        middle_x = (start_x + end.x) // 2
        steps.append(f"{start_x} {start_y}C{middle_x} {start_y} {middle_x} {end_y} {end.x} {end_y}")
    return "M" + "L".join(steps)
