"""The names that a Python module defines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from add_git.code import syntax
from add_git.code.facts import Names
from add_git.code.python.python_links import CONDITIONS

if TYPE_CHECKING:
    from tree_sitter import Node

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


def read(root: Node) -> Names:
    defined: set[str] = set()
    conditional = set(_declared_global(root))
    for statement in root.named_children:
        names = [name for node in syntax.walk(statement, not_into=_DEFINITIONS) for name in _bound_by(node)]
        if statement.type in CONDITIONS:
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
