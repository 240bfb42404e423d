"""JSON as these systems' JavaScript reads and writes it."""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NoReturn

from add_git.errors import Failure
from add_git.frontmatter.values import MAX_DEPTH
from add_git.text import BOM

_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
# Where Python's own output may differ from JavaScript's: integer-like keys, numbers, and the order of astral keys.
_PARTICULAR = re.compile(r"""[{,]"\d+":|(?:":|[,\[])-?(?:\d+[.e]|\d{16}|Inf)|[\ud800-\udfff\U00010000-\U0010ffff]""")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


def _refuse(word: str) -> NoReturn:
    raise ValueError(f"{word} is no JSON value")


_decode = json.JSONDecoder(parse_constant=_refuse).decode
_compact = {
    sort: json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=sort).encode for sort in (True, False)
}


def read(text: str) -> Any:
    """Raises Failure."""
    try:
        value = _decode(text.removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        reason = "it is UTF-16 or binary" if "\0" in text[:4] else getattr(error, "msg", str(error))
        raise Failure(f"not valid JSON: {reason}", "mend it", line=getattr(error, "lineno", 1)) from None
    if text.count("{") + text.count("[") > MAX_DEPTH and _depth(text) > MAX_DEPTH:
        raise Failure(f"values are nested more than {MAX_DEPTH} deep", "flatten them", line=1)
    return value


def _depth(text: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[\[\]{}]", _STRING.sub("", text)):
        depth += 1 if bracket in "[{" else -1
        deepest = max(deepest, depth)
    return deepest


def rows(text: str) -> Iterator[tuple[int, str, dict[str, Any] | Failure]]:
    """Each line of a JSON-lines file that is not blank: its number, its text, and its object or why it has none."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                row = read(line)
            except Failure as problem:
                yield number, line, problem
            else:
                yield number, line, row if isinstance(row, dict) else Failure("it is not a JSON object", "mend it")


def line_of(text: str, key: str, start: int = 0) -> int:
    """The line of the first such key at or after an offset; else of the offset."""
    return text.count("\n", 0, max(text.find(f'"{key}"', start), start)) + 1


def offsets(text: str, key: str) -> list[int]:
    """Where each element of the array under a top-level key starts."""
    found, depth, inside, due = [], 0, False, False
    for token in re.finditer(rf"{_STRING.pattern}(?:\s*:)?|[^\s]", text):
        word = token[0]
        if depth == 1 and word.endswith(":"):
            inside = word.startswith(f'"{key}"')
        if due and word != "]":
            found.append(token.start())
        depth += (word in "[{") - (word in "]}")
        due = inside and depth == 2 and word in "[,"
    return found


def with_scalars(text: str, values: Mapping[str, Any]) -> str:
    """An object's text with new values for some of its own keys that hold scalars. All other bytes stay."""
    depth = 0

    def replaced(token: re.Match[str]) -> str:
        nonlocal depth
        depth += (token[0] in "[{") - (token[0] in "]}")
        return token[1] + compact(values[token[2]]) if depth == 1 and token[2] in values else token[0]

    return re.sub(rf'("(\w+)"\s*:\s*)(?:{_STRING.pattern}|[\w.+-]+)|{_STRING.pattern}|[\[\]{{}}]', replaced, text)


def compact(value: Any, *, sort: bool = True) -> str:
    """With sorted keys, this is the canonical form."""
    quick = _compact[sort](value)
    return _written(value, sort, "", "") if _PARTICULAR.search(f"[{quick}") else quick


def pretty(value: Any) -> str:
    return _written(value, True, "\n", "  ") + "\n"


def _written(value: Any, sort: bool, margin: str, step: str) -> str:
    inner = margin + step
    if isinstance(value, dict) and value:
        keys = sorted(value, key=lambda key: key.encode("utf-16-be", "surrogatepass")) if sort else list(value)
        keys.sort(key=lambda key: int(key) if _INDEX.fullmatch(key) and int(key) < 2**32 - 1 else 2**32)
        pairs = (
            f"{inner}{_written(key, sort, '', '')}:{step[:1]}{_written(value[key], sort, inner, step)}" for key in keys
        )
        return "{" + ",".join(pairs) + margin + "}"
    if isinstance(value, list) and value:
        return "[" + ",".join(inner + _written(item, sort, inner, step) for item in value) + margin + "]"
    if isinstance(value, float) or (type(value) is int and abs(value) > 2**53 and not step):
        return _number(float(Decimal(value)))
    return re.sub(r"[\ud800-\udfff]", lambda half: f"\\u{ord(half[0]):04x}", _compact[sort](value))


def _number(number: float) -> str:
    """As ECMAScript prints it: plainly from 1e-6 up to 1e21."""
    exact = Decimal(repr(number)).normalize()
    if not exact.is_finite():
        return "null"
    return "0" if not number else format(exact, "f" if 1e-6 <= abs(number) < 1e21 else "e")
