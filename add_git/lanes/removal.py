"""Removing a lane that has landed, as `lane --prune` does. Its ignored files are kept."""

import filecmp
import os
import shutil
from collections.abc import Collection, Iterable
from typing import NamedTuple

from add_git.base import disk, shell
from add_git.base.errors import Failure
from add_git.bundle import layout
from add_git.git import landing, worktrees
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.lanes.branches import Branch, landing_lock, lanes, local_trunk, main_worktree, work_in
from add_git.lanes.landed import Landings, forget_proposals
from add_git.stores.project import Project
from add_git.suite import command, reports
from add_git.suite.furnish import is_made_again
from add_git.suite.run import files_named_by
from add_git.work import config, discovery, resolver


class LaneStays(Exception):
    """A lane that has anything that the trunk lacks is not removed. The message says why."""


class Pruned(NamedTuple):
    branch: str
    landed_on: str
    removed: bool
    notes: list[str]
    """Why it stays, or else where its ignored files are kept."""


def prune(project: Project) -> list[Pruned]:
    here = project.repo
    here.require_writable()
    stores = project.present_stores
    if not stores:
        # The first bundle may have landed on the remote alone.
        stores = project.at_commit(project.trunk.tip or here.empty_tree).stores
    with disk.lock(landing_lock(here), lambda: None):
        checkouts = worktrees.listed(here)
        repo = main_worktree(here, checkouts)
        in_main_worktree = project.reopened(repo)
        main, trunk_tip = local_trunk(in_main_worktree)
        trunk = Branch(repo, main.name, trunk_tip, checkouts)
        found = lanes(repo, stores, checkouts).values()
        landings = Landings(in_main_worktree, {lane.tip for lane in found})
        landed_on = {lane: landings.landed_on(lane.name, lane.tip) for lane in found}
        return [_prune_lane(repo, lane, trunk, label) for lane, label in landed_on.items() if label]


def _prune_lane(repo: Repository, lane: Branch, trunk: Branch, landed_on: str) -> Pruned:
    try:
        notes = remove_lane(repo, lane, trunk)
    except LaneStays as reason:
        return Pruned(lane.name, landed_on, removed=False, notes=[str(reason)])
    return Pruned(lane.name, landed_on, removed=True, notes=notes)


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
    forget_proposals(repo, lane.name)
    return notes


def _remove_worktree(repo: Repository, lane: Branch, home: str) -> list[str]:
    if os.path.samefile(lane.path, repo.root):
        raise LaneStays("the main worktree has it")
    uncommitted = lane.uncommitted()
    if work_in(lane) or worktrees.is_busy(lane.path) or _has_overlooked_edits(lane, uncommitted.untracked):
        raise LaneStays(f"it has work that the trunk lacks: {lane.path}")

    notes = _keep_ignored_files(repo, lane, home, [*uncommitted.ignored, *uncommitted.untracked])
    for by_product in uncommitted.untracked:
        disk.remove(os.path.join(lane.path, by_product))
    try:
        worktrees.remove(repo, lane.path)
    except GitFailed as error:
        raise LaneStays(f"git would not remove it: {' '.join(error.details)}") from None
    return notes


def _has_overlooked_edits(lane: Branch, untracked: Collection[str]) -> bool:
    """`git status` and `git worktree remove` both overlook a file that is marked assume-unchanged or skip-worktree."""
    return bool(WorkingTree(lane.checkout).changed_since(lane.tip).difference(untracked))


def _keep_ignored_files(repo: Repository, lane: Branch, home: str, ignored: list[str]) -> list[str]:
    """Git would delete them together with the worktree, and they may be an `.env` or notes."""
    committed = Committed(repo, lane.tip)
    if home and carry_ignored_receipts(committed, lane.path, home):
        raise LaneStays(f"it has ignored receipts whose names are taken in {home}")
    paths = _worth_keeping(ignored, lane.path, home or repo.root, config.read(committed).bundles)
    if not paths:
        return []
    folder = os.path.join(repo.common_dir, "add-git-kept", f"{lane.name}-{lane.tip[:10]}")
    test_reports = _test_reports(lane)
    # They are copied and not moved, since git may yet refuse to remove the lane.
    for path in paths:
        _copy(os.path.join(lane.path, path), os.path.join(folder, path), left_out=test_reports)
    if not os.path.isdir(folder):
        return []
    return [f"the lane's ignored files are kept in {folder}"]


def _worth_keeping(ignored: Collection[str], lane: str, home: str, bundle_roots: Iterable[str]) -> list[str]:
    """The ignored paths of a lane, less caches and what the checkout at `home` has too."""
    compiled = {f"{root}/{layout.GRAPH}" for root in bundle_roots}
    paths = []
    for entry in ignored:
        path = entry.removesuffix("/")
        place = os.path.join(lane, path)
        is_generated = path in compiled or is_made_again(lane, path)
        if not is_generated and not _is_same(place, os.path.join(home, path)):
            paths.append(path)
    return paths


def _is_same(place: str, other: str) -> bool:
    """A link from the other checkout into the lane is no second copy."""
    if os.path.realpath(other) == os.path.realpath(place) and not os.path.islink(place):
        return False
    if os.path.isdir(place) and not os.path.islink(place):
        return all(_is_same(os.path.join(place, name), os.path.join(other, name)) for name in os.listdir(place))
    return os.path.isfile(place) and os.path.isfile(other) and filecmp.cmp(place, other, shallow=False)


def _test_reports(lane: Branch) -> set[str]:
    """The JUnit reports that the runs of the lane's task have asked for. The receipts have what they said."""
    stores = Project(lane.checkout).present_stores
    names = set()
    for store, item in resolver.items_of_branch(stores, lane.name):
        for receipt in store.receipts(item):
            for name in receipt.reports or command.report_paths(receipt.command):
                names.add(os.path.join(lane.path, receipt.folder, name))
    return {os.path.normpath(path) for name in names for path in files_named_by(name) if _is_report(path)}


def _is_report(path: str) -> bool:
    """A name may be a folder or a glob, and so cover other files too."""
    try:
        return bool(reports.read(disk.read_if_file(path) or b"").cases)
    except Failure:
        return False


def _copy(source: str, target: str, left_out: Collection[str]) -> None:
    """`left_out` has full paths. A socket or a pipe holds no data, and is not copied."""
    if os.path.normpath(source) in left_out:
        return
    if os.path.islink(source) or os.path.isfile(source):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.lexists(target):
            os.remove(target)
        shutil.copy2(source, target, follow_symlinks=False)
    elif os.path.isdir(source):
        for name in os.listdir(source):
            _copy(os.path.join(source, name), os.path.join(target, name), left_out)


def _home(repo: Repository, trunk: Branch) -> str:
    """The trunk's checkout, or else the main worktree. It is empty if there is neither."""
    if trunk.path or repo.is_bare:
        return trunk.path
    return repo.root


def carry_ignored_receipts(committed: Snapshot, source: str, target: str) -> list[str]:
    """Copy the receipts that a team keeps out of git from one worktree to another, since no merge carries them.

    Returns the ones that cannot be copied, since the target has another receipt of that name.
    """
    clashing = []
    for bundle in discovery.present(committed):
        for path in bundle.ignored_records(source):
            full_path = bundle.full(path)
            text = disk.read(os.path.join(source, full_path)) or ""
            place = os.path.join(target, full_path)
            text_in_target = disk.read(place)
            if text_in_target is None:
                disk.write(place, text)
            elif text_in_target != text:
                clashing.append(full_path)
    return clashing
