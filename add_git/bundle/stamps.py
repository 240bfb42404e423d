"""The stamps of a node's `verified:` list. Their order is their order in time."""

import re
from collections.abc import Callable

from add_git.frontmatter.values import Values

PASS, FAIL, RISK_ACCEPTED, HARD_STOP = "PASS", "FAIL", "RISK-ACCEPTED", "HARD-STOP"
SEALS = ("freeze", "refreeze")

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Stamp:
    __slots__ = ("_line", "act", "outcome", "position", "values")

    def __init__(self, values: Values, position: int = 0, line: Callable[[], int] = int) -> None:
        self.values = values if "".join(values).islower() else {key.lower(): value for key, value in values.items()}
        self.position = position
        self.act = self.text("act").lower()
        self.outcome = self.text("outcome").upper()
        self._line = line

    def text(self, key: str) -> str:
        return value if isinstance(value := self.values.get(key), str) else ""

    @property
    def line(self) -> int:
        return self._line()

    @property
    def date(self) -> str:
        day = _DAY.match(self.text("at"))
        return day[0] if day else ""


def latest(stamps: list[Stamp], *acts: str) -> Stamp | None:
    for stamp in reversed(stamps):
        if stamp.act in acts:
            return stamp
    return None
