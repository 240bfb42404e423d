"""`graph`: the work items, and what waits for what."""

from typing import NamedTuple

from add_git.judge.project import Project
from add_git.work.store import DROPPED, Item, require_readable


class Arrow(NamedTuple):
    """From what comes first to what waits for it, by their positions among the items."""

    first: int
    then: int


class WorkGraph(NamedTuple):
    items: list[Item]
    arrows: list[Arrow]


def graph(project: Project) -> WorkGraph:
    stores = project.stores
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
