"""Open items that could change one path, though neither waits for the other."""

import posixpath
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product

from add_git.bundle.globs import Glob
from add_git.git.snapshot import Snapshot
from add_git.stores.order import Ancestry
from add_git.stores.store import OPEN, Item, Problem, Store

MAX_PER_ITEM = 10


def overlaps(stores: Sequence[Store], snapshot: Snapshot, notes: list[str]) -> Iterator[Problem]:
    ancestry = {store.name: Ancestry(store.items) for store in stores}
    items = [item for store in stores for item in store.items if item.state == OPEN]
    seen: set[tuple[int, int]] = set()
    told: Counter[int] = Counter()

    def is_news(first: int, second: int) -> bool:
        one, other = items[first], items[second]
        order = ancestry[one.store]
        in_order = one.store == other.store and (order.precedes(one.id, other.id) or order.precedes(other.id, one.id))
        return first != second and not in_order and (first, second) not in seen

    for (glob, owners), (other_glob, other_owners) in _neighbours(_globs(items, snapshot)):
        pairs = (sorted(pair) for pair in product(owners, other_owners) if told[max(pair)[0]] < MAX_PER_ITEM)
        witness: str | None = ""
        for (first, entry), (second, other_entry) in pairs:
            if is_news(first, second):
                if not (witness := witness or glob.witness(other_glob)):
                    break
                seen.add((first, second))
                told[second] += 1
                yield _problem(items[second], items[first], f"`{other_entry}` and `{entry}` both match {witness}")
    if MAX_PER_ITEM in told.values():
        notes.append(f"at most {MAX_PER_ITEM} overlaps are listed for each task")


def _problem(item: Item, other: Item, how: str) -> Problem:
    message = f"{item.id} and {other.id} could collide: {how}"
    return Problem(
        "scope_overlap", item.path, item.line, message, "narrow a scope, or make one wait for the other", other.id
    )


_Owned = tuple[Glob, list[tuple[int, str]]]


def _globs(items: Sequence[Item], snapshot: Snapshot) -> list[_Owned]:
    """Each distinct glob, with the items that have it and their words for it."""
    every = snapshot.files("")
    folders = {folder for item in items for entry in item.scope for folder in _above(entry.written)}

    def is_file(path: str) -> bool:
        # A name that is not there yet is a file if it has an extension, unless some scope reaches below it.
        return path in every or (
            bool(posixpath.splitext(path)[1]) and path not in folders and not snapshot.exists(path)
        )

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
