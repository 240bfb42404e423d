"""The lessons of a spec."""

import re
from typing import NamedTuple

from add_git.bundle.node import Node, per_node

OPEN = "open"
FOLDED = "folded"
REJECTED = "rejected"

# A delta starts with a tag that has its lens, perhaps an id, its status and perhaps more.
_TAGGED = re.compile(r"- \[\w+ · (?:(?P<id>[A-Z]\d{1,9}) · )?(?P<status>\w+)(?: · [^\]]*)?\] ?(?P<text>.*)")
# ADD 4.x starts a delta with its date, and gives it no id.
_DATED = re.compile(r"- (?P<id>)\d{4}-\d\d-\d\d (?P<status>\w+) · (?P<text>.*)")
# A decision has no status, so that group is always empty.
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
    match = pattern.match(line.rstrip())
    if match is None:
        return None
    return Lesson(match["id"] or "", match["status"].lower(), match["text"], number)


def deltas(spec: Node) -> list[Lesson]:
    return _lessons_in(spec, "DELTAS", _TAGGED)


def in_any_form(spec: Node) -> list[Lesson]:
    """The deltas, with those of ADD 4.x."""
    return sorted(deltas(spec) + _lessons_in(spec, "DELTAS", _DATED), key=lambda lesson: lesson.line)


def named(spec: Node, lesson_id: str) -> Lesson | None:
    """The lesson with this id. ADD 4.x numbers its decisions instead of its deltas."""
    return _by_id(spec).get(lesson_id.upper())


@per_node
def _by_id(spec: Node) -> dict[str, Lesson]:
    found: dict[str, Lesson] = {}
    decisions = _lessons_in(spec, "DECISIONS THAT BIND", _DECISION)
    for lesson in deltas(spec) + decisions:
        found.setdefault(lesson.id, lesson)
    return found


def highest(spec: Node) -> int:
    """The highest number that the spec has ever given."""
    numbers = [int(lesson.id[1:]) for lesson in deltas(spec) if lesson.id]
    counter = spec.text("delta_seq")
    if counter.isdecimal():
        numbers.append(int(counter))
    return max(numbers, default=0)


def open_count(spec: Node) -> int:
    return sum(lesson.status == OPEN for lesson in deltas(spec))


def _lessons_in(spec: Node, section: str, pattern: re.Pattern[str]) -> list[Lesson]:
    found = []
    for number, line in spec.section(section).numbered():
        lesson = parse(line, number, pattern)
        if lesson is not None:
            found.append(lesson)
    return found
