"""The merge, rebase, pick, revert or stash pop that has stopped: its unmerged paths and the commits being joined."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from add_git import disk
from add_git.git import staging
from add_git.git.command import nul_joined
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Entry, Tree
from add_git.text import decode
from add_git.threeway import Sides

# The index's three stages of an unmerged path. A side that lacks the path has None.
Stages = Sides[Entry | None]

_SQUASHED_COMMIT = re.compile(r"^commit (\w+)$", re.M)


class Joined(NamedTuple):
    """The three commits of a merge."""

    base: str
    ours: str
    theirs: str


class _Incoming(NamedTuple):
    base: str | None
    commit: str


def unmerged(repo: Repository) -> dict[str, Stages]:
    entries: dict[str, dict[str, Entry]] = {}
    for record in repo.git.records("ls-files", "--unmerged", "-z"):
        about, _, path = record.partition("\t")
        mode, blob, stage = about.split(" ")
        entries.setdefault(path, {})[stage] = Entry(mode, blob)
    return {path: Sides(found.get("1"), found.get("2"), found.get("3")) for path, found in entries.items()}


def read_stages(repo: Repository, stages: Stages) -> Sides[str]:
    """Return the text of each stage. A side that lacks the path has an empty text."""

    def read(entry: Entry | None) -> str:
        if entry is None:
            return ""
        return decode(repo.objects.read([entry.id])[0])

    return stages.map(read)


def would_conflict(repo: Repository, ours: str, theirs: str) -> set[str]:
    """Merge two commits in memory, and return the paths that conflict."""
    options = ("--write-tree", "-z", "--name-only", "--no-messages")
    records = repo.git.records("merge-tree", *options, ours, theirs, allow=[1])
    # The first record is the merged tree's id.
    return set(records[1:])


def auto_merge_tree(repo: Repository) -> Tree | None:
    """Return what the merge wrote into the working tree. Only git's default strategy records that."""
    tree = repo.git.maybe("rev-parse", "--verify", "--quiet", "AUTO_MERGE")
    if not tree:
        return None
    return Tree(repo, tree)


def mark_unmerged(repo: Repository, conflicts: Mapping[str, Stages]) -> None:
    if not conflicts:
        return
    rows = []
    for path, stages in conflicts.items():
        for stage, entry in enumerate(stages, 1):
            if entry:
                rows.append(f"{entry.mode} {entry.id} {stage}\t{path}")
    repo.git.as_user().text("update-index", "--force-remove", "--", *conflicts)
    repo.git.as_user().text("update-index", "-z", "--index-info", stdin=nul_joined(rows))


def store_blob(repo: Repository, text: str) -> str:
    return staging.store_blob(repo.git, text)


def mark_resolved(repo: Repository, entries: Mapping[str, Entry]) -> None:
    """Stage these entries, and write them into the working tree in the order given."""
    if not entries:
        return
    rows = [f"{entry.mode} {entry.id} 0\t{path}" for path, entry in entries.items()]
    repo.git.as_user().text("update-index", "-z", "--index-info", stdin=nul_joined(rows))
    repo.git.as_user().text("checkout-index", "--force", "--index", "--ignore-skip-worktree-bits", "--", *entries)


def joined(repo: Repository, conflicts: Mapping[str, Stages]) -> Joined | None:
    """Return the commits being joined, or None where git does not say, as after `cherry-pick -n` or `am -3`."""
    if not repo.head:
        return None
    their_blobs = {stages.theirs.id for stages in conflicts.values() if stages.theirs}
    for incoming in _candidates(repo, with_stashes=bool(their_blobs)):
        snapshot = Committed(repo, incoming.commit)
        explains_conflicts = any(snapshot.blob(path) in their_blobs for path in conflicts)
        if explains_conflicts or not their_blobs:
            return Joined(incoming.base or repo.empty_tree, repo.head, incoming.commit)
    return None


def _candidates(repo: Repository, *, with_stashes: bool) -> Iterator[_Incoming]:
    """Yield the commits that may be coming in, the likeliest first."""
    squash_message = disk.read(os.path.join(repo.git_dir, "SQUASH_MSG")) or ""
    squashed = _SQUASHED_COMMIT.findall(squash_message)
    for commit in [*repo.merging, *squashed[:1]]:
        yield _Incoming(repo.merge_base(commit, "HEAD"), commit)

    for name in _pick_refs(repo):
        picked = repo.commit(name)
        if picked:
            yield _Incoming(repo.commit(f"{picked}^"), picked)

    before_reverted = repo.commit("REVERT_HEAD^")
    if before_reverted:
        yield _Incoming(repo.commit("REVERT_HEAD"), before_reverted)

    # Git does not record which stash it is applying.
    if with_stashes:
        for stash in repo.git.text("stash", "list", "--format=%H").split():
            yield _Incoming(repo.commit(f"{stash}^"), stash)


def _pick_refs(repo: Repository) -> list[str]:
    # REBASE_HEAD can outlive its rebase.
    for folder in ("rebase-merge", "rebase-apply"):
        if os.path.isdir(os.path.join(repo.git_dir, folder)):
            return ["CHERRY_PICK_HEAD", "REBASE_HEAD"]
    return ["CHERRY_PICK_HEAD"]
