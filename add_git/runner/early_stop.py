"""Whether a run stopped at a failure, as `pytest -x` does, before it had run every test."""

from add_git.code.finder import TestFinder, may_hold_tests
from add_git.git.snapshot import Snapshot
from add_git.runner.known_runners import Runner
from add_git.runner.results import Results


def unreached(snapshot: Snapshot, runner: Runner, results: Results) -> list[str]:
    """The source's tests that the report lacks. If the run went on after its failures, it left them out on purpose."""
    if not results.closing_failure:
        return []
    files = [path for path in snapshot.files("") if may_hold_tests(path) and runner.can_run(path)]
    reported = results.reported()
    return [test.id for test in TestFinder(snapshot).tests_in(files) if not reported.matching(test.id)]
