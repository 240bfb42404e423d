"""What a frontmatter value can be, and how to spell one so that YAML and the ADD engine read the same."""

import re
from typing import TypeAlias

from add_git.base.errors import MAX_DEPTH, Failure

Value: TypeAlias = str | list["Value"] | dict[str, "Value"]
Values: TypeAlias = dict[str, Value]

# Characters that look like a space, or like nothing. They come with text that is pasted from a page or a chat.
_WIDE = "\u00a0\u2000-\u200a\u202f\u205f\u3000"
_INVISIBLE = "\u200b\u2060\ufeff"
ODD_SPACE = f"[{_WIDE}{_INVISIBLE}]"

ODD_SPACE_FIX = "type the line's spaces again, as ordinary ones"

_PLAIN = re.compile(r"""(?!(?i:true|false|yes|no|on|off|null|[\d.]*\.\d+)$)[\w/.](?:[^\s"'#:?,\[\]{}]| (?=[^\s#]))*""")
# YAML forbids control characters.
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]+")


class Spelled(str):
    """A scalar as YAML reads it, which remembers how the ADD engine, knowing no escapes, reads it."""

    literal: str


class DigestRows(str):
    """The lines of a receipt's `scope_digest`, not yet cut up. They are most of a bundle, and few are ever read."""

    def pairs(self) -> list[tuple[str, str]]:
        # Cut at spaces, each row `    - { path: P, blob: "B" }` adds ten words.
        words = self.split(" ")
        paths = words[7::10]
        blobs = words[9::10]
        return [(path[:-1], blob[1:-1]) for path, blob in zip(paths, blobs, strict=True)]


def spelled(value: str, literal: str) -> str:
    if value == literal:
        return value
    both = Spelled(value)
    both.literal = literal
    return both


def literal(value: Value) -> Value:
    """The value as the engine reads it, which is what compiled files hold."""
    if isinstance(value, DigestRows):
        return as_list(value)
    if isinstance(value, Spelled):
        return value.literal
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return [literal(item) for item in value]
    return {key: literal(item) for key, item in value.items()}


def as_text(value: Value | None) -> str:
    return value if isinstance(value, str) else ""


def as_list(value: Value | None) -> list[Value]:
    """A one-item list may be written bare."""
    if isinstance(value, list):
        return value
    if isinstance(value, DigestRows):
        return [{"path": path, "blob": blob} for path, blob in value.pairs()]
    return [value] if value else []


def as_texts(value: Value | None) -> list[str]:
    return [item for item in as_list(value) if isinstance(item, str) and item]


def as_map(value: Value | None) -> Values:
    return value if isinstance(value, dict) else {}


def shown(value: Value) -> str:
    """The value on as few lines as it has, for people."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(map(shown, value))
    return ", ".join(f"{key}: {shown(item)}" for key, item in value.items())


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Failure(f"values are nested more than {MAX_DEPTH} deep", "flatten the value")


# Spelling a value so that YAML and the ADD engine, which knows no escapes, read the same thing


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


# Odd spaces


def has_odd_space(text: str) -> bool:
    return not text.isascii() and re.search(ODD_SPACE, text) is not None


def as_it_looks(text: str) -> str:
    """The text that a person sees."""
    return re.sub(f"[{_WIDE}]", " ", re.sub(f"[{_INVISIBLE}]", "", text))


def odd_space_complaint(line: str) -> str:
    """Which character it is and where, since nobody can see it. The line must have one."""
    found = re.search(ODD_SPACE, line)
    assert found
    name = "an unusual space"
    if found[0] == "\u00a0":
        name = "a no-break space"
    return f"this line cannot be read: it has {name} (U+{ord(found[0]):04X}) in column {found.start() + 1}"
