"""Running a program, and what it printed."""

import contextlib
import io
import json
import os
from typing import NamedTuple

from add_git.source.finder import SourceTitles
from add_git.suite.command import Command
from add_git.suite.run import Suite


class Result(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)


def run_in_process(folder, function):
    """Starting Python anew for each command would triple the suite's time. Hooks do run as processes."""
    out = io.StringIO()
    err = io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = function()
        except SystemExit as stop:
            code = stop.code
    return Result(code or 0, out.getvalue(), err.getvalue())


def execute(words, reports=(), cwd=".", source_titles=SourceTitles):
    """One run of a command, outside any repository."""
    command = Command(words, reports, cwd)
    return Suite(command).execute(command, os.environ, source_titles)
