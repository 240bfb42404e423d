"""`sync`: writing the compiled files to the disk or into a commit."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from add_git.base import disk
from add_git.base.errors import Refusal
from add_git.base.text import capped, count, plain, styled_like
from add_git.bundle import layout
from add_git.bundle.layout import COMPILED_MARK
from add_git.bundle.node import Node
from add_git.git import rewrite
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot, Tree
from add_git.git.uncommitted import WorkingTree
from add_git.merge.compile import Compiled, compiled_texts, recompile
from add_git.stores.project import Project
from add_git.work import config, discovery
from add_git.work.bundle import Bundle


class Synced(NamedTuple):
    """A bundle, and the result of recompiling it."""

    bundle: Bundle
    compiled: Compiled
    as_read: Mapping[str, str | None]
    """The working copy of each compiled file, or None where there was none."""


class Recompiled(NamedTuple):
    """What a commit should hold of one bundle's compiled files, and what a person should be told."""

    bundle: Bundle
    behind: Mapping[str, str]
    """The new text of each file that differs, by its path in the bundle."""
    moved: Sequence[str] = ()
    """The hand-written lines that went to the notes."""
    refusal: Refusal | None = None
    """Why nothing was compiled."""


class NewTree(NamedTuple):
    tree: Tree
    recompiled: list[Recompiled]


def sync(snapshot: Snapshot, *, only_check: bool) -> list[Synced]:
    """Nothing is written until every bundle has compiled."""
    results = [_plan(bundle, create=not only_check) for bundle in discovery.required(snapshot)]
    if not only_check:
        for result in results:
            _write_working_copies(result.bundle, result.compiled.behind, result.as_read)
    return results


def refresh_ignored_graphs(repo: Repository) -> None:
    """Recompile each graph.json that git ignores. A merge does not touch those, so they would fall behind."""
    for bundle in discovery.present(WorkingTree(repo)):
        with suppress(Refusal):
            _refresh_ignored_graph(bundle)


def _refresh_ignored_graph(bundle: Bundle) -> None:
    text = _read_working_copy(bundle, layout.GRAPH)
    if text is None or bundle.has(layout.GRAPH):
        return
    compiled = recompile(bundle, {layout.GRAPH: text}, _ignored_records(bundle))
    _write_working_copies(bundle, compiled.behind, {layout.GRAPH: text})


def _plan(bundle: Bundle, *, create: bool) -> Synced:
    """Compile from the working tree. A bundle without index.md, as ADD 4.x makes them, gains no file."""
    tracked = compiled_texts(bundle)
    current = dict(tracked)
    as_read = {name: _read_working_copy(bundle, name) for name in layout.COMPILED}
    for name, text in as_read.items():
        if text is not None:
            current[name] = text
    if create and layout.INDEX in current:
        current = dict.fromkeys(layout.COMPILED, "") | current

    # The engine's graph has every receipt on the disk. A tracked graph must not, or no other clone could match it.
    if layout.GRAPH in tracked:
        return Synced(bundle, recompile(bundle, current), as_read)
    return Synced(bundle, recompile(bundle, current, _ignored_records(bundle)), as_read)


def _read_working_copy(bundle: Bundle, name: str) -> str | None:
    return disk.read(_path_on_disk(bundle, name))


def _write_working_copies(bundle: Bundle, texts: Mapping[str, str], as_read: Mapping[str, str | None]) -> None:
    # The log is written before the index, so that a line that moves to the log is always in one of them.
    names = sorted(texts, reverse=True)
    new = {_path_on_disk(bundle, name): texts[name] for name in names}
    old = {_path_on_disk(bundle, name): as_read[name] for name in names}
    disk.write_all(new, as_read=old)


def _path_on_disk(bundle: Bundle, name: str) -> str:
    return bundle.repo.path(bundle.full(name))


def _ignored_records(bundle: Bundle) -> list[Node]:
    nodes = []
    for path in bundle.ignored_records():
        receipt = bundle.receipt_at(path)
        if receipt:
            nodes.append(receipt.node)
    return nodes


