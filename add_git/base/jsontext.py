"""JSON text, read and written as JavaScript does it, because the stores' own tools hash and compare these bytes."""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NoReturn

from add_git.base.errors import MAX_DEPTH, Failure
from add_git.base.text import BOM

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_BRACKET = re.compile(r"[\[\]{}]")
_DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}
# A token is a string, with its colon if it is a key, or any other single character.
_TOKEN = re.compile(rf"{_STRING.pattern}(?:\s*:)?|\S")
_SCALAR_MEMBER = rf'(?P<head>"(?P<key>\w+)"\s*:\s*)(?:{_STRING.pattern}|[\w.+-]+)'

_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
_ARRAY_INDEX_LIMIT = 2**32 - 1
_LARGEST_EXACT_INTEGER = 2**53
_SURROGATE = r"[\ud800-\udfff]"
_MAY_DIFFER_FROM_JAVASCRIPT = re.compile(
    r"""
    [{,]"\d+":                                # a key that looks like an integer
    | (?:":|[,\[]) -? (?:\d+[.e]|\d{16}|Inf)  # a float or a very large integer
    | [\ud800-\udfff\U00010000-\U0010ffff]    # a character that UTF-16 writes with surrogates
    """,
    re.VERBOSE,
)


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is no JSON value")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_SORTING_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def read(text: str) -> Any:
    """Raises Failure if the text is not JSON or is nested too deeply."""
    try:
        value = _DECODER.decode(text.removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise Failure(f"not valid JSON: {_why_invalid(text, error)}", "correct it", line=line) from None
    if _is_too_deep(text):
        raise Failure(f"values are nested more than {MAX_DEPTH} deep", "flatten them", line=1)
    return value


def _why_invalid(text: str, error: Exception) -> str:
    if "\0" in text[:4]:
        return "it is UTF-16 or binary"
    if isinstance(error, json.JSONDecodeError):
        return error.msg
    return str(error)


def _is_too_deep(text: str) -> bool:
    # Counting is much quicker than scanning, and it settles most texts.
    if text.count("{") + text.count("[") <= MAX_DEPTH:
        return False
    depth = 0
    without_strings = _STRING.sub("", text)
    for bracket in _BRACKET.findall(without_strings):
        depth += _DEPTH_CHANGE[bracket]
        if depth > MAX_DEPTH:
            return True
    return False


def rows(text: str) -> Iterator[tuple[int, str, dict[str, Any] | Failure]]:
    """Each line of a JSON-lines file that is not blank: its number, its text, and its object or why it has none."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield number, line, _read_row(line)


def _read_row(line: str) -> dict[str, Any] | Failure:
    try:
        row = read(line)
    except Failure as problem:
        return problem
    if not isinstance(row, dict):
        return Failure("it is not a JSON object", "correct it")
    return row


def line_of(text: str, key: str, start: int = 0) -> int:
    """The line of the first such key at or after `start`. If there is none, it is the line of `start`."""
    offset = text.find(f'"{key}"', start)
    if offset == -1:
        offset = start
    return text.count("\n", 0, offset) + 1


def offsets(text: str, key: str) -> list[int]:
    """Where each element of the array under a top-level key starts."""
    found = []
    depth = 0
    under_key = False
    expects_element = False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if depth == 1 and token.endswith(":"):
            under_key = token.startswith(f'"{key}"')
        if expects_element and token != "]":
            found.append(match.start())
        depth += _DEPTH_CHANGE.get(token, 0)
        expects_element = under_key and depth == 2 and token in ("[", ",")
    return found


def with_scalars(text: str, values: Mapping[str, Any]) -> str:
    """An object's text with new values for some of its top-level keys that hold scalars. All other bytes stay."""
    depth = 0

    def replace(match: re.Match[str]) -> str:
        nonlocal depth
        depth += _DEPTH_CHANGE.get(match[0], 0)
        key = match["key"]
        if depth == 1 and key in values:
            return match["head"] + compact(values[key])
        return match[0]

    # Other strings are matched too, so that a bracket inside one is not counted.
    return re.sub(f"{_SCALAR_MEMBER}|{_STRING.pattern}|{_BRACKET.pattern}", replace, text)


def compact(value: Any, *, sort: bool = True) -> str:
    """The value on one line. With sorted keys, this is the canonical form."""
    encoder = _SORTING_ENCODER if sort else _ENCODER
    text = encoder.encode(value)
    # The added bracket lets the pattern find a number that is the whole value.
    if _MAY_DIFFER_FROM_JAVASCRIPT.search(f"[{text}"):
        return _write(value, sort=sort, newline="", indent="")
    return text


def pretty(value: Any) -> str:
    """The value as a file's text, with sorted keys and an indent of two spaces."""
    return _write(value, sort=True, newline="\n", indent="  ") + "\n"


def _write(value: Any, *, sort: bool, newline: str, indent: str) -> str:
    """`newline` starts a line at this value's level, and `indent` is added for each level. Both may be empty."""
    inner = newline + indent
    if isinstance(value, dict) and value:
        colon = ": " if indent else ":"
        members = []
        for key in _ordered_keys(value, sort=sort):
            member = _write(value[key], sort=sort, newline=inner, indent=indent)
            members.append(inner + _write_plain(key) + colon + member)
        return "{" + ",".join(members) + newline + "}"
    if isinstance(value, list) and value:
        items = [inner + _write(item, sort=sort, newline=inner, indent=indent) for item in value]
        return "[" + ",".join(items) + newline + "]"
    if _is_written_as_float(value, in_file=bool(indent)):
        return _write_number(value)
    return _write_plain(value)


def _is_written_as_float(value: Any, *, in_file: bool) -> bool:
    """The compact form is hashed, so it rounds a large integer as JavaScript does. A file keeps every digit."""
    if isinstance(value, int) and not in_file:
        return abs(value) > _LARGEST_EXACT_INTEGER
    return isinstance(value, float)


def _ordered_keys(members: dict[str, Any], *, sort: bool) -> list[str]:
    """JavaScript sorts by UTF-16 code unit, and always puts array indexes first, in the order of their numbers."""
    keys = list(members)
    if sort:
        keys.sort(key=lambda key: key.encode("utf-16-be", "surrogatepass"))
    return sorted(keys, key=_index_rank)


def _index_rank(key: str) -> int:
    """Every key that is not an array index has the same rank, which is the last."""
    if _ARRAY_INDEX.fullmatch(key):
        return min(int(key), _ARRAY_INDEX_LIMIT)
    return _ARRAY_INDEX_LIMIT


def _write_plain(value: Any) -> str:
    """Python's own text for a value, with lone surrogates escaped."""
    text = _ENCODER.encode(value)
    return re.sub(_SURROGATE, lambda match: f"\\u{ord(match[0]):04x}", text)


def _write_number(value: float) -> str:
    """JavaScript writes a number without an exponent from 1e-6 up to 1e21."""
    # Through Decimal, an integer that is too large for a float becomes infinity and raises no error.
    number = float(Decimal(value))
    digits = Decimal(repr(number)).normalize()
    if not digits.is_finite():
        return "null"
    if number == 0:
        return "0"
    if 1e-6 <= abs(number) < 1e21:
        return format(digits, "f")
    return format(digits, "e")
