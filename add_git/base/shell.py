"""Spelling the commands that we print, so that a shell reads each word as it was meant."""

import shlex
from collections.abc import Iterable

from add_git.base.text import encode

# A CI runner takes `##[` in a log for a command, and fills in `${{` and `$[[` in a workflow, whatever quotes they have.
_READ_BY_CI = ("##", "${{", "$[[")


def quote(word: str) -> str:
    """One word. What our output would show as an escape goes in `$'...'`, where the shell reads escapes too."""
    if word.isprintable() and not any(mark in word for mark in _READ_BY_CI):
        return shlex.quote(word)
    return f"$'{''.join(_escaped(character) for character in word)}'"


def join(words: Iterable[str]) -> str:
    return " ".join(quote(word) for word in words)


def _escaped(character: str) -> str:
    if character.isprintable() and character not in "\\'#!$":
        return character
    return "".join(f"\\{byte:03o}" for byte in encode(character))
