"""Which tasks belong to which milestone. Either of the two may say so."""

from collections.abc import Iterable

from add_git.bundle.edges import edges
from add_git.bundle.node import Node


def members(nodes: Iterable[Node]) -> dict[str, list[str]]:
    """The paths of each milestone's tasks, by its own. A task that is named need not be there."""
    by_path = {node.path: node for node in nodes}
    found: dict[str, dict[str, None]] = {path: {} for path, node in by_path.items() if node.type == "Milestone"}
    for path, node in by_path.items():
        for edge in edges(path, node.values, ("tasks",) if path in found else ("milestone",)):
            target = edge.target(by_path.__contains__)
            milestone, task = (path, target) if path in found else (target, path)
            if milestone in found and (path in found or node.type == "Task"):
                found[milestone][task] = None
    return {path: list(tasks) for path, tasks in found.items()}
