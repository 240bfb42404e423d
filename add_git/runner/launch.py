"""What a test command will start, and with which variables, as far as its text and its script tell."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from itertools import chain

from add_git.runner.report_flags import script_words, words_of
from add_git.text import decode

_ASSIGNMENT = re.compile(r"(PATH|PYTHONPATH|NODE_PATH)[:?]?=(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$\((?:pwd|CURDIR|PWD)\)|\$\{(\w+)[^}]*\}|\$(\w+)")
_SHELLS = ("sh", "bash", "dash", "zsh")
_RECIPES = {"make": "Makefile", "just": "justfile", "task": "Taskfile.yml"}
_MAX_SCRIPT_BYTES = 100_000


class Launch:
    def __init__(self, command: Sequence[str], cwd: str) -> None:
        self.cwd = os.path.realpath(cwd)
        self.environment = {**os.environ, "PWD": self.cwd}
        self.assigned: set[str] = set()
        """The variables that the command sets for itself."""
        self.own_words = words_of(command)
        self.script_lines = [line for script in self._scripts() for line in _lines_in(script)]
        self.words = [*self.own_words, *chain.from_iterable(self.script_lines)]
        for word in self.words:
            self._apply(word)

    def _scripts(self) -> Iterator[str]:
        """The shell scripts and the makefiles that the command names."""
        for word in self.own_words:
            path = os.path.join(self.cwd, _RECIPES.get(word, word))
            is_script = word in _RECIPES or word.endswith(".sh") or program_name(interpreter_of(path)) in _SHELLS
            if is_script and os.path.isfile(path):
                yield path

    def _apply(self, word: str) -> None:
        assignment = _ASSIGNMENT.fullmatch(word)
        if assignment:
            self.environment[assignment[1]] = _VARIABLE.sub(self._value_of, assignment[2])
            self.assigned.add(assignment[1])
        elif word.endswith("/activate"):
            programs = os.path.join(self.cwd, os.path.dirname(word))
            self.environment["PATH"] = os.pathsep.join([programs, *self.search_path("PATH")])

    def _value_of(self, variable: re.Match[str]) -> str:
        return self.environment.get(variable[1] or variable[2] or "PWD", "")

    def search_path(self, variable: str) -> list[str]:
        folders = self.environment.get(variable, "").split(os.pathsep)
        return [os.path.join(self.cwd, folder) for folder in folders if folder]

    def find_program(self, word: str) -> str | None:
        if os.path.dirname(word):
            return shutil.which(os.path.join(self.cwd, word))
        return shutil.which(word, path=os.pathsep.join(self.search_path("PATH")))


def names_any(words: Sequence[str], programs: re.Pattern[str]) -> bool:
    return any(programs.fullmatch(program_name(word)) for word in words)


def program_name(path: str) -> str:
    return os.path.basename(path).removesuffix(".exe").removesuffix(".cmd")


def interpreter_of(path: str) -> str:
    """The program that a script's first line names, or the empty string."""
    first_line = start_of(path).partition("\n")[0]
    if not first_line.startswith("#!"):
        return ""
    for word in first_line.removeprefix("#!").split():
        if program_name(word) != "env" and not word.startswith("-"):
            return word
    return ""


def start_of(path: str) -> str:
    """The start of a file's text. It is empty if there is no such file, or it cannot be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return decode(file.read(_MAX_SCRIPT_BYTES))
    except OSError:
        return ""


def _lines_in(script: str) -> list[list[str]]:
    """The words of each line."""
    lines = []
    for line in re.sub(r"\\\r?\n", " ", start_of(script)).splitlines():
        if not line.lstrip().startswith("#"):
            # A makefile puts `@` before a command that it does not echo, and may have spaces round `=`.
            lines.append(script_words(re.sub(r"PATH\s*[:?]?=\s*", "PATH=", line.strip().lstrip("@"))))
    return lines
