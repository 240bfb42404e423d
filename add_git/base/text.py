"""Text: from bytes and back without losing one, counted and listed, and made safe to print."""

import re
from collections.abc import Iterable, Sequence

BOM = "\ufeff"
MAX_LISTED = 20

# Control characters, line separators, marks that turn the direction of text, and what is no character.
_UNSAFE = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
# GitHub's runner reads `::name` and `##[name]` as commands, and Azure's `##vso[name]`, wherever the line came from.
_RUNNER_COMMAND = r"^\s*:(?=:)|##(?=(?:vso)?\[)"


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def plain(text: str) -> str:
    """The text with LF line ends and no byte order mark."""
    text = text.removeprefix(BOM)
    return text.replace("\r\n", "\n") if "\r" in text else text


def line_end(text: str) -> str:
    """The line end that the first line uses."""
    return "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"


def styled_like(model: str, text: str) -> str:
    """Plain text in the line ends and byte order mark of another."""
    return (BOM if model.startswith(BOM) else "") + text.replace("\n", line_end(model))


def with_more_lines(text: str, lines: list[str]) -> str:
    """In the text's own line ends."""
    end = line_end(text)
    finished = text if not lines or text[-1:] in "\n" else text + end
    return finished + "".join(line + end for line in lines)


def keep_ends(text: str) -> list[str]:
    """Lines as git counts them: `str.splitlines` would also cut at form feeds and U+2028."""
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])


def joined_lines(lines: Iterable[str]) -> str:
    """The lines as one text, each with an LF line end."""
    return "".join(f"{line}\n" for line in lines)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A clause that names the nearest known word, or nothing."""
    # Every hook imports this module, and only a misspelt word needs difflib.
    from difflib import get_close_matches

    spelling = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(word.lower()[:200], spelling, n=1)
    return f"; did you mean `{spelling[nearest[0]]}`?" if nearest else ""


def capped(lines: Sequence[str]) -> list[str]:
    """The first lines of a long list, and how many more there are."""
    left_out = len(lines) - MAX_LISTED
    if left_out <= 1:
        return list(lines)
    return [*lines[:MAX_LISTED], f"and {left_out} more"]


def visible(text: str) -> str:
    """Text from a file never reaches a terminal or a log as a control sequence, or as a line of its own."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: found[0].encode("unicode_escape").decode(), text)


def safe(line: str) -> str:
    """A visible line that no CI runner takes for a command."""
    return re.sub(_RUNNER_COMMAND, r"\g<0>\\", visible(line))
