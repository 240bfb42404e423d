"""A milestone's EXIT criteria."""

import re
from typing import NamedTuple

from add_git.bundle.node import Node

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
