"""Starting the command that follows `--`, holding it to its limits, and seeing that it does not outlive add-git."""

import errno
import mmap
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from types import FrameType
from typing import NamedTuple

from add_git.base import disk
from add_git.base.errors import Failure

TIME = "time"
MEMORY = "memory"
# A shell reports a command that a signal ended as this plus the signal's number.
_SIGNAL_EXIT_BASE = 128
_STDERR = 2
# Windows has no SIGHUP.
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_SECONDS_BETWEEN_LOOKS = 0.1
_MOST_SECONDS_TO_KILL = 0.5
# The guard is for an add-git that is killed. Its input closes however add-git ends. Unless it has read a line by
# then, it kills its own process group, and each process that has left the group but has the run's variable.
# It looks several times, since Linux shows no variables for a process that is just starting a program.
_GUARD = """
trap '' HUP INT TERM
read line && exit
for pause in 0.01 0.04 0; do
    kill -9 $(grep -lsa "$1" /proc/[0-9]*/environ | cut -d/ -f3)
    sleep $pause
done
kill -9 0
"""


class Output(Enum):
    """Where the command's standard output and standard error go."""

    SHOWN = (None, None)
    TO_STDERR = (_STDERR, None)
    HIDDEN = (subprocess.DEVNULL, subprocess.DEVNULL)


class CannotStart(Failure):
    """The command's program is not there, or may not be run."""


class Usage(NamedTuple):
    seconds: float
    memory: int
    """The most bytes that its processes held at one time. It is measured only on Linux."""


# A run on other code may use this many times as much as the unbroken runs did, and the spare amount more.
_FACTOR = 3
_SPARE = Usage(seconds=5, memory=500_000_000)
# The first run in the copy may have to build everything, so the user's run does not say how long it takes.
NO_LIMITS = Usage(seconds=float("inf"), memory=2**63)


def limits_from(unbroken: Sequence[Usage], whole_suite: Usage) -> Usage:
    """`unbroken` are runs of the same tests. A short run can end before its memory has been measured."""
    seconds = max(usage.seconds for usage in unbroken)
    memory = max(usage.memory for usage in [*unbroken, whole_suite])
    return Usage(_FACTOR * seconds + _SPARE.seconds, _FACTOR * memory + _SPARE.memory)


class Ending(NamedTuple):
    exit: int
    was_interrupted: bool
    exceeded: str
    """TIME or MEMORY, if it was ended at that limit."""
    usage: Usage


class _Processes:
    """The command and all that it starts. They are known by their process group, or by a variable that they inherit."""

    def __init__(self) -> None:
        self.variable = f"ADD_GIT_RUN_{os.urandom(8).hex()}"
        self._seen = set(disk.names("/proc"))
        self._members: set[str] = set()
        self._starting: set[str] = set()
        """The processes of which it is too early to say whether they are members."""
        self._guard: subprocess.Popen[bytes] | None = None
        self.group: int | None = None
        if os.name == "posix":
            words = ["/bin/sh", "-c", _GUARD, "sh", self.variable]
            hidden = subprocess.DEVNULL
            self._guard = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=hidden, stderr=hidden, process_group=0)
            self.group = self._guard.pid

    def memory(self) -> int:
        self._look()
        pages = 0
        for process in self._members:
            with suppress(OSError):
                pages += int(disk.read_bytes(f"/proc/{process}/statm").split()[1])
        return pages * mmap.PAGESIZE

    def kill(self, command: "subprocess.Popen[bytes]") -> None:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(command.pid)], capture_output=True, check=False)
        elif self.group:
            self._kill_members()
            # This ends the guard too, so it comes last.
            with suppress(OSError):
                os.killpg(self.group, signal.SIGKILL)
        command.kill()

    def let_go(self) -> None:
        """What the command has left running on purpose, such as a build server, goes on."""
        if self._guard:
            self._guard.communicate(b"\n")

    def _kill_members(self) -> None:
        """A process may start another just before it ends, so this goes on until a look finds none that is new."""
        deadline = time.monotonic() + _MOST_SECONDS_TO_KILL
        while True:
            found_new = self._look()
            has_members = bool(self._members)
            while self._members:
                with suppress(OSError):
                    os.kill(int(self._members.pop()), signal.SIGKILL)
            if not (found_new or has_members) or time.monotonic() > deadline:
                return
            if self._starting:
                time.sleep(0.001)

    def _look(self) -> bool:
        """Find the members among the processes that are new since the last look. Returns whether any was new."""
        running = set(filter(str.isdigit, disk.names("/proc")))
        new = (running - self._seen) | (running & self._starting)
        self._seen = running
        self._starting = set()
        self._members &= running
        for process in new - {str(self.group)}:
            with suppress(OSError):
                self._classify(process)
        return bool(new)

    def _classify(self, process: str) -> None:
        if os.getpgid(int(process)) == self.group:
            self._members.add(process)
            return
        variables = disk.read_bytes(f"/proc/{process}/environ")
        if self.variable.encode() in variables:
            self._members.add(process)
        elif not variables and _may_yet_show_variables(process):
            self._starting.add(process)


