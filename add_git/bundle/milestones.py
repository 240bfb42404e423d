"""Which tasks belong to which milestone. A milestone may list a task, or the task may name its milestone."""

from collections.abc import Iterable, Iterator

from add_git.bundle.edges import edges
from add_git.bundle.node import Node


def members(nodes: Iterable[Node]) -> dict[str, list[str]]:
    """The paths of each milestone's tasks, by the milestone's path. A task that is listed need not exist."""
    by_path = {node.path: node for node in nodes}
    tasks_of: dict[str, list[str]] = {path: [] for path, node in by_path.items() if node.type == "Milestone"}
    # Both nodes may state the same pair, and it counts once.
    for milestone, task in dict.fromkeys(_stated_pairs(by_path)):
        if milestone in tasks_of:
            tasks_of[milestone].append(task)
    return tasks_of


def _stated_pairs(by_path: dict[str, Node]) -> Iterator[tuple[str, str]]:
    """The path of a milestone and the path of a task, each time that a node links the two."""
    exists = by_path.__contains__
    for path, node in by_path.items():
        if node.type == "Milestone":
            for edge in edges(path, node.values, ("tasks",)):
                yield path, edge.target(exists)
        elif node.type == "Task":
            for edge in edges(path, node.values, ("milestone",)):
                yield edge.target(exists), path
