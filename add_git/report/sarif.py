"""Findings as SARIF 2.1.0."""

import json
from typing import Any
from urllib.parse import quote

from add_git import __version__
from add_git.findings.catalog import CATALOG, Kind
from add_git.findings.finding import ERROR, INFO, WARN, Finding
from add_git.judge.verdict import Verdict
from add_git.report.escaping import visible
from add_git.text import encode

_LEVELS = {ERROR: "error", WARN: "warning", INFO: "note"}


def _rule(kind: Kind) -> dict[str, Any]:
    return {
        "id": kind.code,
        "shortDescription": {"text": kind.when},
        "fullDescription": {"text": kind.why},
        "help": {"text": kind.cure},
        "defaultConfiguration": {"level": _LEVELS[kind.severity]},
    }


def _result(finding: Finding) -> dict[str, Any]:
    text = "\n".join(map(visible, [finding.message, *finding.details, f"fix: {finding.fix}"]))
    location = {"artifactLocation": {"uri": quote(encode(finding.path))}, "region": {"startLine": max(finding.line, 1)}}
    return {
        "ruleId": finding.code,
        "ruleIndex": list(CATALOG).index(finding.code),
        "level": _LEVELS[finding.severity],
        # In a SARIF message, `[text](target)` is a link.
        "message": {"text": text.replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": location}],
    }


def render(verdict: Verdict, *, verbose: bool = False) -> str:
    notes = [{"level": "note", "message": {"text": visible(note)}} for note in verdict.notes]
    run = {
        "tool": {"driver": {"name": "add-git", "version": __version__, "rules": [*map(_rule, CATALOG.values())]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [*map(_result, verdict.shown(verbose))],
    }
    return json.dumps(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}, indent=2
    )
