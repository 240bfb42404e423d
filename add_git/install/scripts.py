"""One hook script in the folder where git looks for it, in front of any that was there."""

import os
from pathlib import Path

from add_git import disk
from add_git.findings.finding import Finding
from add_git.install import shipped
from add_git.install.hook_managers import Manager, find_manager, framework_runs, is_framework_script
from add_git.install.hooks_folder import SHARED_SCRIPT, HooksFolder, is_our_script, read_file
from add_git.install.piece import not_wired


class Hook:
    def __init__(self, folder: HooksFolder, hook: str) -> None:
        self.folder = folder
        self.repo = folder.repo
        self.hook = hook
        self.name = f"{hook} hook"

    def check(self) -> Finding | None:
        manager = find_manager(self.repo, self.folder.path)
        if manager:
            return self._check_manager(manager)

        script = self._script_path()
        if not is_our_script(script):
            if framework_runs(self.repo, self.folder.path, self.hook):
                return None
            return not_wired(self, "it is not installed")
        for path, text in self._shipped_files(script).items():
            if read_file(path) != text:
                return not_wired(self, "it is not the script that this version ships")
        if not os.access(script, os.X_OK):
            return not_wired(self, "it is not executable")
        return None

    def install(self) -> list[str]:
        if find_manager(self.repo, self.folder.path) or not self.check():
            return []
        changes = []
        script = self._script_path()
        if os.path.lexists(script) and not is_our_script(script):
            self.folder.move_aside(script, self.hook)
            destination = self.folder.display_path(self.folder.earlier_hooks)
            changes.append(f"moved your {self.name} to {destination}/; it still runs, first")
        files = {str(path): text for path, text in self._shipped_files(script).items()}
        disk.write_all(files, executable=True)
        changes.append(f"wrote {self.folder.display_path(script)}")
        return changes

    def uninstall(self) -> list[str]:
        changes = []
        earlier_hook = self.folder.earlier_hooks / self.hook
        # A hook manager that was installed later may have renamed our script.
        for suffix in ("", ".legacy", ".old"):
            script = self.folder.path / f"{self.hook}{suffix}"
            if not is_our_script(script):
                continue
            script.unlink()
            changes.append(f"removed {self.folder.display_path(script)}")
            if os.path.lexists(earlier_hook):
                earlier_hook.rename(script)
                changes.append(f"put your {self.name} back")
        if changes:
            self.folder.remove_shared_files()
        return changes

    def _check_manager(self, manager: Manager) -> Finding | None:
        if manager.runs(self.hook):
            return None
        folder = self.folder.display_path(self.folder.path)
        file = self.folder.display_path(manager.files_for(self.hook)[0])
        message = f"add-git does not write into {folder}: {manager.reason}"
        return not_wired(self, message, f"add this line to {file}: {manager.line_for(self.hook)}")

    def _script_path(self) -> Path:
        path = self.folder.path / self.hook
        # pre-commit and prek run a hook named NAME.legacy before their own, and fail if anything wraps them.
        if is_framework_script(path):
            return path.with_name(f"{self.hook}.legacy")
        return path

    def _shipped_files(self, script: Path) -> dict[Path, str]:
        return {
            self.folder.path / SHARED_SCRIPT: shipped.text("hooks", SHARED_SCRIPT),
            script: shipped.text("hooks", self.hook),
        }
