"""`start`: open a task's lane, with its frozen plan as the first commit. It never commits to the trunk."""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import chdir
from typing import NamedTuple

from add_git.base import disk, shell
from add_git.base.errors import Failure, Refusal
from add_git.base.text import capped
from add_git.bundle import contract, edits, layout, lifecycle, seals
from add_git.bundle.node import Node
from add_git.bundle.scope import within
from add_git.bundle.values import as_texts
from add_git.git import committing, landing, worktrees
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.git.uncommitted import uncommitted
from add_git.lanes.branches import local_trunk
from add_git.lanes.lane import OpenedLane, furnished, lane_branch, open_for_plan
from add_git.stores.project import Project
from add_git.tasks import new
from add_git.tasks.editor import Done, open_editor
from add_git.tasks.freeze import freeze
from add_git.tasks.signing import Signer, Unsigned
from add_git.verify import ranges
from add_git.work import next_step, remedies, resolver
from add_git.work.bundle import Bundle
from add_git.work.bundle_store import BundleStore
from add_git.work.store import OPEN

FINISH = "add-git finish -- <test command>"


class Request(NamedTuple):
    name: str
    plan: new.Plan
    signer: Signer
    here: bool
    path: str | None
    again: str
    """The command line, as it was typed."""


def start(project: Project, request: Request, wire: Callable[[Repository], list[str]]) -> Done:
    """`wire` installs the hooks and the merge driver in a worktree, and says what it did."""
    repo = project.repo
    repo.need_work_tree()
    if not repo.head:
        raise Refusal("this repository has no commit yet", f"git commit --allow-empty -m Start, then {request.again}")
    repo.require_writable()
    drafts: list[str] = []
    if request.here:
        lane, undo = _branch_here(project, request.name)
    else:
        _require_committed_plan(project, request)
        lane = open_for_plan(project, request.name, request.path)
        undo = _remover(repo, lane)
        drafts = _drafts(project, lane)

    # The current folder says which of several bundles is meant.
    folder = worktrees.same_folder_in(repo, lane.path)
    with chdir(folder):
        there = project.reopened(Repository(lane.path))
        try:
            copied = _copy(drafts, repo, there.repo)
            _require_known_plan(project, there, lane, request)
            lines, next_command = _write_and_freeze(there, lane, request)
            if not request.here:
                lane = furnished(repo, lane)
        except (Failure, KeyboardInterrupt):
            if lane.is_new:
                undo()
            raise
        _remove_moved(copied)
        lines += wire(there.repo)
        lines += _commit_plan(project.reopened(Repository(lane.path)), lane, request)

    opening = f"{lane.branch} is open in {lane.path}"
    if lane.path != repo.root:
        next_command = remedies.steps(shell.join(["cd", folder]), next_command)
    facts = {"task": lane.task, "branch": lane.branch, "path": lane.path, "new": lane.is_new}
    return Done([*lines, opening, *lane.warnings, *_edits_left_behind(repo, lane)], next_command, facts)


# The lane.


def _branch_here(project: Project, name: str) -> tuple[OpenedLane, Callable[[], None]]:
    """The branch starts where this checkout is, unless that is another task's lane."""
    repo = project.repo
    task, branch = lane_branch(project, name)
    earlier = repo.branch
    is_new = repo.commit(f"refs/heads/{branch}") is None
    first = None
    if is_new:
        first = repo.head
    if is_new and earlier and resolver.items_of_branch(project.present_stores, earlier):
        _, first = local_trunk(project)
    if earlier != branch:
        committing.switch(repo, branch, first)

    def undo() -> None:
        if earlier and first:
            committing.switch(repo, earlier)
            landing.delete_branch(repo, branch, first)

    return OpenedLane(task, branch, repo.root, is_new, [], has_new_branch=is_new), undo


def _edits_left_behind(repo: Repository, lane: OpenedLane) -> list[str]:
    """People often begin the work before they start its task."""
    if not lane.is_new or lane.path == repo.root:
        return []
    edited = uncommitted(repo).tracked
    if not edited:
        return []
    return [
        f"your uncommitted edits are not in the lane: {', '.join(capped(edited))}",
        "to move them there: git stash here, then git stash pop in the lane",
    ]


