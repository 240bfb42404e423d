"""The reader of Rust: names, functions, tests and what they assert, and the parts of a file that only tests have."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from add_git.source import syntax
from add_git.source.reader import Asserts, Function, Names, Source, Test
from add_git.source.weak_assertions import is_weak_call, split

if TYPE_CHECKING:
    from tree_sitter import Node


_FUNCTION = "function_item"
_MODULE = "mod_item"
_SCOPES = (_MODULE, "impl_item", "trait_item")
_DECLARED = ("struct_item", "enum_item", "type_item", "trait_item", "const_item", "static_item", _FUNCTION, _MODULE)
_ATTRIBUTE = "attribute_item"
# Attributes are matched without their spaces.
_TEST = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b")
_ONLY_IN_TESTS = re.compile(r"#!?\[cfg\((?:test|all\((?:[^()]*,)?test(?:,.*)?\))\)\]")
_ASSERTING_ATTRIBUTE = re.compile(r"#\[(?:should_panic|test_case|quickcheck)")
_COMPARING_MACRO = re.compile(r"(?:debug_|prop_)?assert(?:_eq|_ne)?")
_PLAIN_MACRO = re.compile(r"vec|dbg|format|e?print(?:ln)?|write(?:ln)?|concat|env|include_(?:str|bytes)|matches")
_MATCHES_ANY_VALUE = re.compile(r"matches!\(.*,\s*(?:Some|Ok)\((?:_|\.\.)\)\s*\)", re.DOTALL)
_UNWRAPS = ("unwrap", "expect")
_ASSERTING_CALL = re.compile(r"assert|(?:unwrap|expect)_err$|expect_|compile_fail$")


class _Item(NamedTuple):
    node: Node
    attributes: list[str]
    start: int
    """Of its first attribute or doc comment."""
    parents: tuple[str, ...]
    is_for_tests: bool
    """By its own attributes, or by those of an item round it."""


class RustSource(Source):
    def read_names(self) -> Names:
        declared = [item for item in self._items if item.node.type in _DECLARED and not item.is_for_tests]
        return Names(frozenset(syntax.field(item.node, "name") for item in declared))

    def read_functions(self) -> list[Function]:
        functions = [item for item, _ in self._definitions() if not item.is_for_tests]
        return [Function(syntax.field(item.node, "name"), item.parents) for item in functions]

    def read_tests(self) -> list[Test]:
        return [self._test(item, body) for item, body in self._definitions() if any(map(_TEST.match, item.attributes))]

    @staticmethod
    def test_id(path: str, test: Test) -> str:
        """As Cargo reports it, from the root of the crate."""
        _, source_folder, inside = f"/{path}".removesuffix(".rs").rpartition("/src/")
        modules = []
        if source_folder and not inside.startswith("bin/") and inside not in ("lib", "main"):
            modules = inside.removesuffix("/mod").split("/")
        return "::".join([*modules, *test.parents, test.name])

    def read_bodies(self) -> list[tuple[str, Node]]:
        """In a file with a module of tests, the other functions are the code under test."""
        definitions = list(self._definitions())
        if any(item.node.type == _MODULE and item.is_for_tests for item in self._items):
            definitions = [(item, body) for item, body in definitions if item.is_for_tests]
        return [(syntax.field(item.node, "name"), body) for item, body in definitions]

    def read_call(self, node: Node) -> str | None:
        if node.type == "call_expression":
            return _last_name(node.child_by_field_name("function"))
        # A macro's arguments are only tokens.
        following = node.next_sibling
        if node.type == "identifier" and following is not None and following.type == "token_tree":
            return syntax.text(node)
        return None

    def read_assertion(self, node: Node) -> Asserts:
        if node.type == "macro_invocation":
            return _asserted_by_macro(node)
        name = self.read_call(node) or ""
        if _ASSERTING_CALL.match(name):
            return Asserts.SOMETHING
        if name in _UNWRAPS or node.type == "try_expression":
            return Asserts.WEAK
        # A test that returns a `Result` fails with this.
        if name == "Err":
            return Asserts.SOMETHING
        return Asserts.NOTHING

    def is_module_for_tests(self, name: str) -> bool | None:
        """Whether the file declares `mod name;` only for tests. None if it does not declare it."""
        modules = [item for item in self._items if item.node.type == _MODULE and syntax.has_child(item.node, ";")]
        declarations = [item for item in modules if syntax.field(item.node, "name") == name]
        if not declarations:
            return None
        return all(item.is_for_tests for item in declarations)

    # Tests that lie in the file that they test.

    @cached_property
    def inline_tests(self) -> list[bytes]:
        return [self.data[item.start : item.node.end_byte] for item in self._test_parts]

    def with_tests_of(self, other: Source | None) -> bytes:
        """A test goes to the end of the module that held it. It is left out if this file has no such module."""
        edits = [(item.start, item.node.end_byte, b"") for item in self._test_parts]
        if isinstance(other, RustSource):
            for item, text in zip(other._test_parts, other.inline_tests, strict=True):
                end = self._ends.get(item.parents)
                if end is not None:
                    edits.append((end, end, b"\n%s\n" % text))
        pieces = []
        position = 0
        for start, end, text in sorted(edits, key=lambda edit: edit[0]):
            pieces += [self.data[position:start], text]
            position = end
        return b"".join([*pieces, self.data[position:]])

    @cached_property
    def _test_parts(self) -> list[_Item]:
        """The outermost items that only a build for tests has."""
        parts: list[_Item] = []
        for item in self._items:
            is_within_last = bool(parts) and item.start < parts[-1].node.end_byte
            if item.is_for_tests and not is_within_last:
                parts.append(item)
        return parts

    @cached_property
    def _ends(self) -> dict[tuple[str, ...], int]:
        """Where an item can be added to the file, and to each of its modules and `impl` blocks."""
        ends: dict[tuple[str, ...], int] = {(): len(self.data)}
        for item in self._items:
            body = item.node.child_by_field_name("body")
            if item.node.type in _SCOPES and body is not None and not item.is_for_tests:
                ends[(*item.parents, _scope_name(item.node))] = body.end_byte - len("}")
        return ends

    @cached_property
    def _items(self) -> list[_Item]:
        """In the order of the source. Those within functions are left out."""
        if self._size_problem:
            return []
        items = []
        waiting = list(_items_in(self.root, (), is_for_tests=False))
        while waiting:
            item = waiting.pop()
            items.append(item)
            body = item.node.child_by_field_name("body")
            if item.node.type in _SCOPES and body is not None:
                waiting += _items_in(body, (*item.parents, _scope_name(item.node)), is_for_tests=item.is_for_tests)
        return sorted(items, key=lambda item: item.start)

    def _definitions(self) -> Iterator[tuple[_Item, Node]]:
        for item in self._items:
            body = item.node.child_by_field_name("body")
            if item.node.type == _FUNCTION and body is not None:
                yield item, body

    def _test(self, item: _Item, body: Node) -> Test:
        asserts, outside_calls = self.assertions(body)
        if any(map(_ASSERTING_ATTRIBUTE.match, item.attributes)):
            asserts = Asserts.SOMETHING
        # A test can fail by the result that it returns.
        if item.node.child_by_field_name("return_type"):
            asserts = max(asserts, Asserts.WEAK)
        return Test(
            name=syntax.field(item.node, "name"),
            parents=item.parents,
            line=syntax.line(item.node),
            start=item.start,
            end=item.node.end_byte,
            digest=syntax.digest([body]),
            asserts=asserts,
            outside_calls=outside_calls,
        )


def _items_in(scope: Node, parents: tuple[str, ...], *, is_for_tests: bool) -> Iterator[_Item]:
    """The grammar has an item's attributes and doc comments as nodes before it."""
    leading: list[Node] = []
    for node in scope.named_children:
        if node.type == _ATTRIBUTE or node.child_by_field_name("outer"):
            leading.append(node)
        elif node.type == "inner_attribute_item":
            is_for_tests = is_for_tests or bool(_ONLY_IN_TESTS.match(_without_spaces(node)))
        elif node.type not in syntax.COMMENTS:
            attributes = [_without_spaces(each) for each in leading if each.type == _ATTRIBUTE]
            is_marked = any(_TEST.match(each) or _ONLY_IN_TESTS.match(each) for each in attributes)
            yield _Item(node, attributes, [*leading, node][0].start_byte, parents, is_for_tests or is_marked)
            leading = []


