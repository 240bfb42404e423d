"""Putting a generated file into the commit that is being made."""

import os

from add_git.git.command import Git
from add_git.git.repository import Repository

REGULAR = "100644"


def stage(repo: Repository, path: str, text: str, mode: str) -> None:
    """Stage this text, whatever the working copy holds."""
    indexes = [repo.git]
    # `git commit PATH` commits a temporary index and holds the real one, locked, beside it.
    real_index = os.path.join(repo.git_dir, "index.lock")
    is_partial_commit = os.path.basename(repo.index_file).startswith("next-index-")
    if is_partial_commit and os.path.exists(real_index):
        real = repo.git.with_env(GIT_INDEX_FILE=real_index)
        if _staged_as(real, path) == _staged_as(repo.git, path):
            indexes.append(real)
    blob = store_blob(repo.git, text)
    for git in indexes:
        git.as_user().text("update-index", "--add", "--cacheinfo", f"{mode},{blob},{path}")


def store_blob(git: Git, text: str) -> str:
    """Write a text into the object store as it is, and return its id."""
    return git.text("hash-object", "-w", "--stdin", "--no-filters", stdin=text)


def _staged_as(git: Git, path: str) -> str:
    return git.text("ls-files", "--stage", "--", path)
