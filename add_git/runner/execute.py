"""Running the command that follows `--`, and reading the reports that it writes."""

import os
from collections.abc import Callable, Sequence
from glob import glob
from typing import NamedTuple

from add_git import disk
from add_git.code.script_titles import SourceTitles
from add_git.errors import Failure
from add_git.runner import junit_reports, report_flags, unrun_cases
from add_git.runner.junit_reports import Report
from add_git.runner.process import Output, run_process
from add_git.runner.results import Results, results_of
from add_git.text import count


class Execution(NamedTuple):
    exit: int
    results: Results
    notes: list[str]
    """Why a report or a test was not credited."""
    new_reports: list[str]
    """The reports that did not exist before the command ran."""
    reports: list[str]
    """All that it wrote."""
    was_interrupted: bool
    has_hung: bool

    @property
    def is_green(self) -> bool:
        """A pipe can hide the exit code, so the report counts too."""
        return not self.exit and not self.results.failed


def execute(
    command: Sequence[str],
    named_reports: Sequence[str] = (),
    cwd: str = ".",
    source_titles: Callable[[], SourceTitles] = SourceTitles,
    *,
    output: Output = Output.SHOWN,
    seconds: float | None = None,
) -> Execution:
    """Run the command, and read the reports that it wrote. A report left by an earlier run is not credited."""
    names = named_reports or report_flags.report_paths(command)
    wanted = [os.path.join(cwd, os.path.expanduser(name)) for name in names]

    before = _report_states(wanted)
    exit_code, was_interrupted, has_hung = run_process(command, cwd, output, seconds)
    after = _report_states(wanted)
    written = [path for path in after if after[path] != before.get(path)]

    reports, notes = _read_reports(written)
    notes += unrun_cases.discredit(reports, command, source_titles)
    if exit_code == 0:
        notes += _hidden_failure_notes(reports)
    if wanted and not written:
        notes.append(f"this run did not write {', '.join(map(os.path.normpath, wanted))}, so no test is credited")

    new_reports = [path for path in written if path not in before]
    results = results_of(reports, source_titles)
    return Execution(exit_code, results, notes, new_reports, written, was_interrupted, has_hung)


def _files_named_by(name: str) -> list[str]:
    """A name may be a folder, a file or a glob."""
    if os.path.isdir(name):
        return [os.path.join(name, path) for path in glob("**/*.xml", root_dir=name, recursive=True)]
    if os.path.exists(name):
        return [name]
    return glob(name, recursive=True)


def _report_states(wanted: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Each report that exists, with the facts that change when it is written."""
    paths = []
    for name in wanted:
        paths += _files_named_by(name)

    states: dict[str, tuple[int, ...]] = {}
    for path in sorted(paths):
        if os.path.isfile(path):
            stat = os.stat(path)
            states[path] = (stat.st_mtime_ns, stat.st_ino, stat.st_size)
    return states


def _read_reports(paths: Sequence[str]) -> tuple[list[Report], list[str]]:
    """The reports, and a note for each that cannot be read."""
    reports = []
    notes = []
    for path in paths:
        try:
            reports.append(junit_reports.read(disk.read_bytes(path)))
        except Failure as problem:
            notes.append(f"{os.path.normpath(path)}:{problem.line or 1}: {problem.message}; {problem.fix}")
    return reports, notes


def _hidden_failure_notes(reports: Sequence[Report]) -> list[str]:
    failures = 0
    for report in reports:
        failures += sum(case.result == junit_reports.FAILED for case in report.cases)
    if not failures:
        return []
    return [f"warning: it exited with 0, but reports {count(failures, 'failure')}; does a pipe hide its exit code?"]
