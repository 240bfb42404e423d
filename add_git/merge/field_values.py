"""How frontmatter values merge. A node's text and its row in graph.json both follow these rules."""

from collections.abc import Callable, Hashable
from itertools import groupby
from typing import TypeVar

from add_git.bundle.schema import EDGE_KEYS
from add_git.bundle.stamps import Stamp
from add_git.compile.log import Entry, entry
from add_git.frontmatter.values import Value, Values, as_list, as_map
from add_git.threeway import Clash, Sides, at, merge_keys, numbered, surviving_keys

K = TypeVar("K", bound=Hashable)
ItemKey = tuple[str, int]

LAST_WRITER = ("test_cmd", "generated")
"""If both sides changed one of these keys, theirs is taken."""

_EDGE_LISTS = frozenset(EDGE_KEYS) - {"milestone", "task"}
_LIST_KEYS = _EDGE_LISTS | {"scope", "rails", "gives", "sensitive_paths", "relations", "tags", "verified"}


def merge_value(key: str, sides: Sides[Value | None]) -> Value | None:
    """None stands for an absent key. Raises Clash."""
    if not sides.clashes:
        return sides.changed
    if key in LAST_WRITER:
        return sides.theirs
    if is_list(key, sides):
        return _merge_list(key, sides.map(keyed_items))
    if isinstance(sides.ours, dict) and isinstance(sides.theirs, dict):
        return _merge_map(sides.map(as_map))
    raise Clash


def is_list(key: str, sides: Sides[Value | None]) -> bool:
    if key in _LIST_KEYS:
        return True
    return isinstance(sides.ours, list | None) and isinstance(sides.theirs, list | None)


def _merge_map(maps: Sides[Values]) -> Values:
    merged = {}
    for name in surviving_keys(maps):
        # The rules for single keys hold only at the top level, so the name is not passed on.
        value = merge_value("", at(maps, name))
        if value is not None:
            merged[name] = value
    return merged


def _merge_list(key: str, items: Sides[dict[ItemKey, Value]]) -> list[Value]:
    if key != "verified" and _both_rewrote_a_map(items):
        raise Clash
    all_items = items.theirs | items.ours
    return [all_items[item] for item in merge_items(key, items)]


def _both_rewrote_a_map(items: Sides[dict[ItemKey, Value]]) -> bool:
    """Keeping both results, as for plain items, would turn one entry into two."""
    base, ours, theirs = items.map(_keys_of_maps)
    removed_by_both = base - ours - theirs
    added_by_us = ours - base - theirs
    added_by_them = theirs - base - ours
    return all((removed_by_both, added_by_us, added_by_them))


def _keys_of_maps(items: dict[ItemKey, Value]) -> set[ItemKey]:
    return {key for key, item in items.items() if isinstance(item, dict)}


def keyed_items(value: Value | None) -> dict[ItemKey, Value]:
    """A list's items, under keys that equal items have in every version."""
    items = as_list(value)
    keys = numbered(map(_item_name, items))
    return dict(zip(keys, items, strict=True))


def _item_name(item: Value) -> str:
    if isinstance(item, dict):
        return repr(sorted(item.items()))
    return repr(item)


def merge_items(key: str, items: Sides[dict[ItemKey, Value]]) -> list[ItemKey]:
    """The keys of the merged list's items, in order."""
    keys = items.map(list)
    if key != "verified":
        return merge_keys(*keys)
    stamps = items.ours | items.theirs
    return merge_keys(*keys, join=in_time_order(lambda item: _log_entry(stamps[item])))


def _log_entry(item: Value) -> Entry:
    """A stamp that log.md does not list gets an entry with no text."""
    stamp = Stamp(as_map(item))
    return entry(stamp) or Entry(stamp.date, "")


def in_time_order(entry_of: Callable[[K], Entry]) -> Callable[[list[K], list[K]], list[K]]:
    """Interleaves two sides' new stamps by day, with the same result whichever side is ours.

    Only a stamp's day and log line decide, so log.md merges to the same order as its node.
    """

    def rank(stamps: list[K]) -> tuple[str, list[str], str]:
        entries = [entry_of(stamp) for stamp in stamps]
        log_lines = [text for _, text in entries if text]
        return entries[0].day, log_lines, repr(stamps)

    def by_day(stamps: list[K]) -> list[list[K]]:
        days = groupby(stamps, key=lambda stamp: entry_of(stamp).day)
        return [list(same_day) for _, same_day in days]

    def join(ours: list[K], theirs: list[K]) -> list[K]:
        if not ours or not theirs:
            return ours + theirs
        # Few merges get here, so the merge driver does not import this at start-up.
        import heapq

        joined = []
        for same_day in heapq.merge(by_day(ours), by_day(theirs), key=rank):
            joined.extend(same_day)
        return joined

    return join
