"""A snapshot's files as a checkout would write them, and a repository to put round a copy of them."""

import os
from typing import NamedTuple

from add_git.base import disk
from add_git.base.text import decode
from add_git.git.command import Git
from add_git.git.repository import Repository
from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot
from add_git.git.uncommitted import QUIET_COPY, WorkingTree

_EXECUTABLE = "100755"
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
"""Git sets these for a hook. They lead to the user's repository from any folder."""


class File(NamedTuple):
    text: str
    is_executable: bool


def checked_out(snapshot: Snapshot, path: str) -> File | None:
    """Through git's filters, such as those for line ends and LFS. None if there is no plain file."""
    entry = snapshot.entry(path)
    if entry is None or entry.mode in (SYMLINK, SUBMODULE):
        return None
    if isinstance(snapshot, WorkingTree):
        text = disk.read(snapshot.repo.path(path))
    else:
        _, data = snapshot.repo.git.call("cat-file", "--filters", f"--path={path}", entry.id)
        text = decode(data)
    if text is None:
        return None
    return File(text, entry.mode == _EXECUTABLE)


def is_link_or_submodule(snapshot: Snapshot, path: str) -> bool:
    entry = snapshot.entry(path)
    return entry is not None and entry.mode in (SYMLINK, SUBMODULE)


def init_like(repo: Repository, root: str) -> None:
    """Tests may ask git for a version or a list of files. This repository answers alike, and can harm no other."""
    git_dir = os.path.join(root, ".git")
    git = Git(root)
    for name in REPOSITORY_VARIABLES:
        git.env.pop(name, None)
    object_format = repo.git.text("rev-parse", "--show-object-format")
    git.text("init", "--quiet", "--template=", f"--object-format={object_format}")
    disk.write(os.path.join(git_dir, "objects/info/alternates"), os.path.join(repo.common_dir, "objects"))
    for name in ("shallow", "info/exclude"):
        text = disk.read(os.path.join(repo.common_dir, name))
        if text:
            disk.write(os.path.join(git_dir, name), text)
    if not repo.head:
        return
    updates = [f"update {name} {ref.commit}\n" for name, ref in repo.refs("refs/tags").items()]
    git.text(
        *QUIET_COPY, "update-ref", "--no-deref", "--stdin", stdin="".join([*updates, f"update HEAD {repo.head}\n"])
    )
    git.text(*QUIET_COPY, "read-tree", "HEAD")
