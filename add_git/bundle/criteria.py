"""A milestone's EXIT criteria."""

import re
from typing import NamedTuple

from add_git.bundle.node import Node

BOX = re.compile(r"(\s*[-*+] +)(?:~~)?\[([ xX])\] ?")


class Criterion(NamedTuple):
    text: str
    ticked: bool
    struck: bool
    line: int


def criteria(milestone: Node) -> list[Criterion]:
    return [
        Criterion(" ".join(line[box.end() :].replace("~~", "").split()), box[2] != " ", line.count("~~") > 1, at)
        for at, line in milestone.section("EXIT").numbered()
        if (box := BOX.match(line))
    ]
