"""Spelling a value so that YAML and the ADD engine, which knows no escapes, read the same thing."""

import re

from add_git.frontmatter.values import Value

_PLAIN = re.compile(r"""(?!(?i:true|false|yes|no|on|off|null|[\d.]*\.\d+)$)[\w/.](?:[^\s"'#:?,\[\]{}]| (?=[^\s#]))*""")
# YAML forbids control characters.
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]+")


def one_line(text: str) -> str:
    return _UNWRITABLE.sub(" ", text).strip()


def quoted(text: str) -> str:
    """On one line. Where no spelling suits both readers, a double quote or backslash gives way to a look-alike."""
    text = _UNWRITABLE.sub(" ", text)
    if '"' not in text and "\\" not in text:
        return f'"{text}"'
    if "'" not in text:
        return f"'{text}'"
    text = text.replace('"', "'").replace("\\", "\N{REVERSE SOLIDUS OPERATOR}")
    return f'"{text}"'


def is_exact(text: str) -> bool:
    return quoted(text)[1:-1] == text


def as_glob(path: str) -> str:
    """A pattern that matches the path and can be written exactly: `?` stands for each character that cannot."""
    pattern = _UNWRITABLE.sub(lambda found: "?" * len(found[0]), path)
    if is_exact(pattern):
        return pattern
    return pattern.replace("'", "?")


def inline(value: Value) -> str:
    if isinstance(value, str):
        return _scalar(value)
    if isinstance(value, list):
        return _enclosed("[", [inline(item) for item in value], "]")
    pairs = [f"{_scalar(key)}: {inline(item)}" for key, item in value.items()]
    return _enclosed("{", pairs, "}")


def _scalar(text: str) -> str:
    if _PLAIN.fullmatch(text) and not _UNWRITABLE.search(text):
        return text
    return quoted(text)


def _enclosed(opener: str, elements: list[str], closer: str) -> str:
    if not elements:
        return opener + closer
    return f"{opener} {', '.join(elements)} {closer}"
