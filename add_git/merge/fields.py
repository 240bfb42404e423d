"""Merging frontmatter key by key, keeping the spelling, comments and order of what it takes."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.frontmatter import spelling
from add_git.frontmatter.reader import Field
from add_git.frontmatter.values import Value
from add_git.merge.conflicts import Conflicts
from add_git.merge.field_values import LAST_WRITER, ItemKey, is_list, keyed_items, merge_items, merge_value
from add_git.text import joined_lines
from add_git.threeway import Clash, Sides, at, merge_keys, numbered, surviving_keys

_TRAILING_COMMENT = re.compile(r"""[ \t]+#[^"'\]}\n]*$""", re.M)
_HASH_OR_QUOTE = re.compile("""[#"']""")


class _Name(NamedTuple):
    """Identifies a piece of frontmatter in every version: a field by `key`, and anything else by `line`."""

    key: str = ""
    line: str = ""


class _ListText(NamedTuple):
    """A list field in pieces. An item's text includes the comment lines above it."""

    head: str
    """The line with the key, or the whole field if it is not a block list."""
    items: dict[ItemKey, str]
    indent: str | None
    """None if the list is not a block list."""


def merge_frontmatter(nodes: Sides[Node], conflicts: Conflicts, disputes: Mapping[str, str] | None = None) -> str:
    """`disputes` gives, by key, the reason why a person must decide it."""
    disputes = disputes or {}
    pieces = nodes.map(_pieces)
    merged = []
    for name, repeat in surviving_keys(pieces):
        texts = at(pieces, (name, repeat)).map(_or_empty)
        if name.key in disputes and texts.ours != texts.theirs:
            merged.append(conflicts.mark(texts, disputes[name.key]))
        elif not name.key or not texts.clashes:
            merged.append(texts.changed)
        elif repeat:
            merged.append(conflicts.text(texts, f"`{name.key}` is there twice, and both sides changed it"))
        else:
            merged.append(_merge_field(name.key, nodes, texts, conflicts))
    return "".join(merged)


def _or_empty(text: str | None) -> str:
    return text or ""


def _text(node: Node, start: int, end: int) -> str:
    return joined_lines(node.lines[start:end])


def _pieces(node: Node) -> dict[tuple[_Name, int], str]:
    """The two fences, each field, and each line between fields."""
    if not node.body_start:
        return {}
    closing_fence = node.body_start - 1
    pieces = [(_Name(line="open"), _text(node, 0, 1))]
    row = 1
    for field in node.fields:
        pieces.extend(_lines_between_fields(node.lines[row : field.span.start], field.key))
        pieces.append((_Name(key=field.key.lower()), _text(node, *field.span)))
        row = field.span.end
    pieces.extend(_lines_between_fields(node.lines[row:closing_fence], None))
    pieces.append((_Name(line="close"), _text(node, closing_fence, node.body_start)))

    names, texts = zip(*pieces, strict=True)
    # Of a repeated key the last one counts, so repeats are numbered from the end.
    keys = reversed(numbered(reversed(names)))
    return dict(zip(keys, texts, strict=True))


def _lines_between_fields(lines: list[str], next_key: str | None) -> Iterator[tuple[_Name, str]]:
    """A comment is named by its text, and a blank line by the key below it."""
    for line in lines:
        if line.strip():
            yield _Name(line=line), f"{line}\n"
        else:
            yield _Name(line=f"above {next_key}"), f"{line}\n"


def _merge_field(key: str, nodes: Sides[Node], texts: Sides[str], conflicts: Conflicts) -> str:
    values = nodes.map(lambda node: node.values.get(key))
    try:
        value = merge_value(key, values)
    except Clash:
        value = None
    else:
        if key in LAST_WRITER:
            return texts.theirs
        if is_list(key, values):
            return _with_comments(_merge_list(key, nodes), texts)

    by_lines = _merge_by_lines(texts, conflicts)
    if by_lines is not None and _reads_as(by_lines, key, value):
        return by_lines
    if not values.clashes:
        return _with_comments(_text_of_changed_value(values, texts), texts)
    if value is not None:
        rewritten = f"{_written_key(texts.ours)}: {spelling.inline(value)}\n"
        if _reads_as(rewritten, key, value):
            return _with_comments(rewritten, texts)
    return conflicts.mark(texts, f"both sides changed `{key}`")


def _merge_by_lines(texts: Sides[str], conflicts: Conflicts) -> str | None:
    """Git cannot merge two edits of a single line, so it is asked only about longer fields."""
    if any(text.count("\n") > 1 for text in texts):
        return conflicts.attempt(texts)
    return None


