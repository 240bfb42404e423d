"""The outcome of judging."""

from typing import NamedTuple

from add_git.checks.catalog import ERROR, WARN
from add_git.checks.finding import Finding


class Verdict(NamedTuple):
    findings: list[Finding]
    notes: tuple[str, ...] = ()
    """What was judged, and what could not be."""
    strict: bool = False

    def of(self, severity: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]

    @property
    def ok(self) -> bool:
        return not self.of(ERROR) and not (self.strict and self.of(WARN))
