"""A verdict as text for people and as JSON for programs."""

import json
from typing import Any

from add_git.base.finding import ERROR, INFO, WARN, Finding
from add_git.base.text import capped, count
from add_git.verify.severity import Verdict

VERSION = 1

_NOUNS = {ERROR: "error", WARN: "warning", INFO: "info"}


def verdict_lines(verdict: Verdict, *, verbose: bool = False) -> list[str]:
    last_line = tally(verdict)
    if verdict.has_hidden_infos and not verbose:
        last_line += " (-v lists them)"
    return [*shown_lines(verdict, verbose=verbose), *verdict.notes, last_line]


def shown_lines(verdict: Verdict, *, verbose: bool = False) -> list[str]:
    """The errors and warnings and, if `verbose`, the infos."""
    return [line for finding in verdict.shown(verbose) for line in finding_lines(finding, whole=verbose)]


def finding_lines(finding: Finding, *, whole: bool = False) -> list[str]:
    details = capped(finding.details)
    if whole:
        details = list(finding.details)
    return [
        f"{finding.path}:{finding.line}: {finding.severity}[{finding.code}] {finding.message}",
        *(f"    {detail}" for detail in details),
        f"  fix: {finding.fix}",
    ]


def tally(verdict: Verdict) -> str:
    counts = ", ".join(count(len(verdict.of(severity)), noun) for severity, noun in _NOUNS.items())
    if verdict.ok:
        return f"ok: {counts}"
    return f"failed: {counts}"


def verdict_json(verdict: Verdict, **more: Any) -> str:
    findings = [finding_keys(finding) for finding in verdict.findings]
    return document(ok=verdict.ok, findings=findings, notes=verdict.notes, **more)


def finding_keys(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": "\n".join([finding.message, *finding.details]),
        "fix": finding.fix,
    }


def document(**keys: Any) -> str:
    return json.dumps({"version": VERSION, **keys}, indent=2)
