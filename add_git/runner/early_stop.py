"""Whether a run stopped at a failure, as `pytest -x` does, before it had run every test."""

import os
import re
from collections.abc import Sequence

from add_git.code.file_kinds import PYTEST_SETTINGS
from add_git.code.finder import TestFinder, may_hold_tests
from add_git.git.snapshot import Snapshot
from add_git.runner.known_runners import Runner
from add_git.runner.launch import Launch, start_of
from add_git.runner.results import Results

_STOPS_AT_FAILURE = re.compile(r"(?<![\w-])(?:-[qsv]*x[qsv]*|--exitfirst|--maxfail|--bail|--fail-?fast)\b")


def unreached(snapshot: Snapshot, command: Sequence[str], cwd: str, results: Results) -> list[str]:
    """The source's tests that the report lacks, unless the command left them out for another reason."""
    if not results.closing_failure or not _may_stop_at_failure(command, cwd):
        return []
    runner = Runner(command)
    files = [path for path in snapshot.files("") if may_hold_tests(path) and runner.can_run(path)]
    reported = results.reported()
    return [test.id for test in TestFinder(snapshot).tests_in(files) if not reported.matching(test.id)]


def _may_stop_at_failure(command: Sequence[str], cwd: str) -> bool:
    settings = [start_of(os.path.join(cwd, name)) for name in (*PYTEST_SETTINGS, "package.json")]
    texts = [*Launch(command, cwd).words, os.environ.get("PYTEST_ADDOPTS", ""), *settings]
    return any(map(_STOPS_AT_FAILURE.search, texts))
