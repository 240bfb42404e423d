"""Which tasks the graph of a milestone shows."""

from collections.abc import Mapping
from typing import NamedTuple

from add_git.commands.overview.entries import Entry
from add_git.commands.overview.groups import Group
from add_git.report.page.graph_layout import Layout, lay_out

# A larger group is drawn without the finished tasks that nothing open waits for.
MAX_WHOLE = 60
MAX_DRAWN = 200


class Drawing(NamedTuple):
    layout: Layout
    entries: dict[str, Entry]
    """By id."""
    outside: set[str]
    """The ids of other milestones' tasks that these wait for."""
    left_out: int


def drawing(group: Group, every_entry: Mapping[tuple[str, str], Entry]) -> Drawing:
    """`every_entry` is by store and id."""
    chosen = group.planned
    if len(chosen) > MAX_WHOLE:
        chosen = [entry for entry in chosen if not entry.is_finished][:MAX_DRAWN]
    entries = {entry.item.id: entry for entry in chosen}
    for entry in chosen:
        for name in entry.item.after:
            predecessor = every_entry.get((entry.item.store, name))
            if predecessor:
                entries.setdefault(name, predecessor)

    own = {entry.item.id for entry in group.entries}
    left_out = [entry for entry in group.planned if entry.item.id not in entries]
    layout = lay_out([entry.item for entry in entries.values()])
    return Drawing(layout, entries, entries.keys() - own, len(left_out))
