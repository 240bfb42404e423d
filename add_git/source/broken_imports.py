"""Imports that resolve in one version of the code, and are sure to fail in another. A doubt counts as no fault."""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from add_git.git.repository import Repository
from add_git.git.snapshot import Tree
from add_git.source import file_kinds, import_graph
from add_git.source.import_graph import ImportGraph
from add_git.source.languages import read_source
from add_git.source.modules import folder_of, name_of
from add_git.source.python_modules import submodule_name
from add_git.source.reader import Import, Names

_STUBS = (".pyi", ".d.ts", ".d.mts", ".d.cts")


_TOP_PACKAGE = re.compile(r"@[\w.-]+/[\w.-]+|[\w-]+")
_MAKES_MODULES = re.compile(r"\b(?:sys\.modules|__path__|meta_path)\b")
_COMPILED_TO_MODULES = (".pyx", ".so", ".pyd", ".c", ".cpp", ".svelte", ".node", ".coffee")


class Need(NamedTuple):
    """One thing that an import must find."""

    importer: str
    module: str
    name: str
    """It is empty for the module itself."""

    @property
    def as_import(self) -> Import:
        return Import(self.module, tuple(filter(None, [self.name])), 0)


class BrokenImport(NamedTuple):
    need: Need
    line: int
    """Of the import, in the version where it resolves."""
    provider: str
    """The file that it leads to there."""
    is_file_gone: bool
    """Otherwise the file is there, and lacks the name."""


class CodeVersion:
    """The source of one commit or tree. A file is read only once something is asked about it."""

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
        if path.endswith(_STUBS):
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


def broken_imports(own: CodeVersion, merged: CodeVersion, needs: Iterable[Need]) -> Iterator[BrokenImport]:
    """`needs` are imports of `own`."""
    for need in needs:
        providers = _providers(own, need)
        if not providers or need not in merged.needs(need.importer):
            continue
        if _providers(merged, need) or _may_resolve_otherwise(merged, need, providers):
            continue
        importer = merged.source(need.importer)
        if importer and not importer.problem:
            is_file_gone = merged.snapshot.entry(providers[0]) is None
            yield BrokenImport(need, own.needs(need.importer)[need], providers[0], is_file_gone)


def _providers(version: CodeVersion, need: Need) -> list[str]:
    """The files that may give an import what it needs."""
    files = version.resolver.files_of(need.importer, need.module)
    if not need.name:
        return files
    # A stub need not list all that its module has.
    with_name = [file for file in files if file.endswith(_STUBS) or not version.names(file).lacks(need.name)]
    if _is_python(need):
        return version.resolver.files_of(need.importer, submodule_name(need.module, need.name)) or with_name
    return with_name


def _may_resolve_otherwise(merged: CodeVersion, need: Need, providers: list[str]) -> bool:
    """Whether something that is no tracked source file may stand where the providers did."""
    if _is_python(need) and _is_namespace_package(merged, need):
        return True
    gone = [file for file in providers if merged.snapshot.entry(file) is None]
    has_module = bool(merged.resolver.files_of(need.importer, need.module))
    if not gone:
        # If the file is there and the module is not, the settings that lead to it may now lie in code.
        return not has_module
    if not has_module and (_may_be_installed(merged, need) or _package_makes_modules(merged, need)):
        return True
    # A file that git now ignores is one that the build writes.
    return any(_has_other_source(merged, file) for file in gone) or bool(merged.snapshot.ignored(gone))


def _is_python(need: Need) -> bool:
    return need.importer.endswith(".py")


def _is_namespace_package(merged: CodeVersion, need: Need) -> bool:
    module = need.module
    if need.name:
        module = submodule_name(module, need.name)
    [modules] = merged.resolver.modules_for(need.importer)
    return bool(modules.folders_named_by(need.importer, module))


def _may_be_installed(merged: CodeVersion, need: Need) -> bool:
    """As when a vendored package gives way to a dependency."""
    top = _TOP_PACKAGE.match(need.module)
    if not top or merged.resolver.files_of(need.importer, top[0]):
        return False
    if _is_python(need):
        if top[0] in sys.stdlib_module_names:
            return True
        if _is_namespace_package(merged, Need(need.importer, top[0], "")):
            return False
    tree = merged.resolver.tree
    word = re.compile(rf"(?<![\w/]){re.escape(top[0]).replace('_', '[-_]')}(?![\w/])", re.IGNORECASE)
    return any(word.search(tree.text(path)) for path in tree.paths if file_kinds.is_settings(path))


def _package_makes_modules(merged: CodeVersion, need: Need) -> bool:
    """A Python package can keep an old module's name alive by code of its own."""
    if not _is_python(need):
        return False
    packages = merged.files_for(need)
    return any(_MAKES_MODULES.search(merged.resolver.tree.text(file)) for file in packages)


def _has_other_source(merged: CodeVersion, file: str) -> bool:
    stem = name_of(file).partition(".")[0]
    neighbours = map(name_of, merged.resolver.tree.inside(folder_of(file)))
    return any(name.startswith(f"{stem}.") and name.endswith(_COMPILED_TO_MODULES) for name in neighbours)
