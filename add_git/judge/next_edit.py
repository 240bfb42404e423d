"""Judging an edit before it is made: what the commit hook would say of its paths, whatever is written there."""

import os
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
    def changed_since(self, commit: str | None) -> set[str]:
        return super().changed_since(commit).union(self.unwritten)


class _WorkingTreeWithEdit(WorkingTree):
    def changed_since(self, commit: str | None) -> set[str]:
        return super().changed_since(commit).union(self.unwritten)


def refusals(repo: Repository, paths: Collection[str]) -> list[Finding]:
    # An edit that settles a conflict may leave the file as the trunk has it.
    if repo.merging or repo.copying:
        return []
    staged = _StagedWithEdit(repo)
    refused = _refused_in(staged, paths)
    # The commit hook reads the index. Yet a cure, such as a new freeze, must count before it is staged.
    if refused and _may_be_cured_on_disk(staged, refused):
        return _refused_in(_WorkingTreeWithEdit(repo), paths)
    return refused


def _may_be_cured_on_disk(staged: Snapshot, refused: list[Finding]) -> bool:
    repo = staged.repo
    paths = [config.FILE, *config.read(staged).record_paths]
    # Looking for new files is slow. Only new settings, or a new task that declares a sensitive path, can be a cure.
    has_new_settings = not staged.entry(config.FILE) and os.path.exists(repo.path(config.FILE))
    if has_new_settings or any(finding.code == "undeclared_sensitive" for finding in refused):
        return path_status.has_uncommitted_changes(repo, *paths)
    return path_status.has_changed_tracked_files(repo, *paths)


def _refused_in(snapshot: Snapshot, paths: Collection[str]) -> list[Finding]:
    snapshot.unwritten = paths
    errors = NextCommit(snapshot).verdict_of_source().of(ERROR)
    errors = [error for error in errors if error.code in _OF_A_PATH_ALONE and error.path in paths]
    repo = snapshot.repo
    return [error for error in errors if snapshot.entry(error.path) or not path_status.is_ignored(repo, error.path)]
