"""A milestone's EXIT criteria."""

import re
from typing import NamedTuple

from add_git.bundle.node import Node

# The first group is the list item's bullet, and the second is the mark in its box.
BOX = re.compile(r"(\s*[-*+] +)(?:~~)?\[([ xX])\] ?")


class Criterion(NamedTuple):
    text: str
    ticked: bool
    struck: bool
    line: int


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
