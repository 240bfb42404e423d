"""Lanes: a worktree and a branch for one work item."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from add_git.commands.editor import Done
from add_git.errors import Failure, Refusal
from add_git.git import worktrees
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.install import install
from add_git.judge import store_checks, trunk
from add_git.judge.trunk import Trunk
from add_git.report import terminal
from add_git.report.findings_text import capped
from add_git.work import active
from add_git.work.active import Active
from add_git.work.order import waiting
from add_git.work.store import OPEN, Store


class Lane(NamedTuple):
    branch: str
    tip: str
    path: str
    """Empty if no worktree has the branch."""


def local_trunk(repo: Repository, plan: str | None) -> tuple[Trunk, str]:
    main = trunk.find(repo, plan=plan)
    if not main.local:
        raise Failure(
            f"there is no local branch `{main.name}` to be the trunk", "create it, or set `trunk` in .add-git.yaml"
        )
    return main, main.local


def lanes(repo: Repository, stores: Sequence[Store]) -> list[Lane]:
    """Every local branch that is named like a lane."""
    paths = {tree.branch: tree.path for tree in worktrees.listed(repo) if os.path.isdir(tree.path)}
    refs = repo.refs(*{f"refs/heads/{store.branch_prefix}" for store in stores})
    branches = {name.removeprefix("refs/heads/"): ref.commit for name, ref in refs.items()}
    return [Lane(branch, tip, paths.get(branch, "")) for branch, tip in branches.items()]


def open_lane(repo: Repository, name: str, path: str | None, plan: str | None) -> Done:
    main, start = local_trunk(repo, plan)
    here = store_checks.every_store(WorkingTree(repo), plan)
    branch = active.need(here, name).item.branch
    stores = store_checks.every_store(Committed(repo, start), plan, required=False)
    existing = next((lane for lane in lanes(repo, here) if lane.branch == branch), None)
    if existing and existing.path:
        return Done([f"the lane is open already, in {existing.path}"], terminal.command("cd", existing.path))
    found = next(iter(active.of_branch(stores, branch)), None)
    if not found and not existing:
        raise Refusal(
            f"{main.name} does not have {name} yet, so its lane would lack it", f"commit it on {main.name} first"
        )
    if found and found.item.state != OPEN and not existing:
        raise Refusal(f"{found.item.id} is {found.item.state}", "reopen it, and commit that")
    folder = _folder(repo, branch, path)
    repo.git.text("worktree", "prune")
    repo.git.text(
        "worktree",
        "add",
        "--quiet",
        *(["--", folder, branch] if existing else ["--no-track", "-b", branch, "--", folder, start]),
    )
    lines = [f"opened {branch} in {folder}", *install.wire_worktree(Repository(folder))]
    return Done([*lines, *(_warnings(found, start) if found else ())], terminal.command("cd", folder))


def _folder(repo: Repository, branch: str, path: str | None) -> str:
    trees = [os.path.realpath(tree.path) for tree in worktrees.listed(repo) if os.path.isdir(tree.path)]
    folder = os.path.realpath(path or os.path.join(f"{trees[0]}.lanes", branch.partition("/")[2]))
    if any(folder.startswith(os.path.join(tree, "")) for tree in trees):
        raise Refusal(
            f"{folder} is inside a checkout, whose tools would take it for their own files", "give another --path"
        )
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise Refusal(f"{folder} is there already", "give another --path")
    return folder


def _warnings(found: Active, start: str) -> list[str]:
    store, item = found
    earlier = waiting(item, {each.id: each for each in store.items})
    lines = [f"warning: it waits for {', '.join(earlier)}, still open"] if earlier else []
    if drift := store.drift(item, start):
        lines += ["warning: its scope has changed since it was planned", *(f"    {path}" for path in capped(drift))]
    return lines + store.notes
