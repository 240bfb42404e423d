"""Values that start on their key's line, and the fast reader of frontmatter that has only those.

Such a value is a plain or quoted scalar, a flow list or a flow map. The ADD engine writes quotes inside quotes and
brackets inside plain words. So a quote closes a scalar only where the scalar could end, and a bracket opens a
collection only if one closes there.
"""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from add_git.base.errors import Failure
from add_git.bundle.values import DigestRows, Value, Values, check_depth, spelled

# Character classes are spelled out in the hot patterns, since `\w` and `\s` are several times slower.
_BARE = r"""[^\x00- ,{}\[\]"'#]++"""
_PAIR = rf"""([a-z_]++): (?:"([^"\\\n]*+)"|({_BARE}(?: {_BARE})*+))"""
_SIMPLE_PAIR = re.compile(_PAIR)
_SIMPLE_MAP = rf"\{{ ?{_PAIR}(?:, {_PAIR})*+ ?\}}".replace("([", "(?:[")
_WELL_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'""", re.S)
_GAP = re.compile(r"(?:\s++|(?<=\s)#[^\n]*+)*+")
_COMMENT = re.compile(r"[ \t]#[^\n]*")
_FLOW_KEY = re.compile(r"""(?:"([^"]*+)"|'([^']*+)'|([^\s,:{}\[\]][^,:{}\[\]]*+))\s*+:""")
_QUOTED_PART = r""""[^"]*"|'[^']*'"""
_BRACKETED = r"\[[^\[\]\n]*+\]|\{[^{}\n]*+\}"

_ESCAPES = {'"': "\\", "'": "''"}

# These two tables are by the bracket that encloses a scalar. Few runs need them, so they are compiled on use.
# An unquoted element runs up to a comma, a comment or that bracket.
_WORDS = {closer: rf"(?:{_BRACKETED}|(?<!\s)#|[^,#\{closer}])*+" for closer in "]}"}
# A quote ends a scalar only if this follows it.
_ENDS = {
    "": r"(?:\s++#[^\n]*+)*+\s*+\Z",
    "]": rf"{_GAP.pattern}[,\]]",
    "}": rf"""{_GAP.pattern}(?:,{_GAP.pattern}(?:["']?[\w-]++["']?:|\}})|\}}(?={_GAP.pattern}(?:[,\]}}]|\Z)))""",
}

# The regular form of frontmatter.
_KEY = r"[a-z][a-z0-9_-]*+"
# A plain value has no comment, no trailing space, and no first character that means something in YAML.
_PLAIN = r"[a-z/\w.$(`][^\n#]*+(?:(?<=\S)#[^\n#]*+)*+(?<!\s)"
_QUOTED = r""""[^"\\\n]*+"|'[^'\n]*+'"""
_WORD = r"""[\w/.*][^\s,{}\[\]"'#]*+(?:#[^\s,{}\[\]"'#]++)?(?: [^\s,{}\[\]"'#]++)*+"""
_ELEMENT = rf"""{_WORD}|"[^"\\\n]*+\""""
_VALUE = rf"(?:{_PLAIN}|{_QUOTED}|{_SIMPLE_MAP}|\[ ?(?:(?:{_ELEMENT})(?:, (?:{_ELEMENT}))*+ ?)?\])"
_DIGEST_ROW = rf"""    - \{{ path: {_BARE}, blob: "[a-z0-9:]*+" \}}\n"""
_NESTED = rf"  scope_digest:\n(?:{_DIGEST_ROW})++|  (?!scope_digest:\n ){_KEY}:(?: {_VALUE}\n|\n(?:    - {_VALUE}\n)*+)"

# A value that starts with none of these is plain text. Callers test that first, to spare most values a call.
_OPENERS = "\"'[{"
_FENCE_LENGTH = len("---\n")

_FRONTMATTER = re.compile(rf"---\n(?:{_KEY}:(?: {_VALUE}\n|\n(?:(?:  - {_VALUE}\n)++|(?:{_NESTED})*+)))++---\n")
_FIELDS = re.compile(r"([^:]++): ?(.*+)\n((?: .*+\n)*+)")
_NESTED_FIELDS = re.compile(r"  ([^:]++): ?(.*+)\n((?:    .*+\n)*+)")
_ELEMENTS = re.compile(rf"""({_WORD})|"([^"]*)\"""")

