"""The ways to break the code that a task changed: putting faults into it, and putting its files back."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from add_git.base.text import decode, encode
from add_git.git.checkout_files import File, checked_out
from add_git.git.snapshot import Snapshot
from add_git.prove.faults import with_faults
from add_git.prove.proving import with_tests_of
from add_git.source import languages
from add_git.source.faults import EMPTIED, Fault, faults_of
from add_git.source.file_kinds import is_source_file
from add_git.source.reader import Source

_WORD = re.compile(r"[\w$]+")


class Sabotage(NamedTuple):
    description: str
    files: dict[str, File | None]
    faults: Sequence[Fault] = ()


class ChangedCode:
    """What some files have that they lacked in an earlier commit."""

    def __init__(
        self, earlier: Snapshot, tip: Snapshot, paths: Sequence[str], changed_source: Mapping[str, str]
    ) -> None:
        """`changed_source` has the text of every source file that has changed since, the tests too."""
        self._changed_source = changed_source
        self.has_source = any(map(is_source_file, paths))
        self.files: dict[str, File] = {}
        self.emptied: list[Fault] = []
        """One for each changed function."""
        self.in_lines: list[Fault] = []
        self.earlier_versions: dict[str, File | None] = {}
        """The files that can be put back without taking away a name that another file uses."""
        self.without_reader: list[str] = []
        for path in paths:
            now = checked_out(tip, path)
            if now:
                self._add(path, checked_out(earlier, path), now)

    def _add(self, path: str, then: File | None, now: File) -> None:
        self.files[path] = now
        source = languages.read(path, encode(now.text))
        if source is None or source.problem:
            self.earlier_versions[path] = with_tests_of(path, then, now)
            if is_source_file(path):
                self.without_reader.append(path)
            return
        old = then and languages.read(path, encode(then.text))
        faults = faults_of(path, old.data if old else None, source.data)
        self.emptied += faults.emptied
        self.in_lines += faults.in_lines
        if old and not old.problem and not self._is_any_used(_new_names(old, source), path):
            self.earlier_versions[path] = with_tests_of(path, then, now)

    def _is_any_used(self, names: set[str], own_path: str) -> bool:
        """A test that fails because a name is gone shows only that the name is used."""
        if not names:
            return False
        others = [text for path, text in self._changed_source.items() if path != own_path]
        return any(names & words_in(text) for text in others)

    def one_by_one(self, first: Collection[str]) -> list[Sabotage]:
        """Emptying each function, beginning with those of these names, and then putting back each file."""
        emptied = sorted(self.emptied, key=lambda fault: not fault.is_in_any(first))
        with_functions = {fault.path for fault in emptied}
        paths = sorted(self.earlier_versions, key=lambda path: path not in with_functions)
        put_back = [_putting_back({path: self.earlier_versions[path]}) for path in paths]
        return [*(self.sabotage_with([fault]) for fault in emptied), *put_back]

    def combined(self, sabotages: Iterable[Sabotage], names: Collection[str]) -> list[Sabotage]:
        """One that empties all of their functions, and one for all of their files. Those with `names` stay apart."""
        apart = []
        faults: list[Fault] = []
        files: dict[str, File | None] = {}
        for sabotage in sabotages:
            if any(fault.is_in_any(names) for fault in sabotage.faults):
                apart.append(sabotage)
            elif sabotage.faults:
                faults += sabotage.faults
            else:
                files |= sabotage.files
        if faults:
            apart.append(self.sabotage_with(faults))
        if files:
            apart.append(_putting_back(files))
        return apart

    def halves(self, sabotage: Sabotage) -> list[Sabotage]:
        """Two that each have half of its faults, or none if it has too few to divide."""
        faults = sabotage.faults
        if len(faults) < 2:
            return []
        middle = len(faults) // 2
        return [self.sabotage_with(faults[:middle]), self.sabotage_with(faults[middle:])]

    def sabotage_with(self, faults: Sequence[Fault]) -> Sabotage:
        first = faults[0]
        on_one_line = " ".join(first.after.split())
        description = f"`{on_one_line}` at {first.path}:{first.line}"
        if first.kind == EMPTIED:
            description = f"emptying {first.function} in {first.path}"
        if len(faults) > 1:
            description += f" and {len(faults) - 1} more"
        return Sabotage(description, with_faults(self.files, faults), faults)


def parses(sabotage: Sabotage) -> bool:
    for path in {fault.path for fault in sabotage.faults}:
        file = sabotage.files[path]
        source = file and languages.read(path, encode(file.text))
        if source and source.problem:
            return False
    return True


def code_of(version: Snapshot, path: str) -> str:
    """The text of a file, without its inline tests."""
    source = languages.read_source(version, path)
    if source:
        return decode(source.with_tests_of(None))
    return decode(version.read(path) or b"")


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text))


def _new_names(old: Source, new: Source) -> set[str]:
    return {qualified[-1] for qualified in new.defined_names - old.defined_names}


def _putting_back(files: dict[str, File | None]) -> Sabotage:
    first, *more = files
    description = f"putting back {first}"
    if files[first] is None:
        description = f"taking away {first}"
    if more:
        description += f" and {len(more)} more"
    return Sabotage(description, files)
