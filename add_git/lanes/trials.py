"""Running the command on trees of the queue, and finding those lanes with which it is green."""

import os
import shutil
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from add_git.base import disk, shell
from add_git.base.errors import Refusal
from add_git.bundle.scope import is_bytecode
from add_git.git import landing, uncommitted, worktrees
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import WorkingTree
from add_git.lanes.batch import Merged, Merger
from add_git.lanes.branches import Branch, landing_lock, main_worktree
from add_git.lanes.queued import Queued
from add_git.lanes.request import decide, wait
from add_git.lanes.trunk_move import TrunkMove
from add_git.suite.command import Command
from add_git.suite.environment import ForeignLink
from add_git.suite.furnish import delete, delete_changed_copies, furnish, is_made_again
from add_git.suite.process import CannotStart
from add_git.suite.python_hook import is_within
from add_git.suite.run import Run, Suite
from add_git.tasks.run import Observed, observe
from add_git.work import config, remedies
from add_git.work.store import shared_among
from add_git.work.view import BundleView

# This file is in the worktree's git folder, so a folder that someone else makes at the same path never has it.
_MARK = "add-git-queue"


class Trial(NamedTuple):
    """How the command fared on one tree."""

    problem: str
    """Why the tree may not land. It is empty if it is green."""
    run: Run | None = None
    """None if the command did not start."""
    observed: Mapping[str, Observed] = {}
    """By branch, for each lane that needs a new receipt."""
    is_second: bool = False

    @property
    def failed(self) -> frozenset[str]:
        if self.run is None:
            return frozenset()
        return self.run.results.failed

    @property
    def has_report(self) -> bool:
        return self.run is not None and self.run.has_report

    @property
    def has_no_tests(self) -> bool:
        """Most runners fail in a project that has no test yet."""
        return self.run is not None and self.has_report and not self.run.results.tests


class Trials:
    """Each method takes the lanes that are merged in a tree. With none, that is the trunk alone."""

    def __init__(self, move: TrunkMove) -> None:
        request = move.request
        self._move = move
        self._trials: dict[tuple[str, ...], Trial] = {}
        self.folder = os.path.normpath(os.path.join(_queue_path(move.repo), request.folder))
        self.suite = Suite(Command(request.command, request.reports, self.folder, request.output), request.again)
        self.flaky: set[str] = set()
        self._worktree: QueueWorktree | None = None

    def once(self, lanes: Sequence[Merged]) -> Trial:
        key = self._key(lanes)
        if key not in self._trials:
            self._trials[key] = self._try(lanes)
        return self._trials[key]

    def confirmed(self, lanes: Sequence[Merged]) -> Trial:
        """A red tree is run once more, and that run counts."""
        first = self.once(lanes)
        if first.is_second or first.run is None or first.run.is_green:
            return first
        self._move.listener.stage(f"{first.problem}; it may be flaky, so it runs once more")
        second = self._try(lanes)._replace(is_second=True)
        if second.run:
            passed = second.run.results.tests
            self.flaky.update(test for test in first.failed if second.run.is_green or passed.get(test))
        self._trials[self._key(lanes)] = second
        return second

    def trunk_has_moved(self, green: Trial) -> None:
        self._trials[self._key([])] = green

    def check_out(self, lanes: Sequence[Merged]) -> WorkingTree:
        self._worktree = self._worktree or QueueWorktree(self._move)
        return self._worktree.at(self._commit(lanes), [merged.queued.lane for merged in lanes])

    def tidy(self) -> None:
        if self._worktree:
            self._worktree.tidy()

    def _commit(self, lanes: Sequence[Merged]) -> str:
        if lanes:
            return lanes[-1].commit
        return self._move.tip

    def _key(self, lanes: Sequence[Merged]) -> tuple[str, ...]:
        """A run observes only the lanes that need a receipt."""
        tree = self._move.repo.objects.ref_target(f"{self._commit(lanes)}^{{tree}}") or ""
        return (tree, *(f"{merged.queued.lane.name} {merged.needs_receipt}" for merged in lanes))

    def _try(self, lanes: Sequence[Merged]) -> Trial:
        move = self._move
        what = ", ".join(merged.queued.task for merged in lanes) or f"{move.trunk.name} alone"
        move.listener.stage(f"running {shell.join(move.request.command)} on {what}")
        try:
            tree = self.check_out(lanes)
        except GitFailed as failure:
            # A lane may name a commit of a submodule that was never pushed.
            return Trial(f"git could not check it out: {' '.join(failure.details)}")
        is_in_tree = is_within(os.path.realpath(tree.repo.root), os.path.realpath(self.folder))
        if not is_in_tree or not os.path.isdir(self.folder):
            return Trial(f"the repository has no folder {move.request.folder}")
        try:
            trial = self._run(tree, lanes)
        except CannotStart as failure:
            # A lane may have deleted the script.
            trial = Trial(failure.message)
        except ForeignLink as refusal:
            # A lane may have committed the link. If it is no lane's, the trunk alone is refused too.
            if not lanes:
                raise
            return Trial(f"{refusal.message}: {'; '.join(refusal.details)}")

        assert self._worktree
        if trial.run:
            self._worktree.keep(trial.run.reports)
        install = self._worktree.install
        if trial.problem and install:
            why = f"{trial.problem}, in a worktree that lacks its dependencies"
            raise decide(why, remedies.steps(install, move.request.again))
        return trial

    def _run(self, tree: WorkingTree, lanes: Sequence[Merged]) -> Trial:
        move = self._move
        tree.prepare([""])
        tasks = {}
        for merged in lanes:
            state = merged.work.receipt_state
            if state and merged.needs_receipt:
                bundle = state.bundle.in_snapshot(tree)
                tasks[merged.queued.lane.name] = (BundleView(bundle), bundle.node(state.task.path) or state.task)
        observed = []
        if tasks:
            observed = observe(list(tasks.values()), self.suite, move.tip, move.request.again, whole=True)
            run = observed[0].run
        else:
            run = self._with_shared_files_left_out(self.suite.run(tree))

        if run.was_interrupted:
            raise wait("the command was interrupted, so its exit code says nothing of any lane", move.request.again)
        for note in run.notes:
            move.listener.stage(note)
        problem = run.why_not_green(name for merged in lanes for name in merged.must_pass)
        return Trial(problem, run, dict(zip(tasks, observed, strict=True)))

    def _with_shared_files_left_out(self, run: Run) -> Run:
        if not run.changed:
            return run
        move = self._move
        shared = shared_among(move.stores(), config.read(Committed(move.repo, move.tip)))
        return run._replace(changed=[path for path in run.changed if not shared.holds(path)])


