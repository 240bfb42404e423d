"""The names that a JavaScript or TypeScript module exports."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from add_git.code import syntax
from add_git.code.facts import Names
from add_git.code.script.script_links import name_in

if TYPE_CHECKING:
    from tree_sitter import Node

_COMMON_JS = re.compile(rb"\bmodule\.exports\b|\bexports\s*[.\[,]|\bdeclare\s")
_IDENTIFIERS = ("identifier", "type_identifier", "shorthand_property_identifier_pattern")


def read(root: Node) -> Names:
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
            names.append(name_in(node.child_by_field_name("alias") or node.child_by_field_name("name")))
        elif node.type == "namespace_export":
            names.append(name_in(node.children[-1]))
    return names


def _declared_by(declaration: Node) -> list[str]:
    if declaration.type == "import_alias":
        return [syntax.text(syntax.parts(declaration)[0])]
    name = declaration.child_by_field_name("name")
    if name is None:
        return [found for part in syntax.parts(declaration) for found in _declared_by(part)]
    return [syntax.text(node) for node in syntax.walk(name) if node.type in _IDENTIFIERS]
