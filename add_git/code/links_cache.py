"""The links of each source file, kept between runs by its blob id.

No result depends on the cache. It is one file that is replaced whole, so of two writers at one moment the later wins,
and what the other had added is worked out again.
"""

import os
from contextlib import suppress
from itertools import islice
from typing import Any
from zlib import crc32

from add_git import __version__, progress
from add_git.code import languages
from add_git.code.facts import Import, Links
from add_git.code.snapshot_sources import read_sources
from add_git.git import cache_file
from add_git.git.blob_id import is_id_of
from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot

# Raise the number whenever a reader comes to give other links for the same bytes.
_SEED = crc32(f"{__version__} 2".encode())
# To read less source than this again is quicker than to write the cache.
_WORTH_KEEPING_BYTES = 100_000
_WORTH_KEEPING_FILES = 20
# Other branches and worktrees share the cache, so it also keeps some files that this snapshot lacks.
_MIN_SPARE = 5_000


class LinksCache:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._file = os.path.join(snapshot.repo.cache_folder, "code-links.json")
        self._keys = _keys(snapshot)
        self._rows = _load(self._file)
        self.missing = [path for path, key in self._keys.items() if key not in self._rows]

    def links(self) -> dict[str, Links]:
        """For every file that has a reader, by path."""
        links = {path: _from_row(self._rows[key]) for path, key in self._keys.items() if key in self._rows}
        sizes = []
        sources = read_sources(self._snapshot, self.missing)
        for path, source in progress.counted(sources, len(self.missing), "reading source files"):
            links[path] = source.links
            # A file on the disk may have been edited since git hashed it.
            if is_id_of(self._snapshot.blob(path) or "", source.data):
                self._rows[self._keys[path]] = source.links
                sizes.append(len(source.data))
        if len(sizes) >= _WORTH_KEEPING_FILES or sum(sizes) >= _WORTH_KEEPING_BYTES:
            self._save()
        return dict(sorted(links.items()))

    def _save(self) -> None:
        """The rows that were last used come first, so the oldest are dropped."""
        used = {key: self._rows[key] for key in self._keys.values() if key in self._rows}
        others = ((key, row) for key, row in self._rows.items() if key not in used)
        rows = used | dict(islice(others, max(len(used), _MIN_SPARE)))
        with suppress(OSError):
            cache_file.write(self._file, _SEED, rows)


def _keys(snapshot: Snapshot) -> dict[str, str]:
    """The same bytes mean something else in another language, so the suffix is a part of the key."""
    keys = {}
    for path, entry in snapshot.files("").items():
        if languages.language_of(path) and entry.mode not in (SYMLINK, SUBMODULE):
            keys[path] = f"{entry.id}.{path.rpartition('.')[2]}"
    return keys


def _load(file: str) -> dict[str, Any]:
    try:
        return dict(cache_file.read(file, _SEED))
    except (OSError, ValueError):
        return {}


def _from_row(row: list[Any]) -> Links:
    imports, strings, *rest = row
    return Links(tuple(Import(module, tuple(names), *more) for module, names, *more in imports), tuple(strings), *rest)
