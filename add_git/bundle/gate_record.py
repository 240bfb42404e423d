"""The `label: text` lines that a gate keeps under EVIDENCE and CLOSE.

A line whose text is not one that a gate writes was written by a person, and is left alone.
"""

import re
from collections.abc import Mapping

from add_git.bundle import edits
from add_git.bundle.node import Node, Section

_LABELS = ("receipt", "gate", "scope", "evidence", "verdict", r"- \S+")
_TEXTS = (
    r"<.*>",
    r"runs/\d+\.md",
    r"none",
    r"\d+ tasks?",
    r"fresh, \d+ files?",
    r"stale",
    r"unscoped",
    r"no-receipt",
    r"dropped",
    r"archived",
    r"(?:PASS|RISK-ACCEPTED|HARD-STOP)(?: by .* on [\d-]{10}.*)?",
)
_RECORDED_LINE = re.compile(rf"(?P<label>{'|'.join(_LABELS)}): (?:{'|'.join(_TEXTS)})\s*")


def recorded(node: Node, heading: str) -> dict[str, int]:
    """Where each label's line stands, counted from 0."""
    indexes = {}
    for number, line in node.section(heading).numbered():
        match = _RECORDED_LINE.fullmatch(line)
        if match:
            indexes[match["label"]] = number - 1
    return indexes


def with_recorded(node: Node, heading: str, lines: Mapping[str, str]) -> Node:
    """Set `label: text` lines. One that is not there yet goes after the section's last."""
    node = edits.with_section(node, heading)
    for label, text in lines.items():
        line = f"{label}: {text}"
        index = recorded(node, heading).get(label)
        if index is None:
            end = _end_of_text(node.section(heading))
            node = edits.spliced(node, end, end, [line])
        else:
            node = edits.with_lines(node, {index: line})
    return node


def _end_of_text(section: Section) -> int:
    """The line, counted from 0, that follows the section's last text or, if it has none, its heading."""
    for number, line in reversed(section.numbered()):
        if line.strip():
            return number
    return section.start + 1
