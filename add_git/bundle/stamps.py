"""The stamps of a node's `verified:` list. Their order is their order in time."""

import re
from collections.abc import Callable, Sequence

from add_git.frontmatter.values import Values

PASS = "PASS"
FAIL = "FAIL"
RISK_ACCEPTED = "RISK-ACCEPTED"
HARD_STOP = "HARD-STOP"

SEALS = ("freeze", "refreeze")
DECIDING_ACTS = (*SEALS, "gate", "done", "reopen", "drop")

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def _no_line() -> int:
    return 0


class Stamp:
    """One entry of `verified`. Its keys are in lower case, however they were written."""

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
