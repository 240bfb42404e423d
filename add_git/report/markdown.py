"""A job summary: the tasks that changed, their evidence, and the findings."""

import re
from collections.abc import Sequence

from add_git.bundle import commit_sealed, lifecycle
from add_git.bundle.authority import claimed
from add_git.bundle.node import Node
from add_git.commands.verify import ChangedTask
from add_git.findings.finding import ERROR, INFO, WARN, Finding
from add_git.judge.verdict import Verdict
from add_git.report.escaping import visible
from add_git.report.findings_text import tally
from add_git.text import capped, count, encode
from add_git.work.freshness import ReceiptState

# GitHub drops a job summary of more than 1 MiB.
_BYTES_FOR_NOTES = 50_000
_BYTES_FOR_TASKS = 250_000
_BYTES_FOR_FINDINGS = 700_000

_SIGNIFICANT = r"""(?x)
    [\\`*\[\]<>&|~@\#$!]
    | (?<!\w)_ | _(?!\w)        # An underscore at the edge of a word is emphasis.
    | :(?=//) | (?<=www)\.      # These would make a link.
"""


def escaped(text: str) -> str:
    """Character references mean nothing to markdown or to a table."""
    return re.sub(_SIGNIFICANT, lambda found: f"&#{ord(found[0])};", visible(text))


def render(verdict: Verdict, tasks: Sequence[ChangedTask] = (), *, verbose: bool = False) -> str:
    lines = [f"## add-git {tally(verdict)}"]
    lines += _fitted([f"\n{escaped(note)}" for note in verdict.notes], _BYTES_FOR_NOTES, "note")
    task_rows = [_task_cells(task) for task in tasks]
    lines += _table("Tasks changed", ["Task", "Title", "Status", "Gate", "Evidence"], task_rows, _BYTES_FOR_TASKS)
    # Errors come first, so that they are the last to be cut.
    findings = sorted(verdict.shown(verbose), key=lambda finding: (ERROR, WARN, INFO).index(finding.severity))
    finding_rows = [_finding_cells(finding) for finding in findings]
    lines += _table("Findings", ["Severity", "Code", "Where", "What", "Fix"], finding_rows, _BYTES_FOR_FINDINGS)
    return "\n".join(lines)


def _table(title: str, heads: list[str], rows: list[list[str]], room: int) -> list[str]:
    if not rows:
        return []
    lines = [f"| {' | '.join(cells)} |" for cells in [heads, ["---"] * len(heads), *rows]]
    return ["", f"### {title}", "", *lines[:2], *_fitted(lines[2:], room, "row")]


def _fitted(lines: list[str], room: int, noun: str) -> list[str]:
    """As many of the lines as fit in so many bytes, and how many did not."""
    for index, line in enumerate(lines):
        room -= len(encode(f"{line}\r\n"))
        if room < 0:
            cut = count(len(lines) - index, noun)
            return [*lines[:index], "", f"Cut to fit a job summary: {cut}. The text format lists every finding."]
    return lines


def _finding_cells(finding: Finding) -> list[str]:
    what = "<br>".join(escaped(line) for line in [finding.message, *capped(finding.details)])
    return [finding.severity, finding.code, escaped(f"{finding.path}:{finding.line}"), what, escaped(finding.fix)]


def _task_cells(changed: ChangedTask) -> list[str]:
    task = changed.receipt_state.task
    cells = [task.slug, task.text("title"), _status(changed), _gate(task), _evidence(changed.receipt_state)]
    return [escaped(cell) for cell in cells]


def _status(changed: ChangedTask) -> str:
    status = changed.receipt_state.task.status
    if changed.before is None:
        return f"new → {status}"
    if changed.before.status != status:
        return f"{changed.before.status} → {status}"
    return status


def _gate(task: Node) -> str:
    if not task.stamps:
        return commit_sealed.verdict(task)
    gate = lifecycle.standing_gate(task)
    if not gate:
        return ""
    return f"{gate.outcome} by {gate.text('by')} ({claimed(gate)})"


def _evidence(state: ReceiptState) -> str:
    if not state.receipt:
        return "no receipt"
    if state.receipt.is_green:
        return f"{state.receipt.name}: passed, {state.state}"
    return f"{state.receipt.name}: failed, {state.state}"
