"""What became of a worktree's faults the last time, so that `finish` tries again only those where something changed."""

import hashlib
import os
from collections import Counter
from contextlib import suppress

from add_git import __version__
from add_git.base.text import encode
from add_git.git import cache_file
from add_git.prove.faults import UNTRIED, ChangedLines, FaultReport, Outcome
from add_git.source.faults import Fault
from add_git.source.finder import TestFinder
from add_git.suite.run import Run, Suite


class FaultMemory:
    """An outcome holds while its function's syntax is the same, and so are the tests that decided it."""

    def __init__(self, change: ChangedLines, suite: Suite, green: Run) -> None:
        self._file = os.path.join(change.tip.repo.git_dir, "add-git", "faults")
        self._keys = _keys(change, suite)
        self._passed = green.results.tests
        reported = green.results.reported()
        written = change.written_tests(TestFinder.with_inline_tests(change.tip))
        self._digests = {test: each.test.digest for each in written for test in reported.matching(each.id)}

    def outcomes(self) -> dict[Fault, Outcome]:
        try:
            rows = cache_file.read(self._file, 0)
        except (OSError, ValueError):
            return {}
        found = {}
        for fault, key in self._keys.items():
            name, by, tests = rows.get(key, (UNTRIED, None, None))
            if tests == self._tests_behind(by):
                found[fault] = Outcome(name, by)
        return found

    def keep(self, report: FaultReport) -> None:
        rows = {}
        for fault, outcome in report.outcomes.items():
            if outcome.name != UNTRIED and fault.path not in report.unloaded:
                rows[self._keys[fault]] = (*outcome, self._tests_behind(outcome.by))
        with suppress(OSError):
            cache_file.write(self._file, 0, rows)

    def _tests_behind(self, by: str | None) -> str:
        """The test that noticed. A fault that none noticed may be noticed by any new or edited one."""
        if by and self._passed.get(by):
            return _digest(by, self._digests.get(by))
        return _digest(sorted(self._passed), sorted(self._digests.items()))


def _keys(change: ChangedLines, suite: Suite) -> dict[Fault, str]:
    """A formatter moves lines, so a fault is known by its position among those of its function."""
    seen: Counter[tuple[str, str]] = Counter()
    keys = {}
    for fault in change.faults:
        function = (fault.path, change.syntax[fault.path][fault.function_line])
        seen[function] += 1
        keys[fault] = _digest(__version__, suite.command.words, function, seen[function], fault.kind)
    return keys


def _digest(*facts: object) -> str:
    return hashlib.sha256(encode(repr(facts))).hexdigest()
