"""The outcome of judging."""

from collections.abc import Iterable
from typing import NamedTuple

from add_git.findings.finding import ERROR, INFO, WARN, Finding


class Verdict(NamedTuple):
    findings: list[Finding]
    """Each with its severity applied."""
    notes: tuple[str, ...] = ()
    """What was judged, and what could not be."""
    strict: bool = False
    lane: str | None = None
    """The branch of the item that was active."""

    @classmethod
    def of_findings(cls, findings: Iterable[Finding], notes: Iterable[str] = ()) -> "Verdict":
        ordered = sorted(findings, key=lambda finding: (finding.path, finding.line))
        return cls(ordered, tuple(dict.fromkeys(notes)))

    def shown(self, verbose: bool = False) -> list[Finding]:
        return [finding for finding in self.findings if verbose or finding.severity != INFO]

    def of(self, severity: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]

    @property
    def ok(self) -> bool:
        if self.strict and self.of(WARN):
            return False
        return not self.of(ERROR)
