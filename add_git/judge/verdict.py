"""The outcome of judging."""

from collections.abc import Iterable
from typing import NamedTuple

from add_git.findings.finding import ERROR, INFO, WARN, Finding


class Verdict(NamedTuple):
    findings: list[Finding]
    notes: tuple[str, ...] = ()
    """What was judged, and what could not be."""
    strict: bool = False
    lane: str | None = None
    """The branch of the item that was active."""

    @classmethod
    def of_findings(cls, findings: Iterable[Finding], notes: Iterable[str] = ()) -> "Verdict":
        return cls(sorted(findings, key=lambda finding: (finding.path, finding.line)), tuple(notes))

    def without(self, earlier: "Verdict") -> "Verdict":
        """Only what is new or has become an error."""
        known = {finding.identity: finding.severity for finding in earlier.findings}
        new = [each for each in self.findings if known.get(each.identity) not in (ERROR, each.severity)]
        return self._replace(findings=new)

    def shown(self, verbose: bool = False) -> list[Finding]:
        return [finding for finding in self.findings if verbose or finding.severity != INFO]

    def of(self, severity: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]

    @property
    def ok(self) -> bool:
        return not self.of(ERROR) and not (self.strict and self.of(WARN))
