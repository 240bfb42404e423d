"""The output of `status MILESTONE`."""

from typing import Any

from add_git.bundle.criteria import Criterion
from add_git.commands.overview.groups import Group, Risk
from add_git.commands.overview.whole_plan import Overview
from add_git.commands.standing import Standing
from add_git.report import blocks_text
from add_git.report.json_output import document
from add_git.report.status_text import hanging, standing_keys, table_lines
from add_git.text import count
from add_git.work.store import DROPPED


def as_json(overview: Overview) -> str:
    [milestone] = overview.groups
    return document(
        milestone=milestone.name,
        title=milestone.title,
        path=milestone.path,
        goal=milestone.goal,
        status=milestone.status,
        next=milestone.next,
        criteria=[criterion._asdict() for criterion in milestone.criteria],
        tasks=[_task_keys(standing) for standing in milestone.standings],
        risks=[_risk_keys(risk) for risk in milestone.risks],
        blocks=blocks_text.as_keys(overview.blocks),
    )


def _task_keys(standing: Standing) -> dict[str, Any]:
    return standing_keys(standing) | {"owner": standing.owner, "last_activity": standing.day}


def _risk_keys(risk: Risk) -> dict[str, Any]:
    return {"name": risk.name, "path": risk.path, **risk.gate._asdict()}


def as_lines(overview: Overview) -> list[str]:
    [milestone] = overview.groups
    lines = hanging("", f"{milestone.name}: {milestone.title}")
    for label, text in _facts(milestone):
        lines += hanging(f"  {label:11}", text)
    if milestone.next:
        lines.append(f"  {'next':11}{milestone.next}")

    if milestone.criteria:
        lines += ["", "Criteria"]
    for criterion in milestone.criteria:
        lines += hanging(f"  {_box(criterion)} ", criterion.text)

    if milestone.risks:
        lines += ["", "Accepted risks"]
    for risk in milestone.risks:
        lines += hanging("  ", _risk_text(risk))

    unfinished = [standing for standing in milestone.standings if not standing.is_finished]
    if unfinished:
        lines += ["", *table_lines(unfinished)]
    return lines + blocks_text.as_lines(overview.blocks)


def _facts(milestone: Group) -> list[tuple[str, str]]:
    dropped = [standing.name for standing in milestone.standings if standing.item.state == DROPPED]
    return [
        ("file", milestone.path),
        ("goal", milestone.goal),
        ("status", milestone.status),
        ("progress", f"{len(milestone.done)} of {count(len(milestone.planned), 'task')} done"),
        ("done", ", ".join(standing.name for standing in milestone.done)),
        ("dropped", ", ".join(dropped)),
    ]


def _box(criterion: Criterion) -> str:
    if criterion.struck:
        return "[-]"
    if criterion.ticked:
        return "[x]"
    return "[ ]"


def _risk_text(risk: Risk) -> str:
    text = f"{risk.name}: {risk.gate.reason or 'no reason is given'}"
    signature = ", ".join(filter(None, [risk.gate.by, risk.gate.day]))
    if signature:
        return f"{text} ({signature})"
    return text
