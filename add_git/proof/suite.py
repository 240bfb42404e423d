"""Running the user's tests for `prove`: on the tip as it is, and with some files swapped."""

import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from add_git import disk
from add_git.code import script_titles
from add_git.git import swap
from add_git.git.swap_journal import File
from add_git.git.uncommitted import WorkingTree
from add_git.proof.run_outcomes import NOT_RUN, RunOutcomes
from add_git.runner.execute import execute
from add_git.runner.process import Output, handling_stop_signals
from add_git.runner.user_command import Command

# A run with swapped files may take this many times as long as the honest one, and this much more.
_TIME_FACTOR = 3
_SPARE_SECONDS = 5


class Suite:
    def __init__(self, tip: WorkingTree, command: Command, say: Callable[[str], None]) -> None:
        self.command = command
        self.say = say
        self.runs = 0
        self._repo = tip.repo
        self._titles = script_titles.on_demand(tip)
        self._first_reports: dict[str, str | None] = {}
        self._later_reports: set[str] = set()

    def replay(self, tests: Sequence[str], output: Output) -> RunOutcomes:
        """The one run that the user sees, and whose reports are left behind."""
        outcomes = self._execute(tests, output, None)
        self._first_reports = {path: disk.read(path) for path in outcomes.execution.reports}
        return outcomes

    def again(self, doing: str, tests: Sequence[str]) -> RunOutcomes:
        self.say(doing)
        return self._execute(tests, Output.HIDDEN, None)

    def with_files(
        self, doing: str, files: Mapping[str, File | None], tests: Sequence[str], honest: RunOutcomes
    ) -> RunOutcomes:
        """`honest` is a run of the same tests, from whose time the limit is taken."""
        self.say(doing)
        # A signal must not end the process before the files are back.
        with handling_stop_signals(signal.default_int_handler), swap.swapped(self._repo, files):
            return self._execute(tests, Output.HIDDEN, _TIME_FACTOR * honest.seconds + _SPARE_SECONDS)

    @contextmanager
    def keeping_first_reports(self) -> Iterator[None]:
        """CI may publish the report, and it must not be that of a sabotage."""
        try:
            yield
        finally:
            for path in self._later_reports - self._first_reports.keys():
                disk.remove(path)
            for path, text in self._first_reports.items():
                disk.sweep(path)
                if text is not None and text != disk.read(path):
                    disk.write(path, text)

    def _execute(self, tests: Sequence[str], output: Output, seconds: float | None) -> RunOutcomes:
        tests = list(filter(self.command.runner.can_run, tests))
        # Given no file, one runner would run every test and another none.
        if self.command.selects_tests and not tests:
            return RunOutcomes(NOT_RUN)
        words, reports, cwd, _ = self.command.with_tests(self._repo.root, tests)
        start = time.monotonic()
        execution = execute(words, reports, cwd, self._titles, output=output, seconds=seconds)
        self.runs += 1
        self._later_reports.update(execution.new_reports)
        if execution.was_interrupted:
            raise KeyboardInterrupt
        return RunOutcomes(execution, time.monotonic() - start)
