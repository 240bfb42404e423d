"""Replacing the merge commit that git has just made. `git commit --amend` refuses to, in post-merge."""

import os

from add_git import disk
from add_git.git import rewrite
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree


def just_merged(repo: Repository) -> bool:
    """False after a fast-forward, when HEAD may be someone else's merge commit, and after a squash."""
    merged = (disk.read(os.path.join(repo.git_dir, "MERGE_HEAD")) or "").split()
    parents = repo.git.text("rev-parse", "HEAD^@").split()
    # An octopus that includes all of HEAD leaves HEAD out of its parents.
    ours = repo.commit("ORIG_HEAD")
    return len(parents) > 1 and parents[0] in (ours, *merged) and parents[1] in merged and repo.head not in merged


def fold_into_head(repo: Repository, tree: Tree) -> None:
    """Move HEAD to a twin of itself that has this tree."""
    head = repo.need_commit("HEAD")
    twin = rewrite.copy_commit(repo, head, tree)
    repo.git.text("update-ref", "-m", "add-git: recompile", "HEAD", twin, head)
    repo.head = twin
