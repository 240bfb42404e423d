"""Open items that could change one path, though neither waits for the other."""

import os
import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product

from add_git.bundle.globs import Glob
from add_git.findings.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.work.order import Ancestry
from add_git.work.store import OPEN, Item, Store

MAX_PER_ITEM = 10


def overlaps(stores: Sequence[Store], snapshot: Snapshot, notes: list[str]) -> Iterator[Finding]:
    items = [item for store in stores for item in store.items if item.state == OPEN]
    ancestry = {store.name: Ancestry([item for item in items if item.store == store.name]) for store in stores}
    partners: dict[int, set[int]] = defaultdict(set)

    def is_news(first: int, second: int) -> bool:
        if first == second or len(partners[second]) >= MAX_PER_ITEM or first in partners[second]:
            return False
        one, other, order = items[first], items[second], ancestry[items[first].store]
        return one.store != other.store or not (order.precedes(one.id, other.id) or order.precedes(other.id, one.id))

    for (glob, owners), (other_glob, other_owners) in _neighbours(_globs(items, snapshot)):
        alone = len(owners) == 1 and owners is other_owners
        if alone or not (witness := glob.witness(other_glob)):
            continue
        for pair in product(owners, other_owners):
            (first, entry), (second, other_entry) = sorted(pair)
            if is_news(first, second):
                partners[second].add(first)
                yield _problem(items[second], items[first], f"`{other_entry}` and `{entry}` both match {witness}")
    if MAX_PER_ITEM in map(len, partners.values()):
        notes.append(f"at most {MAX_PER_ITEM} overlaps are listed for each task")


def _problem(item: Item, other: Item, how: str) -> Finding:
    message = f"{item.id} and {other.id} could collide: {how}"
    return Finding(
        "scope_overlap", item.path, item.line, message, "narrow a scope, or make one wait for the other", other.id
    )


_Owned = tuple[Glob, list[tuple[int, str]]]


def _globs(items: Sequence[Item], snapshot: Snapshot) -> list[_Owned]:
    """Each distinct glob, with the items that have it and their words for it."""
    folders = {folder for item in items for entry in item.scope for folder in _above(entry.written)}

    def is_file(path: str) -> bool | None:
        place = snapshot.repo.path(path)
        if os.path.lexists(place):
            return not os.path.isdir(place)
        # A name that is not there yet is a file if it has an extension, unless some scope reaches below it.
        return True if posixpath.splitext(path)[1][1:2].isalpha() and path not in folders else None

    owners: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    globs = {}
    for at, item in enumerate(items):
        for entry in item.scope:
            if (key := (item.store, entry.written)) not in globs:
                globs[key] = entry.globs(is_file)
            owners[key].append((at, entry.written))
    return [(glob, owners[key]) for key in globs for glob in globs[key]]


def _above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _neighbours(globs: list[_Owned]) -> Iterator[tuple[_Owned, _Owned]]:
    """The pairs in which one's fixed start is the start of the other's. No others can overlap."""
    ordered = sorted(globs, key=lambda each: each[0].prefix)
    prefixes = [glob.prefix for glob, _ in ordered]
    for at, owned in enumerate(ordered):
        for other in islice(ordered, at, bisect_left(prefixes, prefixes[at] + chr(0x10FFFF))):
            yield owned, other
