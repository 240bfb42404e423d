"""All the work of a repository or of one milestone, grouped by milestone, and the output of `status MILESTONE`."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from add_git.base.text import count
from add_git.bundle import contract, milestones
from add_git.bundle.milestones import Criterion, criteria
from add_git.bundle.node import CLOSED, Node
from add_git.lanes.branches import LaneState
from add_git.status import blocks
from add_git.status.blocks import Block
from add_git.status.standing import Standing, with_finished
from add_git.status.status import Status, hanging, items_of, standing_keys, table_lines
from add_git.tasks.signing import today
from add_git.verify.reports import document
from add_git.work import remedies
from add_git.work.bundle_store import BundleStore, bundle_stores
from add_git.work.floor import floor
from add_git.work.store import DROPPED, Store
from add_git.work.task import Decision, drop_of, gate_of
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
    drop: Decision | None = None
    next: str = ""
    """What closes it, once its tasks are all done."""

    @property
    def planned(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.item.state != DROPPED]

    @property
    def done(self) -> list[Standing]:
        return [standing for standing in self.planned if standing.is_finished]

    @property
    def stop(self) -> Decision | None:
        """The HARD-STOP that stands."""
        return self.gate if self.gate and self.gate.stops else None

    @property
    def risks(self) -> list[Risk]:
        gates = [(self.name, self.path, self.gate)]
        gates += [(standing.name, standing.item.path, standing.gate) for standing in self.standings]
        return [Risk(name, path, gate) for name, path, gate in gates if gate and gate.accepts_a_risk]


class Overview(NamedTuple):
    title: str
    goal: str
    branch: str | None
    commit: str | None
    today: str
    groups: list[Group]
    standings: list[Standing]
    outside: list[Standing]
    """In the overview of one milestone, the tasks of others that its own wait for."""
    lanes: list[LaneState]
    blocks: list[Block]


def overview(status: Status) -> Overview:
    all_standings = []
    all_groups = []
    for store in status.stores:
        found = with_finished(status.copies, store, items_of(status.copies, store, status.milestone), status.standings)
        all_standings += found
        all_groups += groups(store, found)

    title, goal = _project(status.stores)
    lanes = status.lanes
    outside = []
    if status.milestone:
        bundle, node = status.milestone
        all_groups = [group for group in all_groups if group.path == bundle.full(node.path)]
        title = f"{title}: {all_groups[0].title}"
        goal = all_groups[0].goal
        outside = [standing for standing in all_standings if standing not in all_groups[0].standings]
        all_standings = all_groups[0].standings
        lanes = [standing.lane for standing in all_standings if standing.lane]
    repo = status.stores[0].snapshot.repo
    return Overview(
        title, goal, repo.branch, repo.head, today(), all_groups, all_standings, outside, lanes, status.blocks
    )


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
        # A task that only its lane has is not among this checkout's members.
        own += [each for each in standings if each.item.group == milestone.slug and each not in own]
        group = _of_milestone(milestone, bundle.full(milestone.path), own)
        found.append(group._replace(next=_how_to_close(store.view, milestone, group)))
    others = [standing for standing in standings if not standing.item.group]
    if others:
        found.append(Group("", "No milestone", others))
    return [_named_with_folder(group, store.folder) for group in found]


def _project(stores: Sequence[Store]) -> tuple[str, str]:
    """The title and the goal. Only a single bundle's Project speaks for the whole repository."""
    bundles = [store.bundle for store in bundle_stores(stores)]
    projects = [node for bundle in bundles for node in bundle.main_nodes if node.type == "Project"]
    folder = os.path.basename(stores[0].snapshot.repo.root)
    if len(projects) != 1:
        return folder, ""
    return projects[0].text("title") or folder, contract.goal(projects[0])


def _of_milestone(milestone: Node, path: str, standings: list[Standing]) -> Group:
    return Group(
        name=milestone.slug,
        title=milestone.text("title") or milestone.slug,
        standings=standings,
        path=path,
        goal=contract.goal(milestone),
        status=milestone.status,
        criteria=[criterion for criterion in criteria(milestone) if not _is_template(criterion)],
        gate=gate_of(milestone),
        drop=drop_of(milestone),
    )


def _is_template(criterion: Criterion) -> bool:
    """Whether it is still only the blank that `new milestone` left."""
    words = milestones.NAMED_TASKS.sub("", criterion.text)
    return contract.bracketed(words) == words


def _how_to_close(view: BundleView, milestone: Node, group: Group) -> str:
    if milestone.status in CLOSED or not group.planned or len(group.done) < len(group.planned):
        return ""
    gate = remedies.gate(milestone, floor(view, milestone))
    if all(criterion.ticked or criterion.struck for criterion in criteria(milestone)):
        return gate
    return remedies.steps(f"tick each criterion that is met in {group.path}", gate)


def _named_with_folder(group: Group, folder: str) -> Group:
    """Two bundles may each have a milestone of one title."""
    if not folder:
        return group
    return group._replace(title=f"{group.title} ({folder})")


# The output.


def as_json(overview: Overview) -> str:
    [milestone] = overview.groups
    return document(
        milestone=milestone.name,
        title=milestone.title,
        path=milestone.path,
        goal=milestone.goal,
        status=milestone.status,
        next=milestone.next,
        criteria=[criterion._asdict() for criterion in milestone.criteria],
        tasks=[_task_keys(standing) for standing in milestone.standings],
        risks=[_risk_keys(risk) for risk in milestone.risks],
        blocks=blocks.as_keys(overview.blocks),
    )


def as_lines(overview: Overview) -> list[str]:
    [milestone] = overview.groups
    lines = hanging("", f"{milestone.name}: {milestone.title}")
    for label, text in _facts(milestone):
        lines += hanging(f"  {label:11}", text)
    if milestone.next:
        lines.append(f"  {'next':11}{milestone.next}")

    if milestone.criteria:
        lines += ["", "Criteria"]
    for criterion in milestone.criteria:
        lines += hanging(f"  {_box(criterion)} ", criterion.text)

    if milestone.risks:
        lines += ["", "Accepted risks"]
    for risk in milestone.risks:
        lines += hanging("  ", _risk_text(risk))

    unfinished = [standing for standing in milestone.standings if not standing.is_finished]
    if unfinished:
        lines += ["", *table_lines(unfinished)]
    return lines + blocks.as_lines(overview.blocks)


def _task_keys(standing: Standing) -> dict[str, Any]:
    return standing_keys(standing) | {"owner": standing.owner, "last_activity": standing.day}


def _risk_keys(risk: Risk) -> dict[str, Any]:
    return {"name": risk.name, "path": risk.path, **risk.gate._asdict()}


def _facts(milestone: Group) -> list[tuple[str, str]]:
    dropped = [standing.name for standing in milestone.standings if standing.item.state == DROPPED]
    return [
        ("file", milestone.path),
        ("goal", milestone.goal),
        ("status", milestone.status),
        ("stopped", milestone.stop.reason if milestone.stop else ""),
        ("progress", f"{len(milestone.done)} of {count(len(milestone.planned), 'task')} done"),
        ("done", ", ".join(standing.name for standing in milestone.done)),
        ("dropped", ", ".join(dropped)),
    ]


def _box(criterion: Criterion) -> str:
    if criterion.struck:
        return "[-]"
    if criterion.ticked:
        return "[x]"
    return "[ ]"


def _risk_text(risk: Risk) -> str:
    text = f"{risk.name}: {risk.gate.reason or 'no reason is given'}"
    signature = ", ".join(filter(None, [risk.gate.by, risk.gate.day]))
    if signature:
        return f"{text} ({signature})"
    return text
