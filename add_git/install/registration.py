"""What a clone's configuration needs: the program that scripts start, and the merge driver."""

import os
from contextlib import suppress

from add_git import disk
from add_git.git.repository import Repository
from add_git.install import shipped
from add_git.install.wiring import Fault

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
    disk.remove(path)
    with suppress(OSError):
        os.rmdir(os.path.dirname(path))


class Executable:
    name = "executable"

    def __init__(self, repo: Repository) -> None:
        self.repo = repo

    def fault(self) -> Fault | None:
        recorded = self.repo.setting(_EXECUTABLE)
        if not recorded:
            return Fault("none is recorded")
        return None if os.access(recorded, os.X_OK) else Fault(f"{recorded} has vanished")

    def install(self) -> list[str]:
        program = shipped.executable()
        return [f"set {_EXECUTABLE} to {program}"] if self.repo.set(_EXECUTABLE, program) else []

    def uninstall(self) -> list[str]:
        return [f"unset {_EXECUTABLE}"] if self.repo.set(_EXECUTABLE, None) else []


class Driver:
    name = "merge driver"

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.launcher = os.path.join(repo.common_dir, SETUP_FOLDER, "merge-driver")

    def fault(self) -> Fault | None:
        if self.repo.setting(_DRIVER) != _COMMAND:
            return Fault("it is not registered")
        if disk.read(self.launcher) != shipped.text("merge_drivers", "merge-driver"):
            return Fault("its launcher is missing, or is not the one that this version ships")
        return None

    def install(self) -> list[str]:
        if not self.fault():
            return []
        disk.write(self.launcher, shipped.text("merge_drivers", "merge-driver"), executable=True)
        self.repo.set(_DRIVER, _COMMAND)
        return ["registered the merge driver"]

    def uninstall(self) -> list[str]:
        remove_setup_file(self.launcher)
        return ["unregistered the merge driver"] if self.repo.set(_DRIVER, None) else []
