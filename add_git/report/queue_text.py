"""The result of `land`, for people and for programs."""

from typing import Any

from add_git.lanes.land import Landing
from add_git.lanes.queued import Held
from add_git.lanes.request import Stop
from add_git.report import json_output
from add_git.text import capped, count


def warning_lines(landing: Landing) -> list[str]:
    lines = []
    if landing.red_on_trunk:
        lines.append(f"warning: {landing.trunk} alone failed {', '.join(capped(landing.red_on_trunk))}")
    if landing.flaky:
        lines.append(f"warning: flaky, since a second run passed: {', '.join(capped(landing.flaky))}")
    return lines


def queue_lines(landing: Landing) -> list[str]:
    lines = []
    for held in landing.held:
        lines.append(f"held {held.task}: {_reason(held)}")
        lines += [f"    {detail}" for detail in capped(held.failure.details)]
        if held.failure.fix:
            lines.append(f"  fix: {held.failure.fix}")
    lines.append(f"{len(landing.landed)} landed, {len(landing.held)} held, {count(landing.runs, 'run')} of the command")
    return lines


def facts(landing: Landing) -> dict[str, Any]:
    return {
        "landed": landing.landed,
        "held": [_held_keys(held) for held in landing.held],
        "trunk": landing.trunk,
        "red_on_trunk": landing.red_on_trunk,
        "flaky": landing.flaky,
        "runs": landing.runs,
    }


def _held_keys(held: Held) -> dict[str, Any]:
    failure = held.failure
    findings = []
    if isinstance(failure, Stop):
        findings = [json_output.finding_keys(finding) for finding in failure.findings]
    keys = {"task": held.task, "reason": _reason(held), "fix": failure.fix}
    return {**keys, "details": failure.details, "findings": findings}


def _reason(held: Held) -> str:
    if isinstance(held.failure, Stop):
        return held.failure.why
    return held.failure.message
