"""Findings as JUnit XML: a test case for each, which fails if the finding fails the run."""

from xml.etree import ElementTree

from add_git.findings.finding import ERROR, WARN
from add_git.judge.verdict import Verdict
from add_git.report.findings_text import finding_lines, tally
from add_git.report.terminal import visible


def render(verdict: Verdict, *, verbose: bool = False) -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="add-git")
    for finding in verdict.shown(verbose):
        path = visible(finding.path)
        case = ElementTree.SubElement(
            suite, "testcase", classname=finding.code, name=f"{path}:{finding.line}", file=path
        )
        fails = finding.severity == ERROR or (verdict.strict and finding.severity == WARN)
        said = {"type": finding.code, "message": visible(finding.message)} if fails else {}
        body = ElementTree.SubElement(case, "failure" if fails else "system-out", said)
        body.text = "\n".join(map(visible, finding_lines(finding)))
    # A report with no test case reads as a job that did not run.
    summary = ElementTree.SubElement(suite, "testcase", classname="add-git", name="summary")
    ElementTree.SubElement(summary, "system-out").text = "\n".join(map(visible, [*verdict.notes, tally(verdict)]))
    suite.attrib |= {"tests": str(len(suite)), "failures": str(len(suite.findall("*/failure"))), "errors": "0"}
    ElementTree.indent(suites)
    return str(ElementTree.tostring(suites, encoding="us-ascii", xml_declaration=True), "ascii")
