"""The scripts and attribute lines that `install` copies, and the program that they start."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from add_git.errors import Failure

MARK = "# Written by `add-git install`"

_PACKAGE = Path(__file__).parent.parent


def text(folder: str, name: str) -> str:
    return (_root() / folder / name).read_text("utf-8")


def is_hook(name: str) -> bool:
    return (_root() / "hooks" / name).is_file()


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


def _root() -> Path:
    # A wheel has the files in the package; a checkout has them beside it.
    in_package = _PACKAGE / "_shipped"
    if in_package.is_dir():
        return in_package
    return _PACKAGE.parent
