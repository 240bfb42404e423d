"""The reader of JavaScript and TypeScript: imports, exports, functions, tests and what they assert."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from add_git.base.text import decode
from add_git.source import reader, syntax
from add_git.source.reader import Asserts, Function, Import, Links, Names, Source, Test
from add_git.source.weak_assertions import is_weak_call

if TYPE_CHECKING:
    from tree_sitter import Node


# To find these in the text and then ask the tree is much quicker than to walk the tree.
_KEYWORDS = (re.compile(rb"import\b"), re.compile(rb"export\b"), re.compile(rb"require(?=\s*\()"))
# Every quote is taken for the start of a string, so one in a comment or a regular expression hides nothing.
_STRING_CONTENTS = [re.compile(rb"%c([^%c\n]++)(?=%c)" % (quote, quote, quote)) for quote in b"'\"`"]
_REFERENCE = re.compile(rb"""///\s*<reference\s+path\s*=\s*['"]([^'"\n]+)""")
_NO_LITERAL = rb"""\((?!\s*(?:/\*.*?\*/\s*)?['"`][^'"`$]*['"`]\s*[,)])"""
_COMPUTED_IMPORTS = (
    re.compile(rb"import(?:\.meta\.glob|%s)" % _NO_LITERAL),
    re.compile(rb"require(?:\.context|%s)" % _NO_LITERAL),
)
_TEST_WORDS = re.compile(rb"[\s;{(](?:it|test|describe|suite|specify)(?:\.\w+)*\s*[(`]")
_STRINGS = ("string", "template_string")
_CONDITIONS = ("if_statement", "try_statement", "switch_statement", "ternary_expression", "binary_expression")
_TYPES = ("type_annotation", "type_alias_declaration", "type_query", "type_arguments", "interface_declaration")
_ESCAPE = re.compile(r"\\(.)")


_COMMON_JS = re.compile(rb"\bmodule\.exports\b|\bexports\s*[.\[,]|\bdeclare\s")
_IDENTIFIERS = ("identifier", "type_identifier", "shorthand_property_identifier_pattern")
_CALL = "call_expression"
_LINKS = (_CALL, "member_expression")
_TEST = re.compile(r"[xf]?(?:it|test|specify)(?:\.(?!describe|step|extend|use|before|after)\w+)*|t\.test")
_GROUP = re.compile(r"(?:[xf]?describe|context|suite|test\.describe)(?:\.\w+)*")
_COMPARING_CALL = re.compile(r"(?:expect|assert)(?:\.(?!fail|unreachable)\w+)*")
_ASSERTING_CALL = re.compile(
    r"(?:^|\.)(?:assert|expect|(?:get|find)(?:All)?By[A-Z])"
    r"|(?:^|\.)(?:fail|ok|throws|rejects|equal|(?:not|deep|strict)\w*Equal)$|^t\.(?!test|log)\w+$"
)
# These say whose assertion it is, or only make it read as a sentence.
_FILLER = re.compile(r"expect|assert|should|chai|t|soft|strict|deep|resolves|to|be|been|is|that|which|have|has|with|at")
_VARIABLES = ("identifier", "shorthand_property_identifier", "this")
FUNCTIONS = (
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "generator_function",
    "arrow_function",
    "method_definition",
)
CLASSES = ("class", "class_declaration", "abstract_class_declaration")
_SCOPES = (*FUNCTIONS, *CLASSES)
# A function without a name is known by what it is assigned to.
NAME_FIELD = {
    "variable_declarator": "name",
    "public_field_definition": "name",
    "field_definition": "property",
    "pair": "key",
    "assignment_expression": "left",
}
_TYPE_STAR = re.compile(rb"(?<=\bexport )type(?= \*)")


class ScriptSource(Source):
    no_test = b"void 0"

    def read_links(self) -> Links:
        return _read_links(self)

    def read_names(self) -> Names:
        return _read_names(self.root)

    def read_functions(self) -> list[Function]:
        """A callback inside another function is only a part of that one."""
        definitions = self._definitions()
        return [_function(node) for node, _ in definitions if _name(node) or not _is_nested(node)]

    def read_tests(self) -> list[Test]:
        tests = []
        for node in syntax.walk(self.root):
            title = _test_title(node)
            if title is not None:
                tests.append(self._test(node, title))
        return tests

    def read_bodies(self) -> list[tuple[str, Node]]:
        return [(_name(definition), body) for definition, body in self._definitions()]

    def read_call(self, node: Node) -> str | None:
        if node.type != _CALL:
            return None
        return callee(node).rpartition(".")[2]

    def read_assertion(self, node: Node) -> Asserts:
        return assertion(node)

    def _definitions(self) -> Iterator[tuple[Node, Node]]:
        for node in syntax.walk(self.root):
            body = node.child_by_field_name("body")
            if node.type in FUNCTIONS and body is not None:
                yield node, body

    def _test(self, call: Node, title: str) -> Test:
        after_title = arguments(call)[1:]
        functions = [node for node in after_title if node.type in FUNCTIONS]
        bodies = [node.child_by_field_name("body") or node for node in functions]
        # The body may be given by name, as in `it("adds", checkSum)`.
        by_name = [syntax.text(node) for node in after_title if node.type == "identifier"]
        asserts, outside_calls = self.assertions(call.child_by_field_name("arguments"), by_name)
        return Test(
            name=title,
            parents=_group_titles(call),
            line=syntax.line(call),
            start=call.start_byte,
            end=call.end_byte,
            digest=syntax.digest(bodies or after_title),
            asserts=asserts,
            outside_calls=outside_calls,
            is_todo=callee(call).endswith(".todo"),
        )


