"""The nodes that mention a name. Git finds them, so the others are never parsed."""

from collections.abc import Collection

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.frontmatter.values import shown
from add_git.git import search
from add_git.load.bundle import Bundle

# YAML can spell any name with escapes, so a node that has a backslash is parsed to see.
_ESCAPE = "\\"


def mentioning(bundle: Bundle, names: Collection[str]) -> set[str]:
    """The paths of the nodes that hold any of the names. The bundle must be a commit's."""
    commit = bundle.snapshot.commit
    assert commit
    if not names:
        return set()
    candidates = search.files_with(bundle.repo, commit, bundle.root, [*names, _ESCAPE])
    return {node.path for node in bundle.nodes(bundle.own(candidates)) if _mentions(node, names)}


def _mentions(node: Node, names: Collection[str]) -> bool:
    frontmatter = shown(node.values)
    # The bodies of index.md and log.md name every node, and mean nothing by it.
    if node.path in layout.COMPILED:
        return any(name in frontmatter for name in names)
    return any(name in frontmatter or name in node.source for name in names)
