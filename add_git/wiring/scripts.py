"""One hook script in the folder where git looks for it, in front of any that was there.

A script of ours that someone has edited is theirs: it is never written, moved or removed.
"""

import os
import shlex
from pathlib import Path

from add_git.base import disk
from add_git.base.finding import Finding
from add_git.wiring import pieces
from add_git.wiring.hook_managers import Manager, find_manager, framework_runs, is_framework_script
from add_git.wiring.pieces import (
    SHARED_SCRIPT,
    HooksFolder,
    is_edited,
    is_our_script,
    not_wired,
    read_file,
    reads_shared,
)

_RECORDER = "record-push"


class Hook:
    def __init__(self, folder: HooksFolder, hook: str) -> None:
        self.folder = folder
        self.repo = folder.repo
        self.hook = hook
        self.name = f"{hook} hook"

    def check(self) -> Finding | None:
        manager = find_manager(self.folder)
        if manager:
            return self._check_manager(manager)

        script = self._script_path()
        if not reads_shared(script) and self._framework_runs():
            return None
        return self._check_shared_script() or self._check_script(script)

    def install(self) -> list[str]:
        if find_manager(self.folder):
            return []
        script = self._script_path()
        disk.sweep(str(script))
        if not self._needs_own_script(script):
            return self.install_recorder()
        if self._check_shared_script():
            return []

        # A script must never be there without the file that it reads.
        changes = self._write(self.folder.path / SHARED_SCRIPT, SHARED_SCRIPT)
        if os.path.lexists(script) and not is_our_script(script):
            self.folder.move_aside(script, self.hook)
            destination = self.folder.display_path(self.folder.earlier_hooks)
            changes.append(f"moved your {self.name} to {destination}/; it still runs, first")
        return changes + self._write(script, self.hook)

    def install_recorder(self) -> list[str]:
        """Have the framework's pre-push keep git's input, unless a script is in the place for that."""
        script = self._script_path()
        if self.hook != "pre-push" or os.path.lexists(script) or not self._framework_runs():
            return []
        if find_manager(self.folder):
            return []
        return self._write(script, _RECORDER)

    def uninstall(self) -> list[str]:
        if self.folder.is_shared():
            return []
        changes = []
        # A hook manager that was installed later may have renamed our script.
        for suffix in ("", ".legacy", ".old"):
            script = self.folder.path / f"{self.hook}{suffix}"
            disk.sweep(str(script))
            if is_our_script(script):
                changes += self._remove(script)
        changes += self._restore_if_place_is_free()
        self.folder.remove_shared_files()
        return changes

    def _check_manager(self, manager: Manager) -> Finding | None:
        if manager.runs(self.hook):
            return None
        message = f"add-git does not write into {self.folder.display_path(self.folder.path)}: {manager.reason}"
        return not_wired(self, message, manager.advice(self.folder, self.hook))

    def _check_shared_script(self) -> Finding | None:
        shared = self.folder.path / SHARED_SCRIPT
        if is_edited(shared) and 'hook "$hook"' not in read_file(shared):
            return self._edited_away(shared)
        return None

    def _check_script(self, script: Path) -> Finding | None:
        if not reads_shared(script):
            if is_our_script(script) and is_edited(script):
                return self._edited_away(script)
            return not_wired(self, "it is not installed")
        for path in (script, self.folder.path / SHARED_SCRIPT):
            if not is_edited(path) and not pieces.is_as_shipped(read_file(path)):
                return not_wired(self, "it is not the script that this version ships")
        if os.access(script, os.X_OK):
            return None
        if is_edited(script):
            return not_wired(self, "it is not executable", shlex.join(["chmod", "+x", str(script)]))
        return not_wired(self, "it is not executable")

    def _edited_away(self, script: Path) -> Finding:
        message = f"{self.folder.display_path(script)} was edited, and does not run add-git"
        move = shlex.join(["mv", "-i", str(script), f"{script}.edited"])
        return not_wired(self, message, f"{move}, then add-git doctor --fix, then bring your own lines over")

    def _write(self, script: Path, name: str) -> list[str]:
        disk.sweep(str(script))
        text = pieces.shipped_text("hooks", name)
        is_current = read_file(script) == text and os.access(script, os.X_OK)
        if is_current or is_edited(script):
            return []
        disk.write(str(script), text, executable=True)
        return [f"wrote {self.folder.display_path(script)}"]

    def _remove(self, script: Path) -> list[str]:
        shown = self.folder.display_path(script)
        if is_edited(script):
            return [f"left {shown}, which was edited; it runs add-git for as long as it reads {SHARED_SCRIPT}"]
        earlier_hook = self.folder.earlier_hooks / self.hook
        if not os.path.lexists(earlier_hook):
            script.unlink()
            return [f"removed {shown}"]
        earlier_hook.replace(script)
        return [f"removed {shown}", f"put your {self.name} back"]

    def _restore_if_place_is_free(self) -> list[str]:
        """An install that was interrupted may have moved a hook aside, and put none in its place."""
        earlier_hook = self.folder.earlier_hooks / self.hook
        script = self._script_path()
        if not os.path.lexists(earlier_hook):
            return []
        if os.path.lexists(script):
            return [f"your earlier {self.name} is still in {self.folder.display_path(earlier_hook)}"]
        earlier_hook.rename(script)
        return [f"put your {self.name} back"]

    def _needs_own_script(self, script: Path) -> bool:
        if reads_shared(script) or not self._framework_runs():
            return True
        # Only a script in this place sees every pushed ref. Ours can share it with the user's, and the recorder cannot.
        is_taken = os.path.lexists(script) and not is_our_script(script)
        was_taken = os.path.lexists(self.folder.earlier_hooks / self.hook)
        return self.hook == "pre-push" and (is_taken or was_taken)

    def _framework_runs(self) -> bool:
        return framework_runs(self.repo, self.folder.path, self.hook)

    def _script_path(self) -> Path:
        path = self.folder.path / self.hook
        # pre-commit and prek run a hook named NAME.legacy before their own, and fail if anything wraps them.
        if is_framework_script(path):
            return path.with_name(f"{self.hook}.legacy")
        return path
