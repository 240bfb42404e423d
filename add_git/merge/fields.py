"""Merging frontmatter key by key, keeping the spelling, comments and order of what it takes."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from add_git.bundle.node import Node
from add_git.frontmatter import spelling
from add_git.frontmatter.reader import Field
from add_git.frontmatter.values import Value
from add_git.merge.conflicts import Conflicts
from add_git.merge.field_values import LAST_WRITER, ItemKey, is_list, keyed_items, merge_items, merge_value
from add_git.threeway import Clash, Sides, at, merge_keys, numbered, surviving_keys

_TRAILING_COMMENT = re.compile(r"""[ \t]+#[^"'\]}\n]*$""", re.M)


class _Name(NamedTuple):
    key: str = ""
    line: str = ""


class _ListText(NamedTuple):
    """A list field in pieces. An item's text includes the comment lines above it."""

    head: str
    items: dict[ItemKey, str]
    indent: str | None
    """None if the list is not a block list."""


def _text(node: Node, start: int, end: int) -> str:
    return "".join(f"{line}\n" for line in node.lines[start:end])


def _pieces(node: Node) -> dict[tuple[_Name, int], str]:
    """The fences, each field and each line between fields, under names that recur in other versions."""
    if not node.body_start:
        return {}
    pieces = [(_Name(line="open"), _text(node, 0, 1))]
    row = 1
    for field in [*node.fields, None]:
        start = field.span.start if field else node.body_start - 1
        for line in node.lines[row:start]:
            pieces.append((_Name(line=line if line.strip() else f"above {field and field.key}"), f"{line}\n"))
        if field:
            pieces.append((_Name(key=field.key.lower()), _text(node, *field.span)))
            row = field.span.end
    pieces.append((_Name(line="close"), _text(node, node.body_start - 1, node.body_start)))
    # Of a repeated key the last one counts, so it is the last that is number 0.
    names = numbered(name for name, _ in reversed(pieces))[::-1]
    return {name: text for name, (_, text) in zip(names, pieces, strict=True)}


def merge_frontmatter(nodes: Sides[Node], conflicts: Conflicts, disputes: Mapping[str, str] | None = None) -> str:
    """`disputes` gives, by key, the reason why a person must decide it however it would merge."""
    pieces = nodes.map(_pieces)
    merged = []
    for name, repeat in surviving_keys(pieces):
        texts = at(pieces, (name, repeat)).map(lambda text: text or "")
        if disputes and name.key in disputes and texts.ours != texts.theirs:
            merged.append(conflicts.mark(texts, disputes[name.key]))
        elif not (name.key and texts.clashes):
            merged.append(texts.changed)
        elif repeat:
            merged.append(conflicts.text(texts, f"`{name.key}` is there twice, and both sides changed it"))
        else:
            merged.append(_merge_field(name.key, nodes, texts, conflicts))
    return "".join(merged)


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
    by_lines = conflicts.attempt(texts) if any(text.count("\n") > 1 for text in texts) else None
    if by_lines is not None and _reads_as(by_lines, key, value):
        return by_lines
    if not values.clashes:
        # One side changed the value, and the other only its spelling or its comment.
        kept = texts.theirs if values.ours == values.base != values.theirs else texts.ours
        return _with_comments(kept, texts)
    if value is not None and _reads_as(
        respelled := f"{texts.ours.partition(':')[0]}: {spelling.inline(value)}\n", key, value
    ):
        return _with_comments(respelled, texts)
    return conflicts.mark(texts, f"both sides changed `{key}`")


def _reads_as(field: str, key: str, value: Value | None) -> bool:
    """With no value to expect, whether it reads at all."""
    reread = Node("", f"---\n{field}---\n")
    return not reread.problem and (value is None or reread.values.get(key) == value)


def _with_comments(text: str, sides: Sides[str]) -> str:
    """Adds to a field the comments that survive on either side and that it lacks."""
    comments = sides.map(lambda side: [*dict.fromkeys(map(str.strip, _TRAILING_COMMENT.findall(f" {side}")))])
    missing = [comment for comment in merge_keys(*comments) if comment not in text]
    if len(missing) == 1 and text.count("\n") == 1 and not re.search("""[#"']""", text):
        return f"{text.rstrip()}  {missing[0]}\n"
    return "".join(f"{comment}\n" for comment in missing) + text


def _list_text(node: Node, field: Field | None) -> _ListText:
    if field is None:
        return _ListText("", {}, None)
    items = keyed_items(field.value)
    if not field.items:
        text = _text(node, *field.span)
        return _ListText(text, {key: _spelling(item, text) for key, item in items.items()}, None)
    starts = [field.span.start + 1, *(span.end for span in field.items)]
    texts = (_text(node, start, end) for start, end in pairwise(starts))
    indent = node.lines[field.items[0].start].partition("-")[0]
    return _ListText(_text(node, field.span.start, starts[0]), dict(zip(items, texts, strict=True)), indent)


def _spelling(item: Value, text: str) -> str:
    """An item of a flow list as it was written."""
    if isinstance(item, str):
        for written in (f'"{item}"', f"'{item}'", item):
            if written in text and Node("", f"---\nx: [ {written} ]\n---").values.get("x") == [item]:
                return written
    return spelling.inline(item)


def _merge_list(key: str, nodes: Sides[Node]) -> str:
    lists = nodes.map(lambda node: _list_text(node, node.field(key)))
    heads = lists.map(lambda side: side.head)
    order = merge_items(key, nodes.map(lambda node: keyed_items(node.values.get(key))))
    name = (heads.ours or heads.theirs).partition(":")[0]
    indents = [side.indent for side in (lists.ours, lists.theirs) if side.indent is not None]
    if not indents or not order:
        items = lists.theirs.items | lists.ours.items
        pad = " " if order and "[ " in heads.ours + heads.theirs else ""
        spelled = (items[item] for item in order if not indents)
        return _with_comments(f"{name}: [{pad}{', '.join(spelled)}{pad}]\n", heads)
    indent = max(indents)
    blocks = lists.map(lambda side: {item: _as_block(text, side.indent, indent) for item, text in side.items.items()})
    lines = [_merge_item(at(blocks, item)) for item in order]
    plain_head = all(side.indent is not None for side in (lists.ours, lists.theirs)) and not heads.clashes
    return (heads.changed if plain_head else _with_comments(f"{name}:\n", heads)) + "".join(lines)


def _merge_item(texts: Sides[str | None]) -> str:
    kept = texts.changed or texts.ours or texts.theirs or ""
    return _with_comments(kept, texts.map(lambda text: text or "")) if texts.clashes else kept


def _as_block(text: str, old_indent: str | None, indent: str) -> str:
    if old_indent is None:
        return f"{indent}- {text}\n"
    return text if old_indent == indent else re.sub(f"(?m)^{old_indent}(?=.)", indent, text)
