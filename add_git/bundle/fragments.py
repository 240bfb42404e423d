"""The part of a node that a `#fragment` names."""

import re
from collections.abc import Iterable

from add_git.bundle import lessons
from add_git.bundle.node import Node, per_node
from add_git.frontmatter.markers import outside_fences
from add_git.frontmatter.values import Value, shown

_HEADING = re.compile(r"(?P<hashes>#{1,6}) +(?P<title>.*)")
_LEVELS = range(1, 7)


def canon(lines: Iterable[str]) -> str:
    """Canonical text: without the empty lines and trailing spaces that editors add and remove."""
    stripped = map(str.rstrip, lines)
    return "\n".join(filter(None, stripped))


def canon_value(value: Value) -> str:
    """The canonical text of a frontmatter value."""
    return canon(shown(value).split("\n"))


def fragment(node: Node, name: str) -> str | None:
    """The canonical text of a frontmatter key, else of a heading's section, else of a lesson."""
    key = name.lower()
    if key in node.values:
        return canon_value(node.values[key])

    section = _lines_under_heading(node, _slug(name))
    if section is not None:
        return canon(section)

    lesson = lessons.named(node, name)
    if lesson is not None:
        return lesson.text
    return None


def _slug(heading: str) -> str:
    return re.sub(r"[\W_]+", "-", heading.lower()).strip("-")


def _lines_under_heading(node: Node, slug: str) -> list[str] | None:
    """The lines from the first heading of this slug to the next heading that is not below it in level."""
    span = _heading_spans(node).get(slug)
    if span is None:
        return None
    return node.lines[span]


@per_node
def _heading_spans(node: Node) -> dict[str, slice]:
    headings = []
    for index, line in outside_fences(node.lines, node.body_start):
        heading = _HEADING.match(line)
        if heading:
            headings.append((index, len(heading["hashes"]), _slug(heading["title"])))

    spans = {}
    ends = dict.fromkeys(_LEVELS, len(node.lines))
    # Going backwards, the end of each section is known, and the first heading of a slug is the last one stored.
    for index, level, slug in reversed(headings):
        spans[slug] = slice(index + 1, ends[level])
        ends.update(dict.fromkeys(range(level, _LEVELS.stop), index))
    return spans