def count_green(trials: Trials, lanes: Sequence[Merged]) -> int:
    """Halve lanes that are red together on a green trunk. That many are green, and the next one makes them red."""
    green = 0
    red = len(lanes)
    while red - green > 1:
        middle = (green + red) // 2
        if trials.once(lanes[:middle]).problem:
            red = middle
        else:
            green = middle
    return green


def mending_lanes(trials: Trials, merger: Merger, queue: Sequence[Queued]) -> list[Merged]:
    """Lanes with which a red trunk is green, or none.

    Halving would not find them, since the trunk's failure can hide a lane's, and a lane's can hide the cure.
    """
    on_trunk = trials.once([]).failed
    harmless = []
    helpful = []
    for queued in queue:
        lanes = merger.merge(_with_predecessors([queued], queue)).merged
        trial = trials.once(lanes)
        if not trial.problem:
            return lanes
        if trial.failed <= on_trunk:
            harmless.append(queued)
        if trial.failed < on_trunk:
            helpful.append(queued)

    # It may take several lanes to mend it.
    for chosen in (harmless, helpful):
        lanes = merger.merge(_with_predecessors(chosen, queue)).merged
        if not trials.once(lanes).problem:
            return lanes
    return []


def _with_predecessors(chosen: Sequence[Queued], queue: Sequence[Queued]) -> list[Queued]:
    wanted = {lane for queued in chosen for lane in (queued.lane, *queued.predecessors)}
    return [queued for queued in queue if queued.lane in wanted]


# The queue's worktree.


