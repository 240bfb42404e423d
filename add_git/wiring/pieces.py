"""The pieces of a clone's wiring: the shipped scripts, the hooks folder, and the configuration."""

import hashlib
import os
import re
import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from add_git.base import disk
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import encode, plain
from add_git.git.repository import Repository

_MARK = "# Written by `add-git install`"

_PACKAGE = Path(__file__).parent.parent
# How the SHA-256 of each script of an earlier version begins, so that `install` may replace it and `uninstall` remove
# it. When a script changes, its old digest is added here.
_EARLIER_SCRIPTS = (
    "cf117f3a5d22b5dc",  # add-git.sh
    "3bf57bab0733b1b0",  # post-merge
    "b5480b8228767254",  # post-rewrite
    "a3e49b5b88f1ebc4",  # pre-commit
    "03d867b15cd32cd8",  # pre-merge-commit
    "0129435a44cd9228",  # pre-push
    "ced99376cf7ded4f",  # pre-receive
)

# Every hook script of ours reads this file.
SHARED_SCRIPT = "add-git.sh"

_READS_SHARED_SCRIPT = re.compile(r'^[^#\n]*\. "\$here/add-git\.sh"', re.M)

SETUP_FOLDER = "add-git-setup"

_EXECUTABLE = "add-git.executable"
_DRIVER = "merge.add-git.driver"
# The launcher is looked up each time, so that a clone can be moved. Without it git must still merge as text.
_DRIVER_COMMAND = (
    f'launcher="$(git rev-parse --git-common-dir)/{SETUP_FOLDER}/merge-driver"; '
    'if test -f "$launcher"; then sh "$launcher" %O %A %B %L %P %S %X %Y; '
    "else git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1; fi"
)


class Piece(Protocol):
    """One piece of a clone's wiring, which can be checked, installed and uninstalled."""

    name: str

    def check(self) -> Finding | None:
        """Return what is wrong with the piece, if anything is."""

    def install(self) -> list[str]:
        """Return a line for each change. What the piece may not change, `check` still reports afterwards."""

    def uninstall(self) -> list[str]:
        """Return a line for each change."""


def not_wired(piece: Piece, message: str, fix: str = "add-git doctor --fix") -> Finding:
    """Make the finding for a piece. It is about the clone and not its files, so its code is in no catalog."""
    return Finding("not_wired", piece.name, 1, message, fix)


class Executable:
    """The path of the program that the hook scripts and the driver's launcher start."""

    name = "executable"

    def __init__(self, repo: Repository) -> None:
        self.repo = repo

    def check(self) -> Finding | None:
        recorded = self.repo.setting(_EXECUTABLE)
        if not recorded:
            return not_wired(self, "none is recorded")
        if not os.access(recorded, os.X_OK):
            return not_wired(self, f"{recorded} has vanished")
        return None

    def install(self) -> list[str]:
        program = executable()
        changed = self.repo.set(_EXECUTABLE, program)
        if not changed:
            return []
        return [f"set {_EXECUTABLE} to {program}"]

    def uninstall(self) -> list[str]:
        changed = self.repo.set(_EXECUTABLE, None)
        if not changed:
            return []
        return [f"unset {_EXECUTABLE}"]


class Driver:
    """The merge driver's command in the configuration, and the launcher that it runs. Either is left once edited."""

    name = "merge driver"

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.launcher = os.path.join(repo.common_dir, SETUP_FOLDER, "merge-driver")

    def check(self) -> Finding | None:
        command = self.repo.setting(_DRIVER)
        if not command:
            return not_wired(self, "it is not registered")
        if "merge-driver" not in command:
            fix = f"git config --unset {_DRIVER}, then add-git doctor --fix"
            return not_wired(self, f"{_DRIVER} is set to a command that does not run it", fix)
        return self._check_launcher()

    def install(self) -> list[str]:
        disk.sweep(self.launcher)
        text = shipped_text("merge_drivers", "merge-driver")
        needs_launcher = disk.read(self.launcher) != text and not is_edited(Path(self.launcher))
        if needs_launcher:
            disk.write(self.launcher, text, executable=True)
        needs_command = not self.repo.setting(_DRIVER, "--local")
        if needs_command:
            self.repo.set(_DRIVER, _DRIVER_COMMAND)
        if needs_launcher or needs_command:
            return ["registered the merge driver"]
        return []

    def uninstall(self) -> list[str]:
        disk.sweep(self.launcher)
        command = self.repo.setting(_DRIVER, "--local")
        if command and command != _DRIVER_COMMAND:
            return [f"left {_DRIVER}, which was edited"]
        changes = []
        if self.repo.set(_DRIVER, None):
            changes.append("unregistered the merge driver")
        if is_edited(Path(self.launcher)):
            changes.append(f"left {self.launcher}, which was edited")
        else:
            remove_setup_file(self.launcher)
        return changes

    def _check_launcher(self) -> Finding | None:
        text = disk.read(self.launcher) or ""
        if not is_edited(Path(self.launcher)):
            if is_as_shipped(text):
                return None
            return not_wired(self, "its launcher is missing, or is not the one that this version ships")
        if 'merge-driver "$@"' in text:
            return None
        move = shlex.join(["mv", "-i", self.launcher, f"{self.launcher}.edited"])
        return not_wired(
            self, "its launcher was edited, and does not run add-git", f"{move}, then add-git doctor --fix"
        )


