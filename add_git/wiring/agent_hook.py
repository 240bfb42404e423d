"""`hook agent`: the handover at a session's start, and a guard and a briefing before an edit.

It never allows an edit, since that would skip the agent's own permissions. Most calls only check a path, so what
makes a briefing is imported where it is needed.
"""

import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import chdir, suppress
from typing import Any, NamedTuple
from zlib import crc32

from add_git.base import disk, terminal
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import capped
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.verify.hook_verdicts import refusals

_SESSION_START = "SessionStart"
_BEFORE_TOOL = "PreToolUse"

_PATH_KEYS = {"Edit": "file_path", "MultiEdit": "file_path", "Write": "file_path", "NotebookEdit": "notebook_path"}
_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")

_KEPT_SECONDS = 7 * 24 * 3600

# An agent is shown at most 10,000 characters. The other files of a patch are briefed on at their next edit.
_MAX_BRIEFINGS = 5


class _Event(NamedTuple):
    """What Claude Code or Codex sends to the hook."""

    name: str
    folder: str
    session: str
    """A subagent has its own, since it does not see what the main agent was told. Empty if none was given."""
    is_resumed: bool
    is_review: bool
    """Codex only asks for a verdict, and will not make the edit."""
    files: list[str]
    """The absolute paths that the tool is about to write, with links followed."""


class _BriefedFiles:
    """Which files an agent has been briefed on in its session. If this is lost, a briefing is only given again."""

    def __init__(self, repo: Repository, session: str) -> None:
        self._repo = repo
        self._folder = os.path.join(repo.cache_folder, "briefed")
        self._file = os.path.join(self._folder, f"{crc32(json.dumps(session).encode()):08x}")

    def not_yet(self, paths: Sequence[str]) -> list[str]:
        known = (disk.read(self._file) or "").split("\n")
        return [path for path in paths if self._line(path) not in known]

    def add(self, paths: Sequence[str]) -> None:
        """It appends, because an agent may make several edits at once."""
        os.makedirs(self._folder, exist_ok=True)
        with open(self._file, "a", encoding="ascii") as file:
            file.write("".join(f"{self._line(path)}\n" for path in paths))

    def forget(self) -> None:
        """Forget this session's files, and those of sessions that have long been idle."""
        with suppress(OSError):
            disk.remove(self._file)
            for name in disk.names(self._folder):
                file = os.path.join(self._folder, name)
                if os.path.getmtime(file) < time.time() - _KEPT_SECONDS:
                    disk.remove(file)

    def _line(self, path: str) -> str:
        return json.dumps(self._repo.path(path))


def agent() -> None:
    event = _parse_event(sys.stdin.buffer.read())
    if event is None:
        return
    answer: dict[str, str] = {}
    if event.name == _SESSION_START:
        answer = _at_start(event)
    elif event.name == _BEFORE_TOOL:
        answer = _before_edit(event)
    if answer:
        terminal.print_document(json.dumps({"hookSpecificOutput": {"hookEventName": event.name, **answer}}))


def _parse_event(data: bytes) -> _Event | None:
    """None if it is no event, if the folder that the agent works in is gone, or if the edit is on another machine."""
    try:
        values = json.loads(data)
    except ValueError:
        return None
    folder = _text(values, "cwd")
    if not os.path.isdir(folder) or values.get("tool_target_is_remote"):
        return None
    names = _edited_names(_text(values, "tool_name"), values.get("tool_input"))
    files = [os.path.realpath(os.path.join(folder, name)) for name in names if name and "\0" not in name]
    return _Event(
        name=_text(values, "hook_event_name"),
        folder=folder,
        session=_text(values, "session_id") + _text(values, "agent_id"),
        is_resumed=_text(values, "source") == "resume",
        is_review=bool(values.get("review_only")),
        files=list(dict.fromkeys(files)),
    )


def _text(values: Any, key: str) -> str:
    if isinstance(values, dict) and isinstance(values.get(key), str):
        return str(values[key])
    return ""


def _edited_names(tool: str, arguments: Any) -> list[str]:
    if tool in _PATH_KEYS:
        return [_text(arguments, _PATH_KEYS[tool])]
    if tool != "apply_patch":
        return []
    # A line of a file's text starts with a space, a plus or a minus, and so is never taken for a header.
    headers = [line for line in _text(arguments, "command").split("\n") if line.startswith(_PATCH_HEADERS)]
    return [header.partition(": ")[2].strip() for header in headers]


def _at_start(event: _Event) -> dict[str, str]:
    from add_git.status import brief
    from add_git.stores.project import Project

    with chdir(event.folder):
        repo = Repository()
        # After a compaction or a clearing, the agent no longer has the briefings that it was given.
        if not event.is_resumed:
            _BriefedFiles(repo, event.session).forget()
        return {"additionalContext": brief.as_text(brief.handover(Project(repo)))}


def _before_edit(event: _Event) -> dict[str, str]:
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
    from add_git.status import brief

    lines = [f"{each.path}: {each.message} [{each.code}]. fix: {each.fix}" for each in refused]
    heading = f"add-git: the commit hook would refuse this edit. {brief.EXPLANATION}"
    advice = "Keep to the task's scope, which add-git brief shows. Do not make this edit by other means."
    return "\n".join([heading, *map(brief.quoted, capped(lines)), advice])


def _first_briefings(repo: Repository, paths: Sequence[str], session: str) -> list[str]:
    briefed = _BriefedFiles(repo, session)
    paths = briefed.not_yet(paths)[:_MAX_BRIEFINGS]
    if not paths:
        return []
    # This comes first, so that a briefing that fails is not tried before every edit.
    briefed.add(paths)

    from add_git.status import brief

    briefings = brief.quick_file_briefs(WorkingTree(repo), paths)
    return [brief.as_text(each) for each in briefings if any(each.parts.values())]