_MAX_EXPANDED_VALUES = 100_000


class _Unclosed(Exception):
    """A quote or a bracket is never closed."""


def read(text: str) -> Value:
    """The value of `text`, which is stripped and may hold line breaks."""
    first = text[0]
    if first == "{" and re.fullmatch(_SIMPLE_MAP, text):
        return _simple_map(text)
    if first not in "\"'[{":
        return _plain(text)
    is_quoted = first in "\"'"
    try:
        if is_quoted:
            value, end = _quoted(text, 0, "")
        else:
            value, end = _collection(text, 0, 0)
    except _Unclosed:
        if is_quoted and first in text[1:]:
            return _plain(text)
        raise Failure(f"the `{first}` that opens this value is never closed", "close it, or quote it") from None
    if _skip(text, end) < len(text):
        return _plain(text)
    return value


def _simple_map(text: str) -> Values:
    return {key: quoted or bare for key, quoted, bare in _SIMPLE_PAIR.findall(text)}


def well_formed_start(text: str) -> str:
    """The quoted scalar or the collection that `text` starts with, if it closes."""
    quoted = _WELL_QUOTED.match(text)
    if quoted:
        return quoted[0]
    if text[0] not in "[{":
        return ""
    try:
        _, end = _collection(text, 0, 0)
    except _Unclosed:
        return ""
    return text[:end]


def _plain(text: str) -> str:
    if "#" not in text:
        return _folded(text)
    comment = _COMMENT.search(text)
    if not comment:
        return _folded(text)
    value = _folded(_COMMENT.sub("", text).rstrip())
    # The engine sees no comment after an open quote or an apostrophe.
    unquoted = re.sub(_QUOTED_PART, "", text[: comment.start()])
    if "'" in unquoted or '"' in unquoted:
        return spelled(value, _folded(text))
    return value


def _folded(text: str) -> str:
    """As in YAML, a line break becomes a space, and a blank line becomes a line break."""
    if "\n" not in text:
        return text
    lines = "\n".join(line.strip(" \t") for line in text.split("\n"))
    return re.sub(r"\n(\n*)", lambda gap: gap[1] or " ", lines)


def _skip(text: str, at: int) -> int:
    """The offset after any white space and comments."""
    gap = _GAP.match(text, at)
    assert gap
    return gap.end()


def _quoted(text: str, at: int, closer: str) -> tuple[Value, int]:
    """A quoted scalar and its end. `closer` is the bracket that ends the collection around it, if there is one."""
    quote = text[at]
    may_end = re.compile(_ENDS[closer]).match
    well_quoted = _WELL_QUOTED.match(text, at)
    if well_quoted and may_end(text, well_quoted.end()):
        return _unescaped(well_quoted[0]), well_quoted.end()
    if not closer and len(text) > 1 and text.endswith(quote):
        return text[1:-1], len(text)
    end = text.find(quote, at + 1)
    while end > 0:
        if may_end(text, end + 1):
            return text[at + 1 : end], end + 1
        end = text.find(quote, end + 1)
    raise _Unclosed


def _unescaped(quoted: str) -> str:
    inner = quoted[1:-1]
    is_wrapped = "\n" in inner
    if not is_wrapped and _ESCAPES[quoted[0]] not in inner:
        return inner
    try:
        value = str(load_yaml(quoted))
    except Failure:
        return inner
    if is_wrapped:
        return value
    return spelled(value, inner)


def _collection(text: str, at: int, depth: int) -> tuple[Value, int]:
    """The flow list or flow map that opens at `at`, and its end."""
    check_depth(depth)
    if text[at] == "[":
        return _list(text, at + 1, depth)
    return _map(text, at + 1, depth)


def _list(text: str, at: int, depth: int) -> tuple[Value, int]:
    items: list[Value] = []
    while True:
        at = _next_element(text, at)
        if text[at] == "]":
            return items, at + 1
        item, at = _element(text, at, "]", depth)
        items.append(item)


