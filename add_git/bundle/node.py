"""One markdown file of a bundle."""

from collections.abc import Callable
from functools import cached_property, partial, wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from add_git.bundle import layout
from add_git.bundle.stamps import Stamp
from add_git.errors import Failure
from add_git.frontmatter import fast_reader
from add_git.frontmatter.values import as_list, as_text, as_texts, shown
from add_git.text import plain

if TYPE_CHECKING:
    from add_git.frontmatter.reader import Field

T = TypeVar("T")

WITHDRAWN = ("dropped", "archived")
MAX_LENGTH = 10_000_000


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

    def __init__(self, path: str, source: str) -> None:
        self.path = path
        self.source = source
        oversized = len(source) > MAX_LENGTH and path not in layout.COMPILED
        self.plain = "---\n---\n" if oversized else plain(source)
        self.problem: Failure | None = None
        self.memo: dict[object, Any] = {}
        self._starts: dict[str, int] | None = None
        if quick := fast_reader.read(self.plain):
            self.values, self._starts, self._body = quick
            self.written = self.values
            self.body_start = self.plain.count("\n", 0, self._body)
        else:
            from add_git.frontmatter import reader

            self.fields, self.body_start, self.problem = reader.read(self.lines)
            self.written = {field.key: field.value for field in self.fields}
            self.values = {field.key.lower(): field.value for field in self.fields}
            self._body = sum(len(line) + 1 for line in self.lines[: self.body_start])
        if oversized:
            self.problem = Failure(f"it is longer than {MAX_LENGTH:,} characters", "shorten it, or move it", line=1)
        self.type = self.text("type").strip().capitalize()
        self.status = self.word("status")

    @cached_property
    def lines(self) -> list[str]:
        return self.plain.split("\n")

    @cached_property
    def fields(self) -> list["Field"]:
        from add_git.frontmatter import reader

        return reader.read(self.lines).fields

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
        words = shown(self.values[key]).split(maxsplit=1) if key in self.values else None
        return words[0].lower() if words else ""

    def field(self, key: str) -> "Field | None":
        return next((field for field in reversed(self.fields) if field.key.lower() == key), None)

    def line(self, key: str, item: int | None = None) -> int:
        """Where a key, or one item of its list, stands, counted from 1."""
        if item is None and self._starts is not None:
            return self._starts.get(key, 0) + 1
        field = self.field(key)
        if field is None:
            return 1
        return (field.items[item] if item is not None and item < len(field.items) else field.span).start + 1

    @cached_property
    def stamps(self) -> list[Stamp]:
        maps = [(at, item) for at, item in enumerate(as_list(self.values.get("verified"))) if isinstance(item, dict)]
        return [Stamp(item, position, partial(self.line, "verified", at)) for position, (at, item) in enumerate(maps)]

    @property
    def body(self) -> str:
        return self.plain[self._body :]

    @cached_property
    def _places(self) -> dict[str, tuple[int, int, int]]:
        """For each name's first section: its heading's line, and the offsets between which its lines lie."""
        places: dict[str, tuple[int, int, int]] = {}
        first, *sections = f"\n{self.body}".split("\n## ")
        line, end = self.body_start + first.count("\n"), self._body + len(first) - 1
        for section in sections:
            heading = section.partition("\n")[0]
            start, end = end + 4 + len(heading), end + 4 + len(section)
            places.setdefault(heading.strip().upper(), (line, start, end))
            line += section.count("\n") + 1
        return places

    def section(self, name: str) -> Section:
        """The first section of this upper-case name, or an empty one."""
        if name not in self._places:
            return _NO_SECTION
        line, start, end = self._places[name]
        return Section(name, line, self.plain[start:end].split("\n")[1:])


def per_node(function: Callable[[Node], T]) -> Callable[[Node], T]:
    """Work it out once for each node. A node never changes."""

    @wraps(function)
    def remembered(node: Node) -> T:
        if function not in node.memo:
            node.memo[function] = function(node)
        found: T = node.memo[function]
        return found

    return remembered
