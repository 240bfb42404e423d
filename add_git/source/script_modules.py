"""From a JavaScript or TypeScript module's name to its file.

package.json and tsconfig.json say where modules are. One that is not valid says nothing.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from add_git.base import jsontext
from add_git.base.errors import Failure
from add_git.source.modules import FileTree, Modules, folder_of, folders_above, follow, join, name_of

_STRING = r'("(?:[^"\\]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


_MANIFEST = "package.json"
_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json", ".vue", ".d.ts")
# TypeScript imports a file by the name that it will have once it is compiled.
_SOURCE_ENDINGS = {"js": (".ts", ".tsx", ".jsx", ".d.ts"), "jsx": (".tsx",), "mjs": (".mts",), "cjs": (".cts",)}
_ENTRY_KEYS = ("source", "main", "module", "types")
_BUILT = re.compile(r"(?:\./)?(?:dist|build|lib|out)/(?:(?:esm?|cjs|types|src)/)?(.*?)(?:\.d\.ts|\.[cm]?js)?")
_PACKAGE_AND_REST = re.compile(r"((?:@[^/]*/)?[^/]*)(.*)", re.DOTALL)
_TSCONFIG = re.compile(r"[tj]sconfig.*\.json")
_RUNNER_SETTINGS = re.compile(r"(?:jest|vitest|vite|playwright)\.(?:config|workspace)\..*|\.mocharc\..*")


class _Aliases(NamedTuple):
    """The `paths` and `baseUrl` of a tsconfig.json."""

    paths: Mapping[str, Any] = {}
    paths_folder: str = ""
    base: str | None = None

    def places(self, module: str) -> list[str]:
        if self.base is None:
            return [follow(self.paths_folder, target) for target in _mapped(self.paths, module)]
        return [follow(self.base, target) for target in (*_mapped(self.paths, module), module)]


class ScriptModules(Modules):
    def __init__(self, tree: FileTree) -> None:
        super().__init__(tree)
        self._files = cache(self._find_files)
        self._manifest = cache(partial(_read_manifest, tree))
        self._aliases = cache(self._read_aliases)
        self._runner_files = cache(self._find_runner_files)

    def files_of(self, importer: str, module: str) -> list[str]:
        # A bundler takes options after a `?`.
        return self._files(folder_of(importer), module.partition("?")[0])

    def named_by(self, importer: str, string: str) -> list[str]:
        return self.files_of(importer, string) + self._commands.get(string, [])

    def folders_named_by(self, importer: str, string: str) -> list[str]:
        package, _ = _split(string)
        return self._packages.get(package, [])

    def loaded_for_test(self, path: str) -> list[str]:
        files = self.tree.existing([join(folder_of(path), f"__snapshots__/{name_of(path)}.snap")])
        for folder in folders_above(path):
            files += self._runner_files(folder)
        return files

    def _find_files(self, folder: str, module: str) -> list[str]:
        for places in self._places(folder, module):
            files = [file for place in places for file in self._at(place)]
            if files:
                return list(dict.fromkeys(files))
        return []

    def _places(self, folder: str, module: str) -> Iterator[list[str]]:
        """Where the module would be, perhaps without an ending. The likelier group comes first."""
        if _is_relative(module):
            yield [follow(folder, module)]
            return
        above = list(folders_above(join(folder, _MANIFEST)))
        for parent in above:
            yield [place for each in self._aliases(parent) for place in each.places(module)]
            yield _from(parent, _mapped(_table(self._manifest(parent).get("imports")), module))
        package, rest = _split(module)
        for home in self._packages.get(package, []):
            yield self._in_package(home, rest)
        # Bundlers are usually given these aliases in code, which cannot be read without running it.
        if module.startswith(("@/", "~/")):
            yield from (_from(parent, [f"src/{module[2:]}", module[2:]]) for parent in above)

    def _in_package(self, home: str, rest: str) -> list[str]:
        """What a package exports is often built, and not tracked. Its source is then looked for under `src`."""
        exports = self._manifest(home).get("exports")
        if not any(key.startswith(".") for key in _table(exports)):
            exports = {".": exports}
        targets = _mapped(_table(exports), f".{rest}")
        if not rest:
            targets += self._entries(home)
        return _from(home, [*_with_sources(targets), f".{rest}", f"src{rest}"])

    def _entries(self, folder: str) -> list[str]:
        return list(_strings_in([self._manifest(folder).get(key) for key in _ENTRY_KEYS]))

    def _at(self, place: str) -> list[str]:
        files = self._file_at(place)
        if files or place not in self.tree.folders:
            return files
        entries = _from(place, [*self._entries(place), "index"])
        return [file for entry in entries for file in self._file_at(entry) or self._file_at(join(entry, "index"))]

    def _file_at(self, place: str) -> list[str]:
        stem, _, suffix = place.rpartition(".")
        sources = [stem + ending for ending in _SOURCE_ENDINGS.get(suffix, ())]
        return self.tree.existing([place, *sources, *(place + ending for ending in _ENDINGS)])

    def _read_aliases(self, folder: str) -> list[_Aliases]:
        files = [path for path in self.tree.inside(folder) if _TSCONFIG.fullmatch(name_of(path))]
        return [_tsconfig_aliases(self.tree, path, self._extended) for path in files]

    def _extended(self, tsconfig: str, name: str) -> list[str]:
        places = [follow(folder_of(tsconfig), name)]
        package, rest = _split(name)
        for home in self._packages.get(package, []):
            places += self._in_package(home, rest)
        return self.tree.existing(place + end for place in places for end in ("", ".json", "/tsconfig.json"))

    def _find_runner_files(self, folder: str) -> list[str]:
        """The runner's configuration, and the set-up files that package.json gives it."""
        files = [path for path in self.tree.inside(folder) if _RUNNER_SETTINGS.fullmatch(name_of(path))]
        manifest = self._manifest(folder)
        for string in _strings_in([manifest.get("jest"), manifest.get("mocha")]):
            files += self._file_at(follow(folder, string.replace("<rootDir>", ".")))
        return files

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The folders of the repository's own packages, by name. Every kind of workspace has these."""
        packages: dict[str, list[str]] = {}
        for path in self.tree.named(_MANIFEST):
            name = self._manifest(folder_of(path)).get("name")
            if isinstance(name, str) and name:
                packages.setdefault(name, []).append(folder_of(path))
        return packages

    @cached_property
    def _commands(self) -> dict[str, list[str]]:
        """The files behind each command that a package installs."""
        commands: dict[str, list[str]] = {}
        for package, homes in self._packages.items():
            for home in homes:
                declared = self._manifest(home).get("bin")
                for command, target in (_table(declared) or {name_of(package): declared}).items():
                    for place in _from(home, _with_sources(list(_strings_in(target)))):
                        commands.setdefault(command, []).extend(self._file_at(place))
        return commands


