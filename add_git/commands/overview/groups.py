"""A store's standings by milestone."""

from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle import contract, milestones
from add_git.bundle.criteria import Criterion, criteria
from add_git.bundle.node import CLOSED, Node
from add_git.commands.standing import Standing
from add_git.work import remedies
from add_git.work.bundle_store import BundleStore
from add_git.work.decision import Decision, gate_of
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
    standings: list[Standing]
    path: str = ""
    """Only a milestone has this, and what follows."""
    goal: str = ""
    status: str = ""
    criteria: Sequence[Criterion] = ()
    gate: Decision | None = None
    next: str = ""
    """What closes it, once its tasks are all done."""

    @property
    def planned(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.item.state != DROPPED]

    @property
    def done(self) -> list[Standing]:
        return [standing for standing in self.planned if standing.is_finished]

    @property
    def risks(self) -> list[Risk]:
        gates = [(self.name, self.path, self.gate)]
        gates += [(standing.name, standing.item.path, standing.gate) for standing in self.standings]
        return [Risk(name, path, gate) for name, path, gate in gates if gate and gate.accepts_a_risk]


def groups(store: Store, standings: Sequence[Standing]) -> list[Group]:
    if not isinstance(store, BundleStore):
        return [Group(store.name, f"{store.name} items", list(standings))]
    bundle = store.bundle
    members = milestones.members(bundle.main_nodes)
    by_path = {standing.item.path: standing for standing in standings}
    found = []
    for milestone in bundle.nodes(members):
        paths = map(bundle.full, members[milestone.path])
        own = [by_path[path] for path in paths if path in by_path]
        group = _of_milestone(milestone, bundle.full(milestone.path), own)
        found.append(group._replace(next=_how_to_close(store.view, milestone, group)))
    others = [standing for standing in standings if not standing.item.group]
    if others:
        found.append(Group("", "No milestone", others))
    return [_named_with_folder(group, store.folder) for group in found]


def _of_milestone(milestone: Node, path: str, standings: list[Standing]) -> Group:
    return Group(
        name=milestone.slug,
        title=milestone.text("title") or milestone.slug,
        standings=standings,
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
