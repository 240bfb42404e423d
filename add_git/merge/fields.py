"""Merging frontmatter key by key, keeping the spelling, comments and order of what it takes."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple, TypeVar

from add_git.base.text import joined_lines
from add_git.base.threeway import Clash, Sides, at, merge_keys, numbered, surviving_keys
from add_git.bundle.frontmatter import Field
from add_git.bundle.node import Node, Stamp
from add_git.bundle.schema import EDGE_KEYS
from add_git.bundle.values import Value, Values, as_list, as_map, inline
from add_git.merge.conflicts import Conflicts
from add_git.merge.log import Entry, entry

K = TypeVar("K", bound=Hashable)
_ItemKey = tuple[str, int]

_LAST_WRITER = ("test_cmd", "generated")
"""If both sides changed one of these keys, theirs is taken."""

_EDGE_LISTS = frozenset(EDGE_KEYS) - {"milestone", "task"}
_LIST_KEYS = _EDGE_LISTS | {"scope", "rails", "gives", "sensitive_paths", "relations", "tags", "verified"}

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
    items: dict[_ItemKey, str]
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


# How values merge. A node's text and its row in graph.json both follow these rules.


def merge_value(key: str, sides: Sides[Value | None]) -> Value | None:
    """None stands for an absent key. Raises Clash."""
    if not sides.clashes:
        return sides.changed
    if key in _LAST_WRITER:
        return sides.theirs
    if _is_list(key, sides):
        return _merge_list_value(key, sides.map(_keyed_items))
    if isinstance(sides.ours, dict) and isinstance(sides.theirs, dict):
        return _merge_map(sides.map(as_map))
    raise Clash


def _is_list(key: str, sides: Sides[Value | None]) -> bool:
    if key in _LIST_KEYS:
        return True
    return isinstance(sides.ours, list | None) and isinstance(sides.theirs, list | None)


def _merge_map(maps: Sides[Values]) -> Values:
    merged = {}
    for name in surviving_keys(maps):
        # The rules for single keys hold only at the top level, so the name is not passed on.
        value = merge_value("", at(maps, name))
        if value is not None:
            merged[name] = value
    return merged


def _merge_list_value(key: str, items: Sides[dict[_ItemKey, Value]]) -> list[Value]:
    if key != "verified" and _both_rewrote_a_map(items):
        raise Clash
    all_items = items.theirs | items.ours
    return [all_items[item] for item in _merge_items(key, items)]


def _both_rewrote_a_map(items: Sides[dict[_ItemKey, Value]]) -> bool:
    """Keeping both results, as for plain items, would turn one entry into two."""
    base, ours, theirs = items.map(_keys_of_maps)
    removed_by_both = base - ours - theirs
    added_by_us = ours - base - theirs
    added_by_them = theirs - base - ours
    return all((removed_by_both, added_by_us, added_by_them))


def _keys_of_maps(items: dict[_ItemKey, Value]) -> set[_ItemKey]:
    return {key for key, item in items.items() if isinstance(item, dict)}


def _keyed_items(value: Value | None) -> dict[_ItemKey, Value]:
    """A list's items, under keys that equal items have in every version."""
    items = as_list(value)
    keys = numbered(map(_item_name, items))
    return dict(zip(keys, items, strict=True))


def _item_name(item: Value) -> str:
    if isinstance(item, dict):
        return repr(sorted(item.items()))
    return repr(item)


def _merge_items(key: str, items: Sides[dict[_ItemKey, Value]]) -> list[_ItemKey]:
    """The keys of the merged list's items, in order."""
    keys = items.map(list)
    if key != "verified":
        return merge_keys(*keys)
    stamps = items.ours | items.theirs
    return merge_keys(*keys, join=in_time_order(lambda item: _log_entry(stamps[item])))


def _log_entry(item: Value) -> Entry:
    """A stamp that log.md does not list gets an entry with no text."""
    stamp = Stamp(as_map(item))
    return entry(stamp) or Entry(stamp.date, "")


def in_time_order(entry_of: Callable[[K], Entry]) -> Callable[[list[K], list[K]], list[K]]:
    """Interleaves two sides' new stamps by day, with the same result whichever side is ours.

    Only a stamp's day and log line decide, so log.md merges to the same order as its node.
    """

    def rank(stamps: list[K]) -> tuple[str, list[str], str]:
        entries = [entry_of(stamp) for stamp in stamps]
        log_lines = [text for _, text in entries if text]
        return entries[0].day, log_lines, repr(stamps)

    def by_day(stamps: list[K]) -> list[list[K]]:
        days = groupby(stamps, key=lambda stamp: entry_of(stamp).day)
        return [list(same_day) for _, same_day in days]

    def join(ours: list[K], theirs: list[K]) -> list[K]:
        if not ours or not theirs:
            return ours + theirs
        # Few merges get here, so the merge driver does not import this at start-up.
        import heapq

        joined = []
        for same_day in heapq.merge(by_day(ours), by_day(theirs), key=rank):
            joined.extend(same_day)
        return joined

    return join


# How the text of a field merges.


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
        if key in _LAST_WRITER:
            return texts.theirs
        if _is_list(key, values):
            return _with_comments(_merge_list(key, nodes), texts)

    by_lines = _merge_by_lines(texts, conflicts)
    if by_lines is not None and _reads_as(by_lines, key, value):
        return by_lines
    if not values.clashes:
        return _with_comments(_text_of_changed_value(values, texts), texts)
    if value is not None:
        rewritten = f"{_written_key(texts.ours)}: {inline(value)}\n"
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
    items = nodes.map(lambda node: _keyed_items(node.values.get(key)))
    order = _merge_items(key, items)
    written_key = _written_key(lists.ours.head or lists.theirs.head)
    indents = [side.indent for side in (lists.ours, lists.theirs) if side.indent is not None]
    if indents and order:
        return _block_head(written_key, lists) + _block_items(lists, order, max(indents))
    return _flow_list(written_key, lists, order)


def _list_text(node: Node, field: Field | None) -> _ListText:
    if field is None:
        return _ListText("", {}, None)
    items = _keyed_items(field.value)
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
    return inline(item)


def _read_flow_list(items: str) -> Value | None:
    return Node("", f"---\nx: [ {items} ]\n---").values.get("x")


def _flow_list(written_key: str, lists: Sides[_ListText], order: list[_ItemKey]) -> str:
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


def _block_items(lists: Sides[_ListText], order: list[_ItemKey], indent: str) -> str:
    items = lists.map(lambda side: _indented_items(side, indent))
    return "".join(_merge_item(at(items, item)) for item in order)


def _indented_items(side: _ListText, indent: str) -> dict[_ItemKey, str]:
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
