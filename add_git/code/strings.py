"""Which strings of a source file could name another file."""

import re
from collections.abc import Iterable

from add_git.text import decode

MAX_LENGTH = 300

_NAME = r"[\w./@~+#-]"
_WHOLE = re.compile(rf"{_NAME}+(?::[\w.]+)?|[\w ./-]+\.\w{{1,8}}")
_SCRIPT_IN_COMMAND = re.compile(rf"(?<!{_NAME}){_NAME}+\.(?:py|[cm]?[jt]s|sh)\b|(?<=-m )[\w.]+")
_FIELD = re.compile(r"\$?\{[^{}]*\}|%s|\*+")
_LETTER = re.compile(r"[^\W\d]")


def possible_names(contents: Iterable[bytes]) -> tuple[str, ...]:
    """Of a string that is computed, as in `f"plugins.{name}"`, the fixed parts are kept."""
    found = set()
    for content in set(contents):
        if len(content) <= MAX_LENGTH:
            found.update(_names_in(decode(content)))
    return tuple(sorted(filter(_LETTER.search, found)))


def _names_in(string: str) -> list[str]:
    if string.isidentifier():
        return [string]
    names = [part for part in _FIELD.split(string) if _WHOLE.fullmatch(part)]
    if " " in string:
        names += _SCRIPT_IN_COMMAND.findall(string)
    return names
