"""A failure as a JSON document. The arguments may not have parsed, so the format is read from the words."""

from itertools import pairwise, takewhile

from add_git import terminal
from add_git.errors import Failure
from add_git.report import json_output


def print_if_asked(args: list[str], failure: Failure) -> None:
    if _format_in(args) != "json":
        return
    keys = {"error": failure.message, "fix": failure.fix, "details": failure.details, **failure.facts}
    terminal.print_document(json_output.document(ok=False, **keys))


def _format_in(args: list[str]) -> str:
    """The last `--format` counts. What follows `--` belongs to another program."""
    chosen = ""
    own_words = takewhile(lambda word: word != "--", args)
    for previous, word in pairwise(["", *own_words]):
        if previous == "--format":
            chosen = word
        elif word.startswith("--format="):
            chosen = word.removeprefix("--format=")
    return chosen
