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
    """Finds tests among the files beside a bundle. It reads and parses each file at most once."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._tests_by_file: dict[str, list[str]] = {}

    def node_ids(self, test: str, reported: Sequence[str]) -> list[str]:
        """The ids are relative to the repository's root. `reported` are the ids that a run gave the check."""
        bare_test = _without_parameters(test)
        parameters = test.removeprefix(bare_test)

        file = bare_test.partition("::")[0]
        path = posixpath.join(self._bundle.parent, file)
        if file.endswith(".py") and self._bundle.snapshot.blob(path):
            return [path + test.removeprefix(file)]

        function = bare_test.rpartition("::")[2]
        candidates = self._tests_in_files_with(function)
        found: set[str] = set()
        for name in reported or [test]:
            found.update(candidates.matching(_without_parameters(name)))
        return sorted(node_id + parameters for node_id in found)

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        snapshot = self._bundle.snapshot
        paths = [path for path in snapshot.files(self._bundle.parent) if _TEST_FILE.search(path)]
        return dict(zip(paths, snapshot.read_all(paths), strict=True))

    def _tests_in_files_with(self, function: str) -> outcomes.Reported:
        """Parsing is slow, so a file that does not hold the function's name is passed over."""
        wanted = function.encode(errors="replace")
        node_ids = []
        for path, source in self._sources.items():
            if wanted in source:
                node_ids += self._tests_in(path)
        return outcomes.Reported(dict.fromkeys(node_ids, True))

    def _tests_in(self, path: str) -> list[str]:
        if path not in self._tests_by_file:
            self._tests_by_file[path] = _parse_node_ids(path, self._sources[path])
        return self._tests_by_file[path]


def _without_parameters(test: str) -> str:
    return test.partition("[")[0]


def _parse_node_ids(path: str, source: bytes) -> list[str]:
    """A file that Python cannot parse defines no test."""
    try:
        return list(_function_ids(ast.parse(source).body, path))
    except (SyntaxError, ValueError, RecursionError):
        return []


def _function_ids(body: list[ast.stmt], parent_id: str) -> Iterator[str]:
    for statement in body:
        if isinstance(statement, ast.ClassDef):
            yield from _function_ids(statement.body, f"{parent_id}::{statement.name}")
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            yield f"{parent_id}::{statement.name}"
