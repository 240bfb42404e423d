"""Recompiling the working tree's bundle, and writing compiled files to the disk."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from add_git import disk
from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.compile.compiled_files import Compiled
from add_git.compile.recompile import held, recompile
from add_git.errors import Refusal
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.load import discovery
from add_git.load.bundle import Bundle


class Synced(NamedTuple):
    """A bundle, and the result of recompiling it."""

    bundle: Bundle
    compiled: Compiled
    as_read: Mapping[str, str | None]
    """The working copy of each compiled file, or None where there was none."""


def plan(bundle: Bundle, *, create: bool) -> Synced:
    """Compile from the working tree. A bundle without index.md, as ADD 4.x makes them, gains no file."""
    tracked = held(bundle)
    current = dict(tracked)
    as_read = {name: read_working_copy(bundle, name) for name in layout.COMPILED}
    for name, text in as_read.items():
        if text is not None:
            current[name] = text
    if create and layout.INDEX in current:
        current = dict.fromkeys(layout.COMPILED, "") | current

    # The engine's graph has every receipt on the disk. A tracked graph must not, or no other clone could match it.
    if layout.GRAPH in tracked:
        return Synced(bundle, recompile(bundle, current), as_read)
    return Synced(bundle, recompile(bundle, current, _ignored_records(bundle)), as_read)


def write(synced: Synced) -> None:
    write_working_copies(synced.bundle, synced.compiled.behind, synced.as_read)


def read_working_copy(bundle: Bundle, name: str) -> str | None:
    return disk.read(_path_on_disk(bundle, name))


def write_working_copies(bundle: Bundle, texts: Mapping[str, str], as_read: Mapping[str, str | None]) -> None:
    # The log is written before the index, so that a line that moves to the log is always in one of them.
    names = sorted(texts, reverse=True)
    new = {_path_on_disk(bundle, name): texts[name] for name in names}
    old = {_path_on_disk(bundle, name): as_read[name] for name in names}
    disk.write_all(new, as_read=old)


def refresh_ignored_graphs(repo: Repository) -> None:
    """Recompile each graph.json that git ignores. A merge does not touch those, so they would fall behind."""
    for bundle in discovery.present(WorkingTree(repo)):
        with suppress(Refusal):
            refresh_ignored_graph(bundle)


def refresh_ignored_graph(bundle: Bundle) -> None:
    text = read_working_copy(bundle, layout.GRAPH)
    if text is None or bundle.has(layout.GRAPH):
        return
    compiled = recompile(bundle, {layout.GRAPH: text}, _ignored_records(bundle))
    write_working_copies(bundle, compiled.behind, {layout.GRAPH: text})


def _path_on_disk(bundle: Bundle, name: str) -> str:
    return bundle.repo.path(bundle.full(name))


def _ignored_records(bundle: Bundle) -> list[Node]:
    nodes = []
    for path in bundle.ignored_records():
        receipt = bundle.receipt_at(path)
        if receipt:
            nodes.append(receipt.node)
    return nodes
