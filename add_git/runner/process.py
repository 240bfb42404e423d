"""Starting the command that follows `--`, and waiting for it."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from types import FrameType
from typing import NamedTuple

from add_git.errors import Failure

# A shell reports a command that a signal ended as this plus the signal's number.
_SIGNAL_EXIT_BASE = 128
_STDERR = 2
# Windows has no SIGHUP.
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Output(Enum):
    """Where the command's standard output and standard error go."""

    SHOWN = (None, None)
    TO_STDERR = (_STDERR, None)
    HIDDEN = (subprocess.DEVNULL, subprocess.DEVNULL)


class CannotStart(Failure):
    """The command's program is not there, or may not be run."""


class Ending(NamedTuple):
    exit: int
    was_interrupted: bool
    has_hung: bool


def run_process(command: Sequence[str], cwd: str, output: Output, seconds: float | None) -> Ending:
    """Pass on the signals that ask add-git to stop. After `seconds`, end the command and its children."""
    received: list[int] = []
    process: subprocess.Popen[bytes] | None = None

    def pass_on(number: int, frame: FrameType | None) -> None:
        received.append(number)
        sent_by_terminal = number == signal.SIGINT and _terminal_interrupts_the_command()
        if process and seconds:
            _end_with_children(process)
        elif process and not sent_by_terminal:
            process.send_signal(number)

    sys.stdout.flush()
    with handling_stop_signals(pass_on):
        process = _start(command, cwd, output, in_own_group=seconds is not None)
        has_hung = _wait(process, seconds)
    return Ending(_exit_code(process.returncode, received), bool(received), has_hung)


@contextmanager
def handling_stop_signals(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """A signal that is ignored, as SIGHUP is under nohup, stays so."""
    heeded = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    earlier_handlers = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in earlier_handlers.items():
            signal.signal(number, earlier)


def _start(command: Sequence[str], cwd: str, output: Output, *, in_own_group: bool) -> "subprocess.Popen[bytes]":
    stdout, stderr = output.value
    stdin = None
    if in_own_group:
        stdin = subprocess.DEVNULL
    words = [_find_program(command[0]), *command[1:]]
    try:
        return subprocess.Popen(
            words, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=in_own_group
        )
    except OSError as error:
        if error.errno == errno.E2BIG:
            why = f"cannot start `{command[0]}`: its {len(command) - 1:,} arguments are too long for this system"
            raise CannotStart(why, "leave out {tests} or the list of files, and let the runner find them") from None
        fix = "give a program and its arguments after --"
        raise CannotStart(f"cannot start `{command[0]}`: {error.strerror}", fix) from None


def _wait(process: "subprocess.Popen[bytes]", seconds: float | None) -> bool:
    """Returns whether it had to be ended."""
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        _end_with_children(process)
        process.wait()
        return True
    return False


def _end_with_children(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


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
