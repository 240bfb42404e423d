"""What a frontmatter value can be."""

from typing import TypeAlias

from add_git.errors import MAX_DEPTH, Failure

Value: TypeAlias = str | list["Value"] | dict[str, "Value"]
Values: TypeAlias = dict[str, Value]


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
