"""The result of `land --all`, for people and for programs."""

from typing import Any

from add_git.commands.result import Done
from add_git.lanes.merge_queue import Held, QueueResult
from add_git.lanes.request import Stop
from add_git.report import json_output
from add_git.text import capped, count


def as_done(result: QueueResult) -> Done:
    lines = []
    if result.red_on_trunk:
        lines.append(f"warning: {result.trunk} itself fails {', '.join(capped(result.red_on_trunk))}")
    for held in result.held:
        lines.append(f"held {held.item.id}: {_reason(held)}")
        lines += [f"    {detail}" for detail in capped(held.failure.details)]
        if held.failure.fix:
            lines.append(f"  fix: {held.failure.fix}")
    lines.append(f"{len(result.landed)} landed, {len(result.held)} held, {count(result.runs, 'run')} of the command")
    return Done(lines, facts={"ok": not result.held, **facts(result)})


def facts(result: QueueResult) -> dict[str, Any]:
    return {
        "landed": result.landed,
        "held": [_held_keys(held) for held in result.held],
        "trunk": result.trunk,
        "red_on_trunk": result.red_on_trunk,
        "runs": result.runs,
    }


def _held_keys(held: Held) -> dict[str, Any]:
    failure = held.failure
    findings = []
    if isinstance(failure, Stop):
        findings = [json_output.finding_keys(finding) for finding in failure.findings]
    keys = {"task": held.item.id, "reason": _reason(held), "fix": failure.fix}
    return {**keys, "details": failure.details, "findings": findings}


def _reason(held: Held) -> str:
    if isinstance(held.failure, Stop):
        return held.failure.why
    return held.failure.message
