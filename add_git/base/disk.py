"""Reading, locking and atomically writing files."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from add_git.base.errors import Failure, Refusal
from add_git.base.text import decode, encode

MAX_BYTES = 200_000_000

_DRAFT_SUFFIX = ".add-git-tmp"


class TooLarge(Failure):
    """A file is larger than add-git ever reads."""


def read(path: str) -> str | None:
    """A file's text, or None if there is no such file."""
    try:
        return decode(read_bytes(path))
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise too_large(path)
        return file.read()


def read_if_file(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    return read_bytes(path)


def too_large(name: str) -> Failure:
    megabytes = MAX_BYTES // 1_000_000
    return TooLarge(f"{name} is larger than {megabytes} MB, the most that add-git reads", "shorten it, or move it")


def names(folder: str) -> list[str]:
    """What a folder holds; nothing if there is no such folder."""
    if not os.path.isdir(folder):
        return []
    return os.listdir(folder)


def is_writable(folder: str) -> bool:
    """It makes a file to find out, since permissions do not show all that a sandbox forbids."""
    probe = os.path.join(folder, f"{os.urandom(8).hex()}{_DRAFT_SUFFIX}")
    try:
        open(probe, "xb").close()
    except OSError as error:
        if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            return False
        raise
    remove(probe)
    return True


def write(path: str, text: str, *, executable: bool = False) -> None:
    write_all({path: text}, executable=executable)


def write_all(
    files: Mapping[str, str], *, executable: bool = False, as_read: Mapping[str, str | None] | None = None
) -> None:
    """Replace each file whole. None is replaced until all the new ones are on disk.

    `as_read` has the text that the caller found in each file, or None where it found no file.
    If one of them has changed since, nothing is written.
    """
    drafts = {path: _draft_of(path) for path in files}
    try:
        for path, draft in drafts.items():
            _write_draft(draft, files[path])
            if executable:
                os.chmod(draft, 0o755)
            else:
                _copy_mode(path, draft)
        for path, text in (as_read or {}).items():
            _require_unchanged(path, text)
        for path, draft in drafts.items():
            os.replace(draft, path)
    finally:
        for draft in drafts.values():
            remove(draft)


def _draft_of(path: str) -> str:
    return f"{path}.{os.getpid()}{_DRAFT_SUFFIX}"


def replace(path: str, old: str | None, new: str) -> None:
    """Write a file, unless it no longer holds `old`. None stands for a file that is not there."""
    write_all({path: new}, as_read={path: old})


def _require_unchanged(path: str, old: str | None) -> None:
    if read(path) != old:
        message = f"{path} was changed while add-git was at work, so it was not overwritten"
        raise Refusal(message, "run the command again")


def _write_draft(draft: str, text: str) -> None:
    os.makedirs(os.path.dirname(draft) or ".", exist_ok=True)
    with open(draft, "wb") as file:
        file.write(encode(text))


def _copy_mode(path: str, draft: str) -> None:
    """A file that is replaced keeps its permissions."""
    with suppress(FileNotFoundError):
        os.chmod(draft, os.stat(path).st_mode)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)


def sweep(path: str) -> None:
    """Remove the drafts that killed writers left beside a file. Only the holder of its lock may."""
    folder, name = os.path.split(path)
    for other in names(folder):
        if other.startswith(f"{name}.") and other.endswith(_DRAFT_SUFFIX):
            remove(os.path.join(folder, other))


@contextmanager
def lock(path: str, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """The system lets go when the process ends, so no lock is ever stale."""
    with open(path, "ab") as file:
        if not _try_lock(file.fileno()):
            waiting()
            while not _try_lock(file.fileno()):
                time.sleep(0.01)
        yield


@contextmanager
def lock_folder(folder: str) -> Iterator[None]:
    """It writes nothing, so processes that may only read the folder take turns with those that may write there."""
    if sys.platform == "win32":
        # Windows locks only files.
        with lock(os.path.join(folder, "add-git.lock")):
            yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        while not _try_lock(descriptor):
            time.sleep(0.01)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def lock_if_free(path: str) -> Iterator[bool]:
    """Says whether it got the lock."""
    with open(path, "ab") as file:
        yield _try_lock(file.fileno())


def _try_lock(descriptor: int) -> bool:
    # Each of these modules exists only on its own platform.
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
