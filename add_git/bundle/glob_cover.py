"""Whether some globs together match every path that another does."""

import sys
from collections.abc import Iterator, Sequence

from add_git.bundle.globs import REAL_NAME, Glob, name_after

MAX_WORK = 500_000
"""How many positions one search may move. The question can take exponential time, so it needs a bound."""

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
    if position != inner.end or name != REAL_NAME:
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
    next_name = name_after(name, char)
    next_positions = inner.move([position], char)
    if next_name is None or not next_positions:
        return
    moved = [(glob, glob.move(positions, char)) for glob, positions in outer]
    still_matching = tuple((glob, positions) for glob, positions in moved if positions)
    for next_position in sorted(next_positions):
        yield next_position, still_matching, next_name
