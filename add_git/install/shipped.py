"""The scripts and attribute lines that `install` copies, and the program that they start."""

import hashlib
import os
import shutil
import sys
import sysconfig
from pathlib import Path

from add_git.errors import Failure
from add_git.text import encode

MARK = "# Written by `add-git install`"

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


def text(folder: str, name: str) -> str:
    return (_root() / folder / name).read_text("utf-8")


def is_outdated(script: str) -> bool:
    """Say whether this text is one of the scripts of an earlier version."""
    return hashlib.sha256(encode(script)).hexdigest().startswith(_EARLIER_SCRIPTS)


def is_as_shipped(script: str) -> bool:
    """Say whether this text is one of the scripts of this version."""
    files = [*(_root() / "hooks").iterdir(), _root() / "merge_drivers" / "merge-driver"]
    return any(file.read_text("utf-8") == script for file in files)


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
