"""Which findings are new: those that an earlier version did not have."""

from collections.abc import Iterable

from add_git.findings.finding import ERROR, Finding


class Earlier:
    """The findings of an earlier version: the base, HEAD, or the tree before a merge or a verb."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._severities = {finding.identity: finding.severity for finding in findings}

    def had(self, finding: Finding) -> bool:
        """A finding that has since become an error counts as new."""
        return self._severities.get(finding.identity) in (ERROR, finding.severity)

    def only_new(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if not self.had(finding)]
