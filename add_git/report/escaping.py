"""Text from a file never reaches a terminal or a log as a control sequence, or as a line of its own."""

import re

# Control characters, line separators, marks that turn the direction of text, and what is no character.
_UNSAFE = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
# GitHub's runner reads `::name` and `##[name]` as commands, and Azure's `##vso[name]`, wherever the line came from.
_RUNNER_COMMAND = r"^\s*:(?=:)|##(?=(?:vso)?\[)"


def visible(text: str) -> str:
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: found[0].encode("unicode_escape").decode(), text)


def safe(line: str) -> str:
    return re.sub(_RUNNER_COMMAND, r"\g<0>\\", visible(line))
