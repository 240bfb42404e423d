"""Running the command that follows `--`. Nothing else in add-git executes anything but git."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from glob import glob
from types import FrameType
from typing import NamedTuple

from add_git import disk
from add_git.code.script_titles import SourceTitles
from add_git.errors import Failure
from add_git.runner import junit_reports, report_flags, unrun_cases
from add_git.runner.junit_reports import Report
from add_git.runner.results import Results, results_of
from add_git.text import count

# A shell reports a command that a signal ended as this plus the signal's number.
_SIGNAL_EXIT_BASE = 128


class Execution(NamedTuple):
    exit: int
    results: Results
    notes: list[str]
    """Why a report or a test was not credited."""
    new_reports: list[str]
    """The reports that did not exist before the command ran."""


def execute(
    command: Sequence[str],
    named_reports: Sequence[str] = (),
    cwd: str = ".",
    source_titles: Callable[[], SourceTitles] = SourceTitles,
) -> Execution:
    """Run the command, and read the reports that it wrote. A report left by an earlier run is not credited."""
    names = named_reports or report_flags.report_paths(command)
    wanted = [os.path.join(cwd, os.path.expanduser(name)) for name in names]

    before = _report_states(wanted)
    exit_code = _run(command, cwd)
    after = _report_states(wanted)
    written = [path for path in after if after[path] != before.get(path)]

    reports, notes = _read_reports(written)
    notes += unrun_cases.discredit(reports, command, source_titles)
    if exit_code == 0:
        notes += _hidden_failure_notes(reports)
    if wanted and not written:
        notes.append(f"this run did not write {', '.join(map(os.path.normpath, wanted))}, so no test is credited")

    new_reports = [path for path in written if path not in before]
    return Execution(exit_code, results_of(reports, source_titles), notes, new_reports)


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


def _run(command: Sequence[str], cwd: str) -> int:
    """Wait for the command, and pass on to it the signals that ask add-git to stop."""
    received: list[int] = []
    process: subprocess.Popen[bytes] | None = None

    def pass_on(number: int, frame: FrameType | None) -> None:
        received.append(number)
        sent_by_terminal = number == signal.SIGINT and _terminal_interrupts_the_command()
        if process and not sent_by_terminal:
            process.send_signal(number)

    sys.stdout.flush()
    earlier_handlers = {number: signal.signal(number, pass_on) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        process = subprocess.Popen([_find_program(command[0]), *command[1:]], cwd=cwd)
        return_code = process.wait()
    except OSError as error:
        raise Failure(
            f"cannot start `{command[0]}`: {error.strerror}", "give a program and its arguments after --"
        ) from None
    finally:
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)
    return _exit_code(return_code, received)


def _terminal_interrupts_the_command() -> bool:
    """A second Ctrl-C would cut the command's clean-up short. On Windows only the console can send one at all."""
    return sys.platform == "win32" or os.isatty(0) or os.isatty(1) or os.isatty(2)


def _find_program(name: str) -> str:
    if os.path.dirname(name):
        return name
    # On Windows only `which` finds a script such as npm.cmd.
    return shutil.which(name) or name


def _exit_code(return_code: int, received_signals: Sequence[int]) -> int:
    """The code as a shell gives it. A run that was interrupted has not passed, whatever it exits with."""
    if return_code < 0:
        return _SIGNAL_EXIT_BASE + abs(return_code)
    if return_code == 0 and received_signals:
        return _SIGNAL_EXIT_BASE + received_signals[0]
    return return_code
