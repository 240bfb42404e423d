"""The part of a node that a `#fragment` names."""

import re
from collections.abc import Iterable

from add_git.bundle import lessons
from add_git.bundle.node import Node
from add_git.frontmatter.markers import outside_fences
from add_git.frontmatter.values import shown

_HEADING = re.compile(r"(#{1,6}) +(.*)")


def canon(lines: Iterable[str]) -> str:
    """Text without the white space that editors add and remove."""
    return "\n".join(filter(None, map(str.rstrip, lines)))


def fragment(node: Node, name: str) -> str | None:
    """The canonical text of a frontmatter key, else of a heading's section, else of a lesson."""
    if name.lower() in node.values:
        return canon(shown(node.values[name.lower()]).split("\n"))
    if (section := _under_heading(node, _slug(name))) is not None:
        return canon(section)
    lesson = lessons.named(node, name)
    return lesson.text if lesson else None


def _slug(heading: str) -> str:
    return re.sub(r"[\W_]+", "-", heading.lower()).strip("-")


def _under_heading(node: Node, slug: str) -> list[str] | None:
    start = level = 0
    for at, line in outside_fences(node.lines, node.body_start):
        if heading := _HEADING.match(line):
            if level and len(heading[1]) <= level:
                return node.lines[start:at]
            if not level and _slug(heading[2]) == slug:
                start, level = at + 1, len(heading[1])
    return node.lines[start:] if level else None
