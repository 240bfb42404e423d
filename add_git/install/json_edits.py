"""Adding a member to a JSON text and taking one out, while every other byte stays. The text must be valid."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from add_git.text import line_end

Route = Sequence[str | int]
"""The keys and indexes that lead from the top to a value."""

_BETWEEN_TOKENS = re.compile(r"[\ufeff\s,:]*")
_DECODER = json.JSONDecoder()
_INDENT = "  "


class _Member(NamedTuple):
    """Of an object or an array, with its offsets in the text."""

    key: str | int
    start: int
    value_start: int
    end: int


def appended(text: str, route: Route, value: Any, key: str | None = None) -> str:
    """With a last member for the object or the array at the route. An object's needs a key."""
    start = _start_of(text, route)
    members = _members(text, start)
    if not members:
        outer = line_end(text) + _INDENT * len(route)
        member = _written(key, value, outer + _INDENT)
        return text[: start + 1] + member + outer + text[_skip(text, start + 1) :]
    last = members[-1]
    before_last = text[: last.start]
    space = before_last[len(before_last.rstrip()) :]
    return f"{text[: last.end]},{_written(key, value, space)}{text[last.end :]}"


def without(text: str, route: Route) -> str:
    """Without the member at the route, and the comma and the space that came with it."""
    start = _start_of(text, route[:-1])
    members = _members(text, start)
    member = _named(members, route[-1])
    position = members.index(member)
    if position > 0:
        return text[: members[position - 1].end] + text[member.end :]
    if len(members) > 1:
        return text[: member.start] + text[members[1].start :]
    return text[: start + 1] + text[_skip(text, member.end) :]


def _written(key: str | None, value: Any, space: str) -> str:
    """A member after this space. It takes several lines if the space starts a line."""
    head = ""
    if key is not None:
        head = f"{json.dumps(key)}: "
    if "\n" not in space:
        return space + head + json.dumps(value)
    new_line = line_end(space) + space.rpartition("\n")[2]
    return new_line + head + json.dumps(value, indent=_INDENT).replace("\n", new_line)


def _skip(text: str, offset: int) -> int:
    between = _BETWEEN_TOKENS.match(text, offset)
    assert between
    return between.end()


def _start_of(text: str, route: Route) -> int:
    start = _skip(text, 0)
    for key in route:
        start = _named(_members(text, start), key).value_start
    return start


def _named(members: list[_Member], key: str | int) -> _Member:
    """If a key is repeated, the last one counts."""
    return [member for member in members if member.key == key][-1]


def _members(text: str, start: int) -> list[_Member]:
    members: list[_Member] = []
    offset = _skip(text, start + 1)
    while text[offset] not in "]}":
        key: str | int = len(members)
        value_start = offset
        if text[start] == "{":
            key, key_end = _DECODER.raw_decode(text, offset)
            value_start = _skip(text, key_end)
        _, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(key, offset, value_start, end))
        offset = _skip(text, end)
    return members
