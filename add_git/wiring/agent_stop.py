"""Whether a worktree holds unfinished work on its active task, and what to tell an agent that stops there."""

import hashlib
import json
from typing import NamedTuple

from add_git.bundle.node import CLOSED, HARD_STOP
from add_git.bundle.scope import held
from add_git.status import brief
from add_git.status.standing import Standing
from add_git.status.status import status
from add_git.stores.project import Project
from add_git.verify import ranges
from add_git.work.active import Activity, active_item
from add_git.work.remedies import BY_A_PERSON


class Work(NamedTuple):
    task: str
    """The name that finds it."""
    digest: str
    """Of the files in its scope that differ from the trunk's, committed or not."""


def work_on_active_task(project: Project) -> Work | None:
    """None if no task is active, or if nothing in its scope has changed."""
    repo = project.repo
    active = active_item(project.stores, [], Activity(repo.branch))
    if not active.found:
        return None
    base = ranges.newest_merge_base(repo, project.trunk) or repo.head
    changed = held(active.found.item.scope, project.snapshot.changed_since(base))
    if not changed:
        return None
    blobs = [(path, project.snapshot.blob(path)) for path in sorted(changed)]
    return Work(brief.unambiguous_name(*active.found), hashlib.sha256(json.dumps(blobs).encode()).hexdigest())


def reminder(project: Project, work: Work) -> str:
    """Empty if the task is done, or waits for a person."""
    [standing] = status(project, work.task).standings
    # A done task has a blocker if its code has changed since its PASS. To land it is not every agent's job.
    is_done = standing.beat in CLOSED and not standing.blockers
    if is_done or not standing.next or _waits_for_a_person(standing):
        return ""
    heading = f"add-git: you changed a task's files, and the task is not finished. {brief.EXPLANATION}"
    facts = [f"task: {standing.name}", f"folder: {project.repo.root}", f"next: {standing.next}"]
    advice = (
        "If the work is ready, run the command under `next` in that folder, with its <blanks> filled in. "
        "If it is not, or you were asked to stop here, say what is left and stop. This is said only once."
    )
    return "\n".join([heading, *map(brief.quoted, facts), advice])


def _waits_for_a_person(standing: Standing) -> bool:
    is_stopped = standing.gate is not None and standing.gate.verdict == HARD_STOP
    return is_stopped or standing.next.startswith(BY_A_PERSON)
