"""`graph`: the work items, and what waits for what."""

from typing import NamedTuple

from add_git.git.snapshot import Snapshot
from add_git.work.all_stores import every_store, require_readable
from add_git.work.store import DROPPED, Item


class Arrow(NamedTuple):
    """From what comes first to what waits for it, by their positions among the items."""

    first: int
    then: int


class WorkGraph(NamedTuple):
    items: list[Item]
    arrows: list[Arrow]


def graph(snapshot: Snapshot, plan: str | None) -> WorkGraph:
    stores = every_store(snapshot, plan)
    require_readable(stores)
    items = [item for store in stores for item in store.items if item.state != DROPPED]
    positions = {(item.store, item.id): position for position, item in enumerate(items)}
    arrows = []
    for position, item in enumerate(items):
        for predecessor in item.after:
            if (item.store, predecessor) in positions:
                arrows.append(Arrow(positions[item.store, predecessor], position))
    return WorkGraph(items, arrows)
