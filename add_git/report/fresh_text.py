"""The output of `fresh`."""

from typing import Any

from add_git.work import remedies
from add_git.work.freshness import FRESH, STALE, UNSCOPED, ReceiptState


def standing_keys(standing: ReceiptState) -> dict[str, Any]:
    bundle, task, receipt, difference = standing
    return {
        "task": task.slug,
        "path": bundle.full(task.path),
        "receipt": receipt and bundle.full(receipt.path),
        "state": standing.state,
        "changed": difference.changed,
        "added": difference.added,
        "vanished": difference.vanished,
    }


def standing_lines(standing: ReceiptState) -> list[str]:
    _, task, receipt, difference = standing
    if not receipt:
        return [f"{task.slug}: no receipt", f"  next: {remedies.run(task)}"]
    said = {FRESH: "is fresh", STALE: "is stale", UNSCOPED: "has no scope to compare with"}[standing.state]
    fix = [f"  fix: {remedies.run(task)}"] if standing.state == STALE else []
    return [f"{task.slug}: {receipt.name} {said}", *(f"    {line}" for line in difference.lines()), *fix]
