"""A commit, the index or the working tree, behind one interface: paths, blob ids and bytes."""

import hashlib
import os
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from add_git.base import disk
from add_git.base.text import encode
from add_git.git.command import Git, nul_joined
from add_git.git.listing import FOLDER, Listing
from add_git.git.listing import Entry as Entry
from add_git.git.listing import can_exist as can_exist
from add_git.git.repository import Repository

SYMLINK = "120000"
SUBMODULE = "160000"

# A path is looked up one folder at a time, and a deeper one would exhaust Python's stack.
_MAX_DEPTH = 500

_SHA1_DIGITS = 40


class Overlay(NamedTuple):
    """A snapshot's files, told as a stored tree and what differs from it."""

    tree: str | None
    """A tree or a commit. It is None before the first commit."""
    changes: Mapping[str, Entry | None]
    """By path. None stands for a file that is gone."""

    def applied_to(self, stored: dict[str, Entry]) -> dict[str, Entry]:
        """The snapshot's files, given those of the tree."""
        files = dict(stored)
        for path, entry in self.changes.items():
            if entry is None:
                files.pop(path, None)
            else:
                files[path] = entry
        return files


class Snapshot(Listing):
    """One version of a repository's files."""

    commit: str | None = None
    """None for what is not committed yet."""
    unwritten: Collection[str] = ()
    """Where an edit is judged before it is made, the paths that it will write."""

    def __init__(self, repo: Repository) -> None:
        super().__init__()
        self.repo = repo

    @abstractmethod
    def overlay(self, folders: list[str]) -> Overlay:
        """It holds for the files at or below these paths, or for every file if there are none."""

    @abstractmethod
    def changed_since(self, commit: str | None) -> set[str]:
        """The paths whose content or mode differs from a commit's, both ends of a rename included."""

    @property
    def tips(self) -> list[str]:
        """The newest commits of this snapshot's history."""
        if self.commit:
            return [self.commit]
        if self.repo.head:
            return [self.repo.head, *self.repo.merging]
        return []

    def prepare_to_probe(self, paths: Iterable[str]) -> None:
        """Get ready to be asked whether these exist."""
        self.prepare(paths)

    def exists(self, path: str) -> bool:
        return self.is_folder(path) or self.entry(path) is not None

    def read_ignored(self, path: str) -> bytes | None:
        """A file that is there although git ignores it. Only a working tree has any."""
        return None

    def read_all(self, paths: Sequence[str]) -> Iterator[bytes]:
        ids = [self.blob(path) or path for path in paths]
        return self.repo.objects.each(ids, paths)

    def read(self, path: str) -> bytes | None:
        entry = self.entry(path)
        if entry is None or entry.mode == SUBMODULE:
            return None
        return next(self.read_all([path]))

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those of the paths that this snapshot's ignore rules match."""
        rule_files = _ignore_files(paths)
        self.prepare(rule_files)
        rules = {}
        for path in rule_files:
            text = self.read(path)
            if text:
                rules[path] = text
        return _ignored_by(self.repo, paths, rules)


class Tree(Snapshot):
    """A tree in the object store, named by its own id or by a commit's."""

    def __init__(self, repo: Repository, tree: str) -> None:
        super().__init__(repo)
        self.tree = tree
        self._found: dict[str, Entry | None] = {"": Entry(FOLDER, tree)}

    def _list(self, folders: list[str]) -> dict[str, Entry]:
        return self.repo.objects.files(self.tree, tuple(folders))

    def overlay(self, folders: list[str]) -> Overlay:
        return Overlay(self.tree, {})

    def prepare_to_probe(self, paths: Iterable[str]) -> None:
        """A tree answers without a listing."""

    def entry(self, path: str) -> Entry | None:
        if path in self._entries or self.is_listed(path):
            return self._entries.get(path)
        found = self._find(path)
        if found is None or found.mode == FOLDER:
            return None
        return found

    def is_folder(self, path: str) -> bool:
        found = self._find(path)
        return found is not None and found.mode == FOLDER

    def _find(self, path: str) -> Entry | None:
        """The file or the folder at a path."""
        if path in self._found:
            return self._found[path]
        if path.startswith("/") or path.count("/") >= _MAX_DEPTH:
            return None
        folder, _, name = path.rpartition("/")
        parent = self._find(folder)
        if parent is None or parent.mode != FOLDER:
            return None
        row = self.repo.objects.tree(parent.id).get(encode(name))
        if row is None:
            self._found[path] = None
        else:
            mode, raw_id = row
            self._found[path] = Entry(mode.decode(), raw_id.hex())
        return self._found[path]

    def changed_since(self, commit: str | None) -> set[str]:
        if commit == self.tree:
            return set()
        diff = ("diff-tree", "-r", "-z", "--no-renames", "--name-only", "--ignore-submodules=none")
        return set(self.repo.git.records(*diff, commit or self.repo.empty_tree, self.tree))


class Committed(Tree):
    def __init__(self, repo: Repository, commit: str) -> None:
        super().__init__(repo, commit)
        self.commit = commit


class CheckedOut(Committed):
    """The commit that a worktree has, with nothing changed, together with the files that git ignores there."""

    def read_ignored(self, path: str) -> bytes | None:
        return disk.read_if_file(self.repo.path(path))


def is_in_head(repo: Repository, path: str) -> bool:
    return repo.head is not None and Tree(repo, repo.head).exists(path)


def is_id_of(blob: str, data: bytes) -> bool:
    """Whether these are the bytes that a blob id stands for."""
    if len(blob) == _SHA1_DIGITS:
        found = hashlib.sha1(usedforsecurity=False)
    else:
        found = hashlib.sha256()
    found.update(b"blob %d\0" % len(data))
    found.update(data)
    return found.hexdigest() == blob


def _ignore_files(paths: Collection[str]) -> set[str]:
    """Where a `.gitignore` could bear on these paths."""
    files = set()
    for path in filter(_is_inside_repository, paths):
        names = path.split("/")
        for depth in range(len(names)):
            files.add("/".join([*names[:depth], ".gitignore"]))
    return files


def _ignored_by(repo: Repository, paths: Collection[str], rules: Mapping[str, bytes]) -> set[str]:
    """Those of the paths that git ignores, given the text of each `.gitignore` by its path. It needs no checkout."""
    # Few commits get here, so the commit hook does not import this at start-up.
    import tempfile

    with tempfile.TemporaryDirectory() as scratch:
        for path, text in rules.items():
            place = os.path.join(scratch, path)
            os.makedirs(os.path.dirname(place), exist_ok=True)
            with open(place, "wb") as file:
                file.write(text)
        # check-ignore rejects literal pathspecs, so `./` keeps a leading `:` from being magic.
        git = Git(scratch, {"GIT_DIR": repo.git_dir, "GIT_WORK_TREE": scratch, "GIT_LITERAL_PATHSPECS": "0"})
        asked = nul_joined(f"./{path}" for path in paths if _is_inside_repository(path))
        ignored = git.records("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, allow=[1])
    return {path.removeprefix("./") for path in ignored}


def _is_inside_repository(path: str) -> bool:
    names = path.split("/")
    return "\0" not in path and "" not in names and ".." not in names
