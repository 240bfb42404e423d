"""The output of `stale`."""

from typing import Any

from add_git.commands.stale import StaleDependent, StaleDependents
from add_git.report.findings_text import finding_lines
from add_git.report.json_output import document, finding_keys


def as_lines(result: StaleDependents) -> list[str]:
    lines = [line for dependent in result.dependents for line in finding_lines(dependent.finding, whole=True)]
    return lines or ["no dependent is stale"]


def as_json(result: StaleDependents) -> str:
    return document(
        ok=result.ok,
        findings=[finding_keys(dependent.finding) for dependent in result.dependents],
        dependents=[_dependent_keys(dependent) for dependent in result.dependents],
    )


def _dependent_keys(dependent: StaleDependent) -> dict[str, Any]:
    task, need, seen = dependent.stale_need
    return {
        "task": task.slug,
        "path": dependent.finding.path,
        "provider": f"/{need.provider}",
        "fragment": need.fragment,
        "dropped": need.dropped,
        "old": seen.text,
        "new": need.text,
    }
