"""The dialects of glob, and how a pattern in each becomes the steps that a path must pass."""

import re
import sys
from collections.abc import Callable
from typing import NamedTuple


class Dialect(NamedTuple):
    token: re.Pattern[str]
    """Cuts a pattern into wildcards and single characters."""
    crosses: bool = False
    """Whether `*`, `?` and a class match `/` too."""
    has_question_mark: bool = True


class Step(NamedTuple):
    """A step takes one character of a path."""

    accepts: Callable[[str], bool]
    repeats: bool = False
    """Whether it takes any number of characters instead, even none."""
    skip: int = 0
    """How many steps, starting with this one, may be left out together."""
    boundaries: str = ""
    """The characters at which `accepts` changes its answer. A literal has one, and a class has more."""

    @property
    def is_literal(self) -> bool:
        return len(self.boundaries) == 1


def parse_steps(pattern: str, dialect: Dialect) -> list[Step]:
    steps = []
    previous = ""
    for token in dialect.token.findall(pattern):
        if _adds_nothing(token, previous):
            continue
        previous = token
        if token.endswith("*/"):
            steps += _any_folders()
        else:
            steps.append(_step(token, dialect))
    return steps


def _adds_nothing(token: str, previous: str) -> bool:
    """Each wildcard in a run of them can be skipped, so a long run would make every move as long."""
    if not token.startswith("*") or not previous.startswith("**"):
        return False
    return token.endswith("/") or not previous.endswith("/")


def _any_folders() -> list[Step]:
    """`**/` is either nothing, or some characters and then a slash."""
    return [Step(_any_char, skip=3), Step(_any_char, repeats=True), _literal("/")]


def _step(token: str, dialect: Dialect) -> Step:
    if token.startswith("**"):
        return Step(_any_char, repeats=True)
    if token == "*":
        return Step(_wildcard_test(dialect), repeats=True)
    if token == "?" and dialect.has_question_mark:
        return Step(_wildcard_test(dialect))
    if len(token) > 1:
        return _character_class(token, dialect)
    return _literal(token)


def _literal(char: str) -> Step:
    return Step(char.__eq__, boundaries=char)


def _any_char(char: str) -> bool:
    return True


def _not_slash(char: str) -> bool:
    return char != "/"


def _wildcard_test(dialect: Dialect) -> Callable[[str], bool]:
    if dialect.crosses:
        return _any_char
    return _not_slash


def _character_class(token: str, dialect: Dialect) -> Step:
    """The step for a token such as `[a-z_]` or `[!0-9]`."""
    members = token[1:-1]
    # To fnmatch, the one dialect that crosses folders, `^` is an ordinary character.
    negated = members.startswith("!") or (members.startswith("^") and not dialect.crosses)
    if negated:
        members = members[1:]
    ranges = [(low, high or low) for low, high in re.findall(r"(.)(?:-(.))?", members, re.S)]

    def accepts(char: str) -> bool:
        if char == "/" and not dialect.crosses:
            return False
        is_listed = any(low <= char <= high for low, high in ranges)
        return is_listed != negated

    boundaries = "".join(_with_neighbours(low) + _with_neighbours(high) for low, high in ranges)
    return Step(accepts, boundaries=boundaries)


def _with_neighbours(char: str) -> str:
    """The character with the ones after and before it, as far as a path can hold them."""
    codes = (ord(char), ord(char) + 1, ord(char) - 1)
    return "".join(chr(code) for code in codes if 0 < code <= sys.maxunicode)
