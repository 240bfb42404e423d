"""The lessons of a spec."""

import re
from typing import NamedTuple

from add_git.bundle.node import Node

OPEN = "open"

_TAGGED = re.compile(r"- \[\w+ · (?:(?P<id>[A-Z]\d{1,9}) · )?(?P<status>\w+)(?: · [^\]]*)?\] ?(?P<text>.*)")
_DECISION = re.compile(r"- (?P<id>[A-Z]\d{1,9})(?P<status>) (?P<text>.*)")


class Lens(NamedTuple):
    short: str
    name: str
    letter: str

    @property
    def path(self) -> str:
        return f"specs/{self.name}.md"


LENSES = (
    Lens("ddd", "domain", "D"),
    Lens("sdd", "system", "S"),
    Lens("udd", "experience", "X"),
    Lens("tdd", "quality", "Q"),
    Lens("add", "method", "M"),
)


class Lesson(NamedTuple):
    id: str
    """Empty for the oldest lessons, which have none."""
    status: str
    text: str
    """The lesson with its evidence. This, not the id, is what a lesson is."""
    line: int


def parse(line: str, number: int = 0, pattern: re.Pattern[str] = _TAGGED) -> Lesson | None:
    found = pattern.match(line.rstrip())
    return Lesson(found["id"] or "", found["status"].lower(), found["text"], number) if found else None


def deltas(spec: Node) -> list[Lesson]:
    return [lesson for number, line in spec.section("DELTAS").numbered() if (lesson := parse(line, number))]


def named(spec: Node, lesson_id: str) -> Lesson | None:
    """The lesson with this id. ADD 4.x numbers its decisions instead of its deltas."""
    decisions = (parse(line, number, _DECISION) for number, line in spec.section("DECISIONS THAT BIND").numbered())
    return next((each for each in (*deltas(spec), *decisions) if each and each.id == lesson_id.upper()), None)


def highest(spec: Node) -> int:
    """The highest number that the spec has ever given."""
    counter = spec.text("delta_seq")
    return max([int(counter) if counter.isdecimal() else 0, *(int(each.id[1:]) for each in deltas(spec) if each.id)])


def open_count(spec: Node) -> int:
    return sum(lesson.status == OPEN for lesson in deltas(spec))
