"""A clone's private temporary folder: for its scratch copies, and for the notes that a read-only `.git` cannot keep."""

import hashlib
import os
import shutil
import stat
import tempfile

from add_git.base import disk
from add_git.base.errors import Failure
from add_git.base.text import encode
from add_git.git.repository import Repository
from add_git.suite.furnish import delete

_OWNER = "owner"


def of_clone(repo: Repository) -> str:
    """It is made if it is not there."""
    home = _home(repo)
    if home.startswith(repo.path("")):
        raise Failure(f"the temporary folder lies in {repo.root}", "set TMPDIR to a folder outside it")
    _require_private(os.path.dirname(home))
    _remove_orphans(os.path.dirname(home))
    disk.write(os.path.join(home, _OWNER), repo.common_dir)
    return home


def for_note(repo: Repository, place: str) -> str:
    """This place in git's folder or, if that is read-only, the one that stands in for it."""
    if repo.is_writable:
        return place
    return os.path.join(of_clone(repo), "notes", os.path.relpath(place, repo.common_dir))


def remove_copies(repo: Repository) -> list[str]:
    """Returns a line for the user, if there were any."""
    home = _home(repo)
    if not os.path.exists(home):
        return []
    _require_private(os.path.dirname(home))
    delete(home)
    return [f"removed the scratch copy in {home}"]


def _home(repo: Repository) -> str:
    user = getattr(os, "getuid", str)()
    clone = hashlib.sha256(encode(repo.common_dir)).hexdigest()[:12]
    return os.path.join(os.path.realpath(tempfile.gettempdir()), f"add-git-{user}", clone)


def _require_private(folder: str) -> None:
    """Anyone can make a folder of this name, and could then read the source or change what is run."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    found = os.lstat(folder)
    if os.name == "posix" and (found.st_uid != os.getuid() or stat.S_IMODE(found.st_mode) & 0o077):
        raise Failure(f"others can reach into {folder}", "remove it, or set TMPDIR to a folder of your own")


def _remove_orphans(folder: str) -> None:
    """No copy outlasts its clone for long."""
    for name in os.listdir(folder):
        owner = disk.read(os.path.join(folder, name, _OWNER))
        if owner and not os.path.exists(owner):
            shutil.rmtree(os.path.join(folder, name), ignore_errors=True)
