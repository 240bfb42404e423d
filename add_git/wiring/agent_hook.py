"""`hook agent`: the handover at a session's start, a guard and a briefing before an edit, and a reminder at a stop.

It never allows an edit, since that would skip the agent's own permissions. Most calls only check a path, so what
makes a briefing is imported where it is needed.
"""

import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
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
_STOP = "Stop"

_PATH_KEYS = {"Edit": "file_path", "MultiEdit": "file_path", "Write": "file_path", "NotebookEdit": "notebook_path"}
_UPDATE_HEADERS = ("*** Update File: ", "*** Move to: ")
_PATCH_HEADERS = (*_UPDATE_HEADERS, "*** Add File: ", "*** Delete File: ")

_KEPT_SECONDS = 7 * 24 * 3600

# An agent is shown at most 10,000 characters. The other files of a patch are briefed on at their next edit.
_MAX_BRIEFINGS = 5


class _Event(NamedTuple):
    """What Claude Code or Codex sends to the hook."""

    name: str
    folder: str
    session: str
    """Empty if none was given."""
    subagent: str
    """Empty for the main agent."""
    source: str
    """Why a session starts."""
    may_remind: bool
    """Not if a hook has held this stop already, if the agent only waits for its own jobs, or if it may not edit."""
    is_review: bool
    """Codex only asks for a verdict, and will not make the edit."""
    files: list[str]
    """The absolute paths that the tool is about to write, with links followed."""


class _Notes:
    """One list of what the hook remembers of a session. All the worktrees of a clone share it."""

    def __init__(self, repo: Repository, kind: str, session: str) -> None:
        self._folder = os.path.join(repo.cache_folder, kind)
        if not repo.is_writable:
            from add_git.suite import temporary_folder

            self._folder = temporary_folder.for_note(repo, self._folder)
        self._file = os.path.join(self._folder, f"{crc32(json.dumps(session).encode()):08x}")

    def read(self) -> list[str]:
        notes = []
        for line in (disk.read(self._file) or "").splitlines():
            with suppress(ValueError):
                notes.append(str(json.loads(line)))
        return notes

    def add(self, note: str) -> bool:
        """Says whether it is new. It appends, because an agent may make several edits at once."""
        if note in self.read():
            return False
        os.makedirs(self._folder, exist_ok=True)
        with open(self._file, "a", encoding="ascii") as file:
            file.write(f"{json.dumps(note)}\n")
        return True

    def forget(self) -> None:
        with suppress(OSError):
            disk.remove(self._file)

    def forget_idle_sessions(self) -> None:
        with suppress(OSError):
            for name in disk.names(self._folder):
                file = os.path.join(self._folder, name)
                if os.path.getmtime(file) < time.time() - _KEPT_SECONDS:
                    disk.remove(file)


class _Memory:
    def __init__(self, repo: Repository, event: _Event) -> None:
        self.briefed = _Notes(repo, "briefed", event.session + event.subagent)
        """The files. A subagent has its own list, since it does not see what the main agent was told."""
        self.edited = _Notes(repo, "edited", event.session)
        """The worktrees. An agent may work in a lane while its own folder stays the main checkout."""
        self.inherited = _Notes(repo, "inherited", event.session)
        """The digest of the work that was there when the session began."""
        self.reminded = _Notes(repo, "reminded", event.session)
        """The tasks."""

    def forget_idle_sessions(self) -> None:
        for notes in (self.briefed, self.edited, self.inherited, self.reminded):
            notes.forget_idle_sessions()


def agent() -> None:
    event = _parse_event(sys.stdin.buffer.read())
    if event is None:
        return
    answer = _answer(event)
    if answer:
        terminal.print_document(json.dumps(answer))


def _answer(event: _Event) -> Mapping[str, object]:
    if event.name == _STOP:
        return _at_stop(event)
    specific: dict[str, str] = {}
    if event.name == _SESSION_START:
        specific = _at_start(event)
    elif event.name == _BEFORE_TOOL:
        specific = _before_edit(event)
    if not specific:
        return {}
    return {"hookSpecificOutput": {"hookEventName": event.name, **specific}}


