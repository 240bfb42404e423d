"""From a check's name to the node ids that pytest accepts. Test files are parsed, never run."""

import posixpath
from collections.abc import Sequence
from functools import cached_property

from add_git.code.finder import TestFinder, may_hold_tests
from add_git.git.snapshot import Snapshot


class Locator:
    """Finds tests among the Python files of one folder."""

    def __init__(self, snapshot: Snapshot, folder: str) -> None:
        self._snapshot = snapshot
        self._folder = folder

    def node_ids(self, test: str, reported: Sequence[str]) -> list[str]:
        """The ids are relative to the repository's root. `reported` are the ids that a run gave the check."""
        bare_test = _without_parameters(test)
        parameters = test.removeprefix(bare_test)

        file = bare_test.partition("::")[0]
        path = posixpath.join(self._folder, file)
        if file.endswith(".py") and self._snapshot.blob(path):
            return [path + test.removeprefix(file)]

        found: set[str] = set()
        for name in reported or [test]:
            found.update(self._finder.function_ids(_without_parameters(name)))
        return sorted(node_id + parameters for node_id in found)

    @cached_property
    def _finder(self) -> TestFinder:
        paths = [path for path in self._snapshot.files(self._folder) if path.endswith(".py")]
        return TestFinder(self._snapshot, filter(may_hold_tests, paths))


def _without_parameters(test: str) -> str:
    return test.partition("[")[0]
