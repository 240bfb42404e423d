"""The checks of done tasks that a change takes out of the source. It sees those whose file is deleted."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from add_git.bundle import commit_sealed, contract, titles
from add_git.bundle.node import Node
from add_git.bundle.scope import within
from add_git.code.defined_tests import DefinedTest, defined_tests
from add_git.load.bundle import Bundle
from add_git.load.cache import Summary, summaries
from add_git.load.change import Change

# What may stand between a test's own name and its file, class or group.
_BEFORE_NAME = re.compile(r"::|[.#]|_>_")
_WORD = re.compile(r"[\w-]+")


class LostCheck(NamedTuple):
    task: Node
    test: str
    """As the check names it."""
    line: int
    path: str
    """The file that had it in the base, from the repository's root."""


def lost_checks(change: Change) -> list[LostCheck]:
    """Of the tasks that are done in the base and stay so. Nothing is read unless a file of tests is deleted."""
    if change.base is None or change.commit_range.audit:
        return []
    deleted = [path for path in files_of_tests(change.tip, change.paths) if not change.tip.snapshot.entry(path)]
    if not deleted:
        return []
    deletion = _Deletion(change, change.base, deleted)
    lost = []
    for task_path, checks in checks_of_done_tasks(change.tip):
        for test, line in checks:
            file = deletion.file_that_lost(test)
            task = file and change.tip.node(task_path)
            if file and task and change.was_done(task):
                lost.append(LostCheck(task, test, line, file))
    return lost


def checks_of_done_tasks(bundle: Bundle) -> list[tuple[str, list[tuple[str, int]]]]:
    """The path of each done task, with the test and the line of each of its checks."""
    return sorted(summaries(bundle, Summary("done-checks", _checks_if_done)).items())


def files_of_tests(bundle: Bundle, paths: Iterable[str]) -> list[str]:
    return sorted(path for path in paths if within(path, bundle.parent) and commit_sealed.is_test_file(path))


def _checks_if_done(node: Node) -> list[tuple[str, int]] | None:
    """Each test or file that a check names, with the check's line."""
    if node.type != "Task" or node.status != "done":
        return None
    if node.stamps or not commit_sealed.has_checks(node):
        return [(check.test, check.line) for check in contract.listed_checks(node)]
    return [(test, check.line) for check in commit_sealed.checks(node) for test in _tests_named_by(check)]


def _tests_named_by(check: commit_sealed.Check) -> list[str]:
    """A check of ADD 4.x may give an id, or a whole command."""
    ids = [word.strip("`'\",;") for word in check.test.split() if "::" in word]
    files = [name for name in commit_sealed.file_names(check.test) if commit_sealed.is_test_file(name)]
    has_spaced_title = len(ids) == 1 and not ids[0].partition("::")[0].endswith(".py")
    if has_spaced_title:
        return [*ids, check.test.partition(" · ")[0].strip("`")]
    return ids or files or [check.test.strip("`")]


class _Deletion:
    """The tests of the files that a change deletes, and where else they may be."""

    def __init__(self, change: Change, base: Bundle, paths: list[str]) -> None:
        self._change = change
        self._base = base
        self._paths = paths
        self._tests = defined_tests(base.snapshot, paths)
        self._by_name = _by_name(self._tests)

    def file_that_lost(self, test: str) -> str | None:
        if commit_sealed.is_source_file(test):
            return self._lost_file(test)
        for name in own_names(test):
            for old in self._by_name.get(name, []):
                if not self._has_moved(old) and not self._is_elsewhere(test, old):
                    return old.path
        return None

    def _lost_file(self, name: str) -> str | None:
        """For a check that names a whole file."""
        paths = [path for path in self._paths if f"/{path}".endswith(f"/{name}")]
        if not paths or any(f"/{path}".endswith(f"/{name}") for path in self._files_at_tip):
            return None
        path = paths[0]
        if self._base.snapshot.blob(path) in map(self._change.tip.snapshot.blob, self._changed_sources):
            return None
        tests = [test for test in self._tests if test.path == path]
        if any(map(self._has_moved, tests)):
            return None
        return path

    def _has_moved(self, old: DefinedTest) -> bool:
        names, bodies = self._added
        return old.name in names or old.digest in bodies

    def _is_elsewhere(self, test: str, old: DefinedTest) -> bool:
        """Whether the check may mean a test that the tip still has. A check that names the file means no other."""
        names_its_file = _stem(old.path) in _WORD.findall(test)[:-1]
        for name in own_names(test):
            for other in self._at_tip.get(name, []):
                if not names_its_file or _stem(other.path) == _stem(old.path):
                    return True
        return False

    @cached_property
    def _changed_sources(self) -> list[str]:
        return sorted(filter(commit_sealed.is_source_file, self._change.paths))

    @cached_property
    def _added(self) -> tuple[set[str], set[str]]:
        """The names and the bodies of the tests that are new in their files."""
        before = {(test.path, test.name) for test in defined_tests(self._base.snapshot, self._changed_sources)}
        after = defined_tests(self._change.tip.snapshot, self._changed_sources)
        added = [test for test in after if (test.path, test.name) not in before]
        return {test.name for test in added}, {test.digest for test in added}

    @cached_property
    def _files_at_tip(self) -> list[str]:
        tip = self._change.tip
        return files_of_tests(tip, tip.snapshot.files(tip.parent))

    @cached_property
    def _at_tip(self) -> dict[str, list[DefinedTest]]:
        return _by_name(defined_tests(self._change.tip.snapshot, self._files_at_tip))


def _by_name(tests: list[DefinedTest]) -> dict[str, list[DefinedTest]]:
    found: dict[str, list[DefinedTest]] = {}
    for test in tests:
        found.setdefault(test.name, []).append(test)
    return found


def own_names(test: str) -> Iterator[str]:
    """What a test may be called in its file: a check may put a file, a class or a group before that."""
    without_case = re.split(r"[\[(]", test)[0]
    for text in dict.fromkeys([test, without_case]):
        own_parts = [text, *(text[separator.end() :] for separator in _BEFORE_NAME.finditer(text))]
        for part in own_parts:
            yield from map(titles.canonical, titles.endings(part))


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
