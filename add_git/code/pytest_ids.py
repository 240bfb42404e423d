"""From a check's name to the node ids that pytest accepts. Test files are parsed, never run."""

import ast
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from add_git.bundle import outcomes
from add_git.load.bundle import Bundle

_TEST_FILE = re.compile(r"(?:^|/)(?:test[^/]*|[^/]*_test)\.py$")


class Locator:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._defined: dict[str, list[str]] = {}

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        snapshot = self._bundle.snapshot
        paths = [path for path in snapshot.files(self._bundle.parent) if _TEST_FILE.search(path)]
        return dict(zip(paths, snapshot.read_all(paths), strict=True))

    def node_ids(self, test: str, reported: Sequence[str]) -> list[str]:
        """Relative to the repository's root. `reported` are the ids that a run gave the check."""
        stem, bracket, parameters = test.partition("[")
        file = stem.partition("::")[0]
        if file.endswith(".py") and self._bundle.snapshot.blob(path := posixpath.join(self._bundle.parent, file)):
            return [path + test.removeprefix(file)]
        name = stem.rpartition("::")[2]
        files = (path for path, source in self._sources.items() if name.encode(errors="replace") in source)
        defined = outcomes.Reported({each: True for path in files for each in self._tests_in(path)})
        wanted = [each.partition("[")[0] for each in reported] or [stem]
        return sorted({found + bracket + parameters for each in wanted for found in defined.matching(each)})

    def _tests_in(self, path: str) -> list[str]:
        if path not in self._defined:
            try:
                self._defined[path] = list(_functions(ast.parse(self._sources[path]).body, path))
            except (SyntaxError, ValueError, RecursionError):
                self._defined[path] = []
        return self._defined[path]


def _functions(body: list[ast.stmt], owner: str) -> Iterator[str]:
    for statement in body:
        if isinstance(statement, ast.ClassDef):
            yield from _functions(statement.body, f"{owner}::{statement.name}")
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            yield f"{owner}::{statement.name}"
