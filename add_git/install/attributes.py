"""The attribute lines that send a bundle's files to the merge driver.

A rebase reads the attributes of its new base, which may predate add-git. So they stand twice:
tracked in the bundle, for the team, and in `info/attributes`, which holds for every commit.
"""

import json
import os
import posixpath
import re
from collections.abc import Mapping

from add_git import disk
from add_git.bundle import layout
from add_git.git.repository import Repository
from add_git.install import shipped
from add_git.install.registration import SETUP_FOLDER, remove_setup_file
from add_git.install.wiring import Fault
from add_git.text import BOM, with_more_lines

_BLOCK = re.compile(r"\n?^# add-git: begin\r?\n.*?^# add-git: end\r?\n?", re.M | re.S)


def bundle_lines() -> list[str]:
    return shipped.text("merge_drivers", "attributes").splitlines()


class LocalAttributes:
    name = "info/attributes"

    def __init__(self, repo: Repository, folders: Mapping[str, list[str]]) -> None:
        self.path = os.path.join(repo.common_dir, "info", "attributes")
        lines = []
        for folder, pattern, *settings in ([folder, *line.split()] for folder, own in folders.items() for line in own):
            rooted = "/" + posixpath.join(re.sub(r"[][*?]", "?", folder), pattern.lstrip("/"))
            # The quoted form lets a bundle's path hold spaces.
            lines.append(" ".join([json.dumps(rooted, ensure_ascii=False) if " " in rooted else rooted, *settings]))
        self.block = "\n".join(["# add-git: begin", *lines, "# add-git: end", ""])

    def fault(self) -> Fault | None:
        return None if self.block in (disk.read(self.path) or "") else Fault("it does not name the merge driver")

    def install(self) -> list[str]:
        if not self.fault():
            return []
        rest = _BLOCK.sub("", disk.read(self.path) or "")
        disk.write(self.path, f"{rest}\n{self.block}" if rest else self.block)
        return [f"named the merge driver in {self.name}"]

    def uninstall(self) -> list[str]:
        rest, found = _BLOCK.subn("", disk.read(self.path) or "")
        if found and rest:
            disk.write(self.path, rest)
        elif found:
            disk.remove(self.path)
        return [f"took the merge driver out of {self.name}"] if found else []


class TrackedAttributes:
    def __init__(self, repo: Repository, folder: str, lines: list[str]) -> None:
        self.name = posixpath.join(folder, layout.ATTRIBUTES)
        self.lines = [line.split() for line in lines]
        names = "|".join(re.escape(line[0].lstrip("/")) for line in self.lines if line[1] == "merge=add-git")
        self.inert = re.compile(rf"^([ \t{BOM}]*/?(?:{names})\s[^\n]*?)\bmerge=(?:ours|union)\b", re.M)
        self.path = repo.path(self.name)
        self.undo_file = os.path.join(repo.common_dir, SETUP_FOLDER, "undo.json")

    def _wanted(self, text: str) -> str:
        text = self.inert.sub(r"\1merge=add-git", text)
        present = [line.split() for line in text.removeprefix(BOM).splitlines()]
        missing = [
            line for line in self.lines if not any(words[:1] == line[:1] and line[1] in words for words in present)
        ]
        return with_more_lines(text, [" ".join(line) for line in missing])

    def fault(self) -> Fault | None:
        text = disk.read(self.path) or ""
        if self.inert.search(text):
            return Fault("it has `merge=ours`, which does nothing or, once configured, drops the other side")
        return None if text == self._wanted(text) else Fault("it does not name the merge driver")

    def _undo(self) -> dict[str, list[str | None]]:
        """For each file that this clone changed: its text before and after."""
        return dict(json.loads(disk.read(self.undo_file) or "{}"))

    def install(self) -> list[str]:
        before = disk.read(self.path)
        after = self._wanted(before or "")
        if after == before:
            return []
        disk.write_all({self.undo_file: json.dumps(self._undo() | {self.name: [before, after]}), self.path: after})
        return [
            f"named the merge driver in {self.name}"
            + (", in place of merge=ours" if self.inert.search(before or "") else "")
        ]

    def uninstall(self) -> list[str]:
        undo = self._undo()
        if self.name not in undo:
            return []
        before, after = undo.pop(self.name)
        untouched = disk.read(self.path) == after
        if untouched and before is None:
            disk.remove(self.path)
        elif untouched and before is not None:
            disk.write(self.path, before)
        if undo:
            disk.write(self.undo_file, json.dumps(undo))
        else:
            remove_setup_file(self.undo_file)
        return [f"restored {self.name}" if untouched else f"left {self.name}, which has changed since the install"]
