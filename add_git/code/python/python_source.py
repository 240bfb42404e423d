"""A Python file: its functions, its tests and what they assert."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from add_git.code import syntax
from add_git.code.facts import Asserts, Function, Links, Names, Test
from add_git.code.python import python_links, python_names
from add_git.code.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTION = "function_definition"
_SCOPES = (_FUNCTION, "class_definition")
_ASSERTING_CALL = re.compile(r"_?assert|(?:raises|warns|deprecated_call|fail|expect|check_call|check_output)$")
_COMPARISON = re.compile(r"assert(?:True|False|(?:Not)?(?:Equal|In)|Is(?:Not)?(?:None)?|(?:Greater|Less)(?:Equal)?)")
_DOES_NOTHING = ("pass", "...", "return", "return None")


class PythonSource(Source):
    no_test = b"pass"

    def read_links(self) -> Links:
        return python_links.read(self)

    def read_names(self) -> Names:
        return python_names.read(self.root)

    def read_functions(self) -> list[Function]:
        return [_function(definition, body) for definition, body in self._definitions()]

    def read_tests(self) -> list[Test]:
        tests = []
        for definition, body in self._definitions():
            if syntax.field(definition, "name").startswith("test") and not _is_nested(definition):
                tests.append(self._test(definition, body))
        return tests

    def _test(self, definition: Node, body: Node) -> Test:
        whole = definition
        if definition.parent and definition.parent.type == "decorated_definition":
            whole = definition.parent
        asserts, outside_calls = self.assertions(body)
        return Test(
            name=syntax.field(definition, "name"),
            parents=_parents(definition),
            line=syntax.line(definition),
            start=whole.start_byte,
            end=whole.end_byte,
            digest=syntax.digest(_statements(body)),
            asserts=asserts,
            outside_calls=outside_calls,
        )

    def read_bodies(self) -> list[tuple[str, Node]]:
        return [(syntax.field(definition, "name"), body) for definition, body in self._definitions()]

    def read_call(self, node: Node) -> str | None:
        if node.type != "call":
            return None
        callee = node.child_by_field_name("function")
        if callee is None or callee.type == "identifier":
            return syntax.text(callee)
        return syntax.field(callee, "attribute")

    def read_assertion(self, node: Node) -> Asserts:
        if node.type == "raise_statement":
            return Asserts.SOMETHING
        if node.type == "assert_statement":
            return _asserted(syntax.parts(node)[:1])
        name = self.read_call(node) or ""
        if _COMPARISON.fullmatch(name):
            return _asserted(syntax.parts(node.child_by_field_name("arguments")))
        if _ASSERTING_CALL.match(name):
            return Asserts.SOMETHING
        return Asserts.NOTHING

    def _definitions(self) -> Iterator[tuple[Node, Node]]:
        for node in syntax.walk(self.root, not_into=("expression_statement",)):
            body = node.child_by_field_name("body")
            if node.type == _FUNCTION and body is not None:
                yield node, body


def _asserted(operands: list[Node]) -> Asserts:
    # `assert False` marks a line that the test must not reach.
    if [syntax.text(operand) for operand in operands] in (["False"], ["0"]):
        return Asserts.SOMETHING
    if any(node.type == "identifier" for operand in operands for node in syntax.walk(operand)):
        return Asserts.SOMETHING
    return Asserts.CONSTANTS


def _function(definition: Node, body: Node) -> Function:
    statements = _statements(body)
    return Function(
        name=syntax.field(definition, "name"),
        parents=_parents(definition),
        line=syntax.line(definition),
        last_line=syntax.last_line(definition),
        start=body.start_byte,
        end=body.end_byte,
        empty_body=_empty_body(body),
        digest=syntax.digest(statements),
        is_nested=_is_nested(definition),
        is_empty=all(_is_stub(syntax.text(statement)) for statement in statements),
    )


def _empty_body(body: Node) -> bytes:
    """A generator stays one."""
    if any(node.type == "yield" for node in syntax.walk(body, not_into=_SCOPES)):
        return b"return; yield"
    return b"return None"


def _statements(body: Node) -> list[Node]:
    """Without the docstring."""
    statements = syntax.parts(body)
    if statements and statements[0].type == "expression_statement" and syntax.has_child(statements[0], "string"):
        return statements[1:]
    return statements


def _parents(definition: Node) -> tuple[str, ...]:
    names = [syntax.field(node, "name") for node in syntax.ancestors(definition) if node.type in _SCOPES]
    return tuple(reversed(names))


def _is_nested(definition: Node) -> bool:
    return any(node.type == _FUNCTION for node in syntax.ancestors(definition))


def _is_stub(statement: str) -> bool:
    """No test is expected to call an abstract method."""
    return statement in _DOES_NOTHING or statement.partition("(")[0] == "raise NotImplementedError"
