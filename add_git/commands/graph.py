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
    items: list[Item] = []
    arrows = []
    for store in stores:
        shown = [item for item in store.items if item.state != DROPPED]
        arrows += _arrows(shown, first_position=len(items))
        items += shown
    return WorkGraph(items, arrows)


def _arrows(items: list[Item], first_position: int) -> list[Arrow]:
    positions = {item.id: position for position, item in enumerate(items, first_position)}
    arrows = []
    for position, item in enumerate(items, first_position):
        arrows += [Arrow(positions[name], position) for name in item.after if name in positions]
    return arrows
