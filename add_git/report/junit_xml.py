"""Findings as JUnit XML: a test case for each, which fails if the finding fails the run."""

from xml.etree import ElementTree

from add_git.findings.finding import ERROR, WARN, Finding
from add_git.judge.verdict import Verdict
from add_git.report.escaping import visible
from add_git.report.findings_text import finding_lines, tally


def render(verdict: Verdict, *, verbose: bool = False) -> str:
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
