"""The output of `fresh`."""

from typing import Any

from add_git.commands.fresh import FreshResult
from add_git.report.json_output import document
from add_git.work import remedies
from add_git.work.freshness import FRESH, STALE, UNSCOPED, ReceiptState

_WORDS = {FRESH: "is fresh", STALE: "is stale", UNSCOPED: "has no scope to compare with"}


def as_lines(result: FreshResult) -> list[str]:
    return [line for state in result.states for line in _state_lines(state)] or ["no task is open"]


def as_json(result: FreshResult) -> str:
    return document(ok=result.ok, tasks=[state_keys(state) for state in result.states])


def state_keys(state: ReceiptState) -> dict[str, Any]:
    receipt_path = None
    if state.receipt:
        receipt_path = state.bundle.full(state.receipt.path)
    return {
        "task": state.task.slug,
        "path": state.bundle.full(state.task.path),
        "receipt": receipt_path,
        "state": state.state,
        "changed": state.difference.changed,
        "added": state.difference.added,
        "vanished": state.difference.vanished,
    }


def _state_lines(state: ReceiptState) -> list[str]:
    task = state.task
    if not state.receipt:
        return [f"{task.slug}: no receipt", f"  next: {remedies.run(task)}"]
    lines = [f"{task.slug}: {state.receipt.name} {_WORDS[state.state]}"]
    lines += [f"    {line}" for line in state.difference.lines()]
    if state.state == STALE:
        lines.append(f"  fix: {remedies.run(task)}")
    return lines
