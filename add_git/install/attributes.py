"""The attribute lines that send a bundle's files to the merge driver.

A rebase reads the attributes of its new base, which may predate add-git. So they are written twice:
tracked in the bundle, for the team, and in `info/attributes`, which holds for every commit.
"""

import json
import os
import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from add_git import disk
from add_git.bundle import layout
from add_git.findings.finding import Finding
from add_git.git.repository import Repository
from add_git.install import shipped
from add_git.install.piece import not_wired
from add_git.install.registration import SETUP_FOLDER, remove_setup_file
from add_git.text import BOM, with_more_lines

_OUR_BLOCK = re.compile(r"\n?^# add-git: begin\r?\n.*?^# add-git: end\r?\n?", re.M | re.S)
_GLOB_CHARACTER = re.compile(r"[][*?]")
_USE_DRIVER = "merge=add-git"


class _Rule(NamedTuple):
    """One line of an attributes file."""

    pattern: str
    attributes: list[str]


class _Edit(NamedTuple):
    """A file's text before and after the install. A file that did not exist has None."""

    before: str | None
    after: str


def bundle_lines() -> list[str]:
    return shipped.text("merge_drivers", "attributes").splitlines()


def _parse(lines: list[str]) -> list[_Rule]:
    rules = []
    for line in lines:
        words = line.split()
        if words:
            rules.append(_Rule(words[0], words[1:]))
    return rules


def _line_from_root(folder: str, rule: _Rule) -> str:
    """Write a folder's rule so that it means the same in `info/attributes`."""
    folder_pattern = _GLOB_CHARACTER.sub("?", folder)
    pattern = "/" + posixpath.join(folder_pattern, rule.pattern.lstrip("/"))
    # The quoted form lets a bundle's path hold spaces.
    if " " in pattern:
        pattern = json.dumps(pattern, ensure_ascii=False)
    return " ".join([pattern, *rule.attributes])


class LocalAttributes:
    """A marked block in the clone's `info/attributes`."""

    name = "info/attributes"

    def __init__(self, repo: Repository, lines_by_folder: Mapping[str, list[str]]) -> None:
        self.path = os.path.join(repo.common_dir, "info", "attributes")
        lines = []
        for folder, own_lines in lines_by_folder.items():
            for rule in _parse(own_lines):
                lines.append(_line_from_root(folder, rule))
        self.block = "\n".join(["# add-git: begin", *lines, "# add-git: end", ""])

    def check(self) -> Finding | None:
        if self.block in self._read():
            return None
        return not_wired(self, "it does not name the merge driver")

    def install(self) -> list[str]:
        if not self.check():
            return []
        other_lines = _OUR_BLOCK.sub("", self._read())
        if other_lines:
            disk.write(self.path, f"{other_lines}\n{self.block}")
        else:
            disk.write(self.path, self.block)
        return [f"named the merge driver in {self.name}"]

    def uninstall(self) -> list[str]:
        other_lines, blocks_removed = _OUR_BLOCK.subn("", self._read())
        if not blocks_removed:
            return []
        if other_lines:
            disk.write(self.path, other_lines)
        else:
            disk.remove(self.path)
        return [f"took the merge driver out of {self.name}"]

    def _read(self) -> str:
        return disk.read(self.path) or ""


class TrackedAttributes:
    """The `.gitattributes` of one bundle or store."""

    def __init__(self, repo: Repository, folder: str, lines: list[str]) -> None:
        self.name = posixpath.join(folder, layout.ATTRIBUTES)
        self.path = repo.path(self.name)
        self.undo_file = os.path.join(repo.common_dir, SETUP_FOLDER, "undo.json")
        self.rules = _parse(lines)
        # This finds `merge=ours` or `merge=union` on a file that our driver should merge.
        patterns = [re.escape(rule.pattern.lstrip("/")) for rule in self.rules if rule.attributes[0] == _USE_DRIVER]
        any_pattern = "|".join(patterns)
        self.other_driver = re.compile(rf"^([ \t{BOM}]*/?(?:{any_pattern})\s[^\n]*?)\bmerge=(?:ours|union)\b", re.M)

    def check(self) -> Finding | None:
        text = disk.read(self.path) or ""
        if self.other_driver.search(text):
            return not_wired(self, "it has `merge=ours`, which does nothing or, once configured, drops the other side")
        if text != self._with_our_rules(text):
            return not_wired(self, "it does not name the merge driver")
        return None

    def install(self) -> list[str]:
        before = disk.read(self.path)
        after = self._with_our_rules(before or "")
        if after == before:
            return []
        edits = self._read_edits()
        edits[self.name] = _Edit(before, after)
        disk.write_all({self.undo_file: json.dumps(edits), self.path: after})
        if self.other_driver.search(before or ""):
            return [f"named the merge driver in {self.name}, in place of merge=ours"]
        return [f"named the merge driver in {self.name}"]

    def uninstall(self) -> list[str]:
        edits = self._read_edits()
        if self.name not in edits:
            return []
        change = self._undo(edits.pop(self.name))
        if edits:
            disk.write(self.undo_file, json.dumps(edits))
        else:
            remove_setup_file(self.undo_file)
        return [change]

    def _with_our_rules(self, text: str) -> str:
        text = self.other_driver.sub(rf"\1{_USE_DRIVER}", text)
        present = _parse(text.removeprefix(BOM).splitlines())
        missing = []
        for rule in self.rules:
            main_attribute = rule.attributes[0]
            if not any(other.pattern == rule.pattern and main_attribute in other.attributes for other in present):
                missing.append(" ".join([rule.pattern, *rule.attributes]))
        return with_more_lines(text, missing)

    def _read_edits(self) -> dict[str, _Edit]:
        """Return the edits that install made in this clone, by the file's name."""
        stored = json.loads(disk.read(self.undo_file) or "{}")
        return {name: _Edit(*texts) for name, texts in stored.items()}

    def _undo(self, edit: _Edit) -> str:
        if disk.read(self.path) != edit.after:
            return f"left {self.name}, which has changed since the install"
        if edit.before is None:
            disk.remove(self.path)
        else:
            disk.write(self.path, edit.before)
        return f"restored {self.name}"
