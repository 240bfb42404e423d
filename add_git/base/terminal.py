"""Printing. Only `cli` and `hooks` may import this."""

import os
import re
import sys
import time
from collections.abc import Sequence
from typing import TextIO

from add_git.base.errors import Failure
from add_git.base.text import capped, safe

QUIET_SECONDS = 1.0

_SEVERITY = r"(?<=\d: )(error|warn|info)(?=\[\w+\] )"
_COLOURS = {"error": 31, "warn": 33, "info": 36}
_BAR_WIDTH = 20
_CLEAR_LINE = "\r\x1b[K"


def print_lines(*lines: str) -> None:
    _write(sys.stdout, lines)


def print_warnings(*lines: str) -> None:
    _write(sys.stderr, lines)


def print_document(text: str) -> None:
    """For JSON, XML, markdown and the like, which escape their own text."""
    print(text)


def append_document(path: str, text: str) -> None:
    """A job summary is a file that every step of the job adds to."""
    with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
        print(text, file=file)


def print_error(failure: Failure) -> None:
    print_warnings(f"add-git: {failure.message}", *(f"    {detail}" for detail in capped(failure.details)))
    if failure.fix:
        print_warnings(f"  fix: {failure.fix}")


def _write(stream: TextIO, lines: Sequence[str]) -> None:
    text = "".join(f"{safe(line)}\n" for line in lines)
    if stream.isatty() and not os.environ.get("NO_COLOR"):
        text = re.sub(_SEVERITY, lambda word: f"\x1b[1;{_COLOURS[word[0]]}m{word[0]}\x1b[0m", text)
    stream.write(text)
    stream.flush()


class ProgressLine:
    """A bar on the terminal, with the time left. It appears once the command has taken a second."""

    def __init__(self) -> None:
        self._next_update = time.monotonic() + QUIET_SECONDS
        self._is_shown = False
        self._starts: dict[str, float] = {}

    def show(self, doing: str, done: int, total: int) -> None:
        start = self._starts.setdefault(doing, time.monotonic())
        if done == total:
            del self._starts[doing]
            self._clear()
        elif time.monotonic() >= self._next_update:
            self._next_update = time.monotonic() + 0.1
            self._is_shown = True
            bar = "#" * (_BAR_WIDTH * done // total)
            line = f"add-git: {doing} {done:,} of {total:,} [{bar:{_BAR_WIDTH}}]"
            if done:
                seconds_left = (time.monotonic() - start) * (total - done) / done
                line += f" {seconds_left:.0f} s left"
            print(f"{_CLEAR_LINE}{line}", end="", file=sys.stderr, flush=True)

    def _clear(self) -> None:
        if self._is_shown:
            self._is_shown = False
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
