"""A verdict as text, as JSON and in the formats of CI hosts."""

import json
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from add_git import __version__
from add_git.base.catalog import CATALOG, Kind
from add_git.base.finding import ERROR, INFO, WARN, Finding
from add_git.base.text import capped, count, encode, safe, visible
from add_git.verify.severity import Verdict

# Results for programs.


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


# Findings for people.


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


# Findings as GitHub Actions annotations.


_COMMANDS = {ERROR: "error", WARN: "warning", INFO: "notice"}


def _data(*lines: str) -> str:
    return "%0A".join(visible(line).replace("%", "%25") for line in lines)


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _annotation(finding: Finding) -> str:
    where = f"file={_property(finding.path)},line={finding.line},title={finding.code}"
    message = _data(finding.message, *capped(finding.details), f"fix: {finding.fix}")
    return f"::{_COMMANDS[finding.severity]} {where}::{message}"


def as_annotations(verdict: Verdict, *, verbose: bool = False) -> str:
    return "\n".join([*map(_annotation, verdict.shown(verbose)), *map(safe, verdict.notes), tally(verdict)])


# Findings as JUnit XML: a test case for each, which fails if the finding fails the run.


def as_junit(verdict: Verdict, *, verbose: bool = False) -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="add-git")
    for finding in verdict.shown(verbose):
        _add_case(suite, finding, strict=verdict.strict)

    # A report with no test case reads as a job that did not run.
    summary = ElementTree.SubElement(suite, "testcase", classname="add-git", name="summary")
    ElementTree.SubElement(summary, "system-out").text = _text([*verdict.notes, tally(verdict)])

    suite.set("tests", str(len(suite)))
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("errors", "0")
    ElementTree.indent(suites)
    return str(ElementTree.tostring(suites, encoding="us-ascii", xml_declaration=True), "ascii")


def _add_case(suite: ElementTree.Element, finding: Finding, *, strict: bool) -> None:
    path = visible(finding.path)
    case = ElementTree.SubElement(suite, "testcase", classname=finding.code, name=f"{path}:{finding.line}", file=path)
    if finding.severity == ERROR or (strict and finding.severity == WARN):
        body = ElementTree.SubElement(case, "failure", type=finding.code, message=visible(finding.message))
    else:
        body = ElementTree.SubElement(case, "system-out")
    body.text = _text(finding_lines(finding))


def _text(lines: list[str]) -> str:
    return "\n".join(visible(line) for line in lines)


# Findings as SARIF 2.1.0.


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


def as_sarif(verdict: Verdict, *, verbose: bool = False) -> str:
    notes = [{"level": "note", "message": {"text": visible(note)}} for note in verdict.notes]
    run = {
        "tool": {"driver": {"name": "add-git", "version": __version__, "rules": [*map(_rule, CATALOG.values())]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [*map(_result, verdict.shown(verbose))],
    }
    return json.dumps(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}, indent=2
    )
