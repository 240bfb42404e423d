"""The order that items' predecessors put them in."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from add_git.work.store import OPEN, Item


def cycles(waits_for: Mapping[str, Collection[str]]) -> Iterator[list[str]]:
    """Enough cycles that breaking each at its first step leaves none. Each starts and ends at its least name."""
    remaining = {name: list(others) for name, others in waits_for.items()}
    while cycle := _one_cycle(remaining):
        remaining[cycle[0]].remove(cycle[1])
        yield cycle


def _one_cycle(waits_for: Mapping[str, Collection[str]]) -> list[str]:
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        # The error lists predecessors first, and repeats the first name at the end.
        names = list(reversed(error.args[1][1:]))
        start = names.index(min(names))
        return names[start:] + names[: start + 1]
    return []


def _acyclic(items: Sequence[Item]) -> dict[str, list[str]]:
    """Each item's predecessors among these items, with every cycle broken."""
    known = {item.id for item in items}
    waits_for = {}
    for item in items:
        waits_for[item.id] = [name for name in dict.fromkeys(item.after) if name in known]
    for cycle in cycles(waits_for):
        waits_for[cycle[0]].remove(cycle[1])
    return waits_for


def waves(items: Sequence[Item]) -> list[list[str]]:
    """The open items, in groups that can run side by side. The first is ready now."""
    open_items = [item for item in items if item.state == OPEN]
    sorter = TopologicalSorter(_acyclic(open_items))
    sorter.prepare()
    groups = []
    while sorter.is_active():
        ready = sorter.get_ready()
        groups.append(sorted(ready))
        sorter.done(*ready)
    return groups


def waiting(item: Item, items: Mapping[str, Item]) -> list[str]:
    """The item's predecessors that are still open."""
    return [name for name in item.after if name in items and items[name].state == OPEN]


class Ancestry:
    """Tells which item comes before which, by any chain of predecessors."""

    def __init__(self, items: Sequence[Item]) -> None:
        # Each item is one bit, since sets of names would be slow for a chain of thousands.
        self._bit = {item.id: 1 << position for position, item in enumerate(items)}
        self._ancestors = dict.fromkeys(self._bit, 0)
        self._waits_for = _acyclic(items)
        self._order = list(TopologicalSorter(self._waits_for).static_order())
        for name in self._order:
            for predecessor in self._waits_for[name]:
                self._ancestors[name] |= self._ancestors[predecessor] | self._bit[predecessor]

    @cached_property
    def _descendants(self) -> dict[str, int]:
        descendants = dict.fromkeys(self._bit, 0)
        for name in reversed(self._order):
            for predecessor in self._waits_for[name]:
                descendants[predecessor] |= descendants[name] | self._bit[name]
        return descendants

    def before_or_after(self, name: str) -> int:
        """The items that cannot run beside this one, as a bit for the position of each."""
        return self._ancestors[name] | self._descendants[name]

    def precedes(self, first: str, then: str) -> bool:
        return bool(self._ancestors[then] & self._bit[first])
