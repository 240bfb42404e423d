"""The reader of Python: imports, names, functions, tests and what they assert."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from add_git.source import reader, syntax
from add_git.source.reader import BROKEN, Asserts, Function, Import, Links, Names, Source, Test
from add_git.source.weak_assertions import is_weak_call

if TYPE_CHECKING:
    from tree_sitter import Node


# Each kind starts with a fixed character, which lets the search skip all others quickly.
_TOKEN_KINDS = (
    rb"#[^\n]*+",
    rb'"""(?:[^"\\]++|\\.|"(?!""))*+"""',
    rb"'''(?:[^'\\]++|\\.|'(?!''))*+'''",
    rb'"(?:[^"\\\n]++|\\\r?.)*+"',
    rb"'(?:[^'\\\n]++|\\\r?.)*+'",
    rb"\n(?=def |class |async def |@)",
    rb"import\b",
)
_TOKEN = re.compile(b"|".join(_TOKEN_KINDS), re.DOTALL)
_KEYWORD = re.compile(rb"import\b")
# Several patterns that each start with fixed text are found much sooner than one with alternatives.
_COMPUTED_IMPORTS = (
    re.compile(rb"""import_(?:module|string|_)\((?!\s*['"][\w.]+['"]\s*[,)])"""),
    re.compile(rb"iter_modules\("),
    re.compile(rb"walk_packages\("),
)
_TEST_WORDS = (re.compile(rb"def test"), re.compile(rb"class [^:\n]*Test"))
_STATEMENTS = ("import_statement", "import_from_statement")
_CONDITIONS = frozenset(
    {"if_statement", "try_statement", "with_statement", "match_statement", "for_statement", "while_statement"}
)


_FUNCTION = "function_definition"
_SCOPES = (_FUNCTION, "class_definition")
_ASSERTING_CALL = re.compile(r"_?assert|(?:raises|warns|deprecated_call|fail|expect|check_call|check_output)$")
_COMPARISON = re.compile(
    r"assert(?:True|False|(?:Not)?(?:Equal|In)|Is(?:Not)?(?:None)?|IsInstance|(?:Greater|Less)(?:Equal)?)"
)
_WEAK_MATCHER = re.compile(
    r"^assert_that\((?:[^()]|\([^()]*\))*(?:\)\.is_|,\s*)(?:not_none|not_empty|instance_of|type_of)\([\w.]*\)\)?$"
)
_DEFINITIONS = ("function_definition", "class_definition")
_TARGET_FIELD = {
    "assignment": "left",
    "for_statement": "left",
    "type_alias_statement": "left",
    "named_expression": "name",
    "as_pattern": "alias",
}
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_ADDS_NAMES = re.compile(
    rb"\b(?:globals|locals|vars)\(\s*\)|\bexec\(|\bmodules\[|\bmodules\.get\(|\bglobal_enum\b|\._convert_\(|\b__path__\b"
)


class PythonSource(Source):
    no_test = b"pass"

    def read_links(self) -> Links:
        return _read_links(self)

    def read_names(self) -> Names:
        return _read_names(self.root)

    def read_functions(self) -> list[Function]:
        return [_function(definition) for definition, _ in self._definitions()]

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

    @staticmethod
    def test_id(path: str, test: Test) -> str:
        return "::".join([path, *test.parents, test.name])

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
            return _asserted("assert", syntax.parts(node)[:1])
        name = self.read_call(node) or ""
        if _COMPARISON.fullmatch(name):
            return _asserted(name, syntax.parts(node.child_by_field_name("arguments")))
        # In `assert_that(a).is_not_none()` of assertpy, and `assert_that(a, not_none())` of Hamcrest.
        if name == "assert_that" and _WEAK_MATCHER.search(syntax.text(_statement_of(node))):
            return Asserts.WEAK
        if _ASSERTING_CALL.match(name):
            return Asserts.SOMETHING
        return Asserts.NOTHING

    def _definitions(self) -> Iterator[tuple[Node, Node]]:
        for node in syntax.walk(self.root, not_into=("expression_statement",)):
            body = node.child_by_field_name("body")
            if node.type == _FUNCTION and body is not None:
                yield node, body


def _asserted(name: str, operands: list[Node]) -> Asserts:
    texts = list(map(syntax.text, operands))
    # `assert False` marks a line that the test must not reach.
    if texts in (["False"], ["0"]):
        return Asserts.SOMETHING
    if not any(node.type == "identifier" for operand in operands for node in syntax.walk(operand)):
        return Asserts.CONSTANTS
    if is_weak_call(name, texts):
        return Asserts.WEAK
    return Asserts.SOMETHING


def _statement_of(call: Node) -> Node:
    return next((node for node in syntax.ancestors(call) if node.type == "expression_statement"), call)


def _function(definition: Node) -> Function:
    return Function(syntax.field(definition, "name"), _parents(definition), _is_nested(definition))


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


# Imports and strings.
#
# Parsing is most of the cost of a graph. So one pattern finds the strings and the word `import`, and only the top-level
# definitions that hold that word are parsed.


def _read_links(source: Source) -> Links:
    return _imports_and_strings(source)._replace(
        has_computed_import=any(pattern.search(source.data) for pattern in _COMPUTED_IMPORTS),
        has_test_words=any(pattern.search(source.data) for pattern in _TEST_WORDS),
    )


def _imports_and_strings(source: Source) -> Links:
    data, contents = _scan(source.data)
    names = reader.possible_names(contents)
    if not data.strip():
        return Links((), names)
    root = syntax.parse(source.grammar, data)
    if not root.has_error:
        return Links(tuple(_imports(root, data)), names)
    problem = None
    if source.root.has_error:
        problem = BROKEN
    return Links(tuple(_imports(source.root, source.data)), names, problem)


def _scan(data: bytes) -> tuple[bytes, list[bytes]]:
    """The source with empty lines for each definition that imports nothing, and the contents of its strings."""
    pieces = []
    contents = []
    start = 0
    has_import = False
    for match in _TOKEN.finditer(data):
        token = match[0]
        if token == b"\n":
            pieces.append(_piece(data[start : match.end()], has_import))
            start = match.end()
            has_import = False
        elif token == b"import":
            has_import = True
        elif not token.startswith(b"#"):
            contents.append(token.strip(b"'\""))
    if has_import:
        pieces.append(data[start:])
    return b"".join(pieces), contents


def _piece(text: bytes, is_needed: bool) -> bytes:
    if is_needed:
        return text
    return b"\n" * text.count(b"\n")


def _imports(root: Node, data: bytes) -> Iterator[Import]:
    for match in _KEYWORD.finditer(data):
        keyword = root.descendant_for_byte_range(*match.span())
        if keyword is None or keyword.type != "import":
            continue
        statement = keyword.parent
        if statement is not None and statement.type in _STATEMENTS:
            yield from _imports_of(statement)


def _imports_of(statement: Node) -> list[Import]:
    names = tuple(_dotted(name) for name in statement.children_by_field_name("name"))
    line = syntax.line(statement)
    enclosing = list(syntax.ancestors(statement))
    is_conditional = any(node.type in _CONDITIONS for node in enclosing)
    is_type_only = is_conditional and any(map(_is_for_type_checkers, enclosing))
    module = statement.child_by_field_name("module_name")
    if module is None:
        return [Import(name, (), line, is_type_only, is_conditional) for name in names]
    return [Import(_dotted(module), names, line, is_type_only, is_conditional, is_star=not names)]


def _dotted(name: Node) -> str:
    """The name without its alias, and without the spaces that Python allows round a dot."""
    written = syntax.text(name.child_by_field_name("name") or name)
    return "".join(written.replace("\\", "").split())


def _is_for_type_checkers(block: Node) -> bool:
    parent = block.parent
    if block.type != "block" or parent is None:
        return False
    return syntax.field(parent, "condition").rpartition(".")[2] == "TYPE_CHECKING"


# The names that a Python module defines.


def _read_names(root: Node) -> Names:
    defined: set[str] = set()
    conditional = set(_declared_global(root))
    for statement in root.named_children:
        names = [name for node in syntax.walk(statement, not_into=_DEFINITIONS) for name in _bound_by(node)]
        if statement.type in _CONDITIONS:
            conditional.update(names)
        else:
            defined.update(names)
    has_any_name = bool({"*", "__getattr__"} & (defined | conditional))
    may_have_more = has_any_name or _ADDS_NAMES.search(root.text or b"") is not None
    return Names(frozenset(defined - {"*"}), frozenset(conditional - defined - {"*"}), may_have_more)


def _declared_global(root: Node) -> Iterator[str]:
    if b"global" not in (root.text or b""):
        return
    for node in syntax.walk(root):
        if node.type == "global_statement":
            yield from map(syntax.text, syntax.parts(node))


def _bound_by(node: Node) -> list[str]:
    if node.type in _DEFINITIONS:
        return [syntax.field(node, "name")]
    if node.type == "wildcard_import":
        return ["*"]
    if node.type in _IMPORTS:
        return [_local_name(name) for name in node.children_by_field_name("name")]
    if node.type == "case_pattern":
        return _identifiers(node)
    if node.type in _TARGET_FIELD:
        return _identifiers(node.child_by_field_name(_TARGET_FIELD[node.type]))
    return []


def _local_name(imported: Node) -> str:
    return syntax.field(imported, "alias") or syntax.text(imported).partition(".")[0]


def _identifiers(target: Node | None) -> list[str]:
    if target is None:
        return []
    nodes = syntax.walk(target, not_into=("attribute", "subscript"))
    return [syntax.text(node) for node in nodes if node.type == "identifier"]
