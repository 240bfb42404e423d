"""`brief`: the active task, or else what is ready and what is under way."""

from collections.abc import Sequence

from add_git.commands.brief import node_parts
from add_git.commands.brief.briefing import HANDOVER, Briefing
from add_git.commands.brief.task_brief import task_brief
from add_git.commands.status import StatusRow, status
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

    rows = status(project, None).rows
    ready = [row for row in rows if row.is_ready_to_start]
    waiting = [row for row in rows if row.waits_for and not row.lane]
    under_way = [row for row in rows if row.lane or not (row.waits_for or row.is_ready_to_start)]
    recorded = node_parts.decisions_about(stores, project.snapshot.files(""))
    parts = {
        "ready": [f"{row.task}: {row.title}" for row in ready],
        "under_way": [_under_way(row) for row in under_way],
        "waiting": [f"{row.task} waits for {', '.join(row.waits_for)}" for row in waiting],
        "decisions": node_parts.binding_decisions(stores) + recorded,
    }
    note = _NO_ACTIVE_TASK
    if not rows:
        note = _NO_OPEN_TASK
    return Briefing(HANDOVER, {"task": "", "next": _next_command(ready, under_way)}, parts, (note,))


def _under_way(row: StatusRow) -> str:
    lines = [f"{row.task}: {row.title} ({row.beat})"]
    if row.lane:
        lines.append(f"lane: {row.lane.path or row.lane.ref}, {row.lane.state}")
    if row.next:
        lines.append(f"next: {row.next}")
    return "\n".join(lines)


def _next_command(ready: Sequence[StatusRow], under_way: Sequence[StatusRow]) -> str:
    if ready:
        # Every agent gets the same handover, so it must not send them all to one task.
        return "add-git lane --next"
    return next((row.next for row in under_way if row.next and not row.lane), "")
