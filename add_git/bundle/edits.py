"""Surgical edits. Each returns a new node in which only its own lines differ, in the file's own line ends."""

import re
from collections.abc import Mapping, Sequence

from add_git.bundle.node import Node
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
