"""Frontmatter in the regular form that tools write, read several times faster than by the line reader.

Whatever this accepts, the line reader reads the same. It declines all else.
"""

import re

from add_git.frontmatter import inline
from add_git.frontmatter.values import DigestRows, Value, Values

_KEY = r"[a-z][a-z0-9_-]*+"
# No comment, trailing space, escape or character with which YAML starts something else.
_PLAIN = r"[a-z/\w.$(`][^\n#]*+(?:(?<=\S)#[^\n#]*+)*+(?<!\s)"
_QUOTED = r""""[^"\\\n]*+"|'[^'\n]*+'"""
_WORD = r"""[\w/.*][^\s,{}\[\]"'#]*+(?:#[^\s,{}\[\]"'#]++)?(?: [^\s,{}\[\]"'#]++)*+"""
_ELEMENT = rf"""{_WORD}|"[^"\\\n]*+\""""
_VALUE = rf"(?:{_PLAIN}|{_QUOTED}|{inline.SIMPLE_MAP}|\[ ?(?:(?:{_ELEMENT})(?:, (?:{_ELEMENT}))*+ ?)?\])"
_DIGEST_ROW = rf"""    - \{{ path: {inline.BARE}, blob: "[a-z0-9:]*+" \}}\n"""
_NESTED = rf"  scope_digest:\n(?:{_DIGEST_ROW})++|  (?!scope_digest:\n ){_KEY}:(?: {_VALUE}\n|\n(?:    - {_VALUE}\n)*+)"

_FRONTMATTER = re.compile(rf"---\n(?:{_KEY}:(?: {_VALUE}\n|\n(?:(?:  - {_VALUE}\n)++|(?:{_NESTED})*+)))++---\n")
_FIELDS = re.compile(r"([^:]++): ?(.*+)\n((?: .*+\n)*+)")
_NESTED_FIELDS = re.compile(r"  ([^:]++): ?(.*+)\n((?:    .*+\n)*+)")
_ELEMENTS = re.compile(rf"""({_WORD})|"([^"]*)\"""")


def read(text: str) -> tuple[Values, dict[str, int], int] | None:
    """The values, the line of each key counted from 0, and the offset at which the body starts."""
    whole = _FRONTMATTER.match(text)
    if not whole:
        return None
    values: Values = {}
    starts, line = {}, 1
    for key, value, block in _FIELDS.findall(text, 4, whole.end() - 4):
        starts[key] = line
        if value:
            values[key] = _value(value) if value[0] in "\"'[{" else value
            line += 1
        else:
            values[key] = _items(block, "  - ") if block[:3] in ("  -", "") else _map(block)
            line += 1 + block.count("\n")
    return values, starts, whole.end()


def _value(text: str) -> Value:
    if text[0] == "{":
        return inline.simple_map(text)
    if text[0] == "[":
        return [word or quoted for word, quoted in _ELEMENTS.findall(text, 1)]
    return text[1:-1]


def _items(block: str, start: str) -> list[Value]:
    items = block[len(start) : -1].split(f"\n{start}") if block else []
    return [_value(item) if item[0] in "\"'[{" else item for item in items]


def _map(block: str) -> Values:
    values: Values = {}
    for key, value, rows in _NESTED_FIELDS.findall(block):
        if value:
            values[key] = _value(value) if value[0] in "\"'[{" else value
        else:
            values[key] = DigestRows(rows) if key == "scope_digest" and rows else _items(rows, "    - ")
    return values