def _may_yet_show_variables(process: str) -> bool:
    """Linux shows none for a process that is just starting a program, that has ended, or that really has none."""
    # These are the fields of proc_pid_stat(5), from the third on.
    fields = dict(enumerate(disk.read_bytes(f"/proc/{process}/stat").rpartition(b")")[2].split(), start=3))
    has_memory = fields.get(23, b"0") != b"0"
    has_loaded_its_program = fields.get(27) != b"0"
    has_variables = fields.get(50) != fields.get(51)
    return has_memory and (has_variables or not has_loaded_its_program)


_this_thread = threading.local()


def end_runs_of_thread_at(stop: threading.Event) -> None:
    """Signals reach only the main thread, which tells the others through this event."""
    _this_thread.stop = stop


def _is_told_to_stop() -> bool:
    return hasattr(_this_thread, "stop") and _this_thread.stop.is_set()


def run_process(
    command: Sequence[str],
    cwd: str,
    variables: Mapping[str, str],
    output: Output,
    limits: Usage | None,
    pipe: int | None = None,
) -> Ending:
    """Pass on the signals that ask add-git to stop. A run with limits has no terminal, and leaves no process."""
    received: list[int] = []
    process: subprocess.Popen[bytes] | None = None
    processes = _Processes()

    def pass_on(number: int, frame: FrameType | None) -> None:
        received.append(number)
        sent_by_terminal = number == signal.SIGINT and _terminal_interrupts_the_command()
        if process and not limits and not sent_by_terminal:
            process.send_signal(number)

    def must_stop() -> bool:
        return bool(limits and received) or _is_told_to_stop()

    group = None
    if limits:
        group = processes.group
    sys.stdout.flush()
    try:
        with handling_stop_signals(pass_on):
            process = _start(command, cwd, {**variables, processes.variable: "1"}, output, group, pipe)
            try:
                usage, exceeded = _wait(process, processes, limits, must_stop)
            finally:
                if limits:
                    processes.kill(process)
            process.wait()
    finally:
        processes.let_go()
    return Ending(_exit_code(process.returncode, received), bool(received) or must_stop(), exceeded, usage)


@contextmanager
def handling_stop_signals(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """A signal that is ignored, as SIGHUP is under nohup, stays so."""
    heeded = []
    if threading.current_thread() is threading.main_thread():
        heeded = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    earlier_handlers = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in earlier_handlers.items():
            signal.signal(number, earlier)


def _start(
    command: Sequence[str], cwd: str, variables: Mapping[str, str], output: Output, group: int | None, pipe: int | None
) -> "subprocess.Popen[bytes]":
    stdout, stderr = output.value
    if pipe is not None:
        stdout = pipe
    stdin = None
    if output == Output.HIDDEN:
        stdin = subprocess.DEVNULL
    words = [_find_program(command[0], variables), *command[1:]]
    try:
        return subprocess.Popen(
            words, cwd=cwd, env=variables, stdin=stdin, stdout=stdout, stderr=stderr, process_group=group
        )
    except OSError as error:
        if error.errno == errno.E2BIG:
            why = f"cannot start `{command[0]}`: its {len(command) - 1:,} arguments are too long for this system"
            raise CannotStart(why, "leave out {tests} or the list of files, and let the runner find them") from None
        fix = "give a program and its arguments after --"
        if " " in command[0]:
            fix += ", with no quotes around the whole command"
        raise CannotStart(f"cannot start `{command[0]}`: {error.strerror}", fix) from None


def _wait(
    process: "subprocess.Popen[bytes]", processes: _Processes, limits: Usage | None, must_stop: Callable[[], bool]
) -> tuple[Usage, str]:
    """Until the command ends, passes a limit or must stop. Returns what it used, and that limit."""
    start = time.monotonic()
    memory = 0
    # Given a timeout, `Popen.wait` polls, and sees the end late.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    while True:
        waiter.join(_SECONDS_BETWEEN_LOOKS)
        memory = max(memory, processes.memory())
        usage = Usage(time.monotonic() - start, memory)
        if not waiter.is_alive() or must_stop():
            return usage, ""
        if limits and usage.seconds > limits.seconds:
            return usage, TIME
        if limits and usage.memory > limits.memory:
            return usage, MEMORY


def _terminal_interrupts_the_command() -> bool:
    """A second Ctrl-C would cut the command's clean-up short. On Windows only the console can send one at all."""
    return sys.platform == "win32" or os.isatty(0) or os.isatty(1) or os.isatty(2)


def _find_program(name: str, variables: Mapping[str, str]) -> str:
    if os.path.dirname(name):
        return name
    # On Windows only `which` finds a script such as npm.cmd.
    return shutil.which(name, path=variables.get("PATH")) or name


def _exit_code(return_code: int, received_signals: Sequence[int]) -> int:
    """The code as a shell gives it. A run that was interrupted has not passed, whatever it exits with."""
    if return_code < 0:
        return _SIGNAL_EXIT_BASE + abs(return_code)
    if return_code == 0 and received_signals:
        return _SIGNAL_EXIT_BASE + received_signals[0]
    return return_code
