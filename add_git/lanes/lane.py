"""`lane`: a worktree and a branch for one work item."""

import os
from typing import NamedTuple

from add_git.errors import Refusal
from add_git.git import worktrees
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.git.worktrees import Worktree
from add_git.lanes.branches import lanes, local_trunk
from add_git.text import capped
from add_git.work import resolver
from add_git.work.all_stores import every_store
from add_git.work.order import waiting
from add_git.work.resolver import StoredItem
from add_git.work.store import OPEN


class OpenedLane(NamedTuple):
    branch: str
    path: str
    is_new: bool
    warnings: list[str]


def open_lane(repo: Repository, name: str, path: str | None, plan: str | None) -> OpenedLane:
    main, trunk_tip = local_trunk(repo, plan)
    stores_here = every_store(WorkingTree(repo), plan)
    branch = resolver.find_item(stores_here, name).item.branch
    checkouts = worktrees.listed(repo)
    existing = lanes(repo, stores_here, checkouts).get(branch)
    if existing and existing.path:
        return OpenedLane(branch, existing.path, is_new=False, warnings=[])

    on_trunk = resolver.items_of_branch(every_store(Committed(repo, trunk_tip), plan, required=False), branch)
    start = None
    if not existing:
        _require_open(on_trunk, name, main.name)
        start = trunk_tip
    folder = _free_folder(checkouts, branch, path)
    if existing:
        existing.forget_missing_worktree()
    worktrees.add(repo, folder, branch, start)

    warnings = []
    if on_trunk:
        warnings = _warnings(on_trunk[0], trunk_tip)
    return OpenedLane(branch, folder, is_new=True, warnings=warnings)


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
