"""Judging an edit before it is made: what the commit hook would say of its paths, whatever is written there."""

from collections.abc import Collection

from add_git.findings.finding import ERROR, Finding
from add_git.git import path_status
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot
from add_git.git.uncommitted import Staged, WorkingTree
from add_git.judge.next_commit import NextCommit
from add_git.load import config

_OF_A_PATH_ALONE = ("out_of_scope", "rail_touched", "undeclared_sensitive")


class _StagedWithEdit(Staged):
    edited: Collection[str] = ()

    def changed_since(self, commit: str | None) -> set[str]:
        return super().changed_since(commit).union(self.edited)


class _WorkingTreeWithEdit(WorkingTree):
    edited: Collection[str] = ()

    def changed_since(self, commit: str | None) -> set[str]:
        return super().changed_since(commit).union(self.edited)


def refusals(repo: Repository, paths: Collection[str]) -> list[Finding]:
    # An edit that settles a conflict may leave the file as the trunk has it.
    if repo.merging or repo.copying:
        return []
    snapshot = _with_edit(repo, paths)
    errors = NextCommit(snapshot).verdict_of_source().of(ERROR)
    errors = [error for error in errors if error.code in _OF_A_PATH_ALONE and error.path in paths]
    return [error for error in errors if snapshot.entry(error.path) or not path_status.is_ignored(repo, error.path)]


def _with_edit(repo: Repository, paths: Collection[str]) -> Snapshot:
    """The index is quicker to read, and will do unless a task or the settings differ on the disk."""
    snapshot: _StagedWithEdit | _WorkingTreeWithEdit = _StagedWithEdit(repo)
    if path_status.has_uncommitted_changes(repo, config.FILE, *config.read(snapshot).record_paths):
        snapshot = _WorkingTreeWithEdit(repo)
    snapshot.edited = paths
    return snapshot
