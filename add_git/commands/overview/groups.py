"""A store's entries by milestone."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle import contract, milestones
from add_git.bundle.criteria import Criterion, criteria
from add_git.bundle.node import CLOSED, Node
from add_git.commands.overview.entries import Entry
from add_git.commands.overview.task_record import Decision, gate_of
from add_git.work import remedies
from add_git.work.bundle_store import BundleStore
from add_git.work.floor import floor
from add_git.work.store import DROPPED, Store
from add_git.work.view import BundleView


class Risk(NamedTuple):
    name: str
    """That of the task or the milestone whose gate accepted it."""
    path: str
    gate: Decision


class Group(NamedTuple):
    """A milestone, the tasks that have none, or a store of tickets."""

    name: str
    title: str
    entries: list[Entry]
    path: str = ""
    """Only a milestone has this, and what follows."""
    goal: str = ""
    status: str = ""
    criteria: Sequence[Criterion] = ()
    gate: Decision | None = None
    next: str = ""
    """What closes it, once its tasks are all done."""

    @property
    def planned(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.item.state != DROPPED]

    @property
    def done(self) -> list[Entry]:
        return [entry for entry in self.planned if entry.is_finished]

    @property
    def risks(self) -> list[Risk]:
        gates = [(self.name, self.path, self.gate)]
        gates += [(entry.row.task, entry.item.path, entry.record.gate) for entry in self.entries if entry.record]
        return [Risk(name, path, gate) for name, path, gate in gates if gate and gate.accepts_a_risk]


def groups(store: Store, entries: Sequence[Entry]) -> list[Group]:
    if not isinstance(store, BundleStore):
        return [Group(store.name, f"{store.name} items", list(entries))]
    bundle = store.bundle
    members = milestones.members(bundle.main_nodes)
    by_path = {entry.item.path: entry for entry in entries}
    found = []
    for milestone in bundle.nodes(members):
        paths = map(bundle.full, members[milestone.path])
        own = [by_path[path] for path in paths if path in by_path]
        group = _of_milestone(milestone, bundle.full(milestone.path), own)
        found.append(group._replace(next=_how_to_close(store.view, milestone, group)))
    others = [entry for entry in entries if not entry.item.group]
    if others:
        found.append(Group("", "No milestone", others))
    return [_named_with_folder(group, store.folder) for group in found]


def _of_milestone(milestone: Node, path: str, entries: list[Entry]) -> Group:
    return Group(
        name=milestone.slug,
        title=milestone.text("title") or milestone.slug,
        entries=entries,
        path=path,
        goal=contract.goal(milestone),
        status=milestone.status,
        criteria=criteria(milestone),
        gate=gate_of(milestone),
    )


def _how_to_close(view: BundleView, milestone: Node, group: Group) -> str:
    if milestone.status in CLOSED or not group.planned or len(group.done) < len(group.planned):
        return ""
    gate = remedies.gate(milestone, floor(view, milestone))
    if all(criterion.ticked or criterion.struck for criterion in group.criteria):
        return gate
    return remedies.steps(f"tick each criterion that is met in {group.path}", gate)


def _named_with_folder(group: Group, folder: str) -> Group:
    """Two bundles may each have a milestone of one title."""
    if not folder:
        return group
    return group._replace(title=f"{group.title} ({folder})")
