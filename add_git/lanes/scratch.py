"""The throwaway worktree in which a landing is put together, so that a stop or a kill harms no one's files."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from add_git.git import landing, operation
from add_git.git.landing import LandingSettings
from add_git.git.repository import Repository
from add_git.git.snapshot import CheckedOut, Tree
from add_git.git.uncommitted import staged_tree
from add_git.load import config, discovery
from add_git.resolve.fix_up import fix_up_merge
from add_git.resolve.resolve import resolve

_NAME = "add-git-landing"


@contextmanager
def scratch_worktree(
    repo: Repository, settings: LandingSettings, commit: str, *, for_trunk: bool = False
) -> Iterator["Scratch"]:
    """With `for_trunk`, each commit is compiled as one of the trunk is."""
    path = os.path.join(repo.common_dir, _NAME)
    _remove(repo)
    try:
        landing.add_detached_worktree(settings.git_for(repo), path, commit)
        yield Scratch(path, settings, commit, for_trunk=for_trunk)
    finally:
        _remove(repo)


def _remove(repo: Repository) -> None:
    for folder in (_NAME, os.path.join("worktrees", _NAME)):
        shutil.rmtree(os.path.join(repo.common_dir, folder), ignore_errors=True)


class Scratch:
    def __init__(self, path: str, settings: LandingSettings, tip: str, *, for_trunk: bool) -> None:
        self._for_trunk = for_trunk
        self.path = path
        self.settings = settings
        self.tip = tip
        self.repo = self._open()
        self._has_committed = False

    def _open(self) -> Repository:
        repo = Repository(self.path)
        repo.git = self.settings.git_for(repo)
        repo.head = self.tip
        repo.branch = None
        return repo

    @property
    def committed(self) -> CheckedOut:
        return CheckedOut(self.repo, self.tip)

    def merge(self, other: str, message: str) -> dict[str, str]:
        """Merge and commit. If that cannot be done, return what is left for a person, by path."""
        if not landing.merge_without_commit(self.repo, other):
            if not operation.unmerged(self.repo):
                return {"": "git could not merge them"}
            # A repository remembers which commits are being merged, and that ends with this merge.
            left = resolve(self._open(), recompile=False).left
            if left:
                return left
        self._commit_staged(message, [self.tip, other])
        return {}

    def go_back(self, commit: str) -> None:
        """Drop the commits after this one, and all that a merge or a renewal that stopped has left."""
        self.tip = commit
        landing.reset_scratch(self.repo, commit)
        landing.clean_scratch(self.repo)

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
        if config.read(staged).compiles(on_trunk=self._for_trunk):
            to_compile = _bundle_roots(staged)
        self.tip = self._commit(fix_up_merge(staged, parents, to_compile).tree, parents, message)
        self._has_committed = True
        landing.reset_scratch(self.repo, self.tip)

    def _commit(self, tree: Tree, parents: Sequence[str], message: str) -> str:
        return landing.commit_tree(self.repo, tree.tree, parents, message, signed=self.settings.signs_commits)


def _bundle_roots(tree: Tree) -> set[str]:
    return {bundle.root for bundle in discovery.present(tree)}
