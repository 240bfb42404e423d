"""What Claude Code or Codex sends to `hook agent`."""

import json
import os
from typing import Any, NamedTuple

SESSION_START = "SessionStart"
BEFORE_TOOL = "PreToolUse"

_PATH_KEYS = {"Edit": "file_path", "MultiEdit": "file_path", "Write": "file_path", "NotebookEdit": "notebook_path"}
_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


class Event(NamedTuple):
    name: str
    folder: str
    session: str
    """A subagent has its own, since it does not see what the main agent was told. Empty if none was given."""
    is_resumed: bool
    is_review: bool
    """Codex only asks for a verdict, and will not make the edit."""
    files: list[str]
    """The absolute paths that the tool is about to write, with links followed."""


def parse(data: bytes) -> Event | None:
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
    return Event(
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
