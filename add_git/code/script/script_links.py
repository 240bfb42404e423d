"""The imports and strings of a JavaScript or TypeScript file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from add_git.code import strings, syntax
from add_git.code.facts import Import, Links
from add_git.code.source import Source
from add_git.text import decode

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


def read(source: Source) -> Links:
    """A file that has none of the keywords imports nothing, and is not parsed."""
    imports = list(_references(source.data))
    problem = None
    keywords = [match.span() for pattern in _KEYWORDS for match in pattern.finditer(source.data)]
    if keywords:
        imports += _imports(source.root, sorted(keywords))
        problem = source.problem
    contents = [content for pattern in _STRING_CONTENTS for content in pattern.findall(source.data)]
    names = set(strings.possible_names(contents)) - {found.module for found in imports}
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


def name_in(node: Node | None) -> str:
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
            name = name_in(node.child_by_field_name("name"))
            if syntax.has_child(node, "type"):
                types.append(name)
            else:
                values.append(name)
    if values or not types:
        yield Import(module, tuple(values), line, is_type_only, is_star=is_star)
    if types:
        yield Import(module, tuple(types), line, is_type_only=True)
