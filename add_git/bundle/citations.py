"""The places where a node cites a lesson, such as `specs/domain.md#D3`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle.edges import ref_path
from add_git.bundle.node import Node

_CITATION = re.compile(r"(?<![\w./-])(?P<file>[\w./-]++)#(?P<id>[A-Z]\d+)\b")
# An entry of `relations` starts with the id of one of the spec's own lessons.
_RELATION = re.compile(r"\b(?P<id>[A-Z]\d+)(?= \w+ \S+\.md)")


class Citation(NamedTuple):
    spec: str
    id: str
    line: int
    column: int


def citations(node: Node) -> Iterator[Citation]:
    """Stamps are left out: they are a record of what was said, and never change."""
    stamp_lines = _lines_of_key(node, "verified")
    relation_lines = _lines_of_key(node, "relations")
    for index, line in enumerate(node.lines):
        if "#" in line and index not in stamp_lines:
            for match in _CITATION.finditer(line):
                spec = _spec_path(node, match["file"])
                yield Citation(spec, match["id"], index + 1, match.start("id"))
        if index in relation_lines:
            for match in _RELATION.finditer(line):
                yield Citation(node.path, match["id"], index + 1, match.start("id"))


def _lines_of_key(node: Node, key: str) -> range:
    field = node.field(key)
    if field is None:
        return range(0)
    return range(field.span.start, field.span.end)


def _spec_path(node: Node, ref: str) -> str:
    """A citation may leave out `.md`, and one that starts with `specs/` is relative to the bundle."""
    if not ref.endswith(".md"):
        ref += ".md"
    if ref.startswith("specs/"):
        return ref_path("", ref)
    return ref_path(node.path, ref)
