"""Printing. Text from a file never reaches the terminal as a control sequence or as a line of its own."""

import os
import re
import sys
from shlex import join

from add_git.errors import Failure

_UNSAFE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# A CI runner reads these as commands, wherever the line came from.
_RUNNER_COMMAND = re.compile(r"(^\s*:)(?=:)|(##)(?=\[)")
_SEVERITY = re.compile(r"(?<=\d: )(error|warn|info)(?=\[\w+\] )")
_COLOURS = {"error": 31, "warn": 33, "info": 36}


def visible(text: str) -> str:
    return _UNSAFE.sub(lambda char: char[0].encode("unicode_escape").decode(), text)


def safe(line: str) -> str:
    return _RUNNER_COMMAND.sub(r"\g<0>\\", visible(line))


def command(*words: str) -> str:
    return join(words)


def _lines(lines: tuple[str, ...], coloured: bool) -> str:
    text = "".join(f"{safe(line)}\n" for line in lines)
    if coloured and not os.environ.get("NO_COLOR"):
        return _SEVERITY.sub(lambda word: f"\x1b[1;{_COLOURS[word[0]]}m{word[0]}\x1b[0m", text)
    return text


def say(*lines: str) -> None:
    sys.stdout.write(_lines(lines, sys.stdout.isatty()))
    sys.stdout.flush()


def print_result(lines: list[str], next_step: str) -> None:
    say(*lines)
    if next_step:
        say(f"  next: {next_step}")


def warn(*lines: str) -> None:
    sys.stderr.write(_lines(lines, sys.stderr.isatty()))


def print_error(failure: Failure) -> None:
    fix = [f"  fix: {failure.fix}"] if failure.fix else []
    warn(f"add-git: {failure.message}", *(f"    {detail}" for detail in failure.details), *fix)
