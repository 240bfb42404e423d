"""The merge commit that git has just made, as post-merge sees it."""

import os

from add_git.git import rewrite
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree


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
