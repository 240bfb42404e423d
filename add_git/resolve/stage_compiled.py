"""Recompiling for a commit: from what it holds, and without touching a person's unstaged edits."""

from collections.abc import Mapping
from contextlib import suppress

from add_git import disk
from add_git.compile.recompile import held, recompile
from add_git.compile.save import Synced, on_disk, refresh_ignored_graph, write
from add_git.errors import Refusal
from add_git.git import rewrite, staging
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot, Tree
from add_git.git.uncommitted import WorkingTree
from add_git.judge import trunk
from add_git.load import config, discovery
from add_git.load.bundle import Bundle
from add_git.report import terminal
from add_git.report.sync_text import remarks
from add_git.text import plain, styled_like


def behind(bundle: Bundle) -> Synced | None:
    """None if nothing is behind. An unreadable node that got in earlier must not stop today's commit."""
    try:
        synced = Synced(bundle, recompile(bundle, held(bundle)))
    except Refusal as refusal:
        terminal.print_error(refusal)
        return None
    if synced.compiled.moved:
        terminal.warn(*remarks(bundle.root, synced.compiled._replace(unmarked=[])))
    return synced if synced.compiled.behind else None


def tree_with(bundle: Bundle, texts: Mapping[str, str | None], *, compiling: bool) -> Tree:
    """The bundle's tree with these texts in it, and recompiled."""
    assert isinstance(bundle.snapshot, Tree)
    tree = rewrite.with_files(bundle.snapshot, {bundle.full(path): text for path, text in texts.items()})
    synced = behind(Bundle(tree, bundle.root, bundle.ignore) if texts else bundle) if compiling else None
    compiled = synced.compiled.behind if synced else {}
    return rewrite.with_files(tree, {bundle.full(name): text for name, text in compiled.items()})


def write_unedited(synced: Synced) -> None:
    """Update the working copies that hold nothing but what the snapshot does."""
    bundle, new = synced.bundle, synced.compiled.behind
    copies = {name: text for name in new if (text := disk.read(on_disk(bundle, name))) is not None}
    unedited = {name: text for name, text in copies.items() if plain(text) == plain(bundle.text(name) or "")}
    # A line that moves between two files must not leave one working copy without reaching the other.
    if not synced.compiled.moved or len(unedited) == len(copies):
        texts = {name: styled_like(text, plain(new[name])) for name, text in unedited.items()}
        write(Synced(bundle, synced.compiled._replace(behind=texts)))


def stage(synced: Synced) -> None:
    bundle = synced.bundle
    write_unedited(synced)
    for name, text in synced.compiled.behind.items():
        entry = bundle.entry(name)
        staging.stage(bundle.repo, bundle.full(name), text, entry.mode if entry else staging.REGULAR)


def due(snapshot: Snapshot) -> list[Bundle]:
    """The bundles that are compiled on this branch."""
    repo = snapshot.repo
    compiles = config.read(snapshot).compiles(on_trunk=repo.branch == trunk.find(repo).name)
    return discovery.present(snapshot) if compiles else []


def refresh_ignored(repo: Repository) -> None:
    """Git does not touch an ignored graph.json, so it would fall behind."""
    for bundle in discovery.present(WorkingTree(repo)):
        with suppress(Refusal):
            refresh_ignored_graph(bundle)
