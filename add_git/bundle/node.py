"""One markdown file of a bundle, and its stamps."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial, wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from add_git.base.errors import Failure
from add_git.base.text import plain
from add_git.bundle import inline, layout
from add_git.bundle.values import Values, as_list, as_text, as_texts, shown

if TYPE_CHECKING:
    from add_git.bundle.frontmatter import Field, Frontmatter


PASS = "PASS"
FAIL = "FAIL"
RISK_ACCEPTED = "RISK-ACCEPTED"
HARD_STOP = "HARD-STOP"

SEALS = ("freeze", "refreeze")
DECIDING_ACTS = (*SEALS, "gate", "done", "reopen", "drop")

_DAY = re.compile(r"\d{4}-\d\d-\d\d")

T = TypeVar("T")

WITHDRAWN = ("dropped", "archived")
CLOSED = ("done", *WITHDRAWN)
MAX_LENGTH = 10_000_000

_EMPTY_FRONTMATTER = "---\n---\n"
_SECTION_MARK = "\n## "


def _no_line() -> int:
    return 0


class Stamp:
    """One entry of `verified`. Its keys are in lower case, however they were written.

    The order of a node's stamps is their order in time.
    """

    __slots__ = ("_find_line", "act", "outcome", "position", "values")

    def __init__(self, values: Values, position: int = 0, line: Callable[[], int] = _no_line) -> None:
        # Nearly every stamp has only lower-case keys, and this one test spares it a copy.
        if not "".join(values).islower():
            values = {key.lower(): value for key, value in values.items()}
        self.values = values
        self.position = position
        self.act = self.text("act").lower()
        self.outcome = self.text("outcome").upper()
        self._find_line = line

    def text(self, key: str) -> str:
        value = self.values.get(key)
        if isinstance(value, str):
            return value
        return ""

    @property
    def line(self) -> int:
        return self._find_line()

    @property
    def date(self) -> str:
        """The day of `at`, or the empty string."""
        day = _DAY.match(self.text("at"))
        if day is None:
            return ""
        return day[0]


def latest(stamps: Sequence[Stamp], *acts: str) -> Stamp | None:
    for stamp in reversed(stamps):
        if stamp.act in acts:
            return stamp
    return None


class Section(NamedTuple):
    name: str
    start: int
    """The heading's line, counted from 0."""
    lines: list[str]

    def numbered(self) -> list[tuple[int, str]]:
        """The lines below the heading, with numbers that count from 1."""
        return list(enumerate(self.lines, self.start + 2))


_NO_SECTION = Section("", 0, [])


class Node:
    """Lookups ignore the letter case of keys and keywords; `written` has the frontmatter as it stands."""

    def __init__(self, path: str, source: str, root: str = "") -> None:
        self.path = path
        self.root = root
        """Its bundle's folder, where the repository has several bundles."""
        self.source = source
        self.problem: Failure | None = None
        self.memo: dict[object, Any] = {}
        # Only the fast reader gives this: each key's line, counted from 0.
        self._key_lines: dict[str, int] | None = None

        if len(source) > MAX_LENGTH and path not in layout.COMPILED:
            self._read(_EMPTY_FRONTMATTER)
            self.problem = Failure(f"it is longer than {MAX_LENGTH:,} characters", "shorten it, or move it", line=1)
        else:
            self._read(plain(source))
        self.type = self.text("type").strip().capitalize()
        self.status = self.word("status")

    def _read(self, text: str) -> None:
        """Read the frontmatter with the fast reader or, if it declines, with the full one."""
        self.plain = text
        result = inline.read_regular(text)
        if result:
            self.values, self._key_lines, self._body_offset = result
            self.written = self.values
            self.body_start = text.count("\n", 0, self._body_offset)
            return

        self.fields, self.body_start, self.problem = _read_in_full(self.lines)
        self.written = {field.key: field.value for field in self.fields}
        self.values = {field.key.lower(): field.value for field in self.fields}
        self._body_offset = sum(len(line) + 1 for line in self.lines[: self.body_start])

    @cached_property
    def lines(self) -> list[str]:
        return self.plain.split("\n")

    @cached_property
    def fields(self) -> list["Field"]:
        return _read_in_full(self.lines).fields

    @property
    def slug(self) -> str:
        return layout.slug(self.path)

    @property
    def is_open_task(self) -> bool:
        return self.type == "Task" and self.status != "done" and not self.is_withdrawn

    @property
    def is_withdrawn(self) -> bool:
        return self.status in WITHDRAWN

    def text(self, key: str) -> str:
        return as_text(self.values.get(key))

    def texts(self, key: str) -> list[str]:
        return as_texts(self.values.get(key))

    def word(self, key: str) -> str:
        """A keyword such as a status: the value's first word, in lower case."""
        if key not in self.values:
            return ""
        words = shown(self.values[key]).split(maxsplit=1)
        if not words:
            return ""
        return words[0].lower()

    def field(self, key: str) -> "Field | None":
        """If a key is repeated, the last one counts."""
        for field in reversed(self.fields):
            if field.key.lower() == key:
                return field
        return None

    def line(self, key: str, item: int | None = None) -> int:
        """Where a key, or one item of its list, stands, counted from 1."""
        if item is None and self._key_lines is not None:
            return self._key_lines.get(key, 0) + 1
        field = self.field(key)
        if field is None:
            return 1
        if item is not None and item < len(field.items):
            return field.items[item].start + 1
        return field.span.start + 1

    @cached_property
    def stamps(self) -> list[Stamp]:
        stamps: list[Stamp] = []
        for index, item in enumerate(as_list(self.values.get("verified"))):
            if isinstance(item, dict):
                # A stamp's line needs the full reader, so it is found only when someone asks.
                find_line = partial(self.line, "verified", index)
                stamps.append(Stamp(item, len(stamps), find_line))
        return stamps

    @property
    def body(self) -> str:
        return self.plain[self._body_offset :]

    def has_section(self, name: str) -> bool:
        return name in self._section_places

    def section(self, name: str) -> Section:
        """The first section of this upper-case name, or an empty one."""
        place = self._section_places.get(name)
        if place is None:
            return _NO_SECTION
        heading_line, start, end = place
        # The text starts with the newline that ends the heading.
        lines = self.plain[start:end].split("\n")[1:]
        return Section(name, heading_line, lines)

    @cached_property
    def _section_places(self) -> dict[str, tuple[int, int, int]]:
        """For each name's first section: its heading's line, and the offsets between which its lines lie."""
        places: dict[str, tuple[int, int, int]] = {}
        # The added newline lets a heading on the body's first line be found like any other.
        preamble, *sections = f"\n{self.body}".split(_SECTION_MARK)
        heading_line = self.body_start + preamble.count("\n")
        end = self._body_offset + len(preamble) - 1
        for section in sections:
            heading = section.partition("\n")[0]
            heading_offset = end + len(_SECTION_MARK)
            start = heading_offset + len(heading)
            end = heading_offset + len(section)
            places.setdefault(heading.strip().upper(), (heading_line, start, end))
            heading_line += section.count("\n") + 1
        return places


def _read_in_full(lines: list[str]) -> "Frontmatter":
    # The full reader is imported here because it slows a hook's start-up, and most runs never need it.
    from add_git.bundle import frontmatter

    return frontmatter.read(lines)


def per_node(function: Callable[[Node], T]) -> Callable[[Node], T]:
    """Cache a function's result on the node. This is safe because a node never changes."""

    @wraps(function)
    def cached(node: Node) -> T:
        if function not in node.memo:
            node.memo[function] = function(node)
        result: T = node.memo[function]
        return result

    return cached
