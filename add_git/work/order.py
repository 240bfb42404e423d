"""The order that items' predecessors put them in."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from add_git.work.store import OPEN, Item


def cycles(waits_for: Mapping[str, Collection[str]]) -> Iterator[list[str]]:
    """Enough cycles that breaking each at its first step leaves none. Each starts and ends at its least name."""
    rest = {name: list(others) for name, others in waits_for.items()}
    while True:
        try:
            TopologicalSorter(rest).prepare()
        except CycleError as error:
            cycle = list(reversed(error.args[1][1:]))
        else:
            return
        start = cycle.index(min(cycle))
        cycle = [*cycle[start:], *cycle[: start + 1]]
        rest[cycle[0]].remove(cycle[1])
        yield cycle


def _acyclic(items: Sequence[Item]) -> dict[str, list[str]]:
    known = {item.id for item in items}
    waits_for = {item.id: [first for first in dict.fromkeys(item.after) if first in known] for item in items}
    for cycle in cycles(waits_for):
        waits_for[cycle[0]].remove(cycle[1])
    return waits_for


def waves(items: Sequence[Item]) -> list[list[str]]:
    """The open items, in groups that can run side by side. The first is ready now."""
    sorter, found = TopologicalSorter(_acyclic([item for item in items if item.state == OPEN])), []
    sorter.prepare()
    while ready := sorter.get_ready():
        found.append(sorted(ready))
        sorter.done(*ready)
    return found


def waiting(item: Item, items: Mapping[str, Item]) -> list[str]:
    """Its predecessors that are still open."""
    return [first for first in item.after if first in items and items[first].state == OPEN]


class Ancestry:
    """Who comes before whom, by any chain of predecessors."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._bit = {item.id: 1 << at for at, item in enumerate(items)}
        self._before: dict[str, int] = {}
        waits_for = _acyclic(items)
        for name in TopologicalSorter(waits_for).static_order():
            self._before[name] = 0
            for first in waits_for[name]:
                self._before[name] |= self._before[first] | self._bit[first]

    def precedes(self, first: str, then: str) -> bool:
        return bool(self._before[then] & self._bit[first])
