"""The throwaway worktree in which a landing is put together, so that a stop or a kill harms no one's files."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from add_git.git import operation
from add_git.git.repository import Repository
from add_git.git.uncommitted import staged_tree
from add_git.load import config, discovery
from add_git.resolve.fix_up import fix_up_merge
from add_git.resolve.resolve import resolve

NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
NAME = "add-git-landing"


def _clear(repo: Repository) -> None:
    for folder in (NAME, os.path.join("worktrees", NAME)):
        shutil.rmtree(os.path.join(repo.common_dir, folder), ignore_errors=True)


@contextmanager
def scratch(repo: Repository, commit: str) -> Iterator["Scratch"]:
    path = os.path.join(repo.common_dir, NAME)
    _clear(repo)
    try:
        repo.git.text(*NO_HOOKS, "worktree", "add", "--quiet", "--force", "--detach", path, commit)
        yield Scratch(path, commit)
    finally:
        _clear(repo)


class Scratch:
    def __init__(self, path: str, tip: str) -> None:
        self.path = path
        self.tip = tip

    @property
    def repo(self) -> Repository:
        """A repository remembers its HEAD, and this one's moves."""
        return Repository(self.path)

    def merge(self, other: str, message: str) -> dict[str, str]:
        """Merge and commit. What is left for a person, by path, if that cannot be done."""
        repo = self.repo
        if repo.holds(self.tip, other):
            return {}
        options = ("--no-commit", "--no-ff", "--no-autostash", "--no-rerere-autoupdate")
        code, _ = repo.git.call(*NO_HOOKS, "merge", "--quiet", *options, other, allow=[1])
        if code and (left := resolve(self.repo).left if operation.unmerged(repo) else {"": "git could not merge them"}):
            return left
        self.commit(message, [self.tip, other])
        return {}

    def commit(self, message: str, parents: Sequence[str] = (), *, on_trunk: bool = False) -> str:
        """Commit what is staged, with the bundles recompiled if the branch compiles them."""
        repo, snapshot = self.repo, staged_tree(self.repo)
        roots = {bundle.root for bundle in discovery.present(snapshot)}
        compiles = config.read(snapshot).compiles(on_trunk=on_trunk)
        tree = fix_up_merge(snapshot, () if on_trunk else parents, roots if compiles else ())
        signing = ["-S"] if repo.setting("commit.gpgSign", "--type=bool") == "true" else []
        options = (word for parent in parents or [self.tip] for word in ("-p", parent))
        self.tip = repo.git.text("commit-tree", *signing, *options, tree.tree, stdin=f"{message}\n")
        repo.git.text(*NO_HOOKS, "reset", "--quiet", "--hard", self.tip)
        return self.tip
