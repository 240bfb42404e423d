"""A job summary: the tasks that changed, their evidence, and the findings."""

import re
from collections.abc import Sequence

from add_git.bundle import commit_sealed, lifecycle
from add_git.bundle.authority import claimed
from add_git.bundle.node import Node
from add_git.judge.verdict import Verdict
from add_git.load.change import Change
from add_git.report.findings_text import capped, tally
from add_git.report.terminal import visible
from add_git.work.freshness import receipt_states

_SIGNIFICANT = re.compile(r"[\\`*\[\]<>&|~@#$!]|(?<!\w)_|_(?!\w)|:(?=//)|(?<=www)\.")


def escaped(text: str) -> str:
    """Character references mean nothing to markdown or to a table."""
    return _SIGNIFICANT.sub(lambda char: f"&#{ord(char[0])};", visible(text))


def _table(title: str, heads: list[str], rows: list[list[str]]) -> list[str]:
    cells = [
        heads,
        ["---"] * len(heads),
        *(["<br>".join(map(escaped, cell.split("\0"))) for cell in row] for row in rows),
    ]
    return ["", f"### {title}", "", *(f"| {' | '.join(row)} |" for row in cells)] if rows else []


def _gate(task: Node) -> str:
    if gate := lifecycle.standing_gate(task):
        return f"{gate.outcome} by {gate.text('by')} ({claimed(gate)})"
    return "" if task.stamps else commit_sealed.verdict(task)


def _task_rows(change: Change) -> list[list[str]]:
    rows = []
    for standing in receipt_states(change.tip, change.tasks):
        task, receipt, old = standing.task, standing.receipt, change.before(standing.task)
        was = old.node.status if old else "new"
        evidence = (
            f"{receipt.name}: {'passed' if receipt.is_green else 'failed'}, {standing.state}"
            if receipt
            else "no receipt"
        )
        rows.append(
            [
                task.slug,
                task.text("title"),
                task.status if was == task.status else f"{was} → {task.status}",
                _gate(task),
                evidence,
            ]
        )
    return rows


def render(verdict: Verdict, changes: Sequence[Change] = (), *, verbose: bool = False) -> str:
    findings = [
        [
            each.severity,
            each.code,
            f"{each.path}:{each.line}",
            "\0".join(map(visible, [each.message, *capped(each.details)])),
            each.fix,
        ]
        for each in verdict.shown(verbose)
    ]
    tasks = [row for change in changes for row in _task_rows(change)]
    return "\n".join(
        [
            f"## add-git {tally(verdict)}",
            *(line for note in verdict.notes for line in ("", escaped(note))),
            *_table("Tasks changed", ["Task", "Title", "Status", "Gate", "Evidence"], tasks),
            *_table("Findings", ["Severity", "Code", "Where", "What", "Fix"], findings),
        ]
    )
