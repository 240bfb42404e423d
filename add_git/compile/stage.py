"""Recompiling for a commit: from what the commit holds, and without touching a person's unstaged edits."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from add_git.compile import save
from add_git.compile.recompile import held, recompile
from add_git.errors import Refusal
from add_git.git import rewrite, staging
from add_git.git.snapshot import Tree
from add_git.load.bundle import Bundle
from add_git.text import plain, styled_like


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


def recompile_for_commit(bundle: Bundle) -> Recompiled:
    """Return a refusal instead of raising it: an unreadable node that got in earlier must not stop this commit."""
    try:
        compiled = recompile(bundle, held(bundle))
    except Refusal as refusal:
        return Recompiled(bundle, {}, refusal=refusal)
    return Recompiled(bundle, compiled.behind, compiled.moved)


def stage_compiled(recompiled: Recompiled) -> None:
    """Stage the new texts, and write them to the working copies that nobody has edited."""
    write_unedited(recompiled)
    bundle = recompiled.bundle
    for name, text in recompiled.behind.items():
        staging.stage(bundle.repo, bundle.full(name), text, file_mode(bundle, name))


def write_unedited(recompiled: Recompiled) -> None:
    """Write the new texts to the working copies that hold nothing but what the snapshot does."""
    bundle = recompiled.bundle
    texts = {}
    as_read = {name: save.read_working_copy(bundle, name) for name in recompiled.behind}
    for name, new_text in recompiled.behind.items():
        working_copy = as_read[name]
        if working_copy is None:
            continue
        if plain(working_copy) == plain(bundle.text(name) or ""):
            texts[name] = styled_like(working_copy, plain(new_text))
        elif recompiled.moved:
            # A line that moves between two files must not leave one working copy without reaching the other.
            return
    save.write_working_copies(bundle, texts, as_read)


def file_mode(bundle: Bundle, path: str) -> str:
    """Return the mode that a file keeps when it is rewritten, or that a new file gets."""
    entry = bundle.entry(path)
    if entry is None:
        return staging.REGULAR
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
