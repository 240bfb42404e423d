"""The worktree in which a landing runs its command. It stays, so that what is installed there need not be again."""

import os
import shutil
from collections.abc import Sequence

from add_git import disk, shell
from add_git.bundle.scope import is_bytecode
from add_git.errors import Refusal
from add_git.git import landing, path_status, worktrees
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.lanes.branches import Branch, landing_lock, main_worktree
from add_git.lanes.trunk_move import TrunkMove
from add_git.runner.furnish import delete, delete_changed_copies, furnish, is_made_again
from add_git.runner.python_hook import is_within

# This file is in the worktree's git folder, so a folder that someone else makes at the same path never has it.
_MARK = "add-git-queue"


def queue_path(main: Repository) -> str:
    return f"{main.root}.queue"


def remove_queue_worktree(here: Repository) -> list[str]:
    """Remove it if the queue made it, and return a line for that."""
    main = main_worktree(here, worktrees.listed(here))
    path = queue_path(main)
    if not _is_ours(main, path):
        if not os.path.lexists(path):
            worktrees.forget_missing(main, path)
        return []
    with disk.lock(landing_lock(main)):
        landing.remove_scratch(main, path)
    return [f"removed the queue's worktree, {path}"]


def _is_ours(main: Repository, path: str) -> bool:
    """A copy of the folder still belongs to the repository that it was copied from."""
    records = os.path.realpath(os.path.join(main.common_dir, "worktrees"))
    record = os.path.realpath(worktrees.git_dir_of(path))
    return os.path.dirname(record) == records and os.path.isfile(os.path.join(record, _MARK))


class QueueWorktree:
    def __init__(self, move: TrunkMove) -> None:
        self._move = move
        self._said: set[str] = set()
        self.path = queue_path(move.repo)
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
        landing.add_empty_worktree(move.settings.git_for(move.repo), self.path, move.trunk.tip)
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
            submodules = path_status.uncommitted(checkout).tracked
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


def _remove_bytecode(checkout: Repository) -> None:
    """Python would take it for current if a file has the same size and was written in the same second."""
    for entry in WorkingTree(checkout).ignored_entries():
        if os.path.basename(entry) == "__pycache__":
            shutil.rmtree(checkout.path(entry), ignore_errors=True)
        elif is_bytecode(entry):
            disk.remove(checkout.path(entry))
