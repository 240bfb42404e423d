"""What a coding agent sends to its hook."""

import io
import json
import sys

import pytest


def event(repo, name="PreToolUse", session="one", **keys):
    return {"session_id": session, "transcript_path": "", "cwd": str(repo.path), "hook_event_name": name, **keys}


def edit(repo, path, **keys):
    arguments = {"file_path": str(repo.path / path)}
    return event(repo, tool_name="Edit", tool_use_id="1", tool_input=arguments, **keys)


def patch(repo, *lines):
    command = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return event(repo, tool_name="apply_patch", tool_input={"command": command})


def stop(repo, **keys):
    return event(repo, "Stop", **{"stop_hook_active": False, **keys})


def send(repo, sent):
    """The hook's answer, which is empty if it is silent. It never fails, and never complains."""
    if not isinstance(sent, bytes):
        sent = json.dumps(sent).encode()
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sent)))
        result = repo.ok("hook", "agent")
    assert result.stderr == ""
    if not result.stdout:
        return {}
    if "decision" in result.json:
        return result.json
    assert list(result.json) == ["hookSpecificOutput"]
    return result.json["hookSpecificOutput"]


def is_denied(repo, path):
    return send(repo, edit(repo, path, session="")).get("permissionDecision") == "deny"