def _without_spaces(node: Node) -> str:
    return "".join(syntax.text(node).split())


def _scope_name(scope: Node) -> str:
    if scope.child_by_field_name("trait"):
        return f"<{syntax.field(scope, 'type')} as {syntax.field(scope, 'trait')}>"
    return syntax.field(scope, "name") or syntax.field(scope, "type")


def _last_name(callee: Node | None) -> str:
    if callee is not None and callee.type == "generic_function":
        callee = callee.child_by_field_name("function")
    if callee is None:
        return ""
    return syntax.field(callee, "field") or syntax.field(callee, "name") or syntax.text(callee)


def _asserted_by_macro(invocation: Node) -> Asserts:
    """A macro that is not known may assert anything."""
    name = _last_name(invocation.child_by_field_name("macro"))
    if _PLAIN_MACRO.fullmatch(name):
        return Asserts.NOTHING
    if not _COMPARING_MACRO.fullmatch(name):
        return Asserts.SOMETHING
    tokens = invocation.named_children[-1]
    operands = split(syntax.text(tokens)[1:-1], ",")
    has_variable = any(node.type in ("identifier", "self", "primitive_type") for node in syntax.walk(tokens))
    # `assert!(false)` marks a line that the test must not reach.
    if not has_variable and operands[0] != "false":
        return Asserts.CONSTANTS
    if is_weak_call(name, operands) or _MATCHES_ANY_VALUE.fullmatch(operands[0]):
        return Asserts.WEAK
    return Asserts.SOMETHING
