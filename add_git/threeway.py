"""Three-way merges of single values and of ordered sets."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count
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
        return self.base != self.ours != self.theirs != self.base

    @property
    def changed(self) -> T:
        """The side that changed; ours if both did."""
        return self.theirs if self.ours == self.base else self.ours


def at(sides: Sides[dict[K, T]], key: K) -> Sides[T | None]:
    return Sides(sides.base.get(key), sides.ours.get(key), sides.theirs.get(key))


def numbered(keys: Iterable[K]) -> list[tuple[K, int]]:
    """Makes repeated keys distinct."""
    seen: defaultdict[K, Iterator[int]] = defaultdict(count)
    return [(key, next(seen[key])) for key in keys]


def ours_first(ours: list[K], theirs: list[K]) -> list[K]:
    return ours + theirs


def merge_keys(
    base: Sequence[K],
    ours: Sequence[K],
    theirs: Sequence[K],
    join: Callable[[list[K], list[K]], list[K]] = ours_first,
) -> list[K]:
    """Distinct keys: a removal holds, and an addition stays behind the key that it followed.

    `join` orders what both sides added at one place.
    """
    old, shared = set(base), set(ours) & set(theirs)
    our_order, their_order = [key for key in ours if key in shared], [key for key in theirs if key in shared]
    if our_order != their_order:
        first = [key for key in base if key in shared]
        we_moved, they_moved = ([key for key in order if key in old] != first for order in (our_order, their_order))
        if they_moved > we_moved or (they_moved == we_moved and repr(their_order) < repr(our_order)):
            our_order = their_order

    def additions(side: Sequence[K]) -> Mapping[K | None, list[K]]:
        behind: dict[K | None, list[K]] = {}
        anchor = None
        for key in side:
            if key in shared:
                anchor = key
            elif key not in old:
                behind.setdefault(anchor, []).append(key)
        return behind

    we_added, they_added = additions(ours), additions(theirs)
    merged = join(we_added.get(None, []), they_added.get(None, []))
    for key in our_order:
        merged += [key, *join(we_added.get(key, []), they_added.get(key, []))]
    return merged


def surviving_keys(sides: Sides[dict[K, T]]) -> list[K]:
    """The keys of the merged mapping, among them those that one side removed and the other edited."""
    return merge_keys([key for key in sides.base if not at(sides, key).clashes], list(sides.ours), list(sides.theirs))
