"""One markdown file of a bundle."""

from functools import cached_property
from typing import NamedTuple

from add_git.bundle import frontmatter, layout
from add_git.bundle.frontmatter import Field
from add_git.bundle.stamps import Stamp
from add_git.bundle.values import Values, as_list, as_text, as_texts, shown
from add_git.text import plain

CLOSED = ("done", "dropped", "archived")


class Section(NamedTuple):
    name: str
    start: int
    """The heading's line, counted from 0."""
    lines: list[str]

    def numbered(self) -> list[tuple[int, str]]:
        """The lines below the heading, with numbers that count from 1."""
        return list(enumerate(self.lines, self.start + 2))


class Node:
    """Lookups ignore the letter case of keys and keywords; `written` has the frontmatter as it stands."""

    def __init__(self, path: str, source: str) -> None:
        self.path = path
        self.source = source
        self.lines = plain(source).split("\n")
        self.fields, self.body_start, self.problem = frontmatter.read(self.lines)
        self._fields = {field.key.lower(): field for field in self.fields}
        self.values: Values = {key: field.value for key, field in self._fields.items()}
        self.type = self.text("type").strip().capitalize()

    @property
    def written(self) -> Values:
        return {field.key: field.value for field in self.fields}

    @property
    def slug(self) -> str:
        return layout.slug(self.path)

    @property
    def status(self) -> str:
        return self.word("status")

    @property
    def is_open_task(self) -> bool:
        return self.type == "Task" and self.status not in CLOSED

    def text(self, key: str) -> str:
        return as_text(self.values.get(key))

    def texts(self, key: str) -> list[str]:
        return as_texts(self.values.get(key))

    def word(self, key: str) -> str:
        """A keyword such as a status: the value's first word, in lower case."""
        words = shown(self.values.get(key, "")).split(maxsplit=1)
        return words[0].lower() if words else ""

    def field(self, key: str) -> Field | None:
        return self._fields.get(key)

    def line(self, key: str, item: int | None = None) -> int:
        """Where a key, or one item of its list, stands, counted from 1."""
        field = self._fields.get(key)
        if field is None:
            return 1
        return (field.items[item] if item is not None and item < len(field.items) else field.span).start + 1

    @cached_property
    def stamps(self) -> list[Stamp]:
        maps = [(at, item) for at, item in enumerate(as_list(self.values.get("verified"))) if isinstance(item, dict)]
        return [
            Stamp({key.lower(): value for key, value in item.items()}, position, self.line("verified", at))
            for position, (at, item) in enumerate(maps)
        ]

    @cached_property
    def sections(self) -> list[Section]:
        starts = [at for at in range(self.body_start, len(self.lines)) if self.lines[at].startswith("## ")]
        return [
            Section(self.lines[start][3:].strip().upper(), start, self.lines[start + 1 : end])
            for start, end in zip(starts, [*starts[1:], len(self.lines)], strict=False)
        ]

    def section(self, name: str) -> Section:
        """The first section of this upper-case name, or an empty one."""
        return next((section for section in self.sections if section.name == name), Section("", 0, []))