def _remover(repo: Repository, lane: OpenedLane) -> Callable[[], None]:
    """For a worktree that has just been made, and holds only what this call wrote."""
    tip = repo.need_commit(f"refs/heads/{lane.branch}")

    def undo() -> None:
        os.chdir(repo.root)
        landing.remove_scratch(repo, lane.path)
        if lane.has_new_branch:
            landing.delete_branch(repo, lane.branch, tip)

    return undo


# A plan or a bundle that was written here, and never committed.


def _require_committed_plan(project: Project, request: Request) -> None:
    """The lane would have another version of it."""
    repo = project.repo
    found = resolver.look_up_item(project.present_stores, request.name)
    if found and found.item.branch != repo.branch and found.item.path in uncommitted(repo).tracked:
        why = f"{found.item.path} has uncommitted edits, which its lane would lack"
        raise Refusal(why, f"commit them on the trunk, then {request.again}; or {request.again} --here")


def _drafts(project: Project, lane: OpenedLane) -> list[str]:
    """They move into the lane, since a copy that stayed here would stop its landing."""
    repo = project.repo
    found = resolver.look_up_item(project.present_stores, lane.task)
    bundles = [bundle for bundle in project.bundles if not found or bundle.root == found.store.name]
    if not bundles:
        return []
    bundle = resolver.nearest_bundle(bundles)
    is_new_bundle = not os.path.isdir(os.path.join(lane.path, bundle.root))
    paths = _plan_among(uncommitted(repo, bundle.root).untracked, bundle, lane.task, is_new_bundle=is_new_bundle)
    # A lane that is not new may be left from a call that was killed, or may have work of its own.
    return [path for path in paths if not os.path.lexists(os.path.join(lane.path, path))]


def _plan_among(paths: Sequence[str], bundle: Bundle, slug: str, *, is_new_bundle: bool) -> list[str]:
    """The task's files and, of a new bundle, all that belongs to no other task."""
    tasks = bundle.full("tasks")
    return [
        path for path in paths if path.startswith(f"{tasks}/{slug}.") or (is_new_bundle and not within(path, tasks))
    ]


def _copy(drafts: Sequence[str], here: Repository, there: Repository) -> dict[str, int]:
    """Links and permissions are kept. Returns when each original was last changed, by its place."""
    copied = {}
    for path in drafts:
        copied[here.path(path)] = os.lstat(here.path(path)).st_ctime_ns
        os.makedirs(os.path.dirname(there.path(path)), exist_ok=True)
        shutil.copy(here.path(path), there.path(path), follow_symlinks=False)
    return copied


def _remove_moved(copied: dict[str, int]) -> None:
    for place, changed in copied.items():
        if os.path.lexists(place) and os.lstat(place).st_ctime_ns == changed:
            disk.remove(place)


# The plan.


def _require_known_plan(here: Project, there: Project, lane: OpenedLane, request: Request) -> None:
    """A plan that one branch has must not be written a second time on another."""
    if resolver.look_up_item(there.present_stores, lane.task):
        return
    trunk, tip = local_trunk(here)
    if resolver.look_up_item(here.at_commit(tip).present_stores, lane.task):
        fix = remedies.steps(shell.join(["git", "merge", trunk.name]), request.again)
        raise Refusal(f"{trunk.name} has the plan of {lane.task}, and this branch lacks it", fix)
    if not request.here and resolver.look_up_item(here.present_stores, lane.task):
        raise Refusal(f"only this branch has the plan of {lane.task}", f"{request.again} --here")


def _write_and_freeze(project: Project, lane: OpenedLane, request: Request) -> tuple[list[str], str]:
    """Returns what was done, and the next command."""
    repo = project.repo
    lines = []
    found = resolver.look_up_item(project.present_stores, lane.task)
    if not found:
        lines += _write(project, request)
    elif request.plan.is_given:
        _require_same_plan(found.store.node_of(found.item), found.item.path, request)
    store, item = resolver.find_item(project.reopened(repo).stores, lane.task)
    if item.state != OPEN and lane.has_new_branch:
        raise Refusal(f"{item.id} is {item.state}", "reopen it, and commit that")

    if isinstance(store, BundleStore):
        task = store.task(item)
        if next_step.is_led_by_commits(store.view, task):
            return lines, FINISH
        seal = lifecycle.standing_seal(task)
        if not seal or not seals.matches(task, seal):
            lines += _freeze(repo, item.path, request, is_from_options=not found)
    return lines, f"write the tests and the code, then {FINISH}"