def _map(text: str, at: int, depth: int) -> tuple[Value, int]:
    pairs: Values = {}
    while True:
        at = _next_element(text, at)
        if text[at] == "}":
            return pairs, at + 1
        key = _FLOW_KEY.match(text, at)
        if not key:
            # An element without a key is dropped.
            _, at = _element(text, at, "}", depth)
            continue
        double_quoted, single_quoted, bare = key.groups("")
        name = double_quoted or single_quoted or bare.strip()
        value, at = _element(text, _skip(text, key.end()), "}", depth)
        pairs[name] = value


def _next_element(text: str, at: int) -> int:
    """The offset of a collection's next element, or of its closing bracket."""
    at = _skip(text, at)
    while text.startswith(",", at):
        at = _skip(text, at + 1)
    if at == len(text):
        raise _Unclosed
    return at


def _element(text: str, at: int, closer: str, depth: int) -> tuple[Value, int]:
    first = text[at : at + 1]
    if first in ("'", '"'):
        return _quoted(text, at, closer)
    if first in ("[", "{"):
        value, end = _collection(text, at, depth + 1)
        if text.startswith((",", closer), _skip(text, end)):
            return value, end
    word = re.compile(_WORDS[closer]).match(text, at)
    assert word
    return _folded(word[0].strip()), word.end()


# Frontmatter in the regular form that tools write, read several times faster than by the line reader.
# Whatever this accepts, the line reader reads the same. It declines all else.


def read_regular(text: str) -> tuple[Values, dict[str, int], int] | None:
    """The values, the line of each key counted from 0, and the offset at which the body starts."""
    whole = _FRONTMATTER.match(text)
    if not whole:
        return None
    values: Values = {}
    starts = {}
    line = 1
    for key, value, block in _FIELDS.findall(text, _FENCE_LENGTH, whole.end() - _FENCE_LENGTH):
        starts[key] = line
        line += 1
        if not value:
            values[key] = _block(block)
            line += block.count("\n")
        elif value[0] in _OPENERS:
            values[key] = _enclosed(value)
        else:
            values[key] = value
    return values, starts, whole.end()


def _enclosed(text: str) -> Value:
    """A flow map, a flow list or a quoted scalar."""
    if text[0] == "{":
        return _simple_map(text)
    if text[0] == "[":
        return [word or quoted for word, quoted in _ELEMENTS.findall(text, 1)]
    return text[1:-1]


def _block(block: str) -> Value:
    if not block or block.startswith("  -"):
        return _items(block, "  - ")
    return _regular_map(block)


def _items(block: str, bullet: str) -> list[Value]:
    if not block:
        return []
    items = block[len(bullet) : -1].split(f"\n{bullet}")
    return [_enclosed(item) if item[0] in _OPENERS else item for item in items]


def _regular_map(block: str) -> Values:
    values: Values = {}
    for key, value, rows in _NESTED_FIELDS.findall(block):
        if rows and key == "scope_digest":
            values[key] = DigestRows(rows)
        elif not value:
            values[key] = _items(rows, "    - ")
        elif value[0] in _OPENERS:
            values[key] = _enclosed(value)
        else:
            values[key] = value
    return values


# The YAML that is left to PyYAML: escapes, block scalars, anchors and tags


def load_yaml(text: str) -> Value:
    """Every scalar stays a string. An error's line counts from the start of `text`."""
    # PyYAML is slow to import, and few nodes need it.
    import yaml

    try:
        loaded = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else 0
        problem = getattr(error, "problem", None) or "it cannot be read"
        raise Failure(f"not valid YAML: {problem}", "correct it, or quote it", line=line) from None
    return _expanded(loaded or "", 0, count(1))


def _expanded(value: Any, depth: int, counter: Iterator[int]) -> Value:
    # A few aliases can describe an enormous or endless value.
    check_depth(depth)
    if next(counter) > _MAX_EXPANDED_VALUES:
        raise Failure(f"aliases expand to more than {_MAX_EXPANDED_VALUES:,} values", "write the values out")
    if isinstance(value, list):
        return [_expanded(item, depth + 1, counter) for item in value]
    if isinstance(value, dict):
        return {key: _expanded(item, depth + 1, counter) for key, item in value.items()}
    # An escape can name half of a surrogate pair, which no file or terminal can hold.
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
