"""Where a node cites a lesson: a ref with a lesson id for its fragment, anywhere in the file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle.edges import ref_path
from add_git.bundle.node import Node

_CITATION = re.compile(r"(?<![\w./-])([\w./-]++)#([A-Z]\d+)\b")
_RELATION = re.compile(r"\b([A-Z]\d+)(?= \w+ \S+\.md)")


class Citation(NamedTuple):
    spec: str
    id: str
    line: int
    column: int


def citations(node: Node) -> Iterator[Citation]:
    """Stamps are left out: they are a record of what was said, and never change."""
    spans = {key: range(*field.span) if (field := node.field(key)) else range(0) for key in ("verified", "relations")}
    for at, line in enumerate(node.lines):
        if "#" in line and at not in spans["verified"]:
            for found in _CITATION.finditer(line):
                ref = found[1] if found[1].endswith(".md") else f"{found[1]}.md"
                spec = ref_path("" if ref.startswith("specs/") else node.path, ref)
                yield Citation(spec, found[2], at + 1, found.start(2))
        if at in spans["relations"]:
            yield from (Citation(node.path, found[1], at + 1, found.start(1)) for found in _RELATION.finditer(line))
