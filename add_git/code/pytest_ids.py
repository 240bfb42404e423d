"""From a check's name to the node ids that pytest accepts. Test files are parsed, never run."""

import posixpath
from collections.abc import Sequence
from functools import cached_property

from add_git.bundle import outcomes
from add_git.code import languages
from add_git.code.snapshot_sources import read_sources
from add_git.code.source import Source
from add_git.load.bundle import Bundle


class Locator:
    """Finds tests among the files beside a bundle. It reads and parses each file at most once."""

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

        function = bare_test.rpartition("::")[2]
        candidates = self._tests_in_files_with(function)
        found: set[str] = set()
        for name in reported or [test]:
            found.update(candidates.matching(_without_parameters(name)))
        return sorted(node_id + parameters for node_id in found)

    @cached_property
    def _sources(self) -> dict[str, Source]:
        snapshot = self._bundle.snapshot
        paths = [path for path in snapshot.files(self._bundle.parent) if path.endswith(".py")]
        return dict(read_sources(snapshot, filter(languages.may_hold_tests, paths)))

    def _tests_in_files_with(self, function: str) -> outcomes.Reported:
        """Parsing is slow, so a file that does not hold the function's name is passed over."""
        wanted = function.encode(errors="replace")
        node_ids = []
        for path, source in self._sources.items():
            if wanted in source.data:
                node_ids += _node_ids(path, source)
        return outcomes.Reported(dict.fromkeys(node_ids, True))


def _without_parameters(test: str) -> str:
    return test.partition("[")[0]


def _node_ids(path: str, source: Source) -> list[str]:
    """pytest can be told to take any function for a test. A file that does not parse defines none."""
    return ["::".join([path, *found.parents, found.name]) for found in source.functions if not found.is_nested]
