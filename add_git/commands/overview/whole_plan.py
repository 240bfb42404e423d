"""All the work of a repository, or of one milestone."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from add_git.bundle import contract
from add_git.commands.blocks import Block
from add_git.commands.lane_states import LaneState
from add_git.commands.overview.groups import Group, groups
from add_git.commands.signing import today
from add_git.commands.standing import Standing, with_finished
from add_git.commands.status import Status, items_of
from add_git.work.bundle_store import bundle_stores
from add_git.work.store import Store


class Overview(NamedTuple):
    title: str
    goal: str
    branch: str | None
    commit: str | None
    today: str
    groups: list[Group]
    standings: list[Standing]
    lanes: list[LaneState]
    blocks: list[Block]


def overview(status: Status) -> Overview:
    all_standings = []
    all_groups = []
    for store in status.stores:
        found = with_finished(store, items_of(store, status.milestone), status.standings)
        all_standings += found
        all_groups += groups(store, found)

    title, goal = _project(status.stores)
    lanes = status.lanes
    if status.milestone:
        bundle, node = status.milestone
        all_groups = [group for group in all_groups if group.path == bundle.full(node.path)]
        title = f"{title}: {all_groups[0].title}"
        goal = all_groups[0].goal
        lanes = [standing.lane for standing in all_standings if standing.lane]
    repo = status.stores[0].snapshot.repo
    return Overview(title, goal, repo.branch, repo.head, today(), all_groups, all_standings, lanes, status.blocks)


def _project(stores: Sequence[Store]) -> tuple[str, str]:
    """The title and the goal. Only a single bundle's Project speaks for the whole repository."""
    bundles = [store.bundle for store in bundle_stores(stores)]
    projects = [node for bundle in bundles for node in bundle.main_nodes if node.type == "Project"]
    folder = os.path.basename(stores[0].snapshot.repo.root)
    if len(projects) != 1:
        return folder, ""
    return projects[0].text("title") or folder, contract.goal(projects[0])
