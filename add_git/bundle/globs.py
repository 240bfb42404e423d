"""Globs as small automata, so that no pattern takes more than linear time on a path.

A pattern is a list of steps, and a position is an index into that list. A path matches if its characters can lead
from the first position to the one after the last step.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

from add_git.bundle.glob_steps import Dialect as Dialect
from add_git.bundle.glob_steps import Step, parse_steps
from add_git.errors import Failure

MAX_LENGTH = 1024

_CLASS = r"\[[!^]?\]?[^\]/]*\]"

ABF = Dialect(re.compile(rf"(?:(?<=/)|^)\*\*+/|\*+|{_CLASS}|.", re.S))
STARS = Dialect(re.compile(r"\*\*/|\*\*|.", re.S), has_question_mark=False)
FNMATCH = Dialect(re.compile(r"\*+|\[!?+\]?+[^\]]*+\]|.", re.S), crosses=True)

# This stands for any name in a path other than the empty one, `.` and `..`.
REAL_NAME = "name"

# The search for a path that two globs match tracks a position in each, and the last name of the path so far.
_SearchState = tuple[int, int, str]


def escaped(path: str) -> str:
    """The ABF glob that matches this very path."""
    return re.sub(r"[*?\[]", r"[\g<0>]", path)


class Glob:
    """In ABF, `*`, `?` and `[…]` stay within a name; `**` crosses folders, and `**/` may also be nothing."""

    def __init__(self, pattern: str, dialect: Dialect = ABF) -> None:
        if len(pattern) > MAX_LENGTH:
            raise Failure(f"the glob `{pattern[:60]}…` is longer than {MAX_LENGTH:,} characters", "shorten it")
        self._steps = parse_steps(pattern, dialect)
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

        goal = (self.end, other.end, REAL_NAME)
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
            next_name = name_after(name, char)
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


def name_after(name: str, char: str) -> str | None:
    """A path's last name after one more character: empty, `.`, `..` or a real one. None if git allows no such path."""
    if char == "/":
        if name == REAL_NAME:
            return ""
        return None
    if char == "." and name in ("", "."):
        return name + char
    return REAL_NAME
