"""Printing what a verb has done, as lines or as one JSON document."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from add_git import terminal
from add_git.cli.options import Output
from add_git.commands.result import Done
from add_git.errors import Failure
from add_git.report import json_output
from add_git.runner import process


def print_result(done: Done, output: Output) -> None:
    if output == Output.json:
        terminal.print_document(json_output.document(**{"ok": True, **_keys(done), "next": done.next}))
        return
    terminal.print_lines(*done.lines)
    if done.next:
        terminal.print_lines(f"  next: {done.next}")


def command_output(output: Output) -> process.Output:
    """Where the command after `--` writes. Under JSON, stdout holds the document and nothing else."""
    if output == Output.json:
        return process.Output.TO_STDERR
    return process.Output.SHOWN


class Steps:
    """What a long verb does on its way. Each step is shown at once, and kept for the document."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._steps: list[dict[str, Any]] = []

    def progress(self, *lines: str) -> None:
        if self._output == Output.json:
            terminal.print_warnings(*lines)
        else:
            terminal.print_lines(*lines)

    def add(self, done: Done) -> None:
        self._steps.append(_keys(done))
        self.progress(*done.lines)

    def print_result(self, done: Done) -> None:
        print_result(done._replace(facts={**done.facts, "steps": self._steps}), self._output)

    @contextmanager
    def kept_on_failure(self) -> Iterator[None]:
        """A receipt stays written when a later step is refused, so the refusal lists it too."""
        try:
            yield
        except Failure as failure:
            failure.facts["steps"] = self._steps
            raise


def _keys(done: Done) -> dict[str, Any]:
    return {**done.facts, "notes": done.lines}
