"""How Jest, Vitest, Mocha and `node --test` write tests and assertions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from add_git.code import syntax
from add_git.code.facts import Asserts
from add_git.code.script.script_links import literal

if TYPE_CHECKING:
    from tree_sitter import Node

CALL = "call_expression"

_TEST = re.compile(r"[xf]?(?:it|test|specify)(?:\.(?!describe|step|extend|use|before|after)\w+)*|t\.test")
_GROUP = re.compile(r"(?:[xf]?describe|context|suite|test\.describe)(?:\.\w+)*")
_COMPARING_CALL = re.compile(r"(?:expect|assert)(?:\.(?!fail|unreachable)\w+)*")
_ASSERTING_CALL = re.compile(
    r"(?:^|\.)(?:assert|expect|(?:get|find)(?:All)?By[A-Z])"
    r"|(?:^|\.)(?:fail|ok|throws|rejects|equal|(?:not|deep|strict)\w*Equal)$|^t\.(?!test|log)\w+$"
)
_VARIABLES = ("identifier", "shorthand_property_identifier", "this")


def callee(call: Node) -> str:
    """The dotted name that is called. For `it.each(rows)(…)` that is `it.each`."""
    names = []
    node: Node | None = call
    while node is not None and node.type in (CALL, "member_expression"):
        if node.type == CALL:
            node = node.child_by_field_name("function")
        else:
            names.append(syntax.field(node, "property"))
            node = node.child_by_field_name("object")
    if node is not None and node.type == "identifier":
        names.append(syntax.text(node))
    else:
        names.append("")
    return ".".join(reversed(names))


def arguments(call: Node) -> list[Node]:
    return syntax.parts(call.child_by_field_name("arguments"))


def test_title(node: Node) -> str | None:
    """None if the node is no test, or if its title is computed."""
    if node.type != CALL or not _TEST.fullmatch(callee(node)):
        return None
    return literal(next(iter(arguments(node)), None))


def group_titles(test: Node) -> tuple[str, ...]:
    """A title that is computed is given as it is written."""
    titles = []
    for node in syntax.ancestors(test):
        is_group = node.type == CALL and (_GROUP.fullmatch(callee(node)) or _TEST.fullmatch(callee(node)))
        if is_group and arguments(node):
            title = arguments(node)[0]
            titles.append(literal(title) or syntax.text(title))
    return tuple(reversed(titles))


def assertion(node: Node) -> Asserts:
    if node.type == "throw_statement":
        return Asserts.SOMETHING
    if node.type == "property_identifier" and node.text == b"should":
        return Asserts.SOMETHING
    if node.type != CALL:
        return Asserts.NOTHING
    name = callee(node)
    if not _ASSERTING_CALL.search(name):
        return Asserts.NOTHING
    # The one variable is `expect` or `assert` itself.
    variables = sum(part.type in _VARIABLES for part in syntax.walk(node))
    if variables == 1 and _COMPARING_CALL.fullmatch(name):
        return Asserts.CONSTANTS
    return Asserts.SOMETHING
