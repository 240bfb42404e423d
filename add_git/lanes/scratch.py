"""The throwaway worktree in which a landing is put together, so that a stop or a kill harms no one's files."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from add_git.git import landing, operation
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Tree
from add_git.git.uncommitted import staged_tree
from add_git.load import config, discovery
from add_git.resolve.fix_up import fix_up_merge
from add_git.resolve.resolve import resolve

_NAME = "add-git-landing"


@contextmanager
def scratch_worktree(repo: Repository, commit: str) -> Iterator["Scratch"]:
    path = os.path.join(repo.common_dir, _NAME)
    _remove(repo)
    try:
        landing.add_detached_worktree(repo, path, commit)
        yield Scratch(Repository(path), commit)
    finally:
        _remove(repo)


def _remove(repo: Repository) -> None:
    for folder in (_NAME, os.path.join("worktrees", _NAME)):
        shutil.rmtree(os.path.join(repo.common_dir, folder), ignore_errors=True)


class Scratch:
    def __init__(self, repo: Repository, tip: str) -> None:
        self.repo = repo
        self.repo.head = tip
        self.repo.branch = None
        self.path = repo.root
        self.tip = tip
        self._has_committed = False

    @property
    def committed(self) -> Committed:
        return Committed(self.repo, self.tip)

    def merge(self, other: str, message: str) -> dict[str, str]:
        """Merge and commit. If that cannot be done, return what is left for a person, by path."""
        if self.repo.holds(self.tip, other):
            return {}
        if not landing.merge_without_commit(self.repo, other):
            if not operation.unmerged(self.repo):
                return {"": "git could not merge them"}
            left = resolve(Repository(self.path), recompile=False).left
            if left:
                return left
        self._commit_staged(message, [self.tip, other])
        return {}

    def commit_folder(self, folder: str, message: str) -> None:
        landing.stage_all(self.repo, folder)
        self._commit_staged(message, [self.tip])

    def commit_for_trunk(self, message: str, trunk_tip: str, lane_tip: str) -> str:
        """A merge commit of the trunk and the lane, with the files of this worktree's tip."""
        tree: Tree = self.committed
        was_compiled = config.read(tree).compiles(on_trunk=False) and self._has_committed
        if not was_compiled:
            tree = fix_up_merge(tree, (), _bundle_roots(tree)).tree
        return self._commit(tree, [trunk_tip, lane_tip], message)

    def _commit_staged(self, message: str, parents: Sequence[str]) -> None:
        staged = staged_tree(self.repo)
        to_compile = set()
        if config.read(staged).compiles(on_trunk=False):
            to_compile = _bundle_roots(staged)
        self.tip = self._commit(fix_up_merge(staged, parents, to_compile).tree, parents, message)
        self._has_committed = True
        landing.reset_scratch(self.repo, self.tip)

    def _commit(self, tree: Tree, parents: Sequence[str], message: str) -> str:
        return landing.commit_tree(self.repo, f"{tree.tree}^{{tree}}", parents, message, signed=self._signs_commits)

    @cached_property
    def _signs_commits(self) -> bool:
        return landing.signs_commits(self.repo)


def _bundle_roots(tree: Tree) -> set[str]:
    return {bundle.root for bundle in discovery.present(tree)}
