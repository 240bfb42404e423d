"""Results for programs."""

import json
from typing import TYPE_CHECKING, Any

from add_git.findings.finding import Finding
from add_git.judge.verdict import Verdict

if TYPE_CHECKING:
    from add_git.checks.dependents import StaleNeed

VERSION = 1


def document(**keys: Any) -> str:
    return json.dumps({"version": VERSION, **keys}, indent=2)


def finding_keys(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": "\n".join([finding.message, *finding.details]),
        "fix": finding.fix,
    }


def verdict_json(verdict: Verdict, **more: Any) -> str:
    return document(
        ok=verdict.ok, findings=[finding_keys(finding) for finding in verdict.findings], notes=verdict.notes, **more
    )


def dependent_keys(stale: "StaleNeed", finding: Finding) -> dict[str, Any]:
    need = stale.need
    return {
        "task": stale.task.slug,
        "path": finding.path,
        "provider": f"/{need.provider}",
        "fragment": need.fragment,
        "dropped": need.dropped,
        "old": stale.seen.text,
        "new": need.text,
    }
