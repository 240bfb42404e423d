"""Compiling a bundle's three files together, from a few facts about each node."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from add_git.bundle.layout import GRAPH, INDEX, LOG
from add_git.bundle.node import Node
from add_git.compile import index, log
from add_git.text import plain, styled_like


class Compiled(NamedTuple):
    behind: dict[str, str]
    """The new text of each file that differs."""
    unmarked: list[str]
    """Files left alone, because they have a body that is not declared compiled."""
    moved: list[str]
    """Hand-written lines that went to the notes."""


def facts(node: Node) -> list[Any] | None:
    """What index.md and log.md need of a node."""
    found = [index.facts(node), log.facts(node)] if not node.problem else []
    return found if any(found) else None


def compile_files(nodes: Mapping[str, Any], graph: str | None, current: Mapping[str, str]) -> Compiled:
    """Recompile the files in `current`. `nodes` has the `facts` of each node, by path, and `graph` is the new graph."""
    rows = {path: row for path, (row, _) in nodes.items() if row}
    new_index = index.rebuilt(plain(current[INDEX]), rows) if INDEX in current else None
    old_log = log.authored(plain(current[LOG])) if LOG in current else None
    texts, moved = {}, list(old_log.strays if old_log else [])
    if new_index:
        moved += new_index.parts.strays
        # In index.md the engine would erase them, so they go to the log where there is one.
        texts[INDEX] = index.render(
            new_index._replace(parts=new_index.parts._replace(strays=[])) if old_log else new_index
        )
    if old_log:
        texts[LOG] = log.joined(old_log._replace(strays=moved), (days for _, days in nodes.values() if days))
    if graph is not None:
        texts[GRAPH] = graph
    behind = {name: styled_like(current[name], text) for name, text in texts.items() if text != plain(current[name])}
    return Compiled(behind, [name for name in current if name not in texts], moved)
