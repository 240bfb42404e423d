"""Which file imports which, in a commit, the index or the working tree."""

from collections.abc import Iterable
from functools import cached_property

from add_git.code import languages
from add_git.code.facts import Import, Links
from add_git.code.file_tree import FileTree
from add_git.code.links_cache import LinksCache
from add_git.code.modules import Modules
from add_git.git.snapshot import Snapshot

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
        if language is None:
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
    return ImportGraph(snapshot, LinksCache(snapshot).links())


def build_if_quick(snapshot: Snapshot) -> ImportGraph | None:
    """None if the cache lacks more than a few of the files."""
    cached = LinksCache(snapshot)
    if len(cached.missing) > QUICK_FILES:
        return None
    return ImportGraph(snapshot, cached.links())