def _read_json(tree: FileTree, path: str) -> dict[str, Any]:
    """A tsconfig.json may have comments, and a comma after the last item."""
    text = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", tree.text(path)))
    try:
        return _table(jsontext.read(text))
    except Failure:
        return {}


def _table(value: object) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {}


def _strings_in(value: object) -> Iterator[str]:
    """At any depth, so every condition of an `exports` entry counts."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _strings_in(item)


def _mapped(patterns: Mapping[str, Any], name: str) -> list[str]:
    """The targets of each pattern that fits the name. A pattern may hold one `*`."""
    targets = list(_strings_in(patterns.get(name)))
    for pattern, value in patterns.items():
        start, star, end = pattern.partition("*")
        if star and name.startswith(start) and name.endswith(end):
            middle = name.removeprefix(start).removesuffix(end)
            targets += [target.replace("*", middle) for target in _strings_in(value)]
    return targets


def _tsconfig_aliases(tree: FileTree, path: str, find_extended: Callable[[str, str], list[str]]) -> _Aliases:
    """A file's own settings win over those that it extends, and of those a later one wins."""
    found = _Aliases()
    waiting = [path]
    seen = set()
    while waiting:
        current = waiting.pop()
        if current in seen:
            continue
        seen.add(current)
        settings = _read_json(tree, current)
        options = _table(settings.get("compilerOptions"))
        if not found.paths:
            found = found._replace(paths=_table(options.get("paths")), paths_folder=folder_of(current))
        if found.base is None and isinstance(options.get("baseUrl"), str):
            found = found._replace(base=follow(folder_of(current), options["baseUrl"]))
        for extended in _strings_in(settings.get("extends")):
            waiting += find_extended(current, extended)
    return found


def _read_manifest(tree: FileTree, folder: str) -> dict[str, object]:
    path = join(folder, _MANIFEST)
    if path not in tree.paths:
        return {}
    return _read_json(tree, path)


def _is_relative(module: str) -> bool:
    return module in (".", "..") or module.startswith(("./", "../"))


def _split(module: str) -> tuple[str, str]:
    """`@shop/cart/sum` is the package `@shop/cart` and the rest `/sum`."""
    match = _PACKAGE_AND_REST.fullmatch(module)
    assert match
    return match[1], match[2]


def _from(folder: str, targets: Iterable[str]) -> list[str]:
    return [follow(folder, target) for target in targets]


def _with_sources(targets: list[str]) -> list[str]:
    built = filter(None, map(_BUILT.fullmatch, targets))
    return [*targets, *(f"src/{match[1]}" for match in built)]
