"""Writing the compiled files into the working tree."""

from typing import NamedTuple

from add_git import disk
from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.compile.compiled_files import Compiled
from add_git.compile.recompile import held, recompile
from add_git.load.bundle import Bundle


class Synced(NamedTuple):
    bundle: Bundle
    compiled: Compiled


def on_disk(bundle: Bundle, name: str) -> str:
    return bundle.repo.path(bundle.full(name))


def plan(bundle: Bundle, *, create: bool) -> Synced:
    """Compile from the working tree. A bundle without index.md, as ADD 4.x makes them, gains no file."""
    tracked = held(bundle)
    current = {name: text for name in layout.COMPILED if (text := disk.read(on_disk(bundle, name))) is not None}
    current = tracked | current
    if create and layout.INDEX in current:
        current = dict.fromkeys(layout.COMPILED, "") | current
    return Synced(bundle, recompile(bundle, current, [] if layout.GRAPH in tracked else _ignored_records(bundle)))


def _ignored_records(bundle: Bundle) -> list[Node]:
    """The engine's graph has every receipt on the disk. A tracked graph must not, or no other clone could match it."""
    return [receipt.node for receipt in map(bundle.receipt_at, bundle.ignored_records()) if receipt]


def write(synced: Synced) -> None:
    # The log goes first: a line that moves there from the index is then never in neither.
    names = sorted(synced.compiled.behind, reverse=True)
    disk.write_all({on_disk(synced.bundle, name): synced.compiled.behind[name] for name in names})


def refresh_ignored_graph(bundle: Bundle) -> None:
    """A merge does not touch an ignored graph.json, so it would fall behind."""
    text = disk.read(on_disk(bundle, layout.GRAPH))
    if text is not None and not bundle.has(layout.GRAPH):
        write(Synced(bundle, recompile(bundle, {layout.GRAPH: text}, _ignored_records(bundle))))
