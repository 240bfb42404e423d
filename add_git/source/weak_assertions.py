"""Assertions that nearly any value satisfies: not null, of a type, not empty, no error.

Each library's assertion is turned into the condition that it claims, and conditions are judged by their text, since
Rust's macros have no syntax tree. What is not known to be weak is not weak.
"""

import re
from collections.abc import Sequence

_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`""", re.DOTALL)
_HIDDEN = "\0"
_AND_OR = r"&&|\|\||\b(?:and|or)\b"
_NOT = re.compile(r"!|not\b")
_EQUALS_TRUE = re.compile(r"==\s*[Tt]rue$")
_COMPARISON = re.compile(r"[=!]==?|[<>]=?|\bis\s+not\b|\bis\b")
_SPELLINGS = {"===": "==", "is": "==", "!==": "!=", "is not": "!="}
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}

# These are matched with outlines, in which every bracket is empty.
_NULL = r"(?:None|null|undefined|nil)"
_ERROR = r"(?:err|error|\w+Err)"
_LENGTH = r"(?:len\(\)|.*\.(?:length|size|len\(\)))"
_WEAK_COMPARISON = re.compile(
    rf"""(?!{_ERROR}\ ).*\ !=\ {_NULL}
    | {_ERROR}\ ==\ {_NULL}
    | {_LENGTH}\ (?:>\ 0|>=\ [01]|!=\ 0)
    | (?:type\(\)|typeof\b.*|reflect\.TypeOf\(\).*)\ [=!]=\ .*
    | .*\ ==\ expect\.any(?:thing)?\(\)
    """,
    re.VERBOSE,
)
_WEAK_IF_TRUE = re.compile(
    rf"""(?:isinstance|callable|hasattr|Array\.isArray)\(\)
    | .*\ instanceof\ .*
    | .*\.is_(?:some|ok)\(\)
    | {_LENGTH}
    """,
    re.VERBOSE,
)
_WEAK_IF_FALSE = re.compile(r".*\.is_(?:none|err|empty)\(\)")
_EMPTY_LITERALS = ('""', "''", "[]", "{}")

# The name of an assertion, in lower case and without underscores.
_NAME = re.compile(r"(?:(?:debug|prop)?assert|to)?(?P<verb>be|is|have)?(?P<denial>not)?(?P<claim>.*)")
_CLAIMS = {
    "|true|truthy|ok": "{0}",
    "false|falsy": "!({0})",
    "none|null|nil|undefined": "{0} == null",
    "exists?|defined|anything": "{0} != null",
    "noerror|nilerror|iferror": "err == null",
    "empty": "len({0}) == 0",
    "len|length|lengthof": "len({0}) == {1}",
    "instance|instanceof|type|typeof|implements|an?|any|number|string|boolean|array|object|function": "isinstance()",
    "eq|eql|same|(?:deep)?(?:strict)?equals?": "{0} == {1}",
    "ne": "{0} != {1}",
    "gt|above|greater(?:than)?": "{0} > {1}",
    "gte|(?:at)?least|greater(?:than)?(?:or)?equal": "{0} >= {1}",
}


def is_weak_call(name: str, operands: Sequence[str], *, is_denied: bool = False) -> bool:
    """For an assertion such as `assertIsNotNone(a)`, `assert_ne!(a, b)` or `expect(a).not.toBe(b)`."""
    parts = _NAME.fullmatch(name.lower().replace("_", ""))
    assert parts
    claim = parts["claim"]
    # `toBe` and `assertIs` compare.
    if parts["verb"] and not claim:
        claim = "equal"
    for names, condition in _CLAIMS.items():
        if re.fullmatch(names, claim):
            return is_weak(condition.format(*operands, "", ""), is_denied=is_denied != bool(parts["denial"]))
    return False


def is_weak(condition: str, *, is_denied: bool = False) -> bool:
    """With `is_denied`, the assertion is that the condition is false."""
    waiting = [(condition, is_denied)]
    while waiting:
        text, is_denied = waiting.pop()
        text = _EQUALS_TRUE.sub("", text.strip()).strip()
        parts = split(text, _AND_OR)
        if len(parts) > 1:
            waiting += [(part, is_denied) for part in parts]
        elif _outline(text) == "()":
            waiting.append((text[1:-1], is_denied))
        elif denial := _NOT.match(text):
            waiting.append((text[denial.end() :], not is_denied))
        elif not _is_weak_term(text, is_denied):
            return False
    return True


def split(text: str, separator: str) -> list[str]:
    """At each match of the pattern that lies outside brackets and strings."""
    parts = []
    start = 0
    for match in re.finditer(separator, _top_level(text)):
        parts.append(text[start : match.start()].strip())
        start = match.end()
    return [*parts, text[start:].strip()]


def _is_weak_term(text: str, is_denied: bool) -> bool:
    comparisons = list(_COMPARISON.finditer(_top_level(text)))
    if not comparisons:
        weak = _WEAK_IF_FALSE if is_denied else _WEAK_IF_TRUE
        return bool(weak.fullmatch(_outline(text)))
    if len(comparisons) > 1:
        return False

    [comparison] = comparisons
    left = text[: comparison.start()].strip()
    right = text[comparison.end() :].strip()
    operator = " ".join(comparison[0].split())
    operator = _SPELLINGS.get(operator, operator)
    if is_denied:
        operator = _OPPOSITE[operator]
    if operator == "!=" and (left in _EMPTY_LITERALS or right in _EMPTY_LITERALS):
        return True
    as_written = f"{_outline(left)} {operator} {_outline(right)}"
    mirrored = f"{_outline(right)} {_MIRRORED.get(operator, operator)} {_outline(left)}"
    return bool(_WEAK_COMPARISON.fullmatch(as_written) or _WEAK_COMPARISON.fullmatch(mirrored))


def _outline(text: str) -> str:
    """Without what lies in brackets and strings, and on one line."""
    return " ".join(_top_level(text).replace(_HIDDEN, "").split())


def _top_level(text: str) -> str:
    """Of the same length, with what lies in brackets and strings hidden."""
    characters = []
    depth = 0
    for character in _STRING.sub(lambda string: '"'.ljust(len(string[0]), _HIDDEN), text):
        if character in ")]}":
            depth -= 1
        characters.append(_HIDDEN if depth else character)
        if character in "([{":
            depth += 1
    return "".join(characters)
