"""Removing a lane that has landed. One that has anything that the trunk lacks stays."""

import os

from add_git import disk, shell
from add_git.bundle.scope import is_bytecode
from add_git.errors import Failure
from add_git.git import landing, worktrees
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.judge.project import Project
from add_git.lanes import ignored_files, ignored_receipts
from add_git.lanes.branches import Branch, work_in
from add_git.load import config
from add_git.runner import junit_reports, report_flags
from add_git.runner.suite import files_named_by
from add_git.work import resolver


class LaneStays(Exception):
    """The message says why."""


def remove_lane(repo: Repository, lane: Branch, trunk: Branch) -> list[str]:
    """Remove a lane whose work the trunk holds, and return what a person should know. Raises LaneStays."""
    # Windows cannot remove a folder that a process is in.
    os.chdir(repo.root)
    if lane.missing_path:
        forget = shell.join(["git", "worktree", "remove", lane.missing_path])
        raise LaneStays(f"its worktree is not at {lane.missing_path}; if that is gone for good, {forget}")
    if lane.has_moved():
        raise LaneStays(f"it has commits that the trunk lacks: {lane.name}")
    notes = []
    if lane.path:
        notes = _remove_worktree(repo, lane, _home(repo, trunk))
    landing.delete_branch(repo, lane.name, lane.tip)
    return notes


def _home(repo: Repository, trunk: Branch) -> str:
    """The trunk's checkout, or else the main worktree. It is empty if there is neither."""
    if trunk.path or repo.is_bare:
        return trunk.path
    return repo.root


def _remove_worktree(repo: Repository, lane: Branch, home: str) -> list[str]:
    if os.path.samefile(lane.path, repo.root):
        raise LaneStays("the main worktree has it")
    uncommitted = lane.uncommitted()
    if work_in(uncommitted) or worktrees.is_busy(lane.path) or _has_overlooked_edits(lane):
        raise LaneStays(f"it has work that the trunk lacks: {lane.path}")

    notes = _keep_ignored_files(repo, lane, home, uncommitted.ignored)
    for bytecode in uncommitted.untracked:
        disk.remove(os.path.join(lane.path, bytecode))
    try:
        worktrees.remove(repo, lane.path)
    except GitFailed as error:
        raise LaneStays(f"git would not remove it: {' '.join(error.details)}") from None
    return notes


def _has_overlooked_edits(lane: Branch) -> bool:
    """`git status` and `git worktree remove` both overlook a file that is marked assume-unchanged or skip-worktree."""
    return any(not is_bytecode(path) for path in WorkingTree(lane.checkout).changed_since(lane.tip))


def _keep_ignored_files(repo: Repository, lane: Branch, home: str, ignored: list[str]) -> list[str]:
    committed = Committed(repo, lane.tip)
    if home and ignored_receipts.carry(committed, lane.path, home):
        raise LaneStays(f"it has ignored receipts whose names are taken in {home}")
    paths = ignored_files.worth_keeping(ignored, lane.path, home or repo.root, config.read(committed).bundles)
    if not paths:
        return []
    folder = os.path.join(repo.common_dir, "add-git-kept", f"{lane.name}-{lane.tip[:10]}")
    ignored_files.copy_out(paths, lane.path, folder, _test_reports(lane))
    if not os.path.isdir(folder):
        return []
    return [f"the lane's ignored files are kept in {folder}"]


def _test_reports(lane: Branch) -> set[str]:
    """The JUnit reports that the runs of the lane's task have asked for. The receipts have what they said."""
    stores = Project(lane.checkout).present_stores
    names = set()
    for store, item in resolver.items_of_branch(stores, lane.name):
        for receipt in store.receipts(item):
            for name in receipt.reports or report_flags.report_paths(receipt.command):
                names.add(os.path.join(lane.path, receipt.folder, name))
    return {os.path.normpath(path) for name in names for path in files_named_by(name) if _is_report(path)}


def _is_report(path: str) -> bool:
    """A name may be a folder or a glob, and so cover other files too."""
    try:
        return bool(junit_reports.read(disk.read_if_file(path) or b"").cases)
    except Failure:
        return False