class TypeScriptSource(ScriptSource):
    @cached_property
    def root(self) -> Node:
        """The grammar does not know `export type * from`. Spaces in the word's place keep every offset."""
        return syntax.parse(self.grammar, _TYPE_STAR.sub(b"    ", self.data))


def _function(definition: Node) -> Function:
    parents = [_name(node) for node in syntax.ancestors(definition) if node.type in _SCOPES]
    return Function(_name(definition), tuple(filter(None, reversed(parents))), _is_nested(definition))


def _name(definition: Node) -> str:
    own = syntax.field(definition, "name")
    parent = definition.parent
    if own or parent is None or parent.type not in NAME_FIELD:
        return own
    return syntax.field(parent, NAME_FIELD[parent.type]).rpartition(".")[2]


def _is_nested(definition: Node) -> bool:
    return any(node.type in FUNCTIONS for node in syntax.ancestors(definition))


# Imports and strings.


def _read_links(source: Source) -> Links:
    """A file that has none of the keywords imports nothing, and is not parsed."""
    imports = list(_references(source.data))
    problem = None
    keywords = [match.span() for pattern in _KEYWORDS for match in pattern.finditer(source.data)]
    if keywords:
        imports += _imports(source.root, sorted(keywords))
        problem = source.problem
    contents = [content for pattern in _STRING_CONTENTS for content in pattern.findall(source.data)]
    names = set(reader.possible_names(contents)) - {found.module for found in imports}
    return Links(
        imports=tuple(imports),
        strings=tuple(sorted(names)),
        problem=problem,
        has_computed_import=any(pattern.search(source.data) for pattern in _COMPUTED_IMPORTS),
        has_test_words=_TEST_WORDS.search(b" " + source.data) is not None,
    )


def literal(node: Node | None) -> str | None:
    """The value of a string. None for any other node, and for a template that is computed."""
    if node is None or node.type not in _STRINGS or syntax.has_child(node, "template_substitution"):
        return None
    return _ESCAPE.sub(r"\1", syntax.text(node)[1:-1])


def _name_in(node: Node | None) -> str:
    """An imported or exported name, which may be written as a string."""
    return literal(node) or syntax.text(node)


def _references(data: bytes) -> Iterator[Import]:
    for match in _REFERENCE.finditer(data):
        line = data.count(b"\n", 0, match.start()) + 1
        yield Import(f"./{decode(match[1])}", (), line, is_type_only=True)


def _imports(root: Node, keywords: list[tuple[int, int]]) -> Iterator[Import]:
    for span in keywords:
        keyword = root.descendant_for_byte_range(*span)
        if keyword is None or keyword.byte_range != span:
            continue
        parent = keyword.parent or root
        # The keyword of `import(…)` has a node of its own round it.
        if parent.type == "import" and parent.parent is not None:
            yield from _of_call(parent.parent, is_dynamic=True)
        elif parent.type == "call_expression":
            yield from _of_call(parent, is_dynamic=keyword.type == "import")
        elif parent.type in ("import_statement", "export_statement", "import_require_clause"):
            yield from _of_statement(parent)


def _of_call(call: Node, *, is_dynamic: bool) -> Iterator[Import]:
    arguments = syntax.parts(call.child_by_field_name("arguments"))
    module = literal(next(iter(arguments), None))
    if not module:
        return
    enclosing = {node.type for node in syntax.ancestors(call)}
    is_conditional = is_dynamic or not enclosing.isdisjoint(_CONDITIONS)
    yield Import(module, (), syntax.line(call), not enclosing.isdisjoint(_TYPES), is_conditional)


def _of_statement(statement: Node) -> Iterator[Import]:
    """A statement that takes both values and types gives one import for each."""
    module = literal(statement.child_by_field_name("source"))
    if not module:
        return
    line = syntax.line(statement)
    is_type_only = syntax.text(statement).split()[1:2] == ["type"] or syntax.has_child(statement, "type")
    is_star = syntax.has_child(statement, "*")
    values = []
    types = []
    for node in syntax.walk(statement):
        if node.type in ("namespace_import", "namespace_export"):
            is_star = True
        elif node.type == "import_clause" and syntax.has_child(node, "identifier"):
            values.append("default")
        elif node.type in ("import_specifier", "export_specifier"):
            name = _name_in(node.child_by_field_name("name"))
            if syntax.has_child(node, "type"):
                types.append(name)
            else:
                values.append(name)
    if values or not types:
        yield Import(module, tuple(values), line, is_type_only, is_star=is_star)
    if types:
        yield Import(module, tuple(types), line, is_type_only=True)


