"""The output of `lane --list`, `preflight` and `affected`."""

import os
from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

from add_git.report.findings_text import capped
from add_git.report.status_text import WIDTH
from add_git.text import count

_Rows = Sequence[Mapping[str, Any]]


def lane_lines(rows: _Rows) -> list[str]:
    width = max((len(row["branch"]) for row in rows), default=0)
    lines = [f"{'LANE':{width}}  AHEAD  BEHIND  EVIDENCE"]
    for row in rows:
        lines.append(f"{row['branch']:{width}}  {row['ahead']:5}  {row['behind']:6}  {row['freshness']}")
        lines.append(f"    in: {row['path'] or 'no worktree'}")
        if row["next"]:
            lines.append(f"    next: {row['next']}")
    return lines if rows else ["no lane is open", "  next: add-git lane <task>"]


def order_lines(order: Sequence[Sequence[str]]) -> list[str]:
    steps = (f"{'then' if at else 'ready now'}: {', '.join(wave)}" for at, wave in enumerate(order))
    return [line for step in steps for line in wrap(step, WIDTH, subsequent_indent="  ", break_on_hyphens=False)] or [
        "no task is open"
    ]


def affected_lines(found: Mapping[str, Any]) -> list[str]:
    sections = {
        "Tasks that own them": [
            f"{row['task']} ({row['state']}): {count(len(row['paths']), 'path')}" for row in found["owners"]
        ],
        "Rails": [f"{row['path']} is under `{row['rail']}` of {row['task']}" for row in found["rails"]],
        "Receipts that go stale": [row["receipt"] for row in found["receipts"]],
        "Dependents": [f"{row['task']} needs {row['needs']}" for row in found["dependents"]],
        "Checks to run again": [*dict.fromkeys(f"{row['test']} ({row['task']})" for row in found["checks"])],
        "Decisions": [f"{row['id']} {row['text']}" for row in found["decisions"]],
    }
    lines = [
        line for title, rows in sections.items() if rows for line in (title, *(f"  {row}" for row in capped(rows)))
    ]
    return [count(len(found["paths"]), "path"), *(lines or ["no task is affected"])]


def id_lines(checks: _Rows, root: str) -> list[str]:
    """Relative to the current folder, as pytest reads them. `./` keeps a name from being an option."""
    parts = (check["id"].partition("::") for check in checks if check["id"])
    ids = (os.path.relpath(os.path.join(root, file)) + colons + test for file, colons, test in parts)
    return sorted({f"./{each}" if each.startswith(("-", "@")) else each for each in ids})