def _parse_event(data: bytes) -> _Event | None:
    """None if it is no event, or if the edit is on another machine. The agent's own folder may be gone."""
    try:
        values = json.loads(data)
    except ValueError:
        return None
    folder = _text(values, "cwd")
    if not folder or values.get("tool_target_is_remote"):
        return None
    names = _edited_names(_text(values, "tool_name"), values.get("tool_input"))
    files = [os.path.realpath(os.path.join(folder, name)) for name in names if name and "\0" not in name]
    is_planning = _text(values, "permission_mode") == "plan"
    return _Event(
        name=_text(values, "hook_event_name"),
        folder=folder,
        session=_text(values, "session_id"),
        subagent=_text(values, "agent_id"),
        source=_text(values, "source"),
        may_remind=not (values.get("stop_hook_active") or values.get("background_tasks") or is_planning),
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
    return _patched_names(_text(arguments, "command"))


def _patched_names(patch: str) -> list[str]:
    """Codex accepts an indented header, except within an update, where a space starts a line of context."""
    names = []
    is_in_update = False
    for line in patch.split("\n"):
        is_context = is_in_update and line.startswith(" ")
        header = line.strip()
        if header.startswith(_PATCH_HEADERS) and not is_context:
            names.append(header.partition(": ")[2].strip())
            is_in_update = header.startswith(_UPDATE_HEADERS)
    return names


def _at_start(event: _Event) -> dict[str, str]:
    from add_git.status import brief
    from add_git.stores.project import Project
    from add_git.wiring.agent_stop import work_on_active_task

    with chdir(event.folder):
        project = Project(Repository())
        handover = brief.as_text(brief.handover(project))
        # The handover is given even where nothing can be noted.
        with suppress(OSError, Failure):
            memory = _Memory(project.repo, event)
            memory.forget_idle_sessions()
            # After a compaction or a clearing, the agent no longer has the briefings that it was given.
            if event.source != "resume":
                memory.briefed.forget()
            is_new_session = event.source not in ("resume", "compact")
            if is_new_session and (work := work_on_active_task(project)):
                memory.inherited.add(work.digest)
    return {"additionalContext": handover}


def _at_stop(event: _Event) -> dict[str, str]:
    """An agent is held once for a task, and only after that has been noted. So it is never held in a loop."""
    if not event.may_remind:
        return {}

    from add_git.stores.project import Project
    from add_git.wiring.agent_stop import reminder, work_on_active_task

    repo = Repository(event.folder)
    memory = _Memory(repo, event)
    for root in dict.fromkeys([repo.root, *memory.edited.read()]):
        # A lane that has landed is gone.
        with suppress(OSError, Failure), chdir(root):
            project = Project(Repository())
            work = work_on_active_task(project)
            if work is None or work.digest in memory.inherited.read():
                continue
            reason = reminder(project, work)
            if reason and memory.reminded.add(work.task):
                return {"decision": "block", "reason": reason}
    return {}


def _before_edit(event: _Event) -> dict[str, str]:
    edits = _by_worktree(event.files)
    refused = [finding for repo, paths in edits for finding in refusals(repo, paths)]
    if refused:
        return {"permissionDecision": "deny", "permissionDecisionReason": _reason(refused)}
    if not edits or not event.session or event.is_review:
        return {}
    for repo, _ in edits:
        _Memory(repo, event).edited.add(repo.root)
    repo, paths = edits[0]
    briefings = _first_briefings(repo, paths, _Memory(repo, event).briefed)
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


def _first_briefings(repo: Repository, paths: Sequence[str], briefed: _Notes) -> list[str]:
    known = briefed.read()
    paths = [path for path in paths if repo.path(path) not in known][:_MAX_BRIEFINGS]
    if not paths:
        return []
    # This comes first, so that a briefing that fails is not tried before every edit.
    for path in paths:
        briefed.add(repo.path(path))

    from add_git.status import brief

    briefings = brief.quick_file_briefs(WorkingTree(repo), paths)
    return [brief.as_text(each) for each in briefings if any(each.parts.values())]
