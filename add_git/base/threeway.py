"""Three-way merges of single values and of ordered sets."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")
K = TypeVar("K", bound=Hashable)


class Clash(Exception):
    """Both sides changed one thing, differently."""


class Sides(NamedTuple, Generic[T]):
    base: T
    ours: T
    theirs: T

    def map(self, function: Callable[[T], U]) -> "Sides[U]":
        return Sides(function(self.base), function(self.ours), function(self.theirs))

    def swapped(self) -> "Sides[T]":
        """Return the same merge as the other side sees it."""
        return Sides(self.base, self.theirs, self.ours)

    @property
    def clashes(self) -> bool:
        both_changed = self.ours != self.base and self.theirs != self.base
        return both_changed and self.ours != self.theirs

    @property
    def changed(self) -> T:
        """The side that changed. It is ours if both did."""
        if self.ours == self.base:
            return self.theirs
        return self.ours


def at(sides: Sides[dict[K, T]], key: K) -> Sides[T | None]:
    """What each side has under a key."""
    return Sides(sides.base.get(key), sides.ours.get(key), sides.theirs.get(key))


def numbered(keys: Iterable[K]) -> list[tuple[K, int]]:
    """Pair each key with the number of times that it came before, so that repeated keys are distinct."""
    seen: Counter[K] = Counter()
    pairs = []
    for key in keys:
        pairs.append((key, seen[key]))
        seen[key] += 1
    return pairs


def ours_first(ours: list[K], theirs: list[K]) -> list[K]:
    return ours + theirs


def merge_keys(
    base: Sequence[K],
    ours: Sequence[K],
    theirs: Sequence[K],
    join: Callable[[list[K], list[K]], list[K]] = ours_first,
) -> list[K]:
    """Merge lists of distinct keys. A removal holds, and an addition stays behind the key that it followed.

    `join` orders what both sides added at one place.
    """
    old = set(base)
    shared = set(ours) & set(theirs)
    we_added = _additions(ours, old, shared)
    they_added = _additions(theirs, old, shared)

    merged = join(we_added.get(None, []), they_added.get(None, []))
    for key in _merged_order(_only(base, shared), _only(ours, shared), _only(theirs, shared)):
        merged.append(key)
        merged += join(we_added.get(key, []), they_added.get(key, []))
    return merged


def _only(keys: Sequence[K], wanted: set[K]) -> list[K]:
    return [key for key in keys if key in wanted]


def _merged_order(base: list[K], ours: list[K], theirs: list[K]) -> list[K]:
    """The order of the side that moved some keys."""
    if ours == theirs:
        return ours
    old = set(base)
    we_moved = _only(ours, old) != base
    they_moved = _only(theirs, old) != base
    if we_moved == they_moved:
        # Either would do, but the result must not depend on which side is ours.
        return min(ours, theirs, key=repr)
    if they_moved:
        return theirs
    return ours


def _additions(side: Sequence[K], old: set[K], shared: set[K]) -> dict[K | None, list[K]]:
    """The keys that only this side added, by the shared key that they follow. None stands for the start."""
    behind: dict[K | None, list[K]] = {}
    previous = None
    for key in side:
        if key in shared:
            previous = key
        elif key not in old:
            behind.setdefault(previous, []).append(key)
    return behind


def surviving_keys(sides: Sides[dict[K, T]]) -> list[K]:
    """The keys of the merged mapping, among them those that one side removed and the other edited."""
    undisputed = [key for key in sides.base if not at(sides, key).clashes]
    return merge_keys(undisputed, list(sides.ours), list(sides.theirs))