# The names that a JavaScript or TypeScript module exports.


def _read_names(root: Node) -> Names:
    """A file with no `import` or `export` statement is CommonJS or a plain script, and could export anything."""
    exports = [node for node in root.named_children if node.type == "export_statement"]
    is_module = bool(exports) or syntax.has_child(root, "import_statement")
    has_any_name = any(syntax.has_child(export, "*") or syntax.has_child(export, "=") for export in exports)
    may_have_more = has_any_name or not is_module or _COMMON_JS.search(root.text or b"") is not None
    defined = frozenset(name for export in exports for name in _exported_by(export))
    return Names(defined, frozenset(), may_have_more)


def _exported_by(export: Node) -> list[str]:
    if syntax.has_child(export, "default"):
        return ["default"]
    declaration = export.child_by_field_name("declaration")
    if declaration is not None:
        return _declared_by(declaration)
    names = []
    for node in syntax.walk(export):
        if node.type == "export_specifier":
            names.append(_name_in(node.child_by_field_name("alias") or node.child_by_field_name("name")))
        elif node.type == "namespace_export":
            names.append(_name_in(node.children[-1]))
    return names


def _declared_by(declaration: Node) -> list[str]:
    if declaration.type == "import_alias":
        return [syntax.text(syntax.parts(declaration)[0])]
    name = declaration.child_by_field_name("name")
    if name is None:
        return [found for part in syntax.parts(declaration) for found in _declared_by(part)]
    return [syntax.text(node) for node in syntax.walk(name) if node.type in _IDENTIFIERS]


# How Jest, Vitest, Mocha and `node --test` write tests and assertions.


def callee(call: Node) -> str:
    """The dotted name that is called. For `it.each(rows)(…)` that is `it.each`."""
    names = []
    node: Node | None = call
    while node is not None and node.type in _LINKS:
        if node.type == _CALL:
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


def _test_title(node: Node) -> str | None:
    """None if the node is no test, or if its title is computed."""
    if node.type != _CALL or not _TEST.fullmatch(callee(node)):
        return None
    return literal(next(iter(arguments(node)), None))


def _group_titles(test: Node) -> tuple[str, ...]:
    """A title that is computed is given as it is written."""
    titles = []
    for node in syntax.ancestors(test):
        is_group = node.type == _CALL and (_GROUP.fullmatch(callee(node)) or _TEST.fullmatch(callee(node)))
        if is_group and arguments(node):
            title = arguments(node)[0]
            titles.append(literal(title) or syntax.text(title))
    return tuple(reversed(titles))


def assertion(node: Node) -> Asserts:
    if node.type == "throw_statement":
        return Asserts.SOMETHING
    if node.type == "property_identifier" and node.text == b"should":
        return _strength(node.parent or node)
    if node.type != _CALL:
        return Asserts.NOTHING
    name = callee(node)
    if not _ASSERTING_CALL.search(name):
        return Asserts.NOTHING
    # The one variable is `expect` or `assert` itself.
    variables = sum(part.type in _VARIABLES for part in syntax.walk(node))
    if variables == 1 and _COMPARING_CALL.fullmatch(name):
        return Asserts.CONSTANTS
    return _strength(node)


def _strength(link: Node) -> Asserts:
    """Of the whole chain, such as `expect(a).not.toBe(b)`, that the node is a link of."""
    names, operands = _chain(link)
    words = [name for name in names if name != "not" and not _FILLER.fullmatch(name)]
    # As in Chai's `expect(a).to.have.length.above(0)`.
    if len(words) > 1 and words[0] in ("length", "lengthOf") and operands:
        words.pop(0)
        operands[0] += ".length"
    if len(words) <= 1 and is_weak_call("".join(words), operands, is_denied="not" in names):
        return Asserts.WEAK
    return Asserts.SOMETHING


def _chain(link: Node) -> tuple[list[str], list[str]]:
    """Its names, and the arguments of its calls. What stands before `.should` is an argument."""
    whole = link
    while whole.parent is not None and whole.parent.type in _LINKS and whole.parent.children[0] == whole:
        whole = whole.parent
    names: list[str] = []
    operands: list[str] = []
    node = whole
    while node.type in _LINKS and names[:1] != ["should"]:
        if node.type == _CALL:
            operands[:0] = map(syntax.text, arguments(node))
        else:
            names.insert(0, syntax.field(node, "property"))
        node = node.children[0]
    if names[:1] == ["should"]:
        return names, [syntax.text(node), *operands]
    return [syntax.text(node), *names], operands
