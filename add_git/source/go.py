"""The reader of Go: names, functions, tests and what they assert."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from add_git.base.text import decode
from add_git.source import syntax
from add_git.source.reader import Asserts, Function, Names, Source, Test
from add_git.source.weak_assertions import is_weak, is_weak_call

if TYPE_CHECKING:
    from tree_sitter import Node


_FUNCTION = "function_declaration"
_FUNCTIONS = (_FUNCTION, "method_declaration")
_DECLARED = (_FUNCTION, "type_spec", "type_alias", "const_spec", "var_spec")
_CALL = "call_expression"
_TEST = re.compile(r"(?!TestMain$)(?:Test|Fuzz|Example)(?![a-z])\w*")
_HANDLE = re.compile(r"(\w+)\s+\*?testing\.(?:TB|T|F|B)\b")
_EXPECTED_OUTPUT = re.compile(r"(?i)//\s*(?:unordered )?output:")
_FAILS = ("Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow")
_ENDS_THE_RUN = re.compile(r"panic|os\.Exit|log\.(?:Fatal|Panic)\w*")
_LIBRARIES = ("assert", "require")


class GoSource(Source):
    def read_names(self) -> Names:
        declared = [node for node in syntax.walk(self.root, not_into=_FUNCTIONS) if node.type in _DECLARED]
        names = [name for node in declared for name in node.children_by_field_name("name")]
        return Names(frozenset(map(syntax.text, names)))

    def read_functions(self) -> list[Function]:
        return [Function(syntax.field(node, "name"), _receiver(node)) for node, _ in self._definitions()]

    def read_tests(self) -> list[Test]:
        tests = []
        for definition, body in self._definitions():
            if definition.type == _FUNCTION and _TEST.fullmatch(syntax.field(definition, "name")):
                tests.append(self._test(definition, body))
        return tests

    @staticmethod
    def test_id(path: str, test: Test) -> str:
        """Go reports a test under its package's import path, which the file's path does not tell."""
        return test.name

    def read_bodies(self) -> list[tuple[str, Node]]:
        return [(syntax.field(definition, "name"), body) for definition, body in self._definitions()]

    def read_call(self, node: Node) -> str | None:
        if node.type != _CALL:
            return None
        return syntax.field(node, "function").rpartition(".")[2]

    def read_assertion(self, node: Node) -> Asserts:
        if node.type == "comment" and _EXPECTED_OUTPUT.match(syntax.text(node)):
            return Asserts.SOMETHING
        # A value that holds `t` can fail the test from anywhere.
        if node.type == "literal_element" and syntax.text(node) in self._handles:
            return Asserts.SOMETHING
        if node.type != _CALL:
            return Asserts.NOTHING

        callee = syntax.field(node, "function")
        owner, _, name = callee.rpartition(".")
        arguments = syntax.parts(node.child_by_field_name("arguments"))
        is_failure = name in _FAILS and owner.rpartition(".")[2] in self._handles
        if is_failure or _ENDS_THE_RUN.fullmatch(callee):
            return _asserted_by_failure(node)
        operands = [each for each in arguments if syntax.text(each) not in self._handles]
        if owner in _LIBRARIES and operands:
            return _asserted_by_library(name, operands)
        # So can a function of another file that is given `t`, or that is given to `t.Run`.
        is_given_handle = len(operands) < len(arguments)
        if is_given_handle and name not in self._bodies:
            return Asserts.SOMETHING
        if owner in self._handles and name in ("Run", "Fuzz") and not _ends_in_function(arguments):
            return Asserts.SOMETHING
        return Asserts.NOTHING

    @cached_property
    def _handles(self) -> set[str]:
        """The names that the file gives to a `*testing.T`."""
        return set(_HANDLE.findall(decode(self.data)))

    def _definitions(self) -> Iterator[tuple[Node, Node]]:
        for node in self.root.named_children:
            body = node.child_by_field_name("body")
            if node.type in _FUNCTIONS and body is not None:
                yield node, body

    def _test(self, definition: Node, body: Node) -> Test:
        asserts, outside_calls = self.assertions(body)
        return Test(
            name=syntax.field(definition, "name"),
            parents=(),
            line=syntax.line(definition),
            start=definition.start_byte,
            end=definition.end_byte,
            digest=syntax.digest([body]),
            asserts=asserts,
            outside_calls=outside_calls,
        )


def _receiver(definition: Node) -> tuple[str, ...]:
    receiver = definition.child_by_field_name("receiver")
    if receiver is None:
        return ()
    types = [syntax.text(node) for node in syntax.walk(receiver) if node.type == "type_identifier"]
    return tuple(types[:1])


def _ends_in_function(arguments: list[Node]) -> bool:
    return bool(arguments) and arguments[-1].type == "func_literal"


def _asserted_by_failure(call: Node) -> Asserts:
    """A call such as `t.Fatal` asserts that the condition of the `if` round it is false."""
    block = next((node for node in syntax.ancestors(call) if node.type in ("block", "expression_case")), call)
    statement = block.parent
    condition = statement and statement.child_by_field_name("condition")
    if statement is None or condition is None or statement.type != "if_statement":
        return Asserts.SOMETHING
    if not _has_variable(condition):
        return Asserts.CONSTANTS
    is_denied = block == statement.child_by_field_name("consequence")
    if is_weak(syntax.text(condition), is_denied=is_denied) or (is_denied and _is_of_another_type(statement)):
        return Asserts.WEAK
    return Asserts.SOMETHING


def _is_of_another_type(statement: Node) -> bool:
    """As in `if _, ok := value.(T); !ok`."""
    initializer = statement.child_by_field_name("initializer")
    values = syntax.parts(initializer and initializer.child_by_field_name("right"))
    is_type_assertion = [value.type for value in values] == ["type_assertion_expression"]
    return is_type_assertion and syntax.field(statement, "condition") == "!ok"


def _asserted_by_library(name: str, operands: list[Node]) -> Asserts:
    texts = list(map(syntax.text, operands))
    # Each assertion has a twin that ends in `f` and formats its message.
    if is_weak_call(name, texts) or is_weak_call(name.removesuffix("f"), texts):
        return Asserts.WEAK
    if name.startswith("Fail") or any(map(_has_variable, operands)):
        return Asserts.SOMETHING
    return Asserts.CONSTANTS


def _has_variable(expression: Node) -> bool:
    return any(node.type == "identifier" for node in syntax.walk(expression))