# Recompiling for a commit: from what the commit holds, and without touching a person's unstaged edits.


def bundles_compiled_here(snapshot: Snapshot) -> list[Bundle]:
    """The bundles that the branch that is checked out recompiles."""
    settings = config.read(snapshot)
    # Finding the trunk takes several git processes, so it is done only where the answer depends on it.
    if settings.compiles(on_trunk=False):
        return discovery.present(snapshot)
    repo = snapshot.repo
    on_trunk = repo.branch == Project(repo).trunk.name
    if settings.compiles(on_trunk=on_trunk):
        return discovery.present(snapshot)
    return []


def recompile_for_commit(bundle: Bundle) -> Recompiled:
    """Return a refusal instead of raising it: an unreadable node that got in earlier must not stop this commit."""
    try:
        compiled = recompile(bundle, compiled_texts(bundle))
    except Refusal as refusal:
        return Recompiled(bundle, {}, refusal=refusal)
    return Recompiled(bundle, compiled.behind, compiled.moved)


def stage_compiled(recompiled: Recompiled) -> None:
    """Stage the new texts, and write them to the working copies that nobody has edited."""
    write_unedited(recompiled)
    bundle = recompiled.bundle
    for name, text in recompiled.behind.items():
        rewrite.stage(bundle.repo, bundle.full(name), text, file_mode(bundle, name))


def write_unedited(recompiled: Recompiled) -> None:
    """Write the new texts to the working copies that hold nothing but what the snapshot does."""
    bundle = recompiled.bundle
    texts = {}
    as_read = {name: _read_working_copy(bundle, name) for name in recompiled.behind}
    for name, new_text in recompiled.behind.items():
        working_copy = as_read[name]
        if working_copy is None:
            continue
        if plain(working_copy) == plain(bundle.text(name) or ""):
            texts[name] = styled_like(working_copy, plain(new_text))
        elif recompiled.moved:
            # A line that moves between two files must not leave one working copy without reaching the other.
            return
    _write_working_copies(bundle, texts, as_read)


def file_mode(bundle: Bundle, path: str) -> str:
    """Return the mode that a file keeps when it is rewritten, or that a new file gets."""
    entry = bundle.entry(path)
    if entry is None:
        return rewrite.REGULAR
    return entry.mode


def tree_with(bundle: Bundle, texts: Mapping[str, str | None], *, compiling: bool) -> NewTree:
    """Put these texts into the bundle's tree, and recompile it if asked to. A text of None removes the file."""
    tree = _with_files(bundle, texts)
    if not compiling:
        return NewTree(tree, [])
    if texts:
        bundle = Bundle(tree, bundle.root, bundle.ignore)
    recompiled = recompile_for_commit(bundle)
    return NewTree(_with_files(bundle, recompiled.behind), [recompiled])


def _with_files(bundle: Bundle, texts: Mapping[str, str | None]) -> Tree:
    assert isinstance(bundle.snapshot, Tree)
    by_full_path = {bundle.full(path): text for path, text in texts.items()}
    return rewrite.with_files(bundle.snapshot, by_full_path)


# What a compile has to tell a person.


def unmarked_files(synced: Synced) -> list[str]:
    fix = f"put <!-- {COMPILED_MARK} --> above the compiled part"
    paths = [synced.bundle.full(name) for name in synced.compiled.unmarked]
    return [f"left {path} alone: it has a body but no marker; {fix}" for path in paths]


def moved_lines(bundle: Bundle, moved: Sequence[str]) -> list[str]:
    if not moved:
        return []
    return [f"{bundle.root}: {count(len(moved), 'hand-written line')} in a compiled region went under ## Notes"]


def recompile_warnings(results: Iterable[Recompiled]) -> list[str]:
    lines = []
    for result in results:
        lines += moved_lines(result.bundle, result.moved)
        if result.refusal:
            lines.append(f"add-git: {result.refusal.message}")
            lines += [f"    {detail}" for detail in capped(result.refusal.details)]
            lines.append(f"  fix: {result.refusal.fix}")
    return lines
