"""A JavaScript or TypeScript file: its functions and its tests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from add_git.code import syntax
from add_git.code.facts import Asserts, Function, Links, Names, Test
from add_git.code.script import script_links, script_names, script_tests
from add_git.code.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = (
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "generator_function",
    "arrow_function",
    "method_definition",
)
_SCOPES = (*_FUNCTIONS, "class", "class_declaration", "abstract_class_declaration")
# A function without a name is known by what it is assigned to.
_NAME_FIELD = {
    "variable_declarator": "name",
    "public_field_definition": "name",
    "field_definition": "property",
    "pair": "key",
    "assignment_expression": "left",
}
_TYPE_STAR = re.compile(rb"(?<=\bexport )type(?= \*)")


class ScriptSource(Source):
    empty_body = b"{}"
    no_test = b"void 0"

    def read_links(self) -> Links:
        return script_links.read(self)

    def read_names(self) -> Names:
        return script_names.read(self.root)

    def read_functions(self) -> list[Function]:
        """A callback inside another function is only a part of that one."""
        definitions = self._definitions()
        return [self._function(node, body) for node, body in definitions if _name(node) or not _is_nested(node)]

    def read_tests(self) -> list[Test]:
        tests = []
        for node in syntax.walk(self.root):
            title = script_tests.test_title(node)
            if title is not None:
                tests.append(self._test(node, title))
        return tests

    def read_bodies(self) -> list[tuple[str, Node]]:
        return [(_name(definition), body) for definition, body in self._definitions()]

    def read_call(self, node: Node) -> str | None:
        if node.type != script_tests.CALL:
            return None
        return script_tests.callee(node).rpartition(".")[2]

    def read_assertion(self, node: Node) -> Asserts:
        return script_tests.assertion(node)

    def _definitions(self) -> Iterator[tuple[Node, Node]]:
        for node in syntax.walk(self.root):
            body = node.child_by_field_name("body")
            if node.type in _FUNCTIONS and body is not None:
                yield node, body

    def _test(self, call: Node, title: str) -> Test:
        after_title = script_tests.arguments(call)[1:]
        functions = [node for node in after_title if node.type in _FUNCTIONS]
        bodies = [node.child_by_field_name("body") or node for node in functions]
        # The body may be given by name, as in `it("adds", checkSum)`.
        by_name = [syntax.text(node) for node in after_title if node.type == "identifier"]
        asserts, outside_calls = self.assertions(call.child_by_field_name("arguments"), by_name)
        return Test(
            name=title,
            parents=script_tests.group_titles(call),
            line=syntax.line(call),
            start=call.start_byte,
            end=call.end_byte,
            digest=syntax.digest(bodies or after_title),
            asserts=asserts,
            outside_calls=outside_calls,
            is_todo=script_tests.callee(call).endswith(".todo"),
        )

    def _function(self, definition: Node, body: Node) -> Function:
        parents = [_name(node) for node in syntax.ancestors(definition) if node.type in _SCOPES]
        return Function(
            name=_name(definition),
            parents=tuple(filter(None, reversed(parents))),
            line=syntax.line(definition),
            last_line=syntax.last_line(definition),
            start=body.start_byte,
            end=body.end_byte,
            empty_body=self._empty_body(definition, body),
            digest=syntax.digest([body]),
            is_nested=_is_nested(definition),
            is_empty=body.type == "statement_block" and all(map(_calls_super, syntax.parts(body))),
        )

    def _empty_body(self, definition: Node, body: Node) -> bytes:
        """A constructor must still call `super`, and neither it nor a setter may return a value."""
        if _name(definition) == "constructor" or syntax.has_child(definition, "set"):
            kept = [statement.text or b"" for statement in syntax.parts(body) if _calls_super(statement)]
            return b"{" + b"".join(kept) + b"}"
        return self.empty_body


class TypeScriptSource(ScriptSource):
    # This satisfies any return type, so a runner that checks types still loads the file.
    empty_body = b"{ return undefined as never; }"

    @cached_property
    def root(self) -> Node:
        """The grammar does not know `export type * from`. Spaces in the word's place keep every offset."""
        return syntax.parse(self.grammar, _TYPE_STAR.sub(b"    ", self.data))


def _name(definition: Node) -> str:
    own = syntax.field(definition, "name")
    parent = definition.parent
    if own or parent is None or parent.type not in _NAME_FIELD:
        return own
    return syntax.field(parent, _NAME_FIELD[parent.type]).rpartition(".")[2]


def _is_nested(definition: Node) -> bool:
    return any(node.type in _FUNCTIONS for node in syntax.ancestors(definition))


def _calls_super(statement: Node) -> bool:
    return syntax.text(statement).startswith("super(")
