"""`brief`: the active task, or else what is ready and what is under way."""

from collections.abc import Sequence

from add_git.commands.brief import node_parts
from add_git.commands.brief.briefing import HANDOVER, Briefing
from add_git.commands.brief.task_brief import task_brief
from add_git.commands.standing import Standing
from add_git.commands.status import status
from add_git.judge.project import Project
from add_git.work.active import Activity, active_item

_NO_ACTIVE_TASK = (
    "No task is active here. Go to your task's lane, and run add-git brief there. "
    "A lane that is under way may be someone else's, so take it over only if you were asked to."
)
_NO_OPEN_TASK = "No task is open."


def handover(project: Project) -> Briefing:
    stores = project.stores
    active = active_item(stores, [], Activity(project.repo.branch))
    if active.found:
        store, item = active.found
        name = item.id
        # Two bundles may each have a task of that name.
        if store.has_receipts:
            name = f":/{item.path}"
        return task_brief(project, name)
    if active.findings:
        raise active.findings[0].as_failure()

    standings = status(project, None).standings
    ready = [standing for standing in standings if standing.is_ready_to_start]
    waiting = [standing for standing in standings if standing.waits_for and not standing.lane]
    under_way = [
        standing for standing in standings if standing.lane or not (standing.waits_for or standing.is_ready_to_start)
    ]
    recorded = node_parts.decisions_about(stores, project.snapshot.files(""))
    parts = {
        "ready": [f"{standing.name}: {standing.item.title}" for standing in ready],
        "under_way": [_under_way(standing) for standing in under_way],
        "waiting": [f"{standing.name} waits for {', '.join(standing.waits_for)}" for standing in waiting],
        "decisions": node_parts.binding_decisions(stores) + recorded,
    }
    note = _NO_ACTIVE_TASK
    if not standings:
        note = _NO_OPEN_TASK
    return Briefing(HANDOVER, {"task": "", "next": _next_command(ready, under_way)}, parts, (note,))


def _under_way(standing: Standing) -> str:
    lines = [f"{standing.name}: {standing.item.title} ({standing.beat})"]
    if standing.lane:
        lines.append(f"lane: {standing.lane.path or standing.lane.ref}, {standing.lane.state}")
    if standing.next:
        lines.append(f"next: {standing.next}")
    return "\n".join(lines)


def _next_command(ready: Sequence[Standing], under_way: Sequence[Standing]) -> str:
    if ready:
        # Every agent gets the same handover, so it must not send them all to one task.
        return "add-git lane --next"
    return next((standing.next for standing in under_way if standing.next and not standing.lane), "")
