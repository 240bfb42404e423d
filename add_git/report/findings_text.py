"""Findings for people."""

from add_git.findings.finding import ERROR, INFO, WARN, Finding
from add_git.judge.verdict import Verdict
from add_git.text import capped, count

_NOUNS = {ERROR: "error", WARN: "warning", INFO: "info"}


def finding_lines(finding: Finding, *, whole: bool = False) -> list[str]:
    details = capped(finding.details)
    if whole:
        details = list(finding.details)
    return [
        f"{finding.path}:{finding.line}: {finding.severity}[{finding.code}] {finding.message}",
        *(f"    {detail}" for detail in details),
        f"  fix: {finding.fix}",
    ]


def shown_lines(verdict: Verdict, *, verbose: bool = False) -> list[str]:
    """The errors and warnings and, if `verbose`, the infos."""
    return [line for finding in verdict.shown(verbose) for line in finding_lines(finding, whole=verbose)]


def tally(verdict: Verdict) -> str:
    counts = ", ".join(count(len(verdict.of(severity)), noun) for severity, noun in _NOUNS.items())
    if verdict.ok:
        return f"ok: {counts}"
    return f"failed: {counts}"


def verdict_lines(verdict: Verdict, *, verbose: bool = False) -> list[str]:
    last_line = tally(verdict)
    if verdict.of(INFO) and not verbose:
        last_line += " (-v lists them)"
    return [*shown_lines(verdict, verbose=verbose), *verdict.notes, last_line]
