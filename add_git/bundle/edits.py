"""Surgical edits. Each returns a new node in which only its own lines differ, in the file's own line ends."""

import re
from collections.abc import Mapping, Sequence

from add_git.bundle import writing
from add_git.bundle.node import Node, Section
from add_git.bundle.values import Values, as_list
from add_git.text import keep_ends, line_end

_SCALAR = re.compile(r"""([^:]*:)\s*(?:"[^"]*"|'[^']*'|[^\s#]+(?: +[^\s#]+)*)?(.*)""")


def spliced(node: Node, start: int, end: int, new: Sequence[str]) -> Node:
    """Lines `start` up to `end`, counted from 0, become `new`."""
    lines, usual = keep_ends(node.source), line_end(node.source)
    unfinished = not node.source.endswith("\n")
    if unfinished and lines:
        lines[-1] += usual
    lines[start:end] = [line + usual for line in new]
    return Node(node.path, "".join(lines).removesuffix(usual * unfinished))


def with_lines(node: Node, changed: Mapping[int, str]) -> Node:
    """Lines, counted from 0, get a new text and keep their ends."""
    if not changed:
        return node
    lines = keep_ends(node.source)
    for at, text in changed.items():
        lines[at] = lines[at].replace(node.lines[at], text, 1)
    return Node(node.path, "".join(lines))


def with_value(node: Node, key: str, spelling: str) -> Node:
    """Set a key to a value of one line. A comment after the old value stays."""
    field = node.field(key)
    if field is None:
        return spliced(node, node.body_start - 1, node.body_start - 1, [f"{_margin(node)}{key}: {spelling}"])
    if field.value == spelling:
        return node
    old = _SCALAR.fullmatch(node.lines[field.span.start])
    assert old
    comment = old[2] if old[2].lstrip().startswith("#") else ""
    return spliced(node, *field.span, [f"{old[1]} {spelling}{' ' * comment.startswith('#')}{comment}"])


def _margin(node: Node) -> str:
    first = node.lines[node.fields[0].span.start] if node.fields else ""
    return first[: len(first) - len(first.lstrip())]


def with_stamp(node: Node, stamp: Values) -> Node:
    """Append to `verified`. A flow list becomes a block list, since each stamp needs a line of its own."""
    node = node if node.field("verified") else with_value(node, "verified", "[]")
    field = node.field("verified")
    assert field
    if field.items:
        indent = node.lines[field.items[0].start].partition("-")[0]
        return spliced(node, field.span.end, field.span.end, [f"{indent}- {writing.inline(stamp)}"])
    items = [f"{_margin(node)}  - {writing.inline(item)}" for item in [*as_list(field.value), stamp]]
    name, _, rest = node.lines[field.span.start].partition(":")
    comment = re.search(r"""\s+#[^"'\]}]*$""", rest)
    return spliced(node, *field.span, [f"{name}:{comment[0] if comment else ''}", *items])


def with_section(node: Node, heading: str) -> Node:
    """The node with this section, at its end if it had none."""
    if node.section(heading.upper()).name:
        return node
    end = len(keep_ends(node.source))
    return spliced(node, end, end, [""] * bool(node.lines[end - 1].strip()) + [f"## {heading}"])


def with_labelled(node: Node, heading: str, lines: Mapping[str, str]) -> Node:
    """Set the `label: text` lines of a section. A line that is not there yet goes after its last."""
    node = with_section(node, heading)
    for label, text in lines.items():
        section = node.section(heading.upper())
        if (at := labelled(section).get(label.lower())) is not None:
            node = with_lines(node, {at: f"{label}: {text}"})
        else:
            end = max([section.start + 1, *(number for number, line in section.numbered() if line.strip())])
            node = spliced(node, end, end, [f"{label}: {text}"])
    return node


def labelled(section: Section) -> dict[str, int]:
    """Where each `label: text` line stands, counted from 0."""
    return {line.partition(":")[0].lower(): at - 1 for at, line in reversed(section.numbered()) if ":" in line}