class HooksFolder:
    """The folder where git looks for hooks, and the folder beside it for the hooks that were there before ours."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.path = Path(repo.git_path("hooks"))
        # In a folder beside it, a moved hook finds its own name, its neighbours and the repository as before.
        self.earlier_hooks = self.path.with_name(f"{self.path.name}.before-add-git")

    def is_shared(self) -> bool:
        """Say whether the folder lies outside the repository, where others may use it too."""
        own_folders = (self.repo.common_dir, self.repo.root)
        return not any(self.path.resolve().is_relative_to(Path(own).resolve()) for own in own_folders)

    def display_path(self, path: Path) -> str:
        """Return the path from the repository's root, or the absolute path if it lies outside."""
        if path.is_relative_to(self.repo.root):
            return os.path.relpath(path, self.repo.root)
        return str(path)

    def move_aside(self, script: Path, hook: str) -> None:
        """Move someone else's script to where our hook will run it."""
        self.earlier_hooks.mkdir(exist_ok=True)
        self._link_neighbours()
        target = self.earlier_hooks / hook
        if os.path.lexists(target):
            # Another tool has overwritten our hook since. Its newer hook runs, and the older is not lost.
            target.rename(self._unused_backup_path(hook))
        script.rename(target)

    def remove_shared_files(self) -> None:
        """Remove what our hooks shared, once no hook needs it."""
        shared = self.path / SHARED_SCRIPT
        disk.sweep(str(shared))
        if any(reads_shared(path) for path in self.path.glob("*")):
            return
        if not is_edited(shared):
            disk.remove(str(shared))
        if any(_is_hook(path.name) for path in self.earlier_hooks.glob("*")):
            return
        for link in self.earlier_hooks.glob("*"):
            if link.is_symlink() and link.readlink() == self._link_target(link.name):
                link.unlink()
        with suppress(OSError):
            self.earlier_hooks.rmdir()

    def _unused_backup_path(self, hook: str) -> Path:
        number = 1
        while os.path.lexists(self.earlier_hooks / f"{hook}.{number}"):
            number += 1
        return self.earlier_hooks / f"{hook}.{number}"

    def _link_neighbours(self) -> None:
        """Link the files that a moved hook may expect to find beside itself."""
        for neighbour in self.path.iterdir():
            if is_our_script(neighbour) or _is_hook(neighbour.name):
                continue
            link = self.earlier_hooks / neighbour.name
            if neighbour.suffix in (".sample", ".legacy") or os.path.lexists(link):
                continue
            with suppress(OSError):
                link.symlink_to(self._link_target(neighbour.name))

    def _link_target(self, name: str) -> Path:
        return Path("..", self.path.name, name)


def remove_setup_file(path: str) -> None:
    """Remove a file of the set-up folder, and the folder too if that leaves it empty."""
    disk.remove(path)
    with suppress(OSError):
        os.rmdir(os.path.dirname(path))


def executable() -> str:
    """Return the absolute path of the `add-git` that is running."""
    command = "add-git"
    if Path(sys.argv[0]).stem == "add-git":
        command = sys.argv[0]
    folders = [sysconfig.get_path("scripts"), *os.get_exec_path()]
    found = shutil.which(command, path=os.pathsep.join(folders))
    if not found:
        message = "the add-git command is not installed for this Python"
        raise Failure(message, "pip install the package, then add-git install")
    return Path(found).absolute().as_posix()


# The scripts that `install` copies, and telling them from those that a person wrote or edited.


def shipped_text(folder: str, name: str) -> str:
    return (_shipped_folder() / folder / name).read_text("utf-8")


def is_as_shipped(script: str) -> bool:
    """Say whether this text is one of the scripts of this version."""
    files = [*(_shipped_folder() / "hooks").iterdir(), _shipped_folder() / "merge_drivers" / "merge-driver"]
    return any(file.read_text("utf-8") == script for file in files)


def read_file(path: Path) -> str:
    """Return a file's text, or an empty text if the path is not a file."""
    if not path.is_file():
        return ""
    return disk.read(str(path)) or ""


def reads_shared(path: Path) -> bool:
    """Say whether a script runs add-git as ours do."""
    return _READS_SHARED_SCRIPT.search(read_file(path)) is not None


def is_our_script(path: Path) -> bool:
    """Say whether a script began as ours. It may have been edited since."""
    return _MARK in read_file(path) or reads_shared(path)


def is_edited(path: Path) -> bool:
    """Say whether something is at this path that add-git did not write. A checkout may change line ends."""
    if path.is_symlink():
        return True
    if not path.exists():
        return False
    script = plain(read_file(path))
    return not is_as_shipped(script) and not _is_outdated(script)


def _is_outdated(script: str) -> bool:
    """Say whether this text is one of the scripts of an earlier version."""
    return hashlib.sha256(encode(script)).hexdigest().startswith(_EARLIER_SCRIPTS)


def _is_hook(name: str) -> bool:
    return (_shipped_folder() / "hooks" / name).is_file()


def _shipped_folder() -> Path:
    # A wheel has the files in the package; a checkout has them beside it.
    in_package = _PACKAGE / "_shipped"
    if in_package.is_dir():
        return in_package
    return _PACKAGE.parent
