"""What `{tests}` stands for: the files that hold the tasks' checks, and those that the change reaches."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain

from add_git.base.errors import Failure
from add_git.bundle.commit_sealed import named_checks
from add_git.bundle.node import Node
from add_git.bundle.scope import ScopeEntry
from add_git.git.snapshot import Snapshot
from add_git.source import file_kinds, import_graph, languages
from add_git.source.finder import TestFinder
from add_git.source.modules import is_plain_file
from add_git.source.reach import select
from add_git.work import config
from add_git.work.config import Config


def _any_file(path: str) -> bool:
    return True


def tests_that_matter(
    snapshot: Snapshot,
    settings: Config,
    tasks: Sequence[Node],
    changed: Collection[str] | None,
    can_run: Callable[[str], bool] = _any_file,
) -> list[str]:
    """`changed` is None where there is no base to tell a change from. When in doubt, every test matters."""
    reached = ReachedTests(snapshot, settings, changed or (), can_run)
    finder = TestFinder(snapshot)
    files_by_name = [finder.files(name) for task in tasks for check in named_checks(task) for name in check.names]
    paths = set(chain(*files_by_name, reached.tests))
    if changed is None or not all(files_by_name):
        paths.update(reached.every_test)
    return sorted(filter(can_run, paths))


class ReachedTests:
    """The test files that a change selects. `settings` are those of its base."""

    def __init__(
        self, snapshot: Snapshot, settings: Config, changed: Iterable[str], can_run: Callable[[str], bool] = _any_file
    ) -> None:
        self._snapshot = snapshot
        self._settings = settings
        self._can_run = can_run
        self.changed = self.without_records(changed)
        self.graph = import_graph.build(snapshot)
        self.selection = select(self.graph, self.changed)

    def without_records(self, paths: Iterable[str]) -> list[str]:
        """Tasks, receipts and tickets are neither code nor docs."""
        settings = config.read(self._snapshot)
        return sorted(path for path in paths if not settings.is_record(path))

    @cached_property
    def tests(self) -> list[str]:
        in_doubt = self._critical_tests() or self.every_test
        paths = set(self.selection.to_run(in_doubt))
        paths.update(self._without_reader.intersection(self.changed))
        # It is not known what a test without a reader reaches, so any change to code may bear on it.
        if not all(map(file_kinds.is_prose, self.changed)):
            paths.update(self._without_reader.intersection(in_doubt))
        return sorted(paths)

    @cached_property
    def every_test(self) -> list[str]:
        return sorted(self._without_reader.union(self.graph.test_files))

    @cached_property
    def _without_reader(self) -> set[str]:
        named = filter(file_kinds.is_named_as_any_test, self._snapshot.files(""))
        return {path for path in named if not languages.is_in_graph(path) and is_plain_file(self._snapshot, path)}

    def _critical_tests(self) -> list[str]:
        """Empty if they are not to be relied on: the runner can run none, or the change has moved some."""
        paths: list[str] = []
        for entry, _ in self._settings.critical_tests:
            matches = list(ScopeEntry(entry, exists=self._snapshot.exists).among(self.every_test))
            if not matches:
                self._require_corrected(entry)
                return []
            paths += matches
        return list(filter(self._can_run, paths))

    def _require_corrected(self, entry: str) -> None:
        line = dict(config.read(self._snapshot).critical_tests).get(entry)
        if line:
            message = f"{config.FILE}:{line}: `{entry}` in critical_tests matches no test file"
            raise Failure(message, "give a test file, a folder or a glob, from the repository's root")
