"""Globs as small automata, so that no pattern takes more than linear time on a path.

A pattern is a list of steps, and a position is an index into that list. A path matches if its characters can lead
from the first position to the one after the last step.
"""

import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from add_git.base.errors import Failure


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


MAX_LENGTH = 1024

_CLASS = r"\[[!^]?\]?[^\]/]*\]"

ABF = Dialect(re.compile(rf"(?:(?<=/)|^)\*\*+/|\*+|{_CLASS}|.", re.S))
STARS = Dialect(re.compile(r"\*\*/|\*\*|.", re.S), has_question_mark=False)
FNMATCH = Dialect(re.compile(r"\*+|\[!?+\]?+[^\]]*+\]|.", re.S), crosses=True)

# This stands for any name in a path other than the empty one, `.` and `..`.
_REAL_NAME = "name"

# The search for a path that two globs match tracks a position in each, and the last name of the path so far.
_SearchState = tuple[int, int, str]

MAX_WORK = 500_000
"""How many positions one search may move. The question can take exponential time, so it needs a bound."""


def escaped(path: str) -> str:
    """The ABF glob that matches this very path."""
    return re.sub(r"[*?\[]", r"[\g<0>]", path)


class Glob:
    """In ABF, `*`, `?` and `[…]` stay within a name; `**` crosses folders, and `**/` may also be nothing."""

    def __init__(self, pattern: str, dialect: Dialect = ABF) -> None:
        if len(pattern) > MAX_LENGTH:
            raise Failure(f"the glob `{pattern[:60]}…` is longer than {MAX_LENGTH:,} characters", "shorten it")
        self._steps = _parse_steps(pattern, dialect)
        self.end = len(self._steps)
        self.start = self._with_skips({0})
        self._known_moves: dict[tuple[frozenset[int], str], frozenset[int]] = {}
        self.prefix = _leading_text(self._steps)
        """What every match starts with."""

    def matches(self, path: str) -> bool:
        known_moves = self._known_moves
        positions = self.start
        for char in path:
            following = known_moves.get((positions, char))
            if following is None:
                following = self.move(positions, char)
                known_moves[positions, char] = following
            if not following:
                return False
            positions = following
        return self.end in positions

    def witness(self, other: "Glob") -> str | None:
        """A shortest path that both match. The cost is at most the product of their lengths."""
        may_end_alike = self._suffix.endswith(other._suffix) or other._suffix.endswith(self._suffix)
        if not may_end_alike:
            return None

        goal = (self.end, other.end, _REAL_NAME)
        queue = deque(product(sorted(self.start), sorted(other.start), [""]))
        came_from: dict[_SearchState, tuple[_SearchState, str] | None] = dict.fromkeys(queue)
        while queue:
            state = queue.popleft()
            if state == goal:
                return _path_to(state, came_from)
            for char, following in self._shared_moves(other, state):
                if following not in came_from:
                    came_from[following] = (state, char)
                    queue.append(following)
        return None

    def _shared_moves(self, other: "Glob", state: _SearchState) -> Iterator[tuple[str, _SearchState]]:
        """Each character that both globs can take next, with each state that it leads to."""
        position, other_position, name = state
        if position == self.end or other_position == other.end:
            return
        # `x` stands for all the characters that neither step names.
        chars = "x/" + self.boundaries([position]) + other.boundaries([other_position])
        for char in dict.fromkeys(chars):
            next_name = _name_after(name, char)
            if next_name is None:
                continue
            ours = sorted(self.move([position], char))
            theirs = sorted(other.move([other_position], char))
            for following in product(ours, theirs, [next_name]):
                yield char, following

    @cached_property
    def _suffix(self) -> str:
        """What every match ends with."""
        backwards = _leading_text(reversed(self._steps))
        # The `/` that ends `**/` may be left out with it.
        return backwards[::-1].lstrip("/")

    def boundaries(self, positions: Iterable[int]) -> str:
        """The characters at which the steps at these positions change their answers."""
        return "".join(self._steps[position].boundaries for position in positions if position != self.end)

    def move(self, positions: Iterable[int], char: str) -> frozenset[int]:
        """The positions that one more character leads to."""
        reached = set()
        for position in positions:
            if position == self.end:
                continue
            step = self._steps[position]
            if not step.accepts(char):
                continue
            if step.repeats:
                reached.add(position)
            else:
                reached.add(position + 1)
        return self._with_skips(reached)

    def _with_skips(self, positions: set[int]) -> frozenset[int]:
        """These positions, and all that follow from them by leaving out optional steps."""
        pending = list(positions)
        while pending:
            position = pending.pop()
            if position == self.end:
                continue
            step = self._steps[position]
            further = position + step.skip
            if step.repeats:
                further = position + 1
            if further not in positions:
                positions.add(further)
                pending.append(further)
        return frozenset(positions)


