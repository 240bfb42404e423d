"""How frontmatter values merge. A node's text and its row in graph.json both follow these rules."""

from collections.abc import Callable, Hashable
from itertools import groupby
from typing import TypeVar

from add_git.bundle.schema import EDGE_KEYS
from add_git.bundle.stamps import Stamp
from add_git.compile.log import Entry, entry
from add_git.frontmatter.values import Value, Values, as_list, as_map
from add_git.threeway import Clash, Sides, at, merge_keys, numbered, ours_first, surviving_keys

K = TypeVar("K", bound=Hashable)
ItemKey = tuple[str, int]

LAST_WRITER = ("test_cmd", "generated")
_LISTS = frozenset([*EDGE_KEYS, "scope", "rails", "gives", "sensitive_paths", "relations", "tags", "verified"]) - {
    "milestone",
    "task",
}


def merge_value(key: str, sides: Sides[Value | None]) -> Value | None:
    """None is an absent key. Raises Clash."""
    if not sides.clashes:
        return sides.changed
    if key in LAST_WRITER:
        return sides.theirs
    if is_list(key, sides):
        items = sides.map(keyed_items)
        if key != "verified" and _both_rewrote_a_map(items):
            raise Clash
        return [items.ours.get(item, items.theirs.get(item, "")) for item in merge_items(key, items)]
    if isinstance(sides.ours, dict) and isinstance(sides.theirs, dict):
        maps = sides.map(as_map)
        merged = ((name, merge_value("", at(maps, name))) for name in surviving_keys(maps))
        return {name: value for name, value in merged if value is not None}
    raise Clash


def _both_rewrote_a_map(items: Sides[dict[ItemKey, Value]]) -> bool:
    """Keeping both results, as for plain items, would make two entries of one."""
    base, ours, theirs = items.map(lambda side: {key for key, item in side.items() if isinstance(item, dict)})
    return bool(base - ours - theirs and ours - base - theirs and theirs - base - ours)


def is_list(key: str, sides: Sides[Value | None]) -> bool:
    return key in _LISTS or all(side is None or isinstance(side, list) for side in (sides.ours, sides.theirs))


def keyed_items(value: Value | None) -> dict[ItemKey, Value]:
    items = as_list(value)
    names = (repr(sorted(item.items()) if isinstance(item, dict) else item) for item in items)
    return dict(zip(numbered(names), items, strict=True))


def merge_items(key: str, items: Sides[dict[ItemKey, Value]]) -> list[ItemKey]:
    every = items.ours | items.theirs

    def described(item: ItemKey) -> tuple[str, str]:
        stamp = Stamp(as_map(every[item]))
        return entry(stamp) or Entry(stamp.date, "")

    return merge_keys(*items.map(list), join=in_time_order(described) if key == "verified" else ours_first)


def in_time_order(described: Callable[[K], tuple[str, str]]) -> Callable[[list[K], list[K]], list[K]]:
    """Interleaves two sides' new stamps by day, with the same result whichever side is ours.

    Only a stamp's day and log line decide, so log.md merges to the order that its node does.
    """

    def days(side: list[K]) -> list[tuple[str, list[str], str, list[K]]]:
        runs = ((day, list(run)) for day, run in groupby(side, lambda key: described(key)[0]))
        return [(day, [text for key in run if (text := described(key)[1])], repr(run), run) for day, run in runs]

    def join(ours: list[K], theirs: list[K]) -> list[K]:
        if not ours or not theirs:
            return ours + theirs
        from heapq import merge

        return [key for day in merge(days(ours), days(theirs), key=lambda day: day[:3]) for key in day[3]]

    return join


def merged_counters(specs: Sides[Values]) -> Values:
    """A spec's counters where its lessons cannot be seen: ours + theirs - base."""

    def growth(key: str) -> tuple[int, int, int]:
        base, ours, theirs = (int(text) if (text := str(spec.get(key))).isdecimal() else 0 for spec in specs)
        return base, ours - base, theirs - base

    opened, ours_opened, theirs_opened = growth("open_deltas")
    # A number that was given stays given, even after a revert.
    given, ours_given, theirs_given = (max(number, 0) for number in growth("delta_seq"))
    # A side that skipped numbers chose them to be free on the other side, so none is given again.
    skipped = 0 < ours_opened < ours_given or 0 < theirs_opened < theirs_given
    counters = {
        "open_deltas": opened + ours_opened + theirs_opened,
        "delta_seq": given + (max(ours_given, theirs_given) if skipped else ours_given + theirs_given),
    }
    return {key: str(max(value, 0)) for key, value in counters.items() if key in specs.ours and key in specs.theirs}
