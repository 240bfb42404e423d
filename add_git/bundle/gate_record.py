"""The lines that a gate keeps under EVIDENCE and CLOSE. A line in other words than these is a person's, and stays."""

import re
from collections.abc import Mapping

from add_git.bundle import edits
from add_git.bundle.node import Node

_OURS = re.compile(
    r"(receipt|gate|scope|evidence|verdict|- \S+): (?:<.*>|runs/\d+\.md|none|\d+ tasks?|fresh, \d+ files?"
    r"|stale|unscoped|no-receipt|dropped|archived|(?:PASS|RISK-ACCEPTED|HARD-STOP)(?: by .* on [\d-]{10}.*)?)\s*"
)


def recorded(node: Node, heading: str) -> dict[str, int]:
    """Where each label's line stands, counted from 0."""
    return {found[1]: at - 1 for at, line in node.section(heading).numbered() if (found := _OURS.fullmatch(line))}


def with_recorded(node: Node, heading: str, lines: Mapping[str, str]) -> Node:
    """Set `label: text` lines. One that is not there yet goes after the section's last."""
    node = edits.with_section(node, heading)
    for label, text in lines.items():
        if (at := recorded(node, heading).get(label)) is not None:
            node = edits.with_lines(node, {at: f"{label}: {text}"})
        else:
            section = node.section(heading)
            end = max([section.start + 1, *(number for number, line in section.numbered() if line.strip())])
            node = edits.spliced(node, end, end, [f"{label}: {text}"])
    return node
