"""The source of one commit or tree. A file is read only once something is asked about it."""

from functools import cache, cached_property
from typing import NamedTuple

from add_git.code import import_graph
from add_git.code.facts import Import, Names
from add_git.code.import_graph import ImportGraph
from add_git.code.snapshot_sources import read_source
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree

STUBS = (".pyi", ".d.ts", ".d.mts", ".d.cts")


class Need(NamedTuple):
    """One thing that an import must find."""

    importer: str
    module: str
    name: str
    """It is empty for the module itself."""

    @property
    def as_import(self) -> Import:
        return Import(self.module, tuple(filter(None, [self.name])), 0)


class CodeVersion:
    def __init__(self, repo: Repository, tree: str) -> None:
        self.snapshot = Tree(repo, tree)
        self.source = cache(lambda path: read_source(self.snapshot, path))

    @cached_property
    def resolver(self) -> ImportGraph:
        """It knows where an import leads, and has read no source."""
        return ImportGraph(self.snapshot, {})

    def names(self, path: str) -> Names:
        source = self.source(path)
        if source is None:
            return Names()
        return source.names

    def imports(self, path: str) -> tuple[Import, ...]:
        source = self.source(path)
        if source is None:
            return ()
        return source.links.imports

    def needs(self, path: str) -> dict[Need, int]:
        """What a file cannot run without, each with its line."""
        needs: dict[Need, int] = {}
        if path.endswith(STUBS):
            return needs
        for found in self.imports(path):
            if found.is_conditional or found.is_type_only:
                continue
            for name in found.names or ("",):
                needs.setdefault(Need(path, found.module, name), found.line)
        return needs

    def files_for(self, need: Need) -> list[str]:
        return self.resolver.imported(need.importer, need.as_import)

    @cached_property
    def importers(self) -> dict[str, list[str]]:
        """The files that import each file. This alone looks at all the source, through the cache."""
        importers: dict[str, list[str]] = {}
        for path, files in import_graph.build(self.snapshot).imports.items():
            for file in files:
                importers.setdefault(file, []).append(path)
        return importers
