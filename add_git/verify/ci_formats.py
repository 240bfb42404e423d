"""A verdict in the formats of CI hosts. No hook imports this, since its libraries are slow to load."""

import json
from collections import Counter
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from add_git import __version__
from add_git.base.catalog import CATALOG, Kind
from add_git.base.finding import ERROR, INFO, WARN, Finding
from add_git.base.text import capped, encode, safe, visible
from add_git.verify.reports import finding_lines, tally
from add_git.verify.severity import Verdict

_ANNOTATION_COMMANDS = {ERROR: "error", WARN: "warning", INFO: "notice"}

_SARIF_LEVELS = {ERROR: "error", WARN: "warning", INFO: "note"}


# GitHub Actions annotations


def as_annotations(verdict: Verdict, *, verbose: bool = False) -> str:
    return "\n".join([*map(_annotation, verdict.shown(verbose)), *map(safe, verdict.notes), tally(verdict)])


def _annotation(finding: Finding) -> str:
    where = f"file={_property(finding.path)},line={finding.line},title={finding.code}"
    message = _data(finding.message, *capped(finding.details), f"fix: {finding.fix}")
    return f"::{_ANNOTATION_COMMANDS[finding.severity]} {where}::{message}"


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _data(*lines: str) -> str:
    return "%0A".join(visible(line).replace("%", "%25") for line in lines)


# JUnit XML


def as_junit(verdict: Verdict, *, verbose: bool = False) -> str:
    """A test case for each finding, which fails if the finding fails the run."""
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="add-git")
    times_named: Counter[str] = Counter()
    for finding in verdict.shown(verbose):
        # GitLab keeps only the first test case of a name.
        name = f"{finding.code} at {visible(finding.path)}:{finding.line}"
        times_named[name] += 1
        if times_named[name] > 1:
            name += f" ({times_named[name]})"
        _add_case(suite, finding, name, strict=verdict.strict)

    # A report with no test case reads as a job that did not run.
    summary = ElementTree.SubElement(suite, "testcase", classname="add-git", name="summary")
    ElementTree.SubElement(summary, "system-out").text = _text([*verdict.notes, tally(verdict)])

    suite.set("tests", str(len(suite)))
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("errors", "0")
    ElementTree.indent(suites)
    return str(ElementTree.tostring(suites, encoding="us-ascii", xml_declaration=True), "ascii")


def _add_case(suite: ElementTree.Element, finding: Finding, name: str, *, strict: bool) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=finding.code, name=name, file=visible(finding.path))
    if finding.severity == ERROR or (strict and finding.severity == WARN):
        body = ElementTree.SubElement(case, "failure", type=finding.code, message=visible(finding.message))
    else:
        body = ElementTree.SubElement(case, "system-out")
    body.text = _text(finding_lines(finding))


def _text(lines: list[str]) -> str:
    return "\n".join(visible(line) for line in lines)


# SARIF 2.1.0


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


def _rule(kind: Kind) -> dict[str, Any]:
    return {
        "id": kind.code,
        "shortDescription": {"text": kind.when},
        "fullDescription": {"text": kind.why},
        "help": {"text": kind.cure},
        "defaultConfiguration": {"level": _SARIF_LEVELS[kind.severity]},
    }


def _result(finding: Finding) -> dict[str, Any]:
    text = "\n".join(map(visible, [finding.message, *finding.details, f"fix: {finding.fix}"]))
    location = {"artifactLocation": {"uri": quote(encode(finding.path))}, "region": {"startLine": max(finding.line, 1)}}
    return {
        "ruleId": finding.code,
        "ruleIndex": list(CATALOG).index(finding.code),
        "level": _SARIF_LEVELS[finding.severity],
        # In a SARIF message, `[text](target)` is a link.
        "message": {"text": text.replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": location}],
    }
