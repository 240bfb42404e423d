"""The attribute lines that send a bundle's files to the merge driver.

A rebase reads the attributes of its new base, which may predate add-git. So they are written twice:
tracked in the bundle, for the team, and in `info/attributes`, which holds for every commit.
"""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from add_git.base import disk
from add_git.base.finding import Finding
from add_git.base.text import BOM, keep_ends, with_more_lines
from add_git.bundle import layout
from add_git.git.repository import Repository
from add_git.wiring import pieces
from add_git.wiring.pieces import SETUP_FOLDER, Piece, not_wired, remove_setup_file

_OUR_BLOCK = re.compile(r"(?P<gap>\n?)^# add-git: begin\r?\n(?P<lines>.*?)^# add-git: end\r?\n?", re.M | re.S)
_OUR_LINE = re.compile(r'"?/.* merge=(?:add-git(?: linguist-generated=true)?|binary(?: -text)?)\s*')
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
    return pieces.shipped_text("merge_drivers", "attributes").splitlines()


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
        if os.path.islink(self.path):
            return _is_link(self, self.path)
        return not_wired(self, "it does not name the merge driver")

    def install(self) -> list[str]:
        disk.sweep(self.path)
        text = self._read()
        if self.block in text or os.path.islink(self.path):
            return []
        # The last line that matches a path wins, so a block keeps its place.
        if _OUR_BLOCK.search(text):
            text = _OUR_BLOCK.sub(lambda old: old["gap"] + self.block + _added_lines(old), text, count=1)
        elif text:
            text = f"{text}\n{self.block}"
        else:
            text = self.block
        disk.write(self.path, text)
        return [f"named the merge driver in {self.name}"]

    def uninstall(self) -> list[str]:
        disk.sweep(self.path)
        other_lines, blocks_removed = _OUR_BLOCK.subn(_without_block, self._read())
        if not blocks_removed or os.path.islink(self.path):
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

    def __init__(self, repo: Repository, folder: str, lines: list[str], *, optional: bool = False) -> None:
        self.optional = optional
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
        if self.optional or text == self._with_our_rules(text):
            return None
        if os.path.islink(self.path):
            return _is_link(self, self.path)
        if self.other_driver.search(text):
            return not_wired(self, "it has `merge=ours`, which does nothing or, once configured, drops the other side")
        return not_wired(self, "it does not name the merge driver")

    def install(self) -> list[str]:
        self._sweep()
        before = disk.read(self.path)
        after = self._with_our_rules(before or "")
        if after == before or os.path.islink(self.path):
            return []
        edits = self._read_edits()
        edits[self.name] = _Edit(before, after)
        disk.write_all({self.undo_file: json.dumps(edits), self.path: after})
        if self.other_driver.search(before or ""):
            return [f"named the merge driver in {self.name}, in place of merge=ours"]
        return [f"named the merge driver in {self.name}"]

    def uninstall(self) -> list[str]:
        self._sweep()
        edits = self._read_edits()
        if self.name not in edits:
            return []
        change = self._undo(edits.pop(self.name))
        if edits:
            disk.write(self.undo_file, json.dumps(edits))
        else:
            remove_setup_file(self.undo_file)
        return [change]

    def _sweep(self) -> None:
        disk.sweep(self.path)
        disk.sweep(self.undo_file)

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
        try:
            stored = json.loads(disk.read(self.undo_file) or "{}")
            return {name: _Edit(*texts) for name, texts in stored.items()}
        except (ValueError, TypeError, AttributeError):
            # Without a record nothing is undone, and so nothing is lost.
            return {}

    def _undo(self, edit: _Edit) -> str:
        if disk.read(self.path) != edit.after or os.path.islink(self.path):
            return f"left {self.name}, which has changed since the install"
        if edit.before is None:
            disk.remove(self.path)
        else:
            disk.write(self.path, edit.before)
        return f"restored {self.name}"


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


def _added_lines(block: re.Match[str]) -> str:
    """Return the lines that someone has put into our block, or edited there."""
    return "".join(line for line in keep_ends(block["lines"]) if not _OUR_LINE.fullmatch(line))


def _without_block(block: re.Match[str]) -> str:
    """Our gap is the line end of what came before, if any line comes after."""
    added = _added_lines(block)
    is_last = block.end() == len(block.string)
    if is_last and not added:
        return ""
    return block["gap"] + added


def _is_link(piece: Piece, path: str) -> Finding:
    """Writing would replace the link, or change a file that others share."""
    copy = shlex.join(["cp", path, f"{path}.copy"])
    move = shlex.join(["mv", f"{path}.copy", path])
    return not_wired(piece, "it is a link, which add-git does not write", f"{copy} && {move}, then add-git install")
