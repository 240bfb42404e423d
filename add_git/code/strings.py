"""Which strings of a source file could name another file."""

import re
from collections.abc import Iterable

from add_git.text import decode

MAX_LENGTH = 300

_NAME = r"[\w./@~+#-]"
_WHOLE = re.compile(rf"{_NAME}+(?::[\w.]+)?|[\w ./@~+#$&,=()\[\]-]+\.\w{{1,8}}")
_SCRIPT_IN_COMMAND = re.compile(rf"(?<!{_NAME}){_NAME}+\.(?:py|[cm]?[jt]s|sh)\b|(?<=-m )[\w.]+")
_SIGN_OF_PATH = re.compile(r"\.\w|/|-m ")
_FIELD = re.compile(r"\$?\{[^{}]*\}|%s|\*+|<rootDir>")
_WORD = re.compile(r"(?:(import|from|-m) )?([\w./@~+-]+)")
_MAX_TEXT = 200_000
_LETTER = re.compile(r"[^\W\d]")


def possible_names(contents: Iterable[bytes]) -> tuple[str, ...]:
    """Of a string that is computed, as in `f"plugins.{name}"`, the fixed parts are kept."""
    found = set()
    for content in set(contents):
        if len(content) <= MAX_LENGTH:
            found.update(_names_in(decode(content)))
    return tuple(sorted(filter(_LETTER.search, found)))


def words(text: str) -> tuple[str, ...]:
    """Those words of a file without a reader that could be a path or a module's name."""
    if len(text) > _MAX_TEXT or "\0" in text:
        return ()
    found = {word for keyword, word in _WORD.findall(text) if keyword or "." in word or "/" in word}
    return tuple(sorted(word for word in found if len(word) <= MAX_LENGTH and _LETTER.search(word)))


def _names_in(string: str) -> list[str]:
    if string.isidentifier():
        return [string]
    # This quickly passes over most sentences.
    if " " in string and not _SIGN_OF_PATH.search(string):
        return []
    names = [part for part in _FIELD.split(string) if _WHOLE.fullmatch(part)]
    if " " in string:
        names += _SCRIPT_IN_COMMAND.findall(string)
    return names
