"""`hook agent` in a coding agent's settings file."""

import os
from collections.abc import Iterator
from typing import Any

from add_git import disk, jsontext
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.repository import Repository
from add_git.install import json_edits
from add_git.install.agent_file import AgentFile
from add_git.install.json_edits import Route
from add_git.install.piece import not_wired
from add_git.install.registration import SETUP_FOLDER, remove_setup_file

# The file is committed, so it names no path. Exit code 2 would block the agent, so every failure is hidden.
COMMAND = (
    "sh -c 'exec 2>/dev/null; program=$(git config --get add-git.executable); "
    '[ -x "$program" ] || program=add-git; "$program" hook agent || true\''
)
MARK = "add-git.executable"

_HANDLER = {"type": "command", "command": COMMAND, "timeout": 30}
_NEW_FILE = "{}\n"


class AgentSettings:
    def __init__(self, repo: Repository, file: AgentFile, edit_tools: str, install_command: str) -> None:
        self.name = file.name
        self.file = file
        self._install_command = install_command
        self._groups: dict[str, Any] = {
            "SessionStart": {"hooks": [_HANDLER]},
            "PreToolUse": {"matcher": edit_tools, "hooks": [_HANDLER]},
        }
        # A copy of a file that had an empty object or list, since the text cannot tell that from one that we add.
        self._copy = os.path.join(repo.common_dir, SETUP_FOLDER, f"before-{file.name.replace('/', '-')}")

    def check(self) -> Finding | None:
        try:
            text = self.file.read()
            is_complete = self._with_hooks(text) == text
        except Failure as failure:
            return not_wired(self, _left_alone(failure), f"{failure.fix}, then {self._install_command}")
        if not is_complete:
            return not_wired(self, "it lacks add-git's hook", self._install_command)
        return None

    def install(self) -> list[str]:
        try:
            old = self.file.read()
            new = self._with_hooks(old)
        except Failure:
            return []
        if new == old:
            return []
        if old is not None and not self.file.holds(MARK) and self._without_hooks(new) != old:
            disk.write(self._copy, old)
        self.file.replace(old, new)
        return [f"added add-git's hook to {self.name}"]

    def uninstall(self) -> list[str]:
        if not self.file.holds(MARK):
            return []
        old = self.file.read() or ""
        try:
            new = self._as_before(old)
        except Failure as failure:
            return [f"{self.name}: {_left_alone(failure)}; {failure.fix}, then add-git uninstall"]
        if new is None:
            self.file.remove()
        elif new != old:
            self.file.replace(old, new)
        remove_setup_file(self._copy)
        if new == old:
            return []
        return [f"removed add-git's hook from {self.name}"]

    def _as_before(self, text: str) -> str | None:
        copy = disk.read(self._copy)
        if copy is not None and self._with_hooks(copy) == text:
            return copy
        return self._without_hooks(text)

    def _with_hooks(self, text: str | None) -> str:
        if text is None:
            text = _NEW_FILE
        if "hooks" not in self._settings(text):
            return json_edits.appended(text, [], {event: [group] for event, group in self._groups.items()}, "hooks")
        hooks = self._settings(text)["hooks"]
        for event, group in self._groups.items():
            if event not in hooks:
                text = json_edits.appended(text, ["hooks"], [group], event)
            elif not any(_our_handlers(hooks, event)):
                text = json_edits.appended(text, ["hooks", event], group)
        return text

    def _without_hooks(self, text: str) -> str | None:
        """None if nothing else was in the file."""
        for event in self._groups:
            while route := next(_our_handlers(self._settings(text).get("hooks", {}), event), None):
                text = json_edits.without(text, _widened(self._settings(text), route))
                if not self._settings(text):
                    return None
        return text

    def _settings(self, text: str) -> dict[str, Any]:
        settings = jsontext.read(text)
        if not isinstance(settings, dict):
            raise Failure("it is not a JSON object", "correct it")
        hooks = settings.get("hooks", {})
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in self._groups):
            raise Failure("`hooks` is not an object of lists", "correct it")
        return settings


def _left_alone(failure: Failure) -> str:
    if failure.line:
        return f"line {failure.line}: {failure.message}, so it was left alone"
    return f"{failure.message}, so it was left alone"


def _our_handlers(hooks: dict[str, Any], event: str) -> Iterator[Route]:
    for group_index, group in enumerate(hooks.get(event, [])):
        if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
            continue
        for index, handler in enumerate(group["hooks"]):
            if isinstance(handler, dict) and handler.get("command") == COMMAND:
                yield ["hooks", event, group_index, "hooks", index]


def _widened(settings: dict[str, Any], route: Route) -> Route:
    """The handler's route, or that of the group, the event or `hooks` if the handler is all that it holds."""
    _, event, group_index, _, _ = route
    hooks = settings["hooks"]
    if len(hooks[event][group_index]["hooks"]) > 1:
        return route
    if len(hooks[event]) > 1:
        return route[:3]
    if len(hooks) > 1:
        return route[:2]
    return route[:1]
