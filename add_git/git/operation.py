"""The merge, rebase, pick, revert or stash pop that has stopped, and the merge that has just been made."""

import os
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from add_git.base.text import decode
from add_git.base.threeway import Sides
from add_git.git import rewrite
from add_git.git.command import nul_joined
from add_git.git.listing import Entry
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Tree

# The index's three stages of an unmerged path. A side that lacks the path has None.
Stages = Sides[Entry | None]

# Until the index has a file's size and time, git takes the file for edited, and `git merge --abort` refuses.
_REFRESH = ("-q", "--unmerged", "--ignore-submodules", "--refresh")


class Joined(NamedTuple):
    """The three commits of a merge."""

    base: str
    ours: str
    theirs: str


class _Incoming(NamedTuple):
    base: str | None
    commit: str


# The index of an operation that has stopped.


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


def auto_merge_tree(repo: Repository) -> Tree | None:
    """Return what the merge wrote into the working tree. Only git's default strategy records that."""
    tree = repo.git.maybe("rev-parse", "--verify", "--quiet", "AUTO_MERGE")
    if not tree:
        return None
    return Tree(repo, tree)


def mark_unmerged(repo: Repository, conflicts: Mapping[str, Stages]) -> None:
    """Give these paths these stages, in one write of the index."""
    if not conflicts:
        return
    rows = []
    for path, stages in conflicts.items():
        entries = {stage: entry for stage, entry in enumerate(stages, 1) if entry}
        # The mode 0 takes every stage of a path out of the index.
        rows += [f"0 {entry.id}\t{path}" for entry in entries.values()]
        rows += [f"{entry.mode} {entry.id} {stage}\t{path}" for stage, entry in entries.items()]
    repo.git.as_user().text("update-index", "-z", "--index-info", stdin=nul_joined(rows))


def checked_out_text(repo: Repository, path: str, blob: str) -> str:
    """What git would write at this path for a blob, with its line ends and filters."""
    _, data = repo.git.call("cat-file", "--filters", f"--path={path}", blob)
    return decode(data)


def mark_resolved(repo: Repository, entries: Mapping[str, Entry]) -> None:
    """Stage these entries, in one write of the index. Their working copies must be written first."""
    if not entries:
        return
    options = []
    for path, entry in entries.items():
        options += ["--cacheinfo", f"{entry.mode},{entry.id},{path}"]
    repo.git.as_user().text("update-index", "--add", *options, *_REFRESH)


def refresh_index(repo: Repository) -> None:
    repo.git.as_user().text("update-index", *_REFRESH)


# The commits that are being joined.


def joined(repo: Repository, conflicts: Mapping[str, Stages]) -> Joined | None:
    """Return the commits being joined, or None where git does not say, as after `cherry-pick -n` or `am -3`."""
    if not repo.head:
        return None
    their_blobs = {stages.theirs.id for stages in conflicts.values() if stages.theirs}
    for incoming in _recorded(repo):
        if not their_blobs or their_blobs & _blobs_brought(repo, incoming, conflicts):
            return Joined(incoming.base or repo.empty_tree, repo.head, incoming.commit)
    if not their_blobs:
        return None
    return _stash_being_applied(repo, repo.head, their_blobs, conflicts)


def _stash_being_applied(repo: Repository, head: str, their_blobs: set[str], paths: Collection[str]) -> Joined | None:
    """Git does not record which stash it is applying, or that it is. So a stash must explain every conflict."""
    for stash in repo.git.text("stash", "list", "--format=%H").split():
        base = repo.need_commit(f"{stash}^")
        if their_blobs <= _blobs_brought(repo, _Incoming(base, stash), paths):
            return Joined(base, head, stash)
    return None


def _blobs_brought(repo: Repository, incoming: _Incoming, conflicted: Collection[str]) -> set[str | None]:
    """Across a rename, a file conflicts under another path than the one that it has in the incoming commit."""
    snapshot = Committed(repo, incoming.commit)
    return {snapshot.blob(path) for path in [*conflicted, *snapshot.changed_since(incoming.base)]}


def _recorded(repo: Repository) -> Iterator[_Incoming]:
    """Yield the commits that git has noted as coming in, the likeliest first."""
    for commit in filter(None, [*repo.merging, repo.squashing]):
        yield _Incoming(repo.merge_base(commit, "HEAD"), commit)

    for name in _pick_refs(repo):
        picked = repo.commit(name)
        if picked:
            yield _Incoming(repo.commit(f"{picked}^"), picked)

    before_reverted = repo.commit("REVERT_HEAD^")
    if before_reverted:
        yield _Incoming(repo.commit("REVERT_HEAD"), before_reverted)


def _pick_refs(repo: Repository) -> list[str]:
    # REBASE_HEAD can outlive its rebase.
    for folder in ("rebase-merge", "rebase-apply"):
        if os.path.isdir(os.path.join(repo.git_dir, folder)):
            return ["CHERRY_PICK_HEAD", "REBASE_HEAD"]
    return ["CHERRY_PICK_HEAD"]


def renames(repo: Repository, old: str, new: str, folder: str) -> dict[str, str]:
    """The new path of each file in a folder that git sees as renamed between two commits, by its old path."""
    options = ("-r", "-z", "--find-renames", "-l0", "--diff-filter=R", "--name-status")
    records = repo.git.records("diff-tree", *options, old, new, "--", folder)
    return dict(zip(records[1::3], records[2::3], strict=True))


def would_conflict(repo: Repository, ours: str, theirs: str) -> set[str]:
    """Merge two commits in memory, and return the paths that conflict."""
    return set(_merge_tree(repo, ours, theirs)[1:])


def merged_tree(repo: Repository, ours: str, theirs: str) -> Tree:
    """Merge two commits in memory. A file that conflicts has markers."""
    return Tree(repo, _merge_tree(repo, ours, theirs)[0])


def _merge_tree(repo: Repository, ours: str, theirs: str) -> list[str]:
    """The merged tree's id, and then the paths that conflict."""
    repo.allow_throwaway_objects()
    options = ("--write-tree", "-z", "--name-only", "--no-messages")
    return repo.git.records("merge-tree", *options, ours, theirs, allow=[1])


# The merge commit that git has just made, as post-merge sees it.


def parents_if_just_merged(repo: Repository) -> list[str]:
    """Return HEAD's parents if git has just made it as a merge commit, and otherwise none.

    After a fast-forward HEAD may be someone else's merge commit, and a squash makes no commit.
    """
    merge_heads = repo.merging
    if not os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD")) or repo.head in merge_heads:
        return []
    parents = repo.git.text("rev-parse", "HEAD^@").split()
    if len(parents) < 2 or parents[1] not in merge_heads:
        return []
    # An octopus that includes all of HEAD leaves HEAD out of its parents.
    if parents[0] in merge_heads or parents[0] == repo.commit("ORIG_HEAD"):
        return parents
    return []


def replace_merge_commit(repo: Repository, tree: Tree) -> None:
    """Move HEAD to a copy of itself that has this tree. In post-merge, `git commit --amend` refuses to do that."""
    head = repo.head or repo.need_commit("HEAD")
    copy = rewrite.copy_commit(repo, head, tree)
    rewrite.copy_notes(repo, {head: copy})
    repo.git.as_user().text("update-ref", "-m", "add-git: recompile", "HEAD", copy, head)
    repo.head = copy
