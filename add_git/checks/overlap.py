"""Open items that could change one path, though neither waits for the other."""

import os
import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from add_git.bundle.globs import Glob
from add_git.findings.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.work.order import Ancestry
from add_git.work.store import OPEN, Item, Store

MAX_PER_ITEM = 10
_LAST_CHARACTER = chr(0x10FFFF)


class _Owner(NamedTuple):
    position: int
    """Of the item, among the open ones."""
    entry: str
    """The scope entry, as the item has written it."""


class _OwnedGlob(NamedTuple):
    glob: Glob
    owners: list[_Owner]


def overlaps(stores: Sequence[Store], snapshot: Snapshot, notes: list[str]) -> Iterator[Finding]:
    items = [item for store in stores for item in store.items if item.state == OPEN]
    order = _Order(items)
    partners: dict[int, set[int]] = defaultdict(set)
    for first, second, path in _owners_of_one_path(_owned_globs(items, snapshot)):
        known = partners[second.position]
        if first.position in known or len(known) >= MAX_PER_ITEM:
            continue
        item = items[second.position]
        other = items[first.position]
        if order.are_concurrent(item, other):
            known.add(first.position)
            message = f"{item.id} and {other.id} could collide: `{second.entry}` and `{first.entry}` both match {path}"
            fix = "narrow a scope, or make one wait for the other"
            yield Finding("scope_overlap", item.path, item.line, message, fix, subject=other.id)
    if any(len(known) == MAX_PER_ITEM for known in partners.values()):
        notes.append(f"at most {MAX_PER_ITEM} overlaps are listed for each task")


class _Order:
    def __init__(self, items: Sequence[Item]) -> None:
        by_store = defaultdict(list)
        for item in items:
            by_store[item.store].append(item)
        self._ancestry = {store: Ancestry(own) for store, own in by_store.items()}

    def are_concurrent(self, one: Item, other: Item) -> bool:
        if one.store != other.store:
            return True
        ancestry = self._ancestry[one.store]
        return not ancestry.precedes(one.id, other.id) and not ancestry.precedes(other.id, one.id)


def _owners_of_one_path(globs: list[_OwnedGlob]) -> Iterator[tuple[_Owner, _Owner, str]]:
    """Two items, the earlier first, and a path that a scope entry of each would match."""
    for one, other in _pairs_with_a_common_start(globs):
        has_one_owner = one.owners is other.owners and len(one.owners) == 1
        if has_one_owner:
            continue
        path = one.glob.witness(other.glob)
        if not path:
            continue
        for pair in product(one.owners, other.owners):
            first, second = sorted(pair)
            if first.position != second.position:
                yield first, second, path


def _pairs_with_a_common_start(globs: list[_OwnedGlob]) -> Iterator[tuple[_OwnedGlob, _OwnedGlob]]:
    """The pairs in which one's fixed start is the start of the other's. No others can overlap."""
    ordered = sorted(globs, key=lambda owned: owned.glob.prefix)
    prefixes = [owned.glob.prefix for owned in ordered]
    for start, owned in enumerate(ordered):
        end = bisect_left(prefixes, prefixes[start] + _LAST_CHARACTER)
        for other in islice(ordered, start, end):
            yield owned, other


def _owned_globs(items: Sequence[Item], snapshot: Snapshot) -> list[_OwnedGlob]:
    """Each distinct glob, with the items that have it."""
    file_names = _FileNames(items, snapshot)
    owners: dict[tuple[str, str], list[_Owner]] = {}
    owned_globs = []
    for position, item in enumerate(items):
        for entry in item.scope:
            key = (item.store, entry.written)
            if key not in owners:
                owners[key] = []
                owned_globs += [_OwnedGlob(glob, owners[key]) for glob in entry.globs(file_names.is_file)]
            owners[key].append(_Owner(position, entry.written))
    return owned_globs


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