def _write(project: Project, request: Request) -> list[str]:
    repo = project.repo
    plan = request.plan
    if not plan.is_given:
        example = shell.join(["add-git", "start", request.name, "--scope", "<path>", "--rule", "<text> => <test>"])
        raise Failure(f"there is no task `{request.name}` yet", f"{example}; add-git status lists the planned ones")
    lines = []
    if not project.bundles:
        # A lane's folder is named after its task.
        made = new.init(repo, os.path.basename(worktrees.listed(repo)[0].path).removesuffix(".git"), "")
        lines.append(f"set up {made.facts['bundle']}/, which holds the tasks")
    return [*lines, *new.new(repo, "task", request.name, plan).lines]


def _require_same_plan(task: Node | None, path: str, request: Request) -> None:
    """The same command may be run again, but it changes no plan that is there."""
    plan = request.plan
    if task:
        tests = {check.test for check in contract.checks(task)}
        has_rules = all(rule.test in tests and rule.text in task.plain for rule in plan.rules)
        has_paths = all(set(as_texts(plan.keys[key])) <= set(task.texts(key)) for key in ("scope", "rails"))
        given = [word for value in plan.keys.values() for word in as_texts(value)]
        if has_rules and has_paths and all(word in task.plain for word in [*given, plan.title or "", plan.goal]):
            return
    why = f"{path} is there already, and it is the contract; the options say something else"
    raise Refusal(why, f"{remedies.for_item('start', request.name)}; to change the plan, edit that file in the lane")


def _freeze(repo: Repository, path: str, request: Request, *, is_from_options: bool) -> list[str]:
    """A plan that the options gave is not kept if it is refused, so that other options can be given."""
    try:
        return freeze(repo, f":/{path}", request.signer).lines
    except Refusal as refusal:
        if isinstance(refusal, Unsigned):
            with open_editor(repo, f":/{path}", ("Task",)) as editor:
                refusal.fix = remedies.for_whom(editor.floor, remedies.signed(request.again, editor.floor))
        elif is_from_options and not request.plan.rules:
            refusal.message = f"cannot start {request.name}: it has no rule"
            refusal.details = ()
            refusal.fix = f"{request.again} --rule '<what must hold> => <its test>'"
        if is_from_options:
            disk.remove(repo.path(path))
        raise


def _commit_plan(project: Project, lane: OpenedLane, request: Request) -> list[str]:
    repo = project.repo
    store, item = resolver.find_item(project.stores, lane.task)
    if not isinstance(store, BundleStore):
        return []
    view = ranges.view_for_commit(store.bundle, project.trunk)
    task = store.task(item)
    subject = f"Plan {item.id}"
    paths = _uncommitted_plan(store, task)
    if next_step.is_led_by_commits(view, task):
        seal = next_step.due_seal(view, task)
        if not seal:
            return []
        if seal.faults:
            return [f"it is not sealed yet; once this is mended, {remedies.for_item('start', item.id)}", *seal.faults]
        with open_editor(repo, f":/{item.path}", ("Task",)) as editor:
            editor.write(edits.with_value(editor.node, "status", "build"))
        subject = seal.subject
        paths += seal.paths
    if not paths:
        return []
    committing.stage(repo, paths)
    try:
        commit = committing.commit(repo, subject, only=paths, compiled=_compiled_files(store.bundle))
    except GitFailed as error:
        why = f"the plan is in {lane.path}, but git refused to commit it"
        raise Refusal(why, f"mend what git says, then {request.again}", *error.details) from None
    return [f"committed {commit[:10]}: {subject}"]


def _uncommitted_plan(store: BundleStore, task: Node) -> list[str]:
    """Nothing once its seal is committed: a later receipt or gate belongs with the code."""
    bundle = store.bundle
    at_head = bundle.at(bundle.repo.head or "")
    committed = at_head.node(task.path)
    seal = lifecycle.standing_seal(task)
    if committed and (not seal or seal.position < len(committed.stamps)):
        return []
    found = uncommitted(bundle.repo, bundle.root)
    plan = _plan_among([*found.tracked, *found.untracked], bundle, task.slug, is_new_bundle=not at_head.is_abf)
    # A hook may have recompiled them in an attempt that failed.
    return [*plan, *(path for path in _compiled_files(bundle) if path in found.tracked)]


def _compiled_files(bundle: Bundle) -> list[str]:
    return [bundle.full(name) for name in layout.COMPILED]
