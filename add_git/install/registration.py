"""What a clone's configuration needs: the program that scripts start, and the merge driver."""

import os
from contextlib import suppress

from add_git import disk
from add_git.findings.finding import Finding
from add_git.git.repository import Repository
from add_git.install import shipped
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
    """The merge driver's command in the configuration, and the launcher that it runs."""

    name = "merge driver"

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.launcher = os.path.join(repo.common_dir, SETUP_FOLDER, "merge-driver")

    def check(self) -> Finding | None:
        if self.repo.setting(_DRIVER) != _COMMAND:
            return not_wired(self, "it is not registered")
        if disk.read(self.launcher) != shipped.text("merge_drivers", "merge-driver"):
            return not_wired(self, "its launcher is missing, or is not the one that this version ships")
        return None

    def install(self) -> list[str]:
        if not self.check():
            return []
        disk.write(self.launcher, shipped.text("merge_drivers", "merge-driver"), executable=True)
        self.repo.set(_DRIVER, _COMMAND)
        return ["registered the merge driver"]

    def uninstall(self) -> list[str]:
        remove_setup_file(self.launcher)
        changed = self.repo.set(_DRIVER, None)
        if not changed:
            return []
        return ["unregistered the merge driver"]
