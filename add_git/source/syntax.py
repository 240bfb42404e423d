"""Parsing with tree-sitter, and walking its trees. No walk recurses, since source can nest to any depth."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from add_git.base.errors import Failure
from add_git.base.text import decode

if TYPE_CHECKING:
    from tree_sitter import Node, Parser


COMMENTS = ("comment", "line_comment", "block_comment")
# A formatter adds, removes and exchanges these.
_LAYOUT = frozenset({*COMMENTS, "line_continuation", "string_end", ",", ";", "(", ")", '"', "'"})


class Grammar(NamedTuple):
    module: str
    function: str = "language"


def parse(grammar: Grammar, data: bytes) -> Node:
    return _parser(grammar).parse(data).root_node


@cache
def _parser(grammar: Grammar) -> Parser:
    # Most commands parse nothing, so these are imported only here.
    try:
        from tree_sitter import Language, Parser

        language = getattr(import_module(grammar.module), grammar.function)
    except ImportError as error:
        raise Failure(f"{error.name} cannot be imported", "install add-git again, with its dependencies") from None
    return Parser(Language(language()))


def text(node: Node | None) -> str:
    if node is None:
        return ""
    return decode(node.text or b"")


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    if node is None:
        return []
    return [child for child in node.named_children if child.type not in COMMENTS]


def has_child(node: Node, kind: str) -> bool:
    return any(child.type == kind for child in node.children)


def ancestors(node: Node) -> Iterator[Node]:
    """The nearest first."""
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def walk(node: Node, not_into: Collection[str] = ()) -> Iterator[Node]:
    """The node and the named nodes below it, in the order of the source."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        yield current
        if current.type not in not_into:
            waiting += reversed(current.named_children)


def digest(nodes: list[Node]) -> str:
    """It stays the same when only comments, spacing, quotes, brackets or line ends change."""
    found = hashlib.sha256()
    waiting = [(node, 0) for node in reversed(nodes)]
    while waiting:
        node, depth = waiting.pop()
        if node.type in _LAYOUT:
            continue
        if node.type != "parenthesized_expression":
            found.update(b"%d %s\0" % (depth, _token(node)))
            depth += 1
        waiting += [(child, depth) for child in reversed(node.children)]
    return found.hexdigest()[:16]


def _token(node: Node) -> bytes:
    # The text of a Python string has children only for its escapes.
    if node.child_count and node.type != "string_content":
        return node.type.encode()
    written = node.text or b""
    if node.type == "string_start":
        return written.rstrip(b"'\"").lower()
    return written.replace(b"\r\n", b"\n")
