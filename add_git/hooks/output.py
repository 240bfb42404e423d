"""How a hook gives its verdict."""

from add_git.judge.verdict import Verdict
from add_git.report import terminal
from add_git.report.findings_text import finding_lines


def print_findings(verdict: Verdict, heading: str = "") -> int:
    """Print the errors and warnings, if there are any, and return the exit code."""
    lines = [line for finding in verdict.shown() for line in finding_lines(finding)]
    if lines:
        terminal.warn(*filter(None, [heading]), *lines)
    return 0 if verdict.ok else 1
