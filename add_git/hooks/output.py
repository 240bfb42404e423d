"""How a hook gives its verdict."""

from add_git import terminal
from add_git.judge.verdict import Verdict
from add_git.report.findings_text import shown_lines


def print_findings(verdict: Verdict, heading: str = "") -> int:
    """Print the errors and warnings, if there are any, and return the exit code."""
    lines = shown_lines(verdict)
    if lines and heading:
        terminal.print_warnings(heading)
    terminal.print_warnings(*lines)
    if verdict.ok:
        return 0
    return 1
