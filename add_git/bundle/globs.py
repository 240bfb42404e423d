"""Globs as small automata, so that no pattern takes more than linear time on a path."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_TOKEN = re.compile(r"(?:(?<=/)|^)\*\*+/|\*+|\?|\[[!^]?\]?[^\]/]*\]|.", re.S)


class Step(NamedTuple):
    """Takes one character, or with `repeats` any number. With `skip`, that many steps may be left out."""

    accepts: Callable[[str], bool]
    repeats: bool = False
    skip: int = 0


def _any(char: str) -> bool:
    return True


def _in_name(char: str) -> bool:
    return char != "/"


def _in_class(token: str) -> Callable[[str], bool]:
    negated = token[1] in "!^"
    ranges = [(low, high or low) for low, high in re.findall(r"(.)(?:-(.))?", token[1 + negated : -1], re.S)]
    return lambda char: char != "/" and any(low <= char <= high for low, high in ranges) != negated


def _steps(pattern: str) -> Iterator[Step]:
    for token in _TOKEN.findall(pattern):
        if token.endswith("*/"):
            yield from (Step(_any, skip=3), Step(_any, repeats=True), Step("/".__eq__))
        elif token[0] == "*":
            yield Step(_any if len(token) > 1 else _in_name, repeats=True)
        elif token == "?":
            yield Step(_in_name)
        else:
            yield Step(_in_class(token) if len(token) > 1 else token.__eq__)


class Glob:
    """`*`, `?` and `[…]` stay within a name; `**` crosses folders, and `**/` may also be nothing."""

    def __init__(self, pattern: str) -> None:
        self._steps = list(_steps(pattern))
        self._start = self._closure({0})
        self._moves: dict[tuple[frozenset[int], str], frozenset[int]] = {}

    def matches(self, path: str) -> bool:
        state, moves = self._start, self._moves
        for char in path:
            following = moves.get((state, char))
            if following is None:
                following = moves[state, char] = self._move(state, char)
            if not following:
                return False
            state = following
        return len(self._steps) in state

    def _move(self, state: frozenset[int], char: str) -> frozenset[int]:
        live = [at for at in state if at < len(self._steps) and self._steps[at].accepts(char)]
        return self._closure({at + (not self._steps[at].repeats) for at in live})

    def _closure(self, state: set[int]) -> frozenset[int]:
        pending = list(state)
        while pending:
            at = pending.pop()
            if (
                at < len(self._steps)
                and (further := at + (self._steps[at].skip or self._steps[at].repeats)) not in state
            ):
                state.add(further)
                pending.append(further)
        return frozenset(state)
