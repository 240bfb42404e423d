"""Making the commits that a rebase has still to apply cite a receipt by its new number.

A later commit that gates on `runs/2.md` would apply cleanly, and point at the other side's run. No driver can
tell, so git is given corrected copies of those commits to apply instead.
"""

from collections.abc import Mapping
from posixpath import dirname

from add_git.bundle import layout
from add_git.compile.stage import NewTree, Recompiled, tree_with
from add_git.git import rewrite
from add_git.git.snapshot import Committed
from add_git.load.bundle import Bundle
from add_git.merge.lesson_ids import Moves
from add_git.resolve import todo_list
from add_git.resolve.bundle_merge import BundleMerge, record_blobs
from add_git.resolve.renumbering import Renumbering

_RecordMoves = Mapping[tuple[str, str], str]
"""A record's new path, by its old path and its blob."""


def renumber_pending_commits(
    bundle: Bundle, merge: BundleMerge, moved: Mapping[str, str], replacements: dict[str, str]
) -> list[Recompiled]:
    """Put a copy of each commit that needs one into `replacements`, and return what was recompiled for them.

    `moved` maps the records' old paths to new.
    """
    if not moved:
        return []
    repo = bundle.repo
    moves = _record_moves(bundle, merge, moved, replacements)
    recompiled = []
    for name in todo_list.pending_commits(repo):
        # Another bundle may have needed a copy of this commit too.
        newest = replacements.get(name, name)
        commit = repo.commit(newest)
        parent = repo.commit(f"{newest}^")
        if not commit or not parent or commit == merge.commits.theirs:
            continue
        changed = bundle.own(Committed(repo, commit).changed_since(parent))
        if not changed:
            continue
        before = _renumbered_tree(bundle.at(parent), merge, moves, changed)
        after = _renumbered_tree(bundle.at(commit), merge, moves, changed)
        recompiled += before.recompiled + after.recompiled
        if after.tree.tree == commit:
            continue
        # Git applies the difference between a commit and its parent, so the parent needs the new numbers too.
        parent_copy = rewrite.copy_commit(repo, parent, before.tree, [])
        replacements[name] = rewrite.copy_commit(repo, commit, after.tree, [parent_copy])
    return recompiled


def _renumbered_tree(version: Bundle, merge: BundleMerge, moves: _RecordMoves, changed: list[str]) -> NewTree:
    """Move the records that this version has, and update its citations in their tasks and in the changed files."""
    present = _moves_in(version, merge, moves)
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


def _record_moves(
    bundle: Bundle, merge: BundleMerge, moved: Mapping[str, str], replacements: Mapping[str, str]
) -> _RecordMoves:
    """Besides the incoming commit's records, a later one moves if it has the number that one of those now has."""
    incoming = record_blobs(merge.sides.theirs)
    moves = {(old, incoming[old]): new for old, new in moved.items()}
    blob_by_new_path = {new: incoming[old] for old, new in moved.items()}
    later: set[tuple[str, str]] = set()
    for name in todo_list.pending_commits(bundle.repo):
        later.update(record_blobs(bundle.at(replacements.get(name, name))).items())

    used = [*record_blobs(bundle), *moved.values(), *(merge.with_its_task(path) for path, _ in later)]
    for path, blob in sorted(later - moves.keys()):
        wanted = merge.with_its_task(path)
        if blob_by_new_path.get(wanted, blob) != blob:
            moves[path, blob] = layout.next_record(dirname(wanted), used)
            used.append(moves[path, blob])
    return moves


def _moves_in(version: Bundle, merge: BundleMerge, moves: _RecordMoves) -> dict[str, str]:
    present = {}
    for path, blob in record_blobs(version).items():
        if (path, blob) in moves:
            present[path] = moves[path, blob]
        # A later run of a task that our side has renamed goes with the earlier ones.
        elif layout.record_owner(path) in merge.renamed_by_us and not version.has(merge.with_its_task(path)):
            present[path] = merge.with_its_task(path)
    return present


def lessons_not_followed(bundle: Bundle, merge: BundleMerge, moves: Moves) -> list[str]:
    """A warning for each lesson with a new id that the commits still to come may cite by its old one."""
    if not moves:
        return []
    pending = {bundle.repo.commit(name) for name in todo_list.pending_commits(bundle.repo)}
    if not pending - {merge.commits.theirs}:
        return []
    return [
        f"{bundle.full(spec)}: {old_id} is now {new_id}; where the commits still to come cite {old_id}, cite {new_id}"
        for (spec, old_id), new_id in sorted(moves.items())
    ]
