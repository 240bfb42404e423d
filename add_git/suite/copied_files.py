"""The files of a scratch copy: bringing them from the worktree, breaking some, and putting all back after a run."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from add_git.base import disk
from add_git.base.text import encode
from add_git.git.checkout_files import File
from add_git.git.snapshot import is_in_head
from add_git.git.uncommitted import WorkingTree
from add_git.suite.furnish import CACHE_TAG, delete, is_cache, is_made_again, link_text
from add_git.suite.python_hook import is_within

MAX_IGNORED_BYTES = 200_000_000
"""An ignored file or folder that is larger than this is left out."""
_BYTECODE = "__pycache__"
_CHUNK_BYTES = 65_536


class CopiedFiles:
    def __init__(self, origin: str, root: str) -> None:
        self._origin = origin
        self._root = root
        self.left_out: list[str] = []
        """The ignored entries that are too large."""
        self._sources: set[str] = set()
        self._ignored: set[str] = set()
        self._names: dict[str, set[str]] = {"": set()}
        """What each folder is to hold. A folder comes before those within it."""
        self._as_written: dict[str, tuple[int, ...] | None] = {}
        self._in_place: Mapping[str, File | None] = {}
        """What the last run had in the place of the user's files."""
        self._originals: dict[str, tuple[bytes, int]] = {}
        """The bytes and the mode of each source file among those. The user may have edited it since."""

    # What the copy is to have

    def add_worktree(self, tree: WorkingTree) -> None:
        for path in _without_caches(tree):
            if self._leads_to_outside_data(path):
                self._add_ignored(path)
            else:
                self._add(self._files_at(path), self._sources)
        for path in tree.ignored_entries():
            if not is_made_again(self._origin, path):
                self._add_ignored(path)

    def include(self, entries: Iterable[str]) -> None:
        """These ignored entries come along whatever their size."""
        for entry in entries:
            self._add(self._files_at(entry), self._ignored)
        self.left_out = [entry for entry in self.left_out if entry not in self._ignored]

    def add_folder(self, folder: str) -> None:
        if folder not in self._names:
            self._add_name(folder)
            self._names[folder] = set()

    def _add_name(self, path: str) -> None:
        folder, _, name = path.rpartition("/")
        self.add_folder(folder)
        self._names[folder].add(name)

    def _add(self, paths: Iterable[str], kind: set[str]) -> None:
        for path in paths:
            self._add_name(path)
            kind.add(path)

    def _add_ignored(self, entry: str) -> None:
        files = []
        size = 0
        for path in self._files_at(entry):
            size += os.stat(self._original(path), follow_symlinks=not self._stays_link(path)).st_size
            if size > MAX_IGNORED_BYTES:
                self.left_out.append(entry)
                return
            files.append(path)
        self._add(files, self._ignored)

    def _files_at(self, path: str) -> Iterator[str]:
        """The files and links at or below a path of the worktree. A socket or a pipe holds no data."""
        place = self._original(path)
        if os.path.isfile(place) or self._stays_link(path):
            yield path
        elif os.path.isdir(place) and not _is_kept(self._origin, path) and os.access(place, os.R_OK | os.X_OK):
            self.add_folder(path)
            for name in os.listdir(place):
                yield from self._files_at(f"{path}/{name}")

    def _stays_link(self, path: str) -> bool:
        return os.path.islink(self._original(path)) and not self._leads_to_outside_data(path)

    def _leads_to_outside_data(self, path: str) -> bool:
        """The copy gets what such a link leads to, since broken code could delete that through a link."""
        link = self._original(path)
        if not os.path.islink(link) or is_made_again(self._origin, path):
            return False
        target = os.path.realpath(link)
        holds_data = os.path.isfile(target) or os.path.isdir(target)
        is_loop = any(is_within(target, os.path.realpath(folder)) for folder in Path(link).parents)
        return holds_data and not is_loop and not is_within(self._origin, target)

    def _place(self, path: str) -> str:
        return f"{self._root}/{path}"

    def _original(self, path: str) -> str:
        return f"{self._origin}/{path}"

    # Between runs

    def arrange(self, files: Mapping[str, File | None]) -> None:
        """Have the user's files, with these in their place, whatever the last run did. None takes a file away.

        Only a file that differs is written, so that what was compiled from the others stays current.
        """
        self._remove_extras()
        staying = {path for path, file in files.items() if self._holds(path, file)}
        for path in self._originals.keys() - staying:
            self._write(path, *self._originals[path])
            self._note_written(path)
            del self._originals[path]
        for paths in (self._sources, self._ignored):
            for path in paths:
                if not self._is_as_written(path):
                    self._copy(path)
                    self._note_written(path)
        for path, file in files.items():
            if path not in staying:
                self._replace(path, file)
        self._in_place = dict(files)

    def clear(self) -> None:
        """No broken file stays, and no copy of an ignored file, which may be a secret."""
        unbroken = self._sources - self._originals.keys()
        self._names = {"": set()}
        for path in unbroken:
            self._add_name(path)
        self._remove_extras()

    def _holds(self, path: str, file: File | None) -> bool:
        was_in_last_run = path in self._originals and self._in_place.get(path) == file
        return was_in_last_run and self._is_as_written(path)

    def _note_written(self, path: str) -> None:
        self._as_written[path] = _state(self._place(path))

    def _is_as_written(self, path: str) -> bool:
        return path in self._as_written and _state(self._place(path)) == self._as_written[path]

    def _remove_extras(self) -> None:
        """This also makes each folder that is missing."""
        for folder, names in self._names.items():
            self._make_one_folder(folder)
            extras = set(os.listdir(self._place(folder))) - names - {_BYTECODE}
            if extras and not (folder and _is_kept(self._root, folder)):
                for name in extras:
                    _remove_unless_kept(os.path.join(self._root, folder, name))

    def _copy(self, path: str) -> None:
        original = self._original(path)
        place = self._place(path)
        if self._stays_link(path):
            _remove(place)
            os.symlink(self._link_text(original), place)
        elif not os.access(original, os.R_OK):
            _remove(place)
        elif path in self._ignored:
            # A build keeps its time, and so is never newer than the source.
            _remove(place)
            shutil.copy2(original, place)
        elif not _is_same_file(original, place):
            _remove(place)
            with open(original, "rb") as source, open(place, "xb") as target:
                shutil.copyfileobj(source, target)
            shutil.copymode(original, place)

    def _link_text(self, link: str) -> str:
        """A link to what was left out still leads there."""
        target = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
        if any(is_within(os.path.normpath(self._original(entry)), target) for entry in self.left_out):
            return target
        return link_text(link, self._origin, self._root)

    def _replace(self, path: str, file: File | None) -> None:
        place = self._place(path)
        self._make_folder(os.path.dirname(path))
        if path in self._sources and os.path.isfile(place) and not os.path.islink(place):
            self._originals[path] = (disk.read_bytes(place), os.stat(place).st_mode)
        if file is None:
            _remove(place)
            self._remove_empty_folders(os.path.dirname(path))
        elif file.is_executable:
            self._write(path, encode(file.text), 0o755)
        else:
            self._write(path, encode(file.text), 0o644)
        if file is not None and path in self._originals:
            self._note_written(path)

    def _remove_empty_folders(self, folder: str) -> None:
        """Python would take one for a package that is still there."""
        while folder and set(os.listdir(self._place(folder))) <= {_BYTECODE}:
            delete(self._place(folder))
            folder = os.path.dirname(folder)

    def _write(self, path: str, data: bytes, mode: int) -> None:
        """The file gets the time of now, since Cargo and make do not see a change that keeps an older one."""
        place = self._place(path)
        next_second = 0
        with suppress(OSError):
            next_second = int(os.lstat(place).st_mtime) + 1
        _remove(place)
        with open(place, "xb") as file:
            file.write(data)
        os.chmod(place, mode)
        # Python knows a version by its size and its second, also in bytecode that it keeps elsewhere.
        if path.endswith(".py") and os.stat(place).st_mtime < next_second:
            os.utime(place, (next_second, next_second))

    def _make_folder(self, folder: str) -> None:
        if folder:
            self._make_folder(os.path.dirname(folder))
            self._make_one_folder(folder)

    def _make_one_folder(self, folder: str) -> None:
        make_folder(os.path.join(self._root, folder).rstrip("/"))


