"""Reading two versions of a source file into statements, and finding those that changed.

Statements are compared by their tokens, so layout and comments change nothing. Lines count from 1.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from add_git.source import syntax
from add_git.source.fault_table import Patterns, Row

if TYPE_CHECKING:
    from tree_sitter import Node

# The grammars agree on these names.
PARENTHESES = "parenthesized_expression"
_ATTRIBUTE = "attribute_item"
ARGUMENTS = ("arguments", "argument_list")
MEMBERS = ("attribute", "member_expression", "selector_expression", "field_expression")

# A formatter adds, removes and exchanges these.
_LAYOUT = {*syntax.COMMENTS, "line_continuation", "string_end", "empty_statement", ",", ";", '"', "'", "\n"}
_OPTIONAL_BRACKETS = (PARENTHESES, "formal_parameters", "import_from_statement")


# Reading a file into statements.


class CodeFunction(NamedTuple):
    node: Node
    body: Node
    names: tuple[str, ...]
    """Those of the classes and functions around it, then its own, which may be empty."""
    depth: int
    is_spared: bool

    @property
    def name(self) -> str:
        own = self.names[-1] or f"the function at line {syntax.line(self.node)}"
        return ".".join([*filter(None, self.names[:-1]), own])


class _Place(NamedTuple):
    """What a node lies in."""

    statement: Statement
    names: tuple[str, ...] = ()
    function: CodeFunction | None = None
    returning: Node | None = None
    """The function or closure that a `return` here leaves."""
    is_spared: bool = False


class Part(NamedTuple):
    node: Node
    parent: Node
    place: _Place


@dataclass(eq=False)
class Statement:
    """Of an `if`, a loop or a function, only the head: the statements within are others."""

    node: Node
    names: tuple[str, ...] = ()
    depth: int = 0
    is_idle: bool = False
    tokens: list[bytes] = field(default_factory=list)
    tokens_by_line: dict[int, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    parts: list[Part] = field(default_factory=list)
    """The nodes that may get a fault, the outermost first."""

    @property
    def key(self) -> bytes:
        return b"\0".join(self.tokens)


class Code:
    """The statements and functions of one version of a file, in the order of the source."""

    def __init__(self, row: Row, data: bytes, root: Node, untouched: set[bytes | None]) -> None:
        self.row = row
        self.data = data
        self.functions: list[CodeFunction] = []
        self._statements: list[Statement] = []
        if not self._is_in(row.not_code, root):
            place = _Place(Statement(root), is_spared=self._is_in(row.spared, root))
            self._read([part for part in self._children(root, place) if part.node.text not in untouched])
        self.statements = [statement for statement in self._statements if statement.tokens]
        self._starts = [statement.node.start_byte for statement in self.statements]

    def within(self, node: Node) -> list[Statement]:
        return self.statements[bisect_left(self._starts, node.start_byte) : bisect_left(self._starts, node.end_byte)]

    def matches(self, pattern: str, node: Node) -> bool:
        return _compiled(pattern).match(self.data, node.start_byte, node.end_byte) is not None

    def _is_in(self, patterns: Patterns, node: Node) -> bool:
        return node.type in patterns and self.matches(patterns[node.type], node)

    def _read(self, parts: list[Part]) -> None:
        waiting = parts[::-1]
        while waiting:
            node, parent, place = waiting.pop()
            if node.is_named:
                place = self._enter(node, parent, place)
            # The text of a Python string has children only for its escapes.
            if node.child_count and node.type != "string_content":
                waiting += reversed(self._children(node, place))
            else:
                self._add_token(node, parent, place.statement)

    def _children(self, node: Node, place: _Place) -> list[Part]:
        """Those that are code. What holds for an attribute in Rust holds for the item after it."""
        parts: list[Part] = []
        is_code = True
        own_place = place
        for child in node.children:
            if child.type in _LAYOUT:
                continue
            is_code = is_code and not self._is_in(self.row.not_code, child)
            if self._is_in(self.row.spared, child):
                own_place = place._replace(is_spared=True)
            if is_code:
                parts.append(Part(child, node, own_place))
            elif parts and child.type == "type" and parts[-1].node.type in (":", "->"):
                parts.pop()
            if child.type != _ATTRIBUTE:
                is_code = True
                own_place = place
        return parts

    def _enter(self, node: Node, parent: Node, place: _Place) -> _Place:
        """Takes note of a named node, and gives the place of its children."""
        row = self.row
        if not place.is_spared and self._is_spared(node, parent):
            place = place._replace(is_spared=True)
        if node.type in row.classes:
            place = place._replace(names=(*place.names, _type_name(syntax.field(node, row.classes[node.type]))))
        if node.type in row.functions or node.type in row.closures:
            place = self._enter_function(node, parent, place._replace(returning=node))

        is_body = place.function is not None and node == place.function.body
        is_statement = parent.type in row.blocks or node.type in row.clauses or is_body
        if is_statement and node.type not in row.blocks:
            is_idle = self.matches(row.idle, node)
            statement = Statement(node, place.names, place.statement.depth + 1, is_idle)
            self._statements.append(statement)
            place = place._replace(statement=statement, is_spared=place.is_spared or is_idle)

        if node.type in row.operations:
            # This tells `(a + b) * c` from `a + b * c`, whose parentheses are not kept.
            place.statement.tokens.append(b"")
        if not place.is_spared:
            place.statement.parts.append(Part(node, parent, place))
        return place

    def _enter_function(self, node: Node, parent: Node, place: _Place) -> _Place:
        name = syntax.field(node, "name")
        if not name and parent.type in self.row.named:
            name = syntax.field(parent, self.row.named[parent.type]).rpartition(".")[2]
        body = node.child_by_field_name("body")
        # A callback within another function is only a part of that one.
        is_callback = not name and place.function is not None
        if body is None or is_callback or node.type in self.row.closures:
            return place
        receivers = syntax.parts(node.child_by_field_name("receiver"))
        names = (*place.names, *(_type_name(syntax.field(each, "type")) for each in receivers), name)
        function = CodeFunction(node, body, names, place.statement.depth, place.is_spared)
        self.functions.append(function)
        return place._replace(names=names, function=function)

    def _is_spared(self, node: Node, parent: Node) -> bool:
        row = self.row
        if parent.type in row.calls and node.type in (*ARGUMENTS, "token_tree"):
            return re.fullmatch(row.spared_arguments, called_name(parent)) is not None
        if parent.type in row.named and node == parent.child_by_field_name(row.named[parent.type]):
            return True
        tested = None
        if node.type in row.conditionals:
            tested = condition_of(node)
        elif node.type in row.operations:
            tested = node.named_child(0)
        if tested is None:
            return False
        # Only its start is searched, since a long chain of operations would be searched once for each link.
        end = min(tested.end_byte, tested.start_byte + 500)
        return _compiled(row.platform).search(self.data, tested.start_byte, end) is not None

    def _add_token(self, node: Node, parent: Node, statement: Statement) -> None:
        token = self.data[node.start_byte : node.end_byte].replace(b"\r\n", b"\n")
        if node.type == "string_start":
            token = token.rstrip(b"'\"").lower() + b'"'
        is_bracket = node.type in ("(", ")", "{", "}")
        if not token or (is_bracket and parent.type in self.row.blocks):
            return
        if not (is_bracket and parent.type in _OPTIONAL_BRACKETS):
            statement.tokens.append(token)
        for line, piece in enumerate(token.split(b"\n"), syntax.line(node)):
            statement.tokens_by_line[line].append(piece)


@cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode(), re.DOTALL)


def _type_name(written: str) -> str:
    """`Stack`, of `*Stack[T]` or `Stack<T>`."""
    return re.split(r"[<\[]", written)[0].lstrip("*&")


def code_parts(node: Node | None) -> list[Node]:
    return [part for part in syntax.parts(node) if part.type not in _LAYOUT]


def callee_of(call: Node) -> Node:
    """The last part of what is called: `c` in `a.b.c()`."""
    callee = call.named_children[0]
    while callee.type in (*MEMBERS, "scoped_identifier"):
        callee = callee.named_children[-1]
    return callee


def called_name(call: Node) -> str:
    return syntax.text(callee_of(call))


def condition_of(node: Node) -> Node | None:
    # Python's grammar gives these two no fields.
    if node.type == "conditional_expression":
        return code_parts(node)[1]
    if node.type == "if_clause":
        return code_parts(node)[0]
    return node.child_by_field_name("condition")


# Finding what changed. Nothing here takes more than linear time, which a diff of lines can.


def untouched_statements(old: Node, new: Node) -> set[bytes | None]:
    """The top-level statements that both versions have, to the byte. Most of a file need not be read."""
    before = Counter(child.text for child in old.children)
    after = Counter(child.text for child in new.children)
    return {text for text, count in after.items() if before[text] == count}


def changed_statements(old: Code, new: Code) -> Iterator[tuple[Statement, set[int]]]:
    """Each with those of its lines that are new."""
    removed, added = _unpaired(old.statements, new.statements)
    old_lines = Counter((each.names, *tokens) for each in removed for tokens in each.tokens_by_line.values())
    for statement in added:
        lines = set()
        for line, tokens in statement.tokens_by_line.items():
            key = (statement.names, *tokens)
            if old_lines[key]:
                old_lines[key] -= 1
            elif b"".join(tokens).strip(b"()[]{} \t"):
                lines.add(line)
        yield statement, lines


def _unpaired(old: list[Statement], new: list[Statement]) -> tuple[list[Statement], list[Statement]]:
    """The statements that the other version lacks. Of several equal ones, those in the same setting pair first."""
    settings = _settings(old) | _settings(new)
    for ways in zip(*settings.values(), strict=True):
        setting = dict(zip(settings, ways, strict=True))
        waiting = defaultdict(list)
        for statement in reversed(old):
            waiting[setting[statement]].append(statement)
        paired = set()
        for statement in new:
            if waiting[setting[statement]]:
                paired |= {statement, waiting[setting[statement]].pop()}
        old = [statement for statement in old if statement not in paired]
        new = [statement for statement in new if statement not in paired]
    return old, new


def _settings(statements: list[Statement]) -> dict[Statement, Sequence[Hashable]]:
    """For each, the ways to know it again, the surest first. The last finds one that moved to another function."""
    keys = [b"", *(statement.key for statement in statements), b""]
    settings: dict[Statement, Sequence[Hashable]] = {}
    for statement, previous, key, following in zip(statements, keys, keys[1:], keys[2:], strict=False):
        own = (statement.names, key)
        settings[statement] = [(previous, own, following), (previous, own), (own, following), own, key]
    return settings


def changed_functions(old: Code, new: Code) -> list[CodeFunction]:
    unchanged = {_identity(old, function) for function in old.functions}
    return [each for each in new.functions if not each.is_spared and _identity(new, each) not in unchanged]


def _identity(code: Code, function: CodeFunction) -> Hashable:
    statements = code.within(function.body)
    return function.names, *((statement.depth - function.depth, statement.key) for statement in statements)


def syntax_by_line(code: Code) -> dict[int, str]:
    by_line = {syntax.line(function.node): repr(_identity(code, function)) for function in code.functions}
    return {**by_line, 0: repr([statement.key for statement in code.statements])}
