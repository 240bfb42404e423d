"""Which file imports which, in a commit, the index or the working tree."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any
from zlib import crc32

from add_git import __version__
from add_git.base import progress
from add_git.git import cache_file
from add_git.git.snapshot import SUBMODULE, SYMLINK, Snapshot, is_id_of
from add_git.source import languages
from add_git.source.languages import read_sources
from add_git.source.modules import FileTree, Modules
from add_git.source.reader import Import, Links

# Raise the number whenever a reader comes to give other links for the same bytes.
_SEED = crc32(f"{__version__} 2".encode())
# To read less source than this again is quicker than to write the cache.
_WORTH_KEEPING_BYTES = 100_000
_WORTH_KEEPING_FILES = 20
# Other branches and worktrees share the cache, so it also keeps some files that this snapshot lacks.
_MIN_SPARE = 5_000


# So many files are read in about a tenth of a second.
QUICK_FILES = 60


class ImportGraph:
    def __init__(self, snapshot: Snapshot, links: dict[str, Links], deleted: Iterable[str] = ()) -> None:
        self.snapshot = snapshot
        self.links = links
        """For every file that has a reader, by path."""
        self.tree = FileTree(snapshot, deleted)
        self._modules = {kind: kind(self.tree) for kind in languages.MODULES}

    def with_deleted(self, paths: Iterable[str]) -> "ImportGraph":
        """The graph in which imports also lead to those of the paths that are not in the snapshot."""
        deleted = set(paths) - self.tree.paths
        if not deleted:
            return self
        return ImportGraph(self.snapshot, self.links, self.tree.paths | deleted)

    def modules_for(self, path: str) -> list[Modules]:
        """The resolver of the file's language. A file without a reader could name a module of any language."""
        language = languages.language_of(path)
        if language is None or language.modules is None:
            return list(self._modules.values())
        return [self._modules[language.modules]]

    def files_of(self, importer: str, module: str) -> list[str]:
        """The files that exactly this module may be. It is certain which only if there is one."""
        return [file for modules in self.modules_for(importer) for file in modules.files_of(importer, module)]

    def imported(self, importer: str, found: Import) -> list[str]:
        """The files that one import takes something from."""
        return [file for modules in self.modules_for(importer) for file in modules.imported(importer, found)]

    def imports_of(self, path: str) -> list[str]:
        """The files that a file imports directly."""
        imports = self.links.get(path, Links()).imports
        return sorted({file for found in imports for file in self.imported(path, found)} - {path})

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        return {path: self.imports_of(path) for path in self.links}

    @cached_property
    def unreadable(self) -> dict[str, str]:
        """The files whose imports are not all known, and why."""
        return {path: links.problem for path, links in self.links.items() if links.problem}

    @cached_property
    def test_files(self) -> list[str]:
        return [path for path in self.links if self._is_test(path)]

    def _is_test(self, path: str) -> bool:
        if "/node_modules/" in f"/{path}":
            return False
        if languages.is_named_as_test(path):
            return True
        if languages.may_hold_tests(path):
            links = self.links[path]
            return links.has_test_words or links.problem is not None
        return any(modules.is_configured_test(path) for modules in self.modules_for(path))


def build(snapshot: Snapshot) -> ImportGraph:
    return ImportGraph(snapshot, _LinksCache(snapshot).links())


def build_if_quick(snapshot: Snapshot) -> ImportGraph | None:
    """None if the cache lacks more than a few of the files."""
    cached = _LinksCache(snapshot)
    if len(cached.missing) > QUICK_FILES:
        return None
    return ImportGraph(snapshot, cached.links())


class _LinksCache:
    """The links of each source file, kept between runs by its blob id.

    No result depends on the cache. It is one file that is replaced whole, so of two writers at one moment the later
    wins, and what the other had added is worked out again.
    """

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
        if languages.is_in_graph(path) and entry.mode not in (SYMLINK, SUBMODULE):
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