class QueueWorktree:
    """Where a landing runs its command. It stays, so that what is installed there need not be installed again."""

    def __init__(self, move: TrunkMove) -> None:
        self._move = move
        self._said: set[str] = set()
        self.path = _queue_path(move.repo)
        self.install = ""
        """The command that would install what the current tree lacks."""
        self._reports: set[str] = set()
        self._ignored_before: list[str] | None = None
        """The ignored entries that the current tree started with."""
        if not _is_ours(move.repo, self.path):
            self._create()
        # Only a landing uses this worktree, so a lock is one that a kill has left.
        disk.remove(self._in_git_folder("index.lock"))

    def _in_git_folder(self, name: str) -> str:
        return os.path.join(worktrees.git_dir_of(self.path), name)

    def _create(self) -> None:
        move = self._move
        link = os.path.join(self.path, ".git")
        # A kill may have come between the two steps below.
        if os.path.isfile(link) and os.listdir(self.path) == [".git"]:
            disk.remove(link)
        elif os.path.lexists(self.path):
            rename = shell.join(["mv", self.path, f"{self.path}.old"])
            why = f"the queue runs its command in {self.path}, but it did not make that folder"
            raise Refusal(why, f"{rename}, then {move.request.again}")
        landing.add_empty_worktree(move.settings.git_for(move.repo), self.path, move.tip)
        disk.write(self._in_git_folder(_MARK), "")

    def at(self, commit: str, lanes: Sequence[Branch]) -> WorkingTree:
        """The worktree with exactly this commit's files, and the ignored ones."""
        move = self._move
        self.tidy()
        checkout = Repository(self.path)
        landing.switch_scratch(move.settings.git_for(checkout), commit)
        landing.clean_scratch(checkout)
        if os.path.isfile(checkout.path(".gitmodules")):
            # A forced checkout leaves nothing else changed.
            submodules = uncommitted.uncommitted(checkout).tracked
            if submodules:
                landing.update_submodules(move.settings.git_for(checkout), submodules)
        _remove_bytecode(checkout)
        self._furnish(lanes)
        self._ignored_before = self._ignored()
        return WorkingTree(checkout)

    def keep(self, reports: Sequence[str]) -> None:
        """A person may want to read them, and no later run is credited with them."""
        self._reports.update(map(os.path.realpath, reports))

    def tidy(self) -> None:
        """Delete the ignored files that the command has made, so that no run passes or fails on an earlier one's."""
        before = self._ignored_before
        if before is None:
            return
        self._ignored_before = None
        delete_changed_copies(self.path)
        for entry in self._ignored():
            # Git lists a folder, or else the files in it, depending on what else it holds.
            was_there = any(is_within(old, entry) or is_within(entry, old) for old in before)
            if not was_there and os.path.realpath(entry) not in self._reports:
                delete(entry)

    def _ignored(self) -> list[str]:
        """In full, and without installed packages and build caches."""
        entries = WorkingTree(Repository(self.path)).ignored_entries()
        return [os.path.join(self.path, entry) for entry in entries if not is_made_again(self.path, entry)]

    def _furnish(self, lanes: Sequence[Branch]) -> None:
        move = self._move
        sources = [move.repo.root, move.trunk.path, *(lane.path for lane in lanes)]
        furnished = furnish(self.path, [source for source in dict.fromkeys(sources) if source], kept=True)
        self.install = furnished.install
        for note in furnished.notes:
            if note not in self._said:
                move.listener.stage(note)
        self._said.update(furnished.notes)


def remove_queue_worktree(here: Repository) -> list[str]:
    """Remove it if the queue made it, and return a line for that."""
    main = main_worktree(here, worktrees.listed(here))
    path = _queue_path(main)
    if not _is_ours(main, path):
        if not os.path.lexists(path):
            worktrees.forget_missing(main, path)
        return []
    with disk.lock(landing_lock(main)):
        landing.remove_scratch(main, path)
    return [f"removed the queue's worktree, {path}"]


def _queue_path(main: Repository) -> str:
    return f"{main.root}.queue"


def _is_ours(main: Repository, path: str) -> bool:
    """A copy of the folder still belongs to the repository that it was copied from."""
    records = os.path.realpath(os.path.join(main.common_dir, "worktrees"))
    record = os.path.realpath(worktrees.git_dir_of(path))
    return os.path.dirname(record) == records and os.path.isfile(os.path.join(record, _MARK))


def _remove_bytecode(checkout: Repository) -> None:
    """Python would take it for current if a file has the same size and was written in the same second."""
    for entry in WorkingTree(checkout).ignored_entries():
        if os.path.basename(entry) == "__pycache__":
            shutil.rmtree(checkout.path(entry), ignore_errors=True)
        elif is_bytecode(entry):
            disk.remove(checkout.path(entry))
