"""The output of `status`."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any, NamedTuple

from add_git.bundle import contract
from add_git.bundle.node import Node
from add_git.compile.log import entry
from add_git.report.fresh_text import standing_keys
from add_git.work.next_step import Progress

WIDTH = 80


class Row(NamedTuple):
    """One open item of any store."""

    group: str
    task: str
    title: str
    path: str
    beat: str
    freshness: str
    waits_for: list[str]
    blockers: list[str]
    next: str


def task_row(progress: Progress, group: str) -> Row:
    (bundle, task, receipt, _), beat, waits_for, blockers, command = progress
    state = "red" if receipt and not receipt.is_green else progress.standing.state
    return Row(group, task.slug, task.text("title"), bundle.full(task.path), beat, state, waits_for, blockers, command)


def row_keys(row: Row) -> dict[str, Any]:
    keys = row._asdict()
    return {"milestone": keys.pop("group") or None, **keys, "ready": not row.waits_for}


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: max(width - 1, 0)]}…"


def _blocked(row: Row) -> str:
    reasons = [f"waits for {', '.join(row.waits_for)}", *row.blockers] if row.waits_for else row.blockers
    return f"{reasons[0]} (+{len(reasons) - 1})" if len(reasons) > 1 else "".join(reasons) or "-"


def table(rows: Sequence[Row]) -> list[str]:
    if not rows:
        return ["no task is open", "  next: add-git new task <slug>"]
    width = min(max(4, *(len(row.task) for row in rows)), 24)
    lines = [f"  {'TASK':{width}}  {'BEAT':9}  {'EVIDENCE':10}  BLOCKED BY"]
    for group in sorted({row.group for row in rows}, key=lambda group: (not group, group)):
        lines += ["", _cut(group or "no milestone", WIDTH)]
        for row in (row for row in rows if row.group == group):
            start = f"  {_cut(row.task, width):{width}}  {_cut(row.beat, 9):9}  {row.freshness:10}  "
            lines += wrap(
                _blocked(row),
                WIDTH,
                initial_indent=start,
                subsequent_indent=" " * len(start),
                max_lines=2,
                placeholder=" …",
            )
            # A command is never cut, so that it can be copied.
            lines += [f"      next: {row.next}"] if row.next else []
    ready = ", ".join(row.task for row in rows if not row.waits_for and row.beat in ("todo", "direction", "open"))
    return (
        [*lines, "", *wrap(f"ready to start: {ready}", WIDTH, subsequent_indent="  ", max_lines=4)] if ready else lines
    )


def _rules(progress: Progress) -> list[dict[str, Any]]:
    _, task, receipt, _ = progress.standing
    texts = {rule.id: rule.text.strip()[2:].removeprefix(rule.id).strip() for rule in contract.rules(task)}
    return [
        {
            "id": rule,
            "text": texts.get(rule, ""),
            "checks": [
                {
                    "test": check.test,
                    "outcome": receipt.reported.outcome(check.test) if receipt else "not run",
                }
                for check in contract.listed_checks(task)
                if rule in check.covers
            ],
        }
        for rule in contract.obligations(task)
    ]


def detail_keys(progress: Progress, row: Row) -> dict[str, Any]:
    stamps = [stamp.values for stamp in progress.standing.task.stamps]
    return {**standing_keys(progress.standing), **row_keys(row), "rules": _rules(progress), "stamps": stamps}


def summary(row: Row) -> list[str]:
    facts = [("file", row.path), ("beat", row.beat), ("evidence", row.freshness), ("milestone", row.group)]
    facts += [("waits for", ", ".join(row.waits_for)), *(("blocked", blocker) for blocker in row.blockers)]
    lines = [line for label, text in facts for line in _hanging(f"  {label:11}", text)]
    lines += [f"  {'next':11}{row.next}"] if row.next else []
    return [_cut(f"{row.task}: {row.title}", WIDTH), *lines]


def detail(progress: Progress, row: Row) -> list[str]:
    lines = summary(row)
    if rules := _rules(progress):
        lines += ["", "Rules"]
    for rule in rules:
        lines += _hanging("  ", f"{rule['id']} {rule['text']}")
        lines += [f"      {check['test']}: {check['outcome']}" for check in rule["checks"]] or ["      in no check"]
    return lines + _stamps(progress.standing.task)


def _stamps(task: Node) -> list[str]:
    entries = [found for stamp in task.stamps if (found := entry(stamp))]
    lines = [line for day, text in entries for line in _hanging(f"  {day:12}", text)]
    return ["", "Stamps", *lines] if lines else []


def _hanging(label: str, text: str) -> list[str]:
    return wrap(text, WIDTH, initial_indent=label, subsequent_indent=" " * len(label), break_on_hyphens=False)
