"""Making the commits that a rebase has still to apply cite a receipt by its new number.

A later commit that gates on `runs/2.md` would apply cleanly, and point at the other side's run. No driver can
tell, so git is given corrected copies of those commits to apply instead.
"""

from collections.abc import Mapping

from add_git.bundle import layout
from add_git.compile.stage import NewTree, Recompiled, tree_with
from add_git.git import rewrite
from add_git.git.snapshot import Committed
from add_git.load.bundle import Bundle
from add_git.resolve import todo_list
from add_git.resolve.bundle_merge import BundleMerge
from add_git.resolve.renumbering import Renumbering


def renumber_pending_commits(bundle: Bundle, merge: BundleMerge, moved: Mapping[str, str]) -> list[Recompiled]:
    """Replace the commits that need it, and return what was recompiled for them. `moved` maps old paths to new."""
    if not moved:
        return []
    repo = bundle.repo
    copies = {}
    recompiled = []
    for name in todo_list.pending_commits(repo):
        commit = repo.commit(name)
        parent = repo.commit(f"{name}^")
        if not commit or not parent or commit == merge.commits.theirs:
            continue
        changed = bundle.own(Committed(repo, commit).changed_since(parent))
        if not changed:
            continue
        before = _renumbered_tree(bundle.at(parent), merge, moved, changed)
        after = _renumbered_tree(bundle.at(commit), merge, moved, changed)
        recompiled += before.recompiled + after.recompiled
        if after.tree.tree == commit:
            continue
        # Git applies the difference between a commit and its parent, so the parent needs the new numbers too.
        parent_copy = rewrite.copy_commit(repo, parent, before.tree, [])
        copies[name] = rewrite.copy_commit(repo, commit, after.tree, [parent_copy])
    todo_list.replace_commits(repo, copies)
    return recompiled


def _renumbered_tree(version: Bundle, merge: BundleMerge, moved: Mapping[str, str], changed: list[str]) -> NewTree:
    """Move the records that this version has, and update its citations in their tasks and in the changed files."""
    present = {old: new for old, new in moved.items() if version.text(old) == merge.sides.theirs.text(old)}
    if not present:
        return tree_with(version, {}, compiling=False)

    texts: dict[str, str | None] = dict.fromkeys(present)
    citing = set(changed)
    for old, new in present.items():
        texts[new] = version.text(old)
        task = layout.record_owner(old)
        if task:
            citing.add(task)

    renumbering = Renumbering(present, {})
    for path in citing:
        text = version.text(path) or ""
        new_text = renumbering.apply(path, text)
        if new_text != text:
            texts[path] = new_text

    changes_compiled_files = any(path in layout.COMPILED for path in changed)
    return tree_with(version, texts, compiling=changes_compiled_files)
