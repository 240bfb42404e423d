"""Which tasks the graph of a milestone shows."""

from collections.abc import Mapping
from typing import NamedTuple

from add_git.commands.overview.groups import Group
from add_git.commands.standing import Standing
from add_git.report.page.graph_layout import Layout, lay_out

# A larger group is drawn without the finished tasks that nothing open waits for.
MAX_WHOLE = 60
MAX_DRAWN = 200


class Drawing(NamedTuple):
    layout: Layout
    standings: dict[str, Standing]
    """By id."""
    outside: set[str]
    """The ids of other milestones' tasks that these wait for."""
    left_out: int


def drawing(group: Group, every_standing: Mapping[tuple[str, str], Standing]) -> Drawing:
    """`every_standing` is by store and id."""
    chosen = group.planned
    if len(chosen) > MAX_WHOLE:
        chosen = [standing for standing in chosen if not standing.is_finished][:MAX_DRAWN]
    standings = {standing.item.id: standing for standing in chosen}
    for standing in chosen:
        for name in standing.item.after:
            predecessor = every_standing.get((standing.item.store, name))
            if predecessor:
                standings.setdefault(name, predecessor)

    own = {standing.item.id for standing in group.standings}
    left_out = [standing for standing in group.planned if standing.item.id not in standings]
    layout = lay_out([standing.item for standing in standings.values()])
    return Drawing(layout, standings, standings.keys() - own, len(left_out))
