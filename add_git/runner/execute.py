"""Running the command that follows `--`. Nothing else in add-git executes anything but git."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from glob import glob
from types import FrameType
from typing import NamedTuple

from add_git import disk
from add_git.errors import Failure
from add_git.runner import junit_reports
from add_git.text import count


class Execution(NamedTuple):
    exit: int
    outcomes: dict[str, bool]
    notes: list[str]
    """Why a report was not credited."""
    new_reports: list[str]
    """Those that the command created."""


def execute(command: Sequence[str], named_reports: Sequence[str] = (), cwd: str = ".") -> Execution:
    wanted = [
        os.path.join(cwd, os.path.expanduser(path)) for path in named_reports or junit_reports.report_paths(command)
    ]
    before = _reports(wanted)
    code = _wait(command, cwd)
    after, notes = _reports(wanted), []
    outcomes, failures = dict[str, bool](), 0
    written = [path for path, state in after.items() if before.get(path) != state]
    for path in written:
        try:
            for test, result in junit_reports.outcomes(disk.read_bytes(path)):
                outcomes[test] = outcomes.get(test, True) and result == junit_reports.PASSED
                failures += result == junit_reports.FAILED
        except Failure as problem:
            notes.append(f"{os.path.normpath(path)}:{problem.line or 1}: {problem.message}; {problem.fix}")
    if failures and not code:
        notes.append(
            f"warning: it exited with 0, but reports {count(failures, 'failure')}; does a pipe hide its exit code?"
        )
    if wanted and not written:
        notes.append(f"this run did not write {', '.join(map(os.path.normpath, wanted))}, so no test is credited")
    return Execution(code, outcomes, notes, [path for path in written if path not in before])


def _reports(wanted: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Each report that is there, with what changes when it is written. A name may be a folder or a glob."""
    paths = []
    for name in wanted:
        if os.path.isdir(name):
            paths += [os.path.join(name, each) for each in glob("**/*.xml", root_dir=name, recursive=True)]
        else:
            paths += [name] if os.path.exists(name) else glob(name, recursive=True)
    states = {path: os.stat(path) for path in sorted(paths) if os.path.isfile(path)}
    return {path: (state.st_mtime_ns, state.st_ino, state.st_size) for path, state in states.items()}


def _wait(command: Sequence[str], cwd: str) -> int:
    """The exit code, as a shell gives it. A run that was interrupted has not passed, whatever it exits with."""
    received: list[int] = []
    started: list[subprocess.Popen[bytes]] = []

    def pass_on(number: int, frame: FrameType | None) -> None:
        received.append(number)
        # A terminal has sent Ctrl-C to the command itself, and a second would cut its clean-up short.
        if started and (number != signal.SIGINT or not any(map(os.isatty, range(3)))):
            started[0].send_signal(number)

    sys.stdout.flush()
    handlers = {number: signal.signal(number, pass_on) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        # On Windows only `which` finds a script such as npm.cmd.
        program = command[0] if os.path.dirname(command[0]) else shutil.which(command[0]) or command[0]
        started.append(subprocess.Popen([program, *command[1:]], cwd=cwd))
        code = started[0].wait()
    except OSError as error:
        raise Failure(
            f"cannot start `{command[0]}`: {error.strerror}", "give a program and its arguments after --"
        ) from None
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return 128 - code if code < 0 else code or (128 + received[0] if received else 0)
