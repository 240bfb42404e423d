"""Findings as GitHub Actions annotations."""

from add_git.findings.finding import ERROR, INFO, WARN, Finding
from add_git.judge.verdict import Verdict
from add_git.report.escaping import safe, visible
from add_git.report.findings_text import tally
from add_git.text import capped

_COMMANDS = {ERROR: "error", WARN: "warning", INFO: "notice"}


def _data(*lines: str) -> str:
    return "%0A".join(visible(line).replace("%", "%25") for line in lines)


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _annotation(finding: Finding) -> str:
    where = f"file={_property(finding.path)},line={finding.line},title={finding.code}"
    message = _data(finding.message, *capped(finding.details), f"fix: {finding.fix}")
    return f"::{_COMMANDS[finding.severity]} {where}::{message}"


def render(verdict: Verdict, *, verbose: bool = False) -> str:
    return "\n".join([*map(_annotation, verdict.shown(verbose)), *map(safe, verdict.notes), tally(verdict)])
