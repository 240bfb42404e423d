"""The scripts and attribute lines that `install` copies, and the program that they start."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from add_git.errors import Failure

MARK = "# Written by `add-git install`"

_PACKAGE = Path(__file__).parent.parent
# A wheel has them in the package; a checkout has them beside it.
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent


def text(folder: str, name: str) -> str:
    return (_ROOT / folder / name).read_text("utf-8")


def executable() -> str:
    """The `add-git` that is running."""
    started = sys.argv[0] if Path(sys.argv[0]).stem == "add-git" else "add-git"
    found = shutil.which(started, path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    if not found:
        raise Failure(
            "the add-git command is not installed for this Python", "pip install the package, then add-git install"
        )
    return Path(found).absolute().as_posix()


def is_hook(name: str) -> bool:
    return (_ROOT / "hooks" / name).is_file()
