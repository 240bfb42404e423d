"""Values that start on their key's line: plain and quoted scalars, flow lists and flow maps.

The ADD engine writes quotes inside quotes and brackets inside plain words. So a quote closes a
scalar only where the scalar could end, and a bracket opens a collection only if one closes there.
"""

import re

from add_git.errors import Failure
from add_git.frontmatter import pyyaml
from add_git.frontmatter.values import Value, Values, check_depth, spelled

# Character classes are spelled out in the hot patterns, since `\w` and `\s` are several times slower.
BARE = r"""[^\x00- ,{}\[\]"'#]++"""
_PAIR = rf"""([a-z_]++): (?:"([^"\\\n]*+)"|({BARE}(?: {BARE})*+))"""
_SIMPLE_PAIR = re.compile(_PAIR)
SIMPLE_MAP = rf"\{{ ?{_PAIR}(?:, {_PAIR})*+ ?\}}".replace("([", "(?:[")
_WELL_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'""", re.S)
_GAP = re.compile(r"(?:\s++|(?<=\s)#[^\n]*+)*+")
_COMMENT = re.compile(r"[ \t]#[^\n]*")
_FLOW_KEY = re.compile(r"""(?:"([^"]*+)"|'([^']*+)'|([^\s,:{}\[\]][^,:{}\[\]]*+))\s*+:""")
_BRACKETED = r"\[[^\[\]\n]*+\]|\{[^{}\n]*+\}"

# What may follow a scalar, by the bracket that encloses it.
_ENDS = {
    "": r"(?:\s++#[^\n]*+)*+\s*+\Z",
    "]": rf"{_GAP.pattern}[,\]]",
    "}": rf"""{_GAP.pattern}(?:,{_GAP.pattern}(?:["']?[\w-]++["']?:|\}})|\}}(?={_GAP.pattern}(?:[,\]}}]|\Z)))""",
}


class _Unclosed(Exception):
    pass


def read(text: str) -> Value:
    """The value of `text`, which is stripped and may hold line breaks."""
    first = text[0]
    if first == "{" and re.fullmatch(SIMPLE_MAP, text):
        return simple_map(text)
    if first not in "\"'[{":
        return _plain(text)
    try:
        value, end = _quoted(text, 0, "") if first in "\"'" else _collection(text, 0, 0)
    except _Unclosed:
        if first in "\"'" and first in text[1:]:
            return _plain(text)
        raise Failure(f"the `{first}` that opens this value is never closed", "close it, or quote it") from None
    return value if _skip(text, end) == len(text) else _plain(text)


def simple_map(text: str) -> Values:
    return {key: quoted or bare for key, quoted, bare in _SIMPLE_PAIR.findall(text)}


def well_formed_start(text: str) -> str:
    """The quoted scalar or the collection that `text` starts with, if it closes."""
    if well := _WELL_QUOTED.match(text):
        return well[0]
    try:
        return text[: _collection(text, 0, 0)[1]] if text[0] in "[{" else ""
    except _Unclosed:
        return ""


def _plain(text: str) -> str:
    if "#" not in text or not (comment := _COMMENT.search(text)):
        return _folded(text)
    value = _folded(_COMMENT.sub("", text).rstrip())
    # The engine sees no comment after an open quote or an apostrophe.
    unpaired = re.sub(r""""[^"]*"|'[^']*'""", "", text[: comment.start()])
    return spelled(value, _folded(text)) if "'" in unpaired or '"' in unpaired else value


def _folded(text: str) -> str:
    if "\n" not in text:
        return text
    lines = "\n".join(line.strip(" \t") for line in text.split("\n"))
    return re.sub(r"\n(\n*)", lambda gap: gap[1] or " ", lines)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _quoted(text: str, at: int, closer: str) -> tuple[str, int]:
    quote, may_end = text[at], re.compile(_ENDS[closer]).match
    well = _WELL_QUOTED.match(text, at)
    if well and may_end(text, well.end()):
        return _unescaped(well[0]), well.end()
    if not closer and len(text) > 1 and text.endswith(quote):
        return text[1:-1], len(text)
    end = at
    while (end := text.find(quote, end + 1)) > 0:
        if may_end(text, end + 1):
            return text[at + 1 : end], end + 1
    raise _Unclosed


def _unescaped(quoted: str) -> str:
    inner = quoted[1:-1]
    if "\n" not in inner and ("\\" if quoted[0] == '"' else "''") not in inner:
        return inner
    try:
        value = str(pyyaml.load(quoted))
    except Failure:
        return inner
    return value if "\n" in inner else spelled(value, inner)


def _collection(text: str, at: int, depth: int) -> tuple[Value, int]:
    check_depth(depth)
    closer = "]" if text[at] == "[" else "}"
    items: list[Value] = []
    pairs: Values = {}
    at += 1
    while (at := _skip(text, at)) < len(text):
        if text[at] == closer:
            return (items if closer == "]" else pairs), at + 1
        if text[at] == ",":
            at += 1
        elif closer == "}" and (key := _FLOW_KEY.match(text, at)):
            name = key[1] or key[2] or (key[3] or "").strip()
            pairs[name], at = _element(text, _skip(text, key.end()), closer, depth)
        else:
            item, at = _element(text, at, closer, depth)
            items.append(item)
    raise _Unclosed


def _element(text: str, at: int, closer: str, depth: int) -> tuple[Value, int]:
    first = text[at : at + 1]
    if first in ("'", '"'):
        return _quoted(text, at, closer)
    if first in ("[", "{"):
        value, end = _collection(text, at, depth + 1)
        if text.startswith((",", closer), _skip(text, end)):
            return value, end
    word = re.compile(rf"(?:{_BRACKETED}|(?<!\s)#|[^,#\{closer}])*+").match(text, at)
    assert word
    return _folded(word[0].strip()), word.end()
