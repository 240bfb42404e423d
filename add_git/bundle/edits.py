"""Surgical edits. Each returns a new node in which only its own lines differ, in the file's own line ends."""

import re
from collections.abc import Mapping, Sequence

from add_git.bundle.node import Node
from add_git.errors import Refusal
from add_git.frontmatter import spelling
from add_git.frontmatter.values import Value, Values, as_list, literal
from add_git.text import keep_ends, line_end

_SCALAR = re.compile(r"""([^:]*:)\s*(?:"[^"]*"|'[^']*'|[^\s#]+(?: +[^\s#]+)*)?(.*)""")


class Uneditable(Refusal):
    pass


def spliced(node: Node, start: int, end: int, new: Sequence[str]) -> Node:
    """Lines `start` up to `end`, counted from 0, become `new`."""
    lines, usual = keep_ends(node.source), line_end(node.source)
    unfinished = not node.source.endswith("\n")
    if unfinished and lines:
        lines[-1] += usual
    lines[start:end] = [line + usual for line in new]
    return Node(node.path, "".join(lines).removesuffix(usual if unfinished else ""))


def with_lines(node: Node, changed: Mapping[int, str]) -> Node:
    """Lines, counted from 0, get a new text and keep their ends."""
    if not changed:
        return node
    lines = keep_ends(node.source)
    for at, text in changed.items():
        lines[at] = lines[at].replace(node.lines[at], text, 1)
    return Node(node.path, "".join(lines))


def _checked(old: Node, new: Node, key: str, value: Value) -> Node:
    """Some YAML, such as an alias or a repeated key, cannot be edited line by line. Reading it back shows that."""
    if new.problem or literal(new.values) != literal(old.values | {key: value}):
        raise Uneditable(
            f"{old.path}:{old.line(key)}: `{key}` is written in a way that cannot be edited safely", "write it plainly"
        )
    return new


def with_value(node: Node, key: str, word: str) -> Node:
    """Set a key to a plain word. A comment after the old value stays."""
    return _checked(node, _with_spelling(node, key, word), key, word)


def _with_spelling(node: Node, key: str, spelling: str) -> Node:
    field = node.field(key)
    if field is None:
        return spliced(node, node.body_start - 1, node.body_start - 1, [f"{_margin(node)}{key}: {spelling}"])
    if field.value == spelling:
        return node
    old = _SCALAR.fullmatch(node.lines[field.span.start])
    assert old
    comment = old[2] if old[2].lstrip().startswith("#") else ""
    gap = " " if comment.startswith("#") else ""
    return spliced(node, *field.span, [f"{old[1]} {spelling}{gap}{comment}"])


def _margin(node: Node) -> str:
    first = node.lines[node.fields[0].span.start] if node.fields else ""
    return first[: len(first) - len(first.lstrip())]


def with_stamp(node: Node, stamp: Values) -> Node:
    """Append to `verified`. A flow list becomes a block list, since each stamp needs a line of its own."""
    written = Node("", f"---\nstamp: {spelling.inline(stamp)}\n---\n").values["stamp"]
    return _checked(node, _appended(node, stamp), "verified", [*as_list(node.values.get("verified")), written])


def _appended(node: Node, stamp: Values) -> Node:
    node = node if node.field("verified") else _with_spelling(node, "verified", "[]")
    field = node.field("verified")
    assert field
    if field.items:
        indent = node.lines[field.items[0].start].partition("-")[0]
        return spliced(node, field.span.end, field.span.end, [f"{indent}- {spelling.inline(stamp)}"])
    items = [f"{_margin(node)}  - {spelling.inline(item)}" for item in [*as_list(field.value), stamp]]
    name, _, rest = node.lines[field.span.start].partition(":")
    comment = re.search(r"""\s+#[^"'\]}]*$""", rest)
    return spliced(node, *field.span, [f"{name}:{comment[0] if comment else ''}", *items])


def with_section(node: Node, heading: str) -> Node:
    """The node with this section, at its end if it had none."""
    if node.section(heading.upper()).name:
        return node
    end = len(keep_ends(node.source))
    return spliced(node, end, end, ["", f"## {heading}"] if node.lines[end - 1].strip() else [f"## {heading}"])
