"""Frontmatter in the regular form that tools write, read several times faster than by the line reader.

Whatever this accepts, the line reader reads the same. It declines all else.
"""

import re

from add_git.frontmatter import inline
from add_git.frontmatter.values import DigestRows, Value, Values

_KEY = r"[a-z][a-z0-9_-]*+"
# A plain value has no comment, no trailing space, and no first character that means something in YAML.
_PLAIN = r"[a-z/\w.$(`][^\n#]*+(?:(?<=\S)#[^\n#]*+)*+(?<!\s)"
_QUOTED = r""""[^"\\\n]*+"|'[^'\n]*+'"""
_WORD = r"""[\w/.*][^\s,{}\[\]"'#]*+(?:#[^\s,{}\[\]"'#]++)?(?: [^\s,{}\[\]"'#]++)*+"""
_ELEMENT = rf"""{_WORD}|"[^"\\\n]*+\""""
_VALUE = rf"(?:{_PLAIN}|{_QUOTED}|{inline.SIMPLE_MAP}|\[ ?(?:(?:{_ELEMENT})(?:, (?:{_ELEMENT}))*+ ?)?\])"
_DIGEST_ROW = rf"""    - \{{ path: {inline.BARE}, blob: "[a-z0-9:]*+" \}}\n"""
_NESTED = rf"  scope_digest:\n(?:{_DIGEST_ROW})++|  (?!scope_digest:\n ){_KEY}:(?: {_VALUE}\n|\n(?:    - {_VALUE}\n)*+)"

# A value that starts with none of these is plain text. Callers test that first, to spare most values a call.
_OPENERS = "\"'[{"
_FENCE_LENGTH = len("---\n")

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
        return inline.simple_map(text)
    if text[0] == "[":
        return [word or quoted for word, quoted in _ELEMENTS.findall(text, 1)]
    return text[1:-1]


def _block(block: str) -> Value:
    if not block or block.startswith("  -"):
        return _items(block, "  - ")
    return _map(block)


def _items(block: str, bullet: str) -> list[Value]:
    if not block:
        return []
    items = block[len(bullet) : -1].split(f"\n{bullet}")
    return [_enclosed(item) if item[0] in _OPENERS else item for item in items]


def _map(block: str) -> Values:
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
