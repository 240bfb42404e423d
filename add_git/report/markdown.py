"""A job summary: the tasks that changed, their evidence, and the findings."""

import re
from collections.abc import Sequence

from add_git.bundle import commit_sealed, lifecycle
from add_git.bundle.authority import claimed
from add_git.bundle.node import Node
from add_git.commands.verify import ChangedTask
from add_git.findings.finding import Finding
from add_git.judge.verdict import Verdict
from add_git.report.escaping import visible
from add_git.report.findings_text import tally
from add_git.text import capped
from add_git.work.freshness import ReceiptState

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
    for note in verdict.notes:
        lines += ["", escaped(note)]
    task_rows = [_task_cells(task) for task in tasks]
    lines += _table("Tasks changed", ["Task", "Title", "Status", "Gate", "Evidence"], task_rows)
    finding_rows = [_finding_cells(finding) for finding in verdict.shown(verbose)]
    lines += _table("Findings", ["Severity", "Code", "Where", "What", "Fix"], finding_rows)
    return "\n".join(lines)


def _table(title: str, heads: list[str], rows: list[list[str]]) -> list[str]:
    if not rows:
        return []
    lines = [f"| {' | '.join(cells)} |" for cells in [heads, ["---"] * len(heads), *rows]]
    return ["", f"### {title}", "", *lines]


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
