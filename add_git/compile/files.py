"""Compiling a bundle's three files together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from add_git.bundle.layout import GRAPH, INDEX, LOG
from add_git.bundle.node import Node
from add_git.compile import graph, index, log
from add_git.text import plain, styled_like


class Compiled(NamedTuple):
    behind: dict[str, str]
    """The new text of each file that differs."""
    unmarked: list[str]
    """Files left alone, because they have a body that is not declared compiled."""
    moved: list[str]
    """Hand-written lines that went to the notes."""


def blockers(nodes: Sequence[Node]) -> list[Node]:
    """Nodes whose rows cannot be known. A file with no frontmatter at all has no row."""
    return [node for node in nodes if node.problem and node.body_start]


def compile_files(nodes: Sequence[Node], current: Mapping[str, str]) -> Compiled:
    """Recompile the files in `current`. Only graph.json needs the receipts among the nodes."""
    nodes = [node for node in nodes if not node.problem]
    old_index = index.parse(plain(current[INDEX])) if INDEX in current else None
    old_log = log.parse(plain(current[LOG])) if LOG in current else None
    texts, moved = {}, list(old_log.parts.strays if old_log else [])
    if old_index:
        new_index = index.rebuilt(old_index, {node.path: node.written for node in nodes})
        moved += new_index.parts.strays
        # In index.md the engine would erase them, so they go to the log where there is one.
        texts[INDEX] = index.render(
            new_index._replace(parts=new_index.parts._replace(strays=[])) if old_log else new_index
        )
    if old_log:
        texts[LOG] = log.render(log.rebuilt(old_log._replace(parts=old_log.parts._replace(strays=moved)), nodes))
    if GRAPH in current:
        texts[GRAPH] = graph.render({node.path: graph.row(node) for node in nodes})
    behind = {name: styled_like(current[name], text) for name, text in texts.items() if text != plain(current[name])}
    return Compiled(behind, [name for name in current if name not in texts], moved)
