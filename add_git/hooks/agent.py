"""`hook agent`: the handover at a session's start, and a guard and a briefing before an edit.

It never allows an edit, since that would skip the agent's own permissions. Most calls only check a path, so what
makes a briefing is imported where it is needed.
"""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import chdir, suppress

from add_git import terminal
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.hooks import agent_event
from add_git.hooks.agent_event import BEFORE_TOOL, SESSION_START, Event
from add_git.hooks.briefed_files import BriefedFiles
from add_git.judge.next_edit import refusals
from add_git.report import quoting
from add_git.text import capped

# An agent is shown at most 10,000 characters. The other files of a patch are briefed on at their next edit.
_MAX_BRIEFINGS = 5


def agent() -> None:
    event = agent_event.parse(sys.stdin.buffer.read())
    if event is None:
        return
    answer: dict[str, str] = {}
    if event.name == SESSION_START:
        answer = _at_start(event)
    elif event.name == BEFORE_TOOL:
        answer = _before_edit(event)
    if answer:
        terminal.print_document(json.dumps({"hookSpecificOutput": {"hookEventName": event.name, **answer}}))


def _at_start(event: Event) -> dict[str, str]:
    from add_git.commands.brief.handover import handover
    from add_git.judge.project import Project
    from add_git.report import brief_text

    with chdir(event.folder):
        repo = Repository()
        # After a compaction or a clearing, the agent no longer has the briefings that it was given.
        if not event.is_resumed:
            BriefedFiles(repo, event.session).forget()
        return {"additionalContext": brief_text.as_text(handover(Project(repo)))}


def _before_edit(event: Event) -> dict[str, str]:
    edits = _by_worktree(event.files)
    refused = [finding for repo, paths in edits for finding in refusals(repo, paths)]
    if refused:
        return {"permissionDecision": "deny", "permissionDecisionReason": _reason(refused)}
    if not edits or not event.session or event.is_review:
        return {}
    repo, paths = edits[0]
    briefings = _first_briefings(repo, paths, event.session)
    if not briefings:
        return {}
    return {"additionalContext": "\n\n".join(briefings)}


def _by_worktree(files: Sequence[str]) -> list[tuple[Repository, list[str]]]:
    """A file is judged by the worktree that holds it, which need not be the one that the agent started in."""
    by_root = defaultdict(list)
    for file in files:
        root = _root_above(file)
        if root:
            by_root[root].append(os.path.relpath(file, root).replace(os.sep, "/"))
    edits = []
    for root, paths in by_root.items():
        with suppress(Failure):
            edits.append((Repository(root), paths))
    return edits


def _root_above(file: str) -> str | None:
    """None for a file that is in no worktree, or is one of git's own."""
    below = file
    while (folder := os.path.dirname(below)) != below:
        if os.path.basename(below) == ".git":
            return None
        if os.path.lexists(os.path.join(folder, ".git")):
            return folder
        below = folder
    return None


def _reason(refused: Sequence[Finding]) -> str:
    lines = [f"{each.path}: {each.message} [{each.code}]. fix: {each.fix}" for each in refused]
    heading = f"add-git: the commit hook would refuse this edit. {quoting.EXPLANATION}"
    advice = "Keep to the task's scope, which add-git brief shows. Do not make this edit by other means."
    return "\n".join([heading, *map(quoting.quoted, capped(lines)), advice])


def _first_briefings(repo: Repository, paths: Sequence[str], session: str) -> list[str]:
    briefed = BriefedFiles(repo, session)
    paths = briefed.not_yet(paths)[:_MAX_BRIEFINGS]
    if not paths:
        return []
    # This comes first, so that a briefing that fails is not tried before every edit.
    briefed.add(paths)

    from add_git.commands.brief.file_brief import quick_file_briefs
    from add_git.report import brief_text

    briefings = quick_file_briefs(WorkingTree(repo), paths)
    return [brief_text.as_text(each) for each in briefings if any(each.parts.values())]
