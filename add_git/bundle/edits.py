"""Edits to a node. Each returns a new node in which only the edited lines differ, in the file's own line ends."""

import re
from collections.abc import Mapping, Sequence

from add_git.base.errors import Refusal
from add_git.base.text import keep_ends, line_end
from add_git.bundle import values
from add_git.bundle.node import Node, Section
from add_git.bundle.values import Value, Values, as_list, literal

# This matches a key, its value if it has one (in quotes or plain), and whatever follows on the line.
_KEY_LINE = re.compile(r"""(?P<key>[^:]*:)\s*(?:"[^"]*"|'[^']*'|[^\s#]+(?: +[^\s#]+)*)?(?P<rest>.*)""")
_COMMENT_AFTER_LIST = re.compile(r"""\s+#[^"'\]}]*$""")

# A line whose text is not one that a gate writes was written by a person, and is left alone.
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


class Uneditable(Refusal):
    """The frontmatter is written in a way that an edit of single lines would damage."""


def spliced(node: Node, start: int, end: int, new: Sequence[str]) -> Node:
    """Lines `start` up to `end`, counted from 0, become `new`. A file without a final newline stays so."""
    lines = keep_ends(node.source)
    newline = line_end(node.source)
    lacks_final_newline = not node.source.endswith("\n")
    if lacks_final_newline and lines:
        lines[-1] += newline
    lines[start:end] = [line + newline for line in new]
    source = "".join(lines)
    if lacks_final_newline:
        source = source.removesuffix(newline)
    return Node(node.path, source, node.root)


def with_lines(node: Node, changed: Mapping[int, str]) -> Node:
    """Lines, counted from 0, get a new text and keep their ends."""
    if not changed:
        return node
    lines = keep_ends(node.source)
    for index, text in changed.items():
        lines[index] = lines[index].replace(node.lines[index], text, 1)
    return Node(node.path, "".join(lines), node.root)


def with_value(node: Node, key: str, word: str) -> Node:
    """Set a key to a plain word. A comment after the old value stays."""
    edited = _with_key(node, key, word)
    _require_only_change(node, edited, key, word)
    return edited


def with_stamp(node: Node, stamp: Values) -> Node:
    """Append to `verified`. A flow list becomes a block list, since each stamp needs a line of its own."""
    edited = _with_stamp_line(node, stamp)
    expected = [*as_list(node.values.get("verified")), _as_read_back(stamp)]
    _require_only_change(node, edited, "verified", expected)
    return edited


def with_section(node: Node, heading: str) -> Node:
    """The node with this section, at its end if it had none."""
    if node.has_section(heading.upper()):
        return node
    end = len(keep_ends(node.source))
    new = [f"## {heading}"]
    if node.lines[end - 1].strip():
        new.insert(0, "")
    return spliced(node, end, end, new)


def _require_only_change(old: Node, new: Node, key: str, value: Value) -> None:
    """Some YAML, such as an alias or a repeated key, cannot be edited line by line. Reading it back shows that."""
    expected = old.values | {key: value}
    if new.problem or literal(new.values) != literal(expected):
        message = f"{old.path}:{old.line(key)}: `{key}` is written in a way that cannot be edited safely"
        raise Uneditable(message, "write it plainly")


def _as_read_back(stamp: Values) -> Value:
    """What a reader will make of the stamp once it is written on one line."""
    source = f"---\nstamp: {values.inline(stamp)}\n---\n"
    return Node("", source).values["stamp"]


def _with_key(node: Node, key: str, text: str) -> Node:
    """Write `key: text` in the key's place, or at the end of the frontmatter if the key is new."""
    field = node.field(key)
    if field is None:
        closing_line = node.body_start - 1
        return spliced(node, closing_line, closing_line, [f"{_key_indent(node)}{key}: {text}"])
    if field.value == text:
        return node
    old = _KEY_LINE.fullmatch(node.lines[field.span.start])
    assert old
    line = f"{old['key']} {text}{_kept_comment(old['rest'])}"
    return spliced(node, field.span.start, field.span.end, [line])


def _kept_comment(rest: str) -> str:
    """The comment in what followed a value. YAML needs a space before it."""
    if rest.startswith("#"):
        return f" {rest}"
    if rest.lstrip().startswith("#"):
        return rest
    return ""


def _key_indent(node: Node) -> str:
    """YAML lets the whole frontmatter be indented, and then a new key must be too."""
    if not node.fields:
        return ""
    first = node.lines[node.fields[0].span.start]
    return first.removesuffix(first.lstrip())


def _with_stamp_line(node: Node, stamp: Values) -> Node:
    if node.field("verified") is None:
        node = _with_key(node, "verified", "[]")
    field = node.field("verified")
    assert field

    is_block_list = bool(field.items)
    if is_block_list:
        indent = node.lines[field.items[0].start].partition("-")[0]
        return spliced(node, field.span.end, field.span.end, [f"{indent}- {values.inline(stamp)}"])

    lines = [_without_value(node.lines[field.span.start])]
    for item in [*as_list(field.value), stamp]:
        lines.append(f"{_key_indent(node)}  - {values.inline(item)}")
    return spliced(node, field.span.start, field.span.end, lines)


def _without_value(line: str) -> str:
    """A key's line without its flow list. A comment stays."""
    key, _, rest = line.partition(":")
    comment = _COMMENT_AFTER_LIST.search(rest)
    if comment is None:
        return f"{key}:"
    return f"{key}:{comment[0]}"


# The `label: text` lines that a gate keeps under EVIDENCE and CLOSE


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
    node = with_section(node, heading)
    for label, text in lines.items():
        line = f"{label}: {text}"
        index = recorded(node, heading).get(label)
        if index is None:
            end = _end_of_text(node.section(heading))
            node = spliced(node, end, end, [line])
        else:
            node = with_lines(node, {index: line})
    return node


def _end_of_text(section: Section) -> int:
    """The line, counted from 0, that follows the section's last text or, if it has none, its heading."""
    for number, line in reversed(section.numbered()):
        if line.strip():
            return number
    return section.start + 1
