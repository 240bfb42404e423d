"""The throwaway worktree in which a landing is put together, so that a stop or a kill harms no one's files."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from add_git.git import landing, operation
from add_git.git.landing import LandingSettings
from add_git.git.repository import Repository
from add_git.git.snapshot import CheckedOut
from add_git.git.uncommitted import staged_tree
from add_git.load import discovery
from add_git.resolve.fix_up import fix_up_merge
from add_git.resolve.resolve import resolve

_NAME = "add-git-landing"


@contextmanager
def scratch_worktree(repo: Repository, settings: LandingSettings, commit: str) -> Iterator["Scratch"]:
    path = os.path.join(repo.common_dir, _NAME)
    _remove(repo)
    try:
        landing.add_detached_worktree(settings.git_for(repo), path, commit)
        yield Scratch(path, settings, commit)
    finally:
        _remove(repo)


def _remove(repo: Repository) -> None:
    for folder in (_NAME, os.path.join("worktrees", _NAME)):
        shutil.rmtree(os.path.join(repo.common_dir, folder), ignore_errors=True)


class Scratch:
    def __init__(self, path: str, settings: LandingSettings, tip: str) -> None:
        self.path = path
        self.settings = settings
        self.tip = tip
        self.repo = self._open()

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
        self.commit(message, [self.tip, other])
        return {}

    def go_back(self, commit: str) -> None:
        """Drop the commits after this one, and all that a merge or a renewal that stopped has left."""
        self.tip = commit
        landing.reset_scratch(self.repo, commit)
        landing.clean_scratch(self.repo)

    def stage_folder(self, folder: str) -> None:
        landing.stage_all(self.repo, folder)

    def commit(self, message: str, parents: Sequence[str]) -> None:
        """Commit what is staged, compiled as on the trunk."""
        staged = staged_tree(self.repo)
        bundle_roots = {bundle.root for bundle in discovery.present(staged)}
        self.tip = self.copy(fix_up_merge(staged, parents, bundle_roots).tree.tree, message, parents)
        landing.reset_scratch(self.repo, self.tip)

    def copy(self, tree: str, message: str, parents: Sequence[str]) -> str:
        """A new commit with the files of this tree or commit. The worktree stays where it is."""
        return landing.commit_tree(self.repo, tree, parents, message, signed=self.settings.signs_commits)
