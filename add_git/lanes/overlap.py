"""Open items that could change one path, though neither waits for the other.

A set of items is an integer with a bit for the position of each, so that thousands can be compared in one step.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.base.text import count
from add_git.bundle.globs import Glob
from add_git.bundle.scope import Paths, PrefixIndex
from add_git.git.snapshot import Snapshot
from add_git.work.config import Config
from add_git.work.freshness import SharedFiles, with_sharing_advice
from add_git.work.store import OPEN, Ancestry, Item, Store, shared_among

_CODE = "scope_overlap"
_MAX_NAMED = 20
# Searching every pair of globs would grow with their square. Past this, a pair is searched only to name another item.
_MAX_SEARCHES = 5_000


class _OwnedEntry:
    """A scope entry, with the open items that have it."""

    def __init__(self, written: str, globs: list[Glob]) -> None:
        self.written = written
        self.globs = globs
        self.owners = 0
        self.earlier_rivals = 0
        """The items that may run beside an owner, and are listed before it."""
        self.later_rivals = 0

    def add_owner(self, position: int, rivals: int) -> None:
        listed_before = (1 << position) - 1
        self.owners |= 1 << position
        self.earlier_rivals |= rivals & listed_before
        self.later_rivals |= rivals & ~listed_before


class _Collision(NamedTuple):
    """Items that could change a path through this entry, while a rival that is listed earlier or later does too."""

    path: str
    entry: str
    items: int
    has_earlier_rival: bool


def overlaps(
    stores: Sequence[Store], snapshot: Snapshot, settings: Config, built: Collection[str]
) -> Iterator[Finding]:
    """One finding for each path, with all the items that could collide there.

    `built` are the branches that have work. Two of those are judged by merging them, and not by their scopes.
    """
    items_by_store = [[item for item in store.items if item.state == OPEN] for store in stores]
    items = list(chain.from_iterable(items_by_store))
    file_names = _FileNames(items, snapshot)
    shared = shared_among(stores, settings)
    entries: dict[tuple[str, str], _OwnedEntry] = {}
    built_items = sum(1 << position for position, item in enumerate(items) if item.branch in built)
    for position, rivals in enumerate(_rivals(items_by_store)):
        item = items[position]
        if item.branch in built:
            rivals &= ~built_items
        for entry in item.scope:
            key = (item.store, entry.written)
            if key not in entries:
                entries[key] = _OwnedEntry(entry.written, _unshared_globs(entry, file_names, shared))
            entries[key].add_owner(position, rivals)
    for group in _groups(_collisions(list(entries.values()))):
        yield _finding(group, items, settings)


class ScopeComparer:
    """Compares two items at a time, as `overlaps` would if they could run side by side."""

    def __init__(self, stores: Sequence[Store], snapshot: Snapshot, settings: Config) -> None:
        open_items = [item for store in stores for item in store.items if item.state == OPEN]
        self._file_names = _FileNames(open_items, snapshot)
        self._shared = shared_among(stores, settings)

    def overlap(self, item: Item, other: Item) -> bool:
        return any(ours.witness(theirs) for ours, theirs in product(self._globs(item), self._globs(other)))

    def _globs(self, item: Item) -> list[Glob]:
        return [glob for entry in item.scope for glob in _unshared_globs(entry, self._file_names, self._shared)]


def _unshared_globs(entry: Paths, file_names: "_FileNames", shared: SharedFiles) -> list[Glob]:
    return [glob for glob in entry.globs(file_names.is_file) if not shared.holds_all_of(glob)]


def _rivals(items_by_store: list[list[Item]]) -> Iterator[int]:
    """For each item, the others that may run beside it."""
    everyone = (1 << sum(map(len, items_by_store))) - 1
    first = 0
    for items in items_by_store:
        ancestry = Ancestry(items)
        for position, item in enumerate(items, start=first):
            in_order = ancestry.before_or_after(item.id) << first
            yield everyone & ~in_order & ~(1 << position)
        first += len(items)


def _collisions(entries: list[_OwnedEntry]) -> Iterator[_Collision]:
    globs = [(glob, entry) for entry in entries for glob in entry.globs]
    index = PrefixIndex((glob.prefix, (glob, entry)) for glob, entry in globs)
    listed = 0
    searches = 0
    for glob, entry in globs:
        if not entry.earlier_rivals:
            continue
        for other_glob, other in index.starting_alike(glob.prefix):
            earlier = other.owners & entry.earlier_rivals
            if not earlier:
                continue
            later = entry.owners & other.later_rivals
            names_no_more_items = not (earlier | later) & ~listed
            if searches >= _MAX_SEARCHES and names_no_more_items:
                continue
            searches += 1
            path = other_glob.witness(glob)
            if path:
                listed |= earlier | later
                yield _Collision(path, other.written, earlier, has_earlier_rival=False)
                yield _Collision(path, entry.written, later, has_earlier_rival=True)


def _groups(collisions: Iterator[_Collision]) -> list[list[_Collision]]:
    """The collisions at each path. Paths at which the very same items collide are one group."""
    by_path = defaultdict(list)
    items_at: dict[str, int] = defaultdict(int)
    for collision in collisions:
        by_path[collision.path].append(collision)
        items_at[collision.path] |= collision.items
    by_items: dict[int, list[_Collision]] = defaultdict(list)
    for path in sorted(by_path):
        by_items[items_at[path]] += by_path[path]
    return list(by_items.values())


def _finding(group: list[_Collision], items: Sequence[Item], settings: Config) -> Finding:
    owners: dict[str, int] = defaultdict(int)
    for collision in group:
        owners[collision.entry] |= collision.items
    details = tuple(_entry_line(entry, bits, items) for entry, bits in sorted(owners.items()))

    path = group[0].path
    message = f"{_names(_items_of(group), items)} could collide at {path}"
    other_paths = {collision.path for collision in group} - {path}
    if other_paths:
        message += f" and {count(len(other_paths), 'other path')}"

    item = _reported_item(group, items, settings)
    fix = with_sharing_advice("narrow a scope, or make one wait for the other", group[0].path)
    return Finding(_CODE, item.path, item.line, message, fix, subject=path, details=details)


def _reported_item(group: list[_Collision], items: Sequence[Item], settings: Config) -> Item:
    """A waiver names the later item of a pair. The finding is waived only if every pair is."""
    later = _items_of([collision for collision in group if collision.has_earlier_rival])
    for position in _positions(later):
        if not settings.waiver(_CODE, items[position].path):
            return items[position]
    return items[next(_positions(later))]


def _items_of(collisions: list[_Collision]) -> int:
    bits = 0
    for collision in collisions:
        bits |= collision.items
    return bits


def _names(bits: int, items: Sequence[Item]) -> str:
    if bits.bit_count() > 2:
        return f"{bits.bit_count()} tasks"
    return " and ".join(items[position].id for position in _positions(bits))


def _entry_line(entry: str, bits: int, items: Sequence[Item]) -> str:
    names = [items[position].id for position in islice(_positions(bits), _MAX_NAMED)]
    left_out = bits.bit_count() - len(names)
    if left_out:
        names.append(f"and {left_out} more")
    return f"`{entry}`: {', '.join(names)}"


def _positions(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class _FileNames:
    """Tells whether a plain scope entry names a file or a folder."""

    def __init__(self, items: Sequence[Item], snapshot: Snapshot) -> None:
        self._repo = snapshot.repo
        self._folders: set[str] = set()
        for item in items:
            for entry in item.scope:
                self._folders.update(_folders_above(entry.written))

    def is_file(self, path: str) -> bool | None:
        """None if it could be either."""
        place = self._repo.path(path)
        if os.path.lexists(place):
            return not os.path.isdir(place)
        # A name that is not there yet is a file if it has an extension, unless some scope reaches below it.
        has_extension = posixpath.splitext(path)[1][1:2].isalpha()
        if has_extension and path not in self._folders:
            return True
        return None


def _folders_above(path: str) -> Iterator[str]:
    folder = path.rpartition("/")[0]
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
