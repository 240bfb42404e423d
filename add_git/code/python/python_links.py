"""A Python file's imports and strings.

Parsing is most of the cost of a graph. So one pattern finds the strings and the word `import`, and only the top-level
definitions that hold that word are parsed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from add_git.code import strings, syntax
from add_git.code.facts import Import, Links
from add_git.code.source import BROKEN, Source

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
CONDITIONS = frozenset(
    {"if_statement", "try_statement", "with_statement", "match_statement", "for_statement", "while_statement"}
)


def read(source: Source) -> Links:
    return _imports_and_strings(source)._replace(
        has_computed_import=any(pattern.search(source.data) for pattern in _COMPUTED_IMPORTS),
        has_test_words=any(pattern.search(source.data) for pattern in _TEST_WORDS),
    )


def _imports_and_strings(source: Source) -> Links:
    data, contents = _scan(source.data)
    names = strings.possible_names(contents)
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
    is_conditional = any(node.type in CONDITIONS for node in enclosing)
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