def _text_of_changed_value(values: Sides[Value | None], texts: Sides[str]) -> str:
    """One side may have changed the value, and the other only its spelling or its comment."""
    only_they_changed = values.ours == values.base and values.theirs != values.base
    if only_they_changed:
        return texts.theirs
    return texts.ours


def _written_key(field: str) -> str:
    return field.partition(":")[0]


def _reads_as(field: str, key: str, value: Value | None) -> bool:
    """Whether the field's text has this value. With no value to expect, it need only be readable."""
    reread = Node("", f"---\n{field}---\n")
    if reread.problem:
        return False
    return value is None or reread.values.get(key) == value


def _with_comments(text: str, sides: Sides[str]) -> str:
    """Adds to a field the trailing comments that it lacks and that neither side removed."""
    comments = merge_keys(*sides.map(_trailing_comments))
    missing = [comment for comment in comments if comment not in text]
    is_simple_line = text.count("\n") == 1 and not _HASH_OR_QUOTE.search(text)
    if len(missing) == 1 and is_simple_line:
        return f"{text.rstrip()}  {missing[0]}\n"
    return joined_lines(missing) + text


def _trailing_comments(text: str) -> list[str]:
    # The added space lets a comment at the very start match too.
    found = _TRAILING_COMMENT.findall(f" {text}")
    return list(dict.fromkeys(map(str.strip, found)))


def _merge_list(key: str, nodes: Sides[Node]) -> str:
    """The result is a block list if it has items and either side wrote a block list."""
    lists = nodes.map(lambda node: _list_text(node, node.field(key)))
    items = nodes.map(lambda node: keyed_items(node.values.get(key)))
    order = merge_items(key, items)
    written_key = _written_key(lists.ours.head or lists.theirs.head)
    indents = [side.indent for side in (lists.ours, lists.theirs) if side.indent is not None]
    if indents and order:
        return _block_head(written_key, lists) + _block_items(lists, order, max(indents))
    return _flow_list(written_key, lists, order)


def _list_text(node: Node, field: Field | None) -> _ListText:
    if field is None:
        return _ListText("", {}, None)
    items = keyed_items(field.value)
    if not field.items:
        text = _text(node, *field.span)
        written = {key: _as_written(item, text) for key, item in items.items()}
        return _ListText(text, written, None)

    row = field.span.start + 1
    head = _text(node, field.span.start, row)
    texts = {}
    for key, span in zip(items, field.items, strict=True):
        texts[key] = _text(node, row, span.end)
        row = span.end
    first_item = node.lines[field.items[0].start]
    indent = first_item.partition("-")[0]
    return _ListText(head, texts, indent)


def _as_written(item: Value, flow_list: str) -> str:
    """An item of a flow list, with the quotes that it has there."""
    if isinstance(item, str):
        for written in (f'"{item}"', f"'{item}'", item):
            if written in flow_list and _read_flow_list(written) == [item]:
                return written
    return spelling.inline(item)


def _read_flow_list(items: str) -> Value | None:
    return Node("", f"---\nx: [ {items} ]\n---").values.get("x")


def _flow_list(written_key: str, lists: Sides[_ListText], order: list[ItemKey]) -> str:
    heads = lists.map(lambda side: side.head)
    written = lists.theirs.items | lists.ours.items
    inside = ", ".join(written[item] for item in order)
    is_padded = "[ " in heads.ours + heads.theirs
    if order and is_padded:
        inside = f" {inside} "
    return _with_comments(f"{written_key}: [{inside}]\n", heads)


def _block_head(written_key: str, lists: Sides[_ListText]) -> str:
    heads = lists.map(lambda side: side.head)
    both_are_blocks = lists.ours.indent is not None and lists.theirs.indent is not None
    if both_are_blocks and not heads.clashes:
        return heads.changed
    return _with_comments(f"{written_key}:\n", heads)


def _block_items(lists: Sides[_ListText], order: list[ItemKey], indent: str) -> str:
    items = lists.map(lambda side: _indented_items(side, indent))
    return "".join(_merge_item(at(items, item)) for item in order)


def _indented_items(side: _ListText, indent: str) -> dict[ItemKey, str]:
    """A side's items as they would stand in a block list with this indent."""
    if side.indent == indent:
        return side.items
    if side.indent is None:
        return {item: f"{indent}- {text}\n" for item, text in side.items.items()}
    old_indent = re.compile(f"(?m)^{side.indent}(?=.)")
    return {item: old_indent.sub(indent, text) for item, text in side.items.items()}


def _merge_item(texts: Sides[str | None]) -> str:
    kept = texts.changed or texts.ours or texts.theirs or ""
    if texts.clashes:
        return _with_comments(kept, texts.map(_or_empty))
    return kept
