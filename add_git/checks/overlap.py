"""Open items that could change one path, though neither waits for the other."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from add_git.bundle.globs import Glob
from add_git.bundle.scope import PrefixIndex
from add_git.findings.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.work.order import Ancestry
from add_git.work.store import OPEN, Item, Store

MAX_PER_ITEM = 10


class _SharedEntry:
    """A scope entry, with the open items that have it."""

    def __init__(self, written: str, globs: list[Glob]) -> None:
        self.written = written
        self.globs = globs
        self.owners = 0
        """A bit for the position of each item, so that thousands can be compared in one step."""


class _Collision(NamedTuple):
    other: Item
    entry: str
    other_entry: str
    path: str


def overlaps(stores: Sequence[Store], snapshot: Snapshot, notes: list[str]) -> Iterator[Finding]:
    items_by_store = [[item for item in store.items if item.state == OPEN] for store in stores]
    items = list(chain.from_iterable(items_by_store))
    scopes = _Scopes(items, snapshot)
    is_cut = False
    for item, rivals in zip(items, _rivals(items_by_store), strict=True):
        collisions = list(islice(scopes.collisions(item, rivals), MAX_PER_ITEM))
        is_cut = is_cut or len(collisions) == MAX_PER_ITEM
        for other, entry, other_entry, path in collisions:
            message = f"{item.id} and {other.id} could collide: `{entry}` and `{other_entry}` both match {path}"
            fix = "narrow a scope, or make one wait for the other"
            yield Finding("scope_overlap", item.path, item.line, message, fix, subject=other.id)
    if is_cut:
        notes.append(f"at most {MAX_PER_ITEM} overlaps are listed for each task")


def _rivals(items_by_store: list[list[Item]]) -> Iterator[int]:
    """For each item, the bits of those that are listed before it and may run beside it."""
    first = 0
    for items in items_by_store:
        ancestry = Ancestry(items)
        for position, item in enumerate(items, start=first):
            listed_before = (1 << position) - 1
            yield listed_before & ~(ancestry.before_or_after(item.id) << first)
        first += len(items)


def _positions(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class _Scopes:
    """The distinct scope entries of the open items."""

    def __init__(self, items: Sequence[Item], snapshot: Snapshot) -> None:
        self._items = items
        self._entries: dict[tuple[str, str], _SharedEntry] = {}
        file_names = _FileNames(items, snapshot)
        for position, item in enumerate(items):
            for entry in item.scope:
                key = (item.store, entry.written)
                if key not in self._entries:
                    self._entries[key] = _SharedEntry(entry.written, entry.globs(file_names.is_file))
                self._entries[key].owners |= 1 << position
        self._index = PrefixIndex(
            (glob.prefix, (glob, shared)) for shared in self._entries.values() for glob in shared.globs
        )

    def collisions(self, item: Item, rivals: int) -> Iterator[_Collision]:
        """One for each rival whose scope shares a path with the item's."""
        for written, glob in self._globs_of(item):
            for other_glob, other in self._index.starting_alike(glob.prefix):
                if not rivals:
                    return
                owners = other.owners & rivals
                if not owners:
                    continue
                path = other_glob.witness(glob)
                if not path:
                    continue
                rivals &= ~owners
                for position in _positions(owners):
                    yield _Collision(self._items[position], written, other.written, path)

    def _globs_of(self, item: Item) -> Iterator[tuple[str, Glob]]:
        for entry in item.scope:
            for glob in self._entries[item.store, entry.written].globs:
                yield entry.written, glob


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
