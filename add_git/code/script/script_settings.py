"""What package.json and tsconfig.json say about where modules are. A file that is not valid says nothing."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from add_git import jsontext
from add_git.code.file_tree import FileTree, folder_of, follow
from add_git.errors import Failure

_STRING = r'("(?:[^"\\]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


class Aliases(NamedTuple):
    """The `paths` and `baseUrl` of a tsconfig.json."""

    paths: Mapping[str, Any] = {}
    paths_folder: str = ""
    base: str | None = None

    def places(self, module: str) -> list[str]:
        if self.base is None:
            return [follow(self.paths_folder, target) for target in mapped(self.paths, module)]
        return [follow(self.base, target) for target in (*mapped(self.paths, module), module)]


def read(tree: FileTree, path: str) -> dict[str, Any]:
    """A tsconfig.json may have comments, and a comma after the last item."""
    text = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", tree.text(path)))
    try:
        return table(jsontext.read(text))
    except Failure:
        return {}


def table(value: object) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {}


def strings_in(value: object) -> Iterator[str]:
    """At any depth, so every condition of an `exports` entry counts."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def mapped(patterns: Mapping[str, Any], name: str) -> list[str]:
    """The targets of each pattern that fits the name. A pattern may hold one `*`."""
    targets = list(strings_in(patterns.get(name)))
    for pattern, value in patterns.items():
        start, star, end = pattern.partition("*")
        if star and name.startswith(start) and name.endswith(end):
            middle = name.removeprefix(start).removesuffix(end)
            targets += [target.replace("*", middle) for target in strings_in(value)]
    return targets


def aliases(tree: FileTree, path: str, find_extended: Callable[[str, str], list[str]]) -> Aliases:
    """A file's own settings win over those that it extends, and of those a later one wins."""
    found = Aliases()
    waiting = [path]
    seen = set()
    while waiting:
        current = waiting.pop()
        if current in seen:
            continue
        seen.add(current)
        settings = read(tree, current)
        options = table(settings.get("compilerOptions"))
        if not found.paths:
            found = found._replace(paths=table(options.get("paths")), paths_folder=folder_of(current))
        if found.base is None and isinstance(options.get("baseUrl"), str):
            found = found._replace(base=follow(folder_of(current), options["baseUrl"]))
        for extended in strings_in(settings.get("extends")):
            waiting += find_extended(current, extended)
    return found
