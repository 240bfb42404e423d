"""From a check's name to the node ids that pytest accepts. Test files are parsed, never run."""

import posixpath
from collections.abc import Sequence
from functools import cached_property

from add_git.code.finder import TestFinder, may_hold_tests
from add_git.load.bundle import Bundle


class Locator:
    """Finds tests among the Python files beside a bundle."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def node_ids(self, test: str, reported: Sequence[str]) -> list[str]:
        """The ids are relative to the repository's root. `reported` are the ids that a run gave the check."""
        bare_test = _without_parameters(test)
        parameters = test.removeprefix(bare_test)

        file = bare_test.partition("::")[0]
        path = posixpath.join(self._bundle.parent, file)
        if file.endswith(".py") and self._bundle.snapshot.blob(path):
            return [path + test.removeprefix(file)]

        found: set[str] = set()
        for name in reported or [test]:
            found.update(self._finder.function_ids(_without_parameters(name)))
        return sorted(node_id + parameters for node_id in found)

    @cached_property
    def _finder(self) -> TestFinder:
        snapshot = self._bundle.snapshot
        paths = [path for path in snapshot.files(self._bundle.parent) if path.endswith(".py")]
        return TestFinder(snapshot, filter(may_hold_tests, paths))


def _without_parameters(test: str) -> str:
    return test.partition("[")[0]
