"""A milestone's tasks and its EXIT criteria."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.bundle.refs import edges

# The first group is the list item's bullet, and the second is the mark in its box.
BOX = re.compile(r"(\s*[-*+] +)(?:~~)?\[([ xX])\] ?")
# A criterion ends with its tasks, as in `(← price, tax)`.
NAMED_TASKS = re.compile(r"\s*\(←([^()]*)\).*")
_BETWEEN_TASKS = re.compile(r"[,;+&·]| and ")
_TASK_NAME = re.compile(r"[\w./-]+")


class Criterion(NamedTuple):
    text: str
    ticked: bool
    struck: bool
    line: int

    @property
    def tasks(self) -> list[str]:
        """The names after its arrow. Prose and blanks there name no task."""
        named = NAMED_TASKS.search(self.text)
        if named is None:
            return []
        parts = [part.strip(" `") for part in _BETWEEN_TASKS.split(named[1])]
        return [part for part in parts if _TASK_NAME.fullmatch(part)]


def criteria(milestone: Node) -> list[Criterion]:
    found = []
    for number, line in milestone.section("EXIT").numbered():
        box = BOX.match(line)
        if box is None:
            continue
        words = line[box.end() :].replace("~~", "").split()
        ticked = box[2] != " "
        struck = line.count("~~") > 1
        found.append(Criterion(" ".join(words), ticked, struck, number))
    return found


def members(nodes: Iterable[Node]) -> dict[str, list[str]]:
    """The paths of each milestone's tasks, by the milestone's path.

    A milestone may list a task, or the task may name its milestone. A task that is listed need not exist.
    """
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
