"""Results for programs."""

import json
from typing import Any

from add_git.findings.finding import Finding
from add_git.judge.verdict import Verdict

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
    findings = [finding_keys(finding) for finding in verdict.findings]
    return document(ok=verdict.ok, findings=findings, notes=verdict.notes, **more)
