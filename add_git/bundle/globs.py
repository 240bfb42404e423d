"""Globs as small automata, so that no pattern takes more than linear time on a path."""

import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import product, takewhile
from typing import NamedTuple

from add_git.errors import Failure

MAX_LENGTH = 1024

_NAMED = "name"
_CLASS = r"\[[!^]?\]?[^\]/]*\]"


class Dialect(NamedTuple):
    token: re.Pattern[str]
    """Cuts a pattern into wildcards and single characters."""
    crosses: bool = False
    """Whether `*`, `?` and a class take `/` too."""
    has_question_mark: bool = True


ABF = Dialect(re.compile(rf"(?:(?<=/)|^)\*\*+/|\*+|{_CLASS}|.", re.S))
STARS = Dialect(re.compile(r"\*\*/|\*\*|.", re.S), has_question_mark=False)
FNMATCH = Dialect(re.compile(r"\*+|\[!?+\]?+[^\]]*+\]|.", re.S), crosses=True)


class Step(NamedTuple):
    """Takes one character, or with `repeats` any number. With `skip`, that many steps may be left out."""

    accepts: Callable[[str], bool]
    repeats: bool = False
    skip: int = 0
    edges: str = ""
    """The characters at which its answer changes."""


def _any(char: str) -> bool:
    return True


def _in_name(char: str) -> bool:
    return char != "/"


def _class(token: str, dialect: Dialect) -> Step:
    negated = token[1] in ("!" if dialect.crosses else "!^")
    ranges = [(low, high or low) for low, high in re.findall(r"(.)(?:-(.))?", token[1 + negated : -1], re.S)]
    near = (ord(end) + step for pair in ranges for end in pair for step in (0, 1, -1))

    def accepts(char: str) -> bool:
        return (dialect.crosses or char != "/") and any(low <= char <= high for low, high in ranges) != negated

    return Step(accepts, edges="".join(chr(code) for code in near if 0 < code <= sys.maxunicode))


def _steps(pattern: str, dialect: Dialect) -> Iterator[Step]:
    one = _any if dialect.crosses else _in_name
    for token in dialect.token.findall(pattern):
        if token.endswith("*/"):
            yield from (Step(_any, skip=3), Step(_any, repeats=True), Step("/".__eq__, edges="/"))
        elif token[0] == "*":
            yield Step(_any if len(token) > 1 else one, repeats=True)
        elif token == "?" and dialect.has_question_mark:
            yield Step(one)
        else:
            yield _class(token, dialect) if len(token) > 1 else Step(token.__eq__, edges=token)


def escaped(path: str) -> str:
    """The ABF glob that matches this very path."""
    return re.sub(r"[*?\[]", r"[\g<0>]", path)


def _is_literal(step: Step) -> bool:
    return len(step.edges) == 1


def _name_after(name: str, char: str) -> str | None:
    """How the last name of a path stands: empty, `.`, `..` or a real one. None if git could hold no such path."""
    if char == "/":
        return "" if name == _NAMED else None
    return name + char if char == "." and name in ("", ".") else _NAMED


class Glob:
    """In ABF, `*`, `?` and `[…]` stay within a name; `**` crosses folders, and `**/` may also be nothing."""

    def __init__(self, pattern: str, dialect: Dialect = ABF) -> None:
        if len(pattern) > MAX_LENGTH:
            raise Failure(f"the glob `{pattern[:60]}…` is longer than {MAX_LENGTH:,} characters", "shorten it")
        self._steps = list(_steps(pattern, dialect))
        self._start = self._closure({0})
        self.prefix = "".join(step.edges for step in takewhile(_is_literal, self._steps))
        """What every match starts with."""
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

    @cached_property
    def _suffix(self) -> str:
        # The `/` that ends `**/` may be left out with it.
        return "".join(step.edges for step in takewhile(_is_literal, reversed(self._steps)))[::-1].lstrip("/")

    def witness(self, other: "Glob") -> str | None:
        """A shortest path that both match. The cost is at most the product of their lengths."""
        if not (self._suffix.endswith(other._suffix) or other._suffix.endswith(self._suffix)):
            return None
        start = [(mine, theirs, "") for mine in sorted(self._start) for theirs in sorted(other._start)]
        paths, queue = dict.fromkeys(start, ""), deque(start)
        while queue:
            mine, theirs, name = state = queue.popleft()
            ended = mine == len(self._steps), theirs == len(other._steps)
            if all(ended) and name == _NAMED:
                return paths[state]
            for char in () if any(ended) else "x/" + self._steps[mine].edges + other._steps[theirs].edges:
                if (following := _name_after(name, char)) is not None:
                    ours, yours = self._move(frozenset([mine]), char), other._move(frozenset([theirs]), char)
                    for new in product(sorted(ours), sorted(yours), [following]):
                        if new not in paths:
                            paths[new] = paths[state] + char
                            queue.append(new)
        return None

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
