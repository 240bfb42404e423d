"""The stamps of a node's `verified:` list. Their order is their order in time."""

import re
from typing import NamedTuple

from add_git.bundle.values import Values, as_text

PASS, FAIL, RISK_ACCEPTED, HARD_STOP = "PASS", "FAIL", "RISK-ACCEPTED", "HARD-STOP"
SEALS = ("freeze", "refreeze")


class Stamp(NamedTuple):
    values: Values
    position: int
    line: int

    def text(self, key: str) -> str:
        return as_text(self.values.get(key))

    @property
    def act(self) -> str:
        return self.text("act").lower()

    @property
    def outcome(self) -> str:
        return self.text("outcome").upper()

    @property
    def date(self) -> str:
        day = re.match(r"\d{4}-\d\d-\d\d", self.text("at"))
        return day[0] if day else ""


def latest(stamps: list[Stamp], *acts: str) -> Stamp | None:
    return next((stamp for stamp in reversed(stamps) if stamp.act in acts), None)
