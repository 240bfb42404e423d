"""`lane`: a worktree and a branch for one work item."""

import os
from contextlib import AbstractContextManager
from typing import NamedTuple

from add_git import disk, shell
from add_git.commands.landed import Landings
from add_git.commands.lane_states import furthest
from add_git.errors import Refusal
from add_git.git import worktrees
from add_git.git.branch_work import BranchTip, branch_tips
from add_git.git.repository import Repository
from add_git.git.worktrees import Worktree
from add_git.judge.project import Project
from add_git.lanes.branches import lanes, local_trunk
from add_git.lanes.next_task import next_item
from add_git.runner.furnish import furnish
from add_git.text import capped
from add_git.work import resolver
from add_git.work.order import waiting
from add_git.work.resolver import StoredItem
from add_git.work.store import OPEN, Store


class OpenedLane(NamedTuple):
    task: str
    branch: str
    path: str
    is_new: bool
    warnings: list[str]


class _Pushed(NamedTuple):
    """A remote's copy of a lane's branch, as last fetched."""

    tip: BranchTip
    landed_on: str
    is_done_on_trunk: bool


def open_lane(project: Project, name: str, path: str | None) -> OpenedLane:
    repo = project.repo
    with _one_at_a_time(repo):
        stores = project.stores
        task, branch = _id_and_branch(name, stores, _lane_tips(repo, stores))
        opened = _open(project, stores, task, branch, path)
    return _furnished(repo, opened)


def open_next_lane(project: Project, path: str | None) -> OpenedLane:
    repo = project.repo
    with _one_at_a_time(repo):
        stores, item = next_item(project)
        opened = _open(project, stores, item.id, item.branch, path)
    return _furnished(repo, opened)


def _one_at_a_time(repo: Repository) -> AbstractContextManager[None]:
    """All worktrees share this lock, so no two callers see the same task as free."""
    return disk.lock(os.path.join(repo.common_dir, "add-git-lane.lock"))


def _lane_tips(repo: Repository, stores: list[Store]) -> list[BranchTip]:
    return branch_tips(repo, {prefix for store in stores for prefix in store.branch_prefixes})


def _furnished(repo: Repository, opened: OpenedLane) -> OpenedLane:
    """Its files come from the main worktree. A bare repository has none, and then they come from the current one."""
    if not opened.is_new:
        return opened
    furnished = furnish(opened.path, list(dict.fromkeys([worktrees.listed(repo)[0].path, repo.root])))
    notes = list(furnished.notes)
    if furnished.install:
        notes.append(f"warning: its packages differ from the checkout's; to install them: {furnished.install}")
    return opened._replace(warnings=[*notes, *opened.warnings])


def _open(project: Project, stores: list[Store], task: str, branch: str, path: str | None) -> OpenedLane:
    repo = project.repo
    main, trunk_tip = local_trunk(project)
    tips = _lane_tips(repo, stores)
    pushed = _pushed(project, [tip for tip in tips if tip.name == branch])
    checkouts = worktrees.listed(repo)
    existing = lanes(repo, stores, checkouts).get(branch)
    warnings = _notes_on_pushed(pushed, is_local=existing is not None)
    if existing and existing.path:
        return OpenedLane(task, branch, existing.path, is_new=False, warnings=warnings)

    on_trunk = resolver.items_of_branch(project.at_commit(trunk_tip).present_stores, branch)
    folder = _free_folder(checkouts, branch, path)
    if existing:
        existing.forget_missing_worktree()
        worktrees.add(repo, folder, branch, None)
    elif pushed and not pushed.landed_on:
        worktrees.add(repo, folder, branch, pushed.tip.commit)
        worktrees.set_upstream(repo, branch, pushed.tip.remote)
    else:
        _require_open(on_trunk, task, main.name)
        if pushed and pushed.is_done_on_trunk:
            raise Refusal(f"{task} has landed on {main.remote_name}", f"pull on {main.name}")
        worktrees.add(repo, folder, branch, trunk_tip)

    if on_trunk:
        warnings += _warnings(on_trunk[0], trunk_tip)
    return OpenedLane(task, branch, folder, is_new=True, warnings=warnings)


def _id_and_branch(name: str, stores: list[Store], tips: list[BranchTip]) -> tuple[str, str]:
    """A task that was planned in its lane is known only by that branch."""
    if not resolver.look_up_item(stores, name):
        for store in stores:
            if any(tip.name == store.branch_prefix + name for tip in tips):
                return name, store.branch_prefix + name
    item = resolver.find_item(stores, name).item
    return item.id, item.branch


def _pushed(project: Project, copies: list[BranchTip]) -> _Pushed | None:
    """None if no remote's copy is further on than the local branch."""
    if not any(copy.remote for copy in copies):
        return None
    landings = Landings(project, {copy.commit for copy in copies})
    tip = furthest(copies, landings)
    if not tip.remote:
        return None
    return _Pushed(tip, landings.landed_on(tip.name, tip.commit), landings.is_done(tip.name))


def _notes_on_pushed(pushed: _Pushed | None, *, is_local: bool) -> list[str]:
    if not pushed:
        return []
    label = pushed.tip.label
    if pushed.landed_on:
        return [f"warning: {label} has landed, so this lane starts afresh and must replace it when pushed"]
    if is_local:
        merge = shell.join(["git", "merge", label])
        return [f"warning: {label} has newer commits, by {pushed.tip.author}; in the lane, {merge}"]
    return [f"it continues {label}, whose newest commit is by {pushed.tip.author}"]


def _require_open(on_trunk: list[StoredItem], name: str, trunk: str) -> None:
    if not on_trunk:
        raise Refusal(f"{trunk} does not have {name} yet, so its lane would lack it", f"commit it on {trunk} first")
    item = on_trunk[0].item
    if item.state != OPEN:
        raise Refusal(f"{item.id} is {item.state}", "reopen it, and commit that")


def _free_folder(checkouts: list[Worktree], branch: str, path: str | None) -> str:
    roots = [os.path.realpath(checkout.path) for checkout in checkouts if os.path.isdir(checkout.path)]
    default = os.path.join(f"{roots[0]}.lanes", branch.partition("/")[2])
    folder = os.path.realpath(path or default)
    if any(folder.startswith(os.path.join(root, "")) for root in roots):
        why = f"{folder} is inside a checkout, whose tools would take it for their own files"
        raise Refusal(why, "give another --path")
    is_empty_folder = os.path.isdir(folder) and not os.listdir(folder)
    if os.path.lexists(folder) and not is_empty_folder:
        raise Refusal(f"{folder} is there already", "give another --path")
    return folder


def _warnings(found: StoredItem, trunk_tip: str) -> list[str]:
    store, item = found
    lines = []
    predecessors = waiting(item, {each.id: each for each in store.items})
    if predecessors:
        lines.append(f"warning: it waits for {', '.join(predecessors)}, still open")
    drift = store.drift(item, trunk_tip)
    if drift:
        lines.append("warning: its scope has changed since it was planned")
        lines += [f"    {path}" for path in capped(drift)]
    return lines + store.notes
