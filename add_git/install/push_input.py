"""Whether the refs that git gives to pre-push reach add-git.

Git gives none for a push that changes nothing. That looks just like input that was lost on the way, so the way is read.
"""

from enum import Enum, auto

from add_git.git.repository import Repository
from add_git.install.hook_managers import ScriptFolder, find_manager, is_framework_script
from add_git.install.hooks_folder import SHARED_SCRIPT, HooksFolder, read_file
from add_git.install.lefthook import Lefthook

_HOOK = "pre-push"
_LINES_THAT_READ_NOTHING = ("#", "hook=", "set ", "export ")


class Input(Enum):
    ARRIVES = auto()
    MAY_BE_LOST = auto()
    IS_LOST = auto()


def push_input(repo: Repository) -> Input:
    folder = HooksFolder(repo)
    manager = find_manager(folder)
    if isinstance(manager, Lefthook):
        if manager.runs(_HOOK):
            return Input.ARRIVES
        return Input.IS_LOST

    script = folder.path / _HOOK
    if isinstance(manager, ScriptFolder):
        script = manager.scripts / _HOOK
    if is_framework_script(script):
        script = script.with_name(f"{_HOOK}.legacy")
    command = _first_command(read_file(script))
    if SHARED_SCRIPT in command or f"add-git hook {_HOOK}" in command:
        return Input.ARRIVES
    return Input.MAY_BE_LOST


def _first_command(script: str) -> str:
    for line in script.splitlines():
        command = line.strip()
        if command and not command.startswith(_LINES_THAT_READ_NOTHING):
            return command
    return ""
