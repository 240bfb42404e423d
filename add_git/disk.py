"""Reading and atomically writing files."""

import os
from collections.abc import Mapping
from contextlib import suppress

from add_git.text import decode, encode


def read(path: str) -> str | None:
    """A file's text, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return decode(file.read())
    except (FileNotFoundError, NotADirectoryError):
        return None


def names(folder: str) -> list[str]:
    """What a folder holds; nothing if there is no such folder."""
    return os.listdir(folder) if os.path.isdir(folder) else []


def write(path: str, text: str, *, executable: bool = False) -> None:
    write_all({path: text}, executable=executable)


def write_all(files: Mapping[str, str], *, executable: bool = False) -> None:
    """Replace each file whole. None is replaced until all the new ones are on disk."""
    drafts = {path: f"{path}.{os.getpid()}.add-git-tmp" for path in files}
    try:
        for path, draft in drafts.items():
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            with open(draft, "wb") as file:
                file.write(encode(files[path]))
            with suppress(FileNotFoundError):
                os.chmod(draft, 0o755 if executable else os.stat(path).st_mode)
        for path, draft in drafts.items():
            os.replace(draft, path)
    finally:
        for draft in drafts.values():
            remove(draft)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)
