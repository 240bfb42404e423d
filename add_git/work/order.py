"""The order that items' predecessors put them in."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from add_git.work.store import OPEN, Item


def cycles(waits_for: Mapping[str, Collection[str]]) -> Iterator[list[str]]:
    """Enough cycles that breaking each at its first step leaves none. Each starts and ends at its least name.

    Which cycles those are depends neither on the order of the names nor on any name that lies on no cycle. So a reader
    of a part of the bundle finds the same ones as a reader of all of it.
    """
    remaining = {name: list(others) for name, others in waits_for.items()}
    while name := _name_on_a_cycle(remaining):
        cycle = _shortest_cycle(remaining, min(_on_cycles_with(remaining, name)))
        remaining[cycle[0]].remove(cycle[1])
        yield cycle


def _name_on_a_cycle(waits_for: Mapping[str, Collection[str]]) -> str | None:
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        return str(error.args[1][0])
    return None


def _on_cycles_with(waits_for: Mapping[str, Collection[str]], start: str) -> set[str]:
    """The names that both wait for this one and are waited for by it."""
    ahead = _steps_from(waits_for, start)
    waited_for_by: dict[str, list[str]] = {name: [] for name in ahead}
    for name in ahead:
        for other in waits_for.get(name, ()):
            waited_for_by[other].append(name)
    return set(_steps_from(waited_for_by, start))


def _shortest_cycle(waits_for: Mapping[str, Collection[str]], start: str) -> list[str]:
    came_from = _steps_from(waits_for, start)
    backwards = [start, came_from[start]]
    while backwards[-1] != start:
        backwards.append(came_from[backwards[-1]])
    return backwards[::-1]


def _steps_from(graph: Mapping[str, Collection[str]], start: str) -> dict[str, str]:
    """For each name that can be reached in a step or more, the name before it on a shortest way."""
    came_from: dict[str, str] = {}
    pending = deque([start])
    while pending:
        name = pending.popleft()
        for other in sorted(graph.get(name, ())):
            if other not in came_from:
                came_from[other] = name
                pending.append(other)
    return came_from


def acyclic(items: Sequence[Item]) -> dict[str, list[str]]:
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
    sorter = TopologicalSorter(acyclic(open_items))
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
        self._waits_for = acyclic(items)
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