def make_folder(place: str) -> None:
    """It takes the place of a link, since a write through that could reach the user's files."""
    with suppress(FileNotFoundError):
        if stat.S_ISDIR(os.lstat(place).st_mode):
            return
    delete(place)
    os.mkdir(place)


def _without_caches(tree: WorkingTree) -> Iterator[str]:
    """A project may not ignore its bytecode or Cargo's `target`. The copy builds its own of those."""
    paths = tree.files("")
    tags = [path for path in paths if path.endswith(f"/{CACHE_TAG}") and not is_in_head(tree.repo, path)]
    caches = tuple(path.removesuffix(CACHE_TAG) for path in tags)
    return (path for path in paths if not path.startswith(caches) and f"/{_BYTECODE}/" not in f"/{path}")


def _is_kept(root: str, folder: str) -> bool:
    """Whether the copy has its own of this folder, and keeps it from call to call."""
    return os.path.basename(folder) == ".git" or is_made_again(root, folder)


def _remove_unless_kept(place: str) -> None:
    """A folder stays if a kept one lies within it."""
    if os.path.islink(place) or not os.path.isdir(place):
        _remove(place)
    elif os.path.basename(place) == _BYTECODE:
        delete(place)
    elif os.path.basename(place) != ".git" and not is_cache(place):
        for name in os.listdir(place):
            _remove_unless_kept(os.path.join(place, name))
        with suppress(OSError):
            os.rmdir(place)


def _remove(place: str) -> None:
    """A Python file goes with its bytecode, which could pass for that of the next file of this name."""
    if os.path.lexists(place):
        delete(place)
    if not place.endswith(".py"):
        return
    folder, name = os.path.split(place)
    bytecode = os.path.join(folder, _BYTECODE)
    if os.path.islink(bytecode):
        os.remove(bytecode)
    prefix = name.removesuffix("py")
    for each in disk.names(bytecode):
        if each.startswith(prefix):
            delete(os.path.join(bytecode, each))


def _state(place: str) -> tuple[int, ...] | None:
    """The facts that change when a file is written."""
    try:
        found = os.lstat(place)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _is_same_file(original: str, place: str) -> bool:
    try:
        copy = os.lstat(place)
    except FileNotFoundError:
        return False
    wanted = os.stat(original)
    if (copy.st_mode, copy.st_size) != (wanted.st_mode, wanted.st_size):
        return False
    with open(original, "rb") as one, open(place, "rb") as other:
        return all(one.read(_CHUNK_BYTES) == other.read(_CHUNK_BYTES) for _ in range(0, copy.st_size, _CHUNK_BYTES))
