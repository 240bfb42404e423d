"""Findings for people."""

from add_git.findings.finding import ERROR, INFO, WARN, Finding
from add_git.judge.verdict import Verdict
from add_git.text import count

MAX_DETAILS = 20


def capped(details: tuple[str, ...] | list[str]) -> list[str]:
    more = len(details) - MAX_DETAILS
    return [*details[:MAX_DETAILS], f"and {more} more"] if more > 1 else list(details)


def finding_lines(finding: Finding, *, whole: bool = False) -> list[str]:
    return [
        f"{finding.path}:{finding.line}: {finding.severity}[{finding.code}] {finding.message}",
        *(f"    {detail}" for detail in (finding.details if whole else capped(finding.details))),
        f"  fix: {finding.fix}",
    ]


def tally(verdict: Verdict) -> str:
    nouns = {ERROR: "error", WARN: "warning", INFO: "info"}
    counts = ", ".join(count(len(verdict.of(severity)), noun) for severity, noun in nouns.items())
    return f"{'ok' if verdict.ok else 'failed'}: {counts}"


def verdict_lines(verdict: Verdict, *, verbose: bool = False) -> list[str]:
    hint = " (-v lists them)" if verdict.of(INFO) and not verbose else ""
    lines = [line for finding in verdict.shown(verbose) for line in finding_lines(finding, whole=verbose)]
    return [*lines, *verdict.notes, tally(verdict) + hint]