def _path_to(state: _SearchState, came_from: dict[_SearchState, tuple[_SearchState, str] | None]) -> str:
    backwards = []
    move = came_from[state]
    while move:
        earlier, char = move
        backwards.append(char)
        move = came_from[earlier]
    return "".join(reversed(backwards))


def _leading_text(steps: Iterable[Step]) -> str:
    """The characters that come before the first wildcard."""
    text = ""
    for step in steps:
        if not step.is_literal:
            break
        text += step.boundaries
    return text


def _name_after(name: str, char: str) -> str | None:
    """A path's last name after one more character: empty, `.`, `..` or a real one. None if git allows no such path."""
    if char == "/":
        if name == _REAL_NAME:
            return ""
        return None
    if char == "." and name in ("", "."):
        return name + char
    return _REAL_NAME


# Whether some globs together match every path that another does


# One position in the inner glob, all the positions in each outer glob that still matches, and the path's last name.
_Outer = tuple[tuple[Glob, frozenset[int]], ...]
_State = tuple[int, _Outer, str]


def is_covered(inner: Glob, outer: Sequence[Glob]) -> bool:
    """Search for a path that only the inner glob matches. A search that reaches its bound has proved nothing."""
    start = tuple((glob, glob.start) for glob in outer)
    pending: list[_State] = [(position, start, "") for position in sorted(inner.start)]
    seen = set(pending)
    work = 0
    while pending:
        state = pending.pop()
        if _is_left_out(inner, state):
            return False
        cost = 1 + sum(len(positions) for _, positions in state[1])
        for char in _chars_to_try(inner, state):
            work += cost
            if work > MAX_WORK:
                return False
            unseen = [following for following in _after(inner, state, char) if following not in seen]
            seen.update(unseen)
            pending += unseen
    return True


def _is_left_out(inner: Glob, state: _State) -> bool:
    position, outer, name = state
    if position != inner.end or name != _REAL_NAME:
        return False
    return not any(glob.end in positions for glob, positions in outer)


def _chars_to_try(inner: Glob, state: _State) -> list[str]:
    """One character from each run of characters that all the next steps treat alike."""
    position, outer, _ = state
    named = inner.boundaries([position])
    if position == inner.end or len(named) == 1:
        return list(named)
    for glob, positions in outer:
        named += glob.boundaries(positions)
    codes = {ord(char) for char in f"\x01./{named}"}
    codes |= {code + 1 for code in codes if code < sys.maxunicode}
    return [chr(code) for code in sorted(codes)]


def _after(inner: Glob, state: _State, char: str) -> Iterator[_State]:
    position, outer, name = state
    next_name = _name_after(name, char)
    next_positions = inner.move([position], char)
    if next_name is None or not next_positions:
        return
    moved = [(glob, glob.move(positions, char)) for glob, positions in outer]
    still_matching = tuple((glob, positions) for glob, positions in moved if positions)
    for next_position in sorted(next_positions):
        yield next_position, still_matching, next_name


# From a pattern to its steps


def _parse_steps(pattern: str, dialect: Dialect) -> list[Step]:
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
