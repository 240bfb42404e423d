"""What a clone's configuration needs: the program that scripts start, and the merge driver."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from add_git import disk
from add_git.findings.finding import Finding
from add_git.git.repository import Repository
from add_git.install import shipped
from add_git.install.hooks_folder import is_edited
from add_git.install.piece import not_wired

SETUP_FOLDER = "add-git-setup"

_EXECUTABLE = "add-git.executable"
_DRIVER = "merge.add-git.driver"
# The launcher is looked up each time, so that a clone can be moved. Without it git must still merge as text.
_COMMAND = (
    f'launcher="$(git rev-parse --git-common-dir)/{SETUP_FOLDER}/merge-driver"; '
    'if test -f "$launcher"; then sh "$launcher" %O %A %B %L %P %S %X %Y; '
    "else git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1; fi"
)


def remove_setup_file(path: str) -> None:
    """Remove a file of the set-up folder, and the folder too if that leaves it empty."""
    disk.remove(path)
    with suppress(OSError):
        os.rmdir(os.path.dirname(path))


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
        program = shipped.executable()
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
        text = shipped.text("merge_drivers", "merge-driver")
        needs_launcher = disk.read(self.launcher) != text and not is_edited(Path(self.launcher))
        if needs_launcher:
            disk.write(self.launcher, text, executable=True)
        needs_command = not self.repo.setting(_DRIVER, "--local")
        if needs_command:
            self.repo.set(_DRIVER, _COMMAND)
        if needs_launcher or needs_command:
            return ["registered the merge driver"]
        return []

    def uninstall(self) -> list[str]:
        disk.sweep(self.launcher)
        command = self.repo.setting(_DRIVER, "--local")
        if command and command != _COMMAND:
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
            if shipped.is_as_shipped(text):
                return None
            return not_wired(self, "its launcher is missing, or is not the one that this version ships")
        if 'merge-driver "$@"' in text:
            return None
        move = shlex.join(["mv", "-i", self.launcher, f"{self.launcher}.edited"])
        return not_wired(
            self, "its launcher was edited, and does not run add-git", f"{move}, then add-git doctor --fix"
        )
