"""Which faults a change has, in which order they are tried, and what its files look like with them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from add_git.base.text import capped, decode, encode
from add_git.git.checkout_files import File, checked_out
from add_git.git.snapshot import Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.source.faults import Fault, can_have_faults, faults_of
from add_git.source.file_kinds import is_beside_the_product, is_source_file
from add_git.source.finder import FoundTest, TestFinder, test_side

NOTICED, UNNOTICED, UNVIABLE, UNTRIED = "noticed", "unnoticed", "unviable", "untried"
FAULT_UNNOTICED, CODE_UNTESTED = "fault_unnoticed", "code_untested"

# No language in which faults are made can load a file that holds only this.
_UNLOADABLE = ")(\n"
_MOST_JOBS = 4
# A comment in the first ten lines.
_GENERATED = re.compile(rb"(?:.*\n){0,9}?(?:\xef\xbb\xbf)?[ \t]*(?:#|//|/?\*).*(?:DO NOT EDIT|@generated)")


class Bounds(NamedTuple):
    max_faults: int | None = None
    max_seconds: float | None = None
    shard: int = 1
    shards: int = 1
    jobs: int = 1


def default_jobs() -> int:
    """Each copy costs a build, and many runners use several cores themselves."""
    return min(os.cpu_count() or 1, _MOST_JOBS)


class Outcome(NamedTuple):
    name: str
    by: str | None = None
    """The test that noticed."""


class FaultReport(NamedTuple):
    outcomes: dict[Fault, Outcome]
    unloaded: set[str]
    """The changed files that no test loads."""
    lines_without_fault: int
    files_without_fault: int
    """Those that cannot be parsed, or are in a language that has no faults."""
    exempt: list[str]
    """The places where the change says `add-git: no fault`."""
    notes: list[str]
    why_untried: str
    left_to_others: int = 0
    """The faults of other shards and other CI jobs."""
    is_by_exit_code: bool = False
    """The command reports no tests, so a compiler or a linter may be what noticed."""

    def those(self, outcome: str) -> list[Fault]:
        return [fault for fault, each in self.outcomes.items() if each.name == outcome]


def files_of_tried_faults(outcomes: dict[Fault, Outcome]) -> set[str]:
    return {fault.path for fault, outcome in outcomes.items() if outcome.name != UNTRIED}


class ChangedLines:
    """The faults that a change's code can be given."""

    def __init__(self, base: Snapshot, tip: WorkingTree, changed: Collection[str]) -> None:
        self.base = base
        self.tip = tip
        present = {path for path in changed if tip.entry(path)}
        self.tests = test_side(tip, present)
        self.files: dict[str, File] = {}
        self.faults: list[Fault] = []
        self.code_lines: set[tuple[str, int]] = set()
        self.syntax: dict[str, Mapping[int, str]] = {}
        self.exempt: list[str] = []
        self.notes: list[str] = []
        code = sorted(filter(is_source_file, present - self.tests))
        beside = list(filter(is_beside_the_product, code))
        if beside:
            self.notes.append(f"build scripts, build output and examples get no fault: {', '.join(capped(beside))}")
        code = [path for path in code if path not in beside]
        generated = _generated_files(base, tip, code, changed)
        if generated:
            self.notes.append(f"generated files get no fault: {', '.join(capped(sorted(generated)))}")
        code = [path for path in code if path not in generated]
        moved = _moved_files(base, tip, changed)
        others = [path for path in code if not can_have_faults(path)]
        self._files_without_fault = len(others)
        for path in filter(can_have_faults, code):
            self._add(path, moved.get(path) or path)
        if others:
            self.notes.append(f"no fault can be made in the language of {', '.join(capped(others))}")

    def _add(self, path: str, path_in_base: str) -> None:
        file = checked_out(self.tip, path)
        if file is None:
            return
        found = faults_of(path, self.base.read(path_in_base), encode(file.text))
        if found.problem:
            self.notes.append(f"{path} got no fault, since it {found.problem}")
            self._files_without_fault += 1
        self.files[path] = file
        self.syntax[path] = found.syntax
        self.faults += sorted([*found.emptied, *found.in_lines], key=lambda fault: fault.line)
        self.code_lines.update((path, line) for line in found.code_lines)
        self.exempt += [f"{path}:{line}" for line in sorted(found.exempt_lines)]

    def written_tests(self, finder: TestFinder) -> Iterator[FoundTest]:
        """Those that are new or edited."""
        for path in sorted([*self.tests, *self.files]):
            source = finder.source(path)
            if source:
                earlier = self.base.read(path) or b""
                written = [test for test in source.tests if source.data[test.start : test.end] not in earlier]
                yield from (FoundTest(path, test) for test in written)

    def report(self, outcomes: dict[Fault, Outcome], unloaded: set[str], why_untried: str) -> FaultReport:
        lines = len(self.code_lines - {(fault.path, fault.line) for fault in self.faults})
        return FaultReport(outcomes, unloaded, lines, self._files_without_fault, self.exempt, self.notes, why_untried)

    def untried(self, why: str) -> FaultReport:
        return self.report(dict.fromkeys(self.faults, Outcome(UNTRIED)), set(), why)


def _generated_files(base: Snapshot, tip: WorkingTree, paths: Sequence[str], changed: Collection[str]) -> set[str]:
    """By a comment or by `linguist-generated`. A change cannot spare a file of the base by marking it."""
    generated = set()
    for path in paths:
        versions = [version for version in (tip, base) if version.entry(path)]
        if all(_GENERATED.match(version.read(path) or b"") for version in versions):
            generated.add(path)
    changes_attributes = any(path.rpartition("/")[2] == ".gitattributes" for path in changed)
    if paths and not changes_attributes:
        words = tip.repo.git.records("check-attr", "-z", "--stdin", "linguist-generated", stdin="\0".join(paths))
        generated.update(path for path, value in zip(words[::3], words[2::3], strict=True) if value in ("set", "true"))
    return generated


def _moved_files(base: Snapshot, tip: Snapshot, changed: Collection[str]) -> dict[str, str]:
    """For a new file, the deleted one that had its bytes or else its name. To move code does not change it."""
    deleted = sorted(path for path in changed if not tip.entry(path))
    by_blob = {base.blob(path): path for path in deleted}
    by_name = {path.rpartition("/")[2]: path for path in deleted}
    new = [path for path in changed if not base.entry(path)]
    return {path: by_blob.get(tip.blob(path)) or by_name.get(path.rpartition("/")[2], path) for path in new}


def most_telling_first(faults: list[Fault]) -> list[Fault]:
    """A wrong value for each function comes first, since most other faults crash, which even a weak test notices."""
    wrong_values = {fault.function_place: fault for fault in faults if fault.is_wrong_value and fault.function}
    others = [fault for fault in faults if fault != wrong_values.get(fault.function_place)]
    return [*_spread(list(wrong_values.values())), *_spread(others)]


def _spread(faults: list[Fault]) -> list[Fault]:
    """In an order of which every beginning is spread evenly over the change: the first, the middle, the quarters."""
    digits = len(faults).bit_length()
    order = sorted(range(len(faults)), key=lambda number: f"{number:0{digits}b}"[::-1])
    return [faults[number] for number in order]


def with_faults(files: Mapping[str, File], faults: Iterable[Fault]) -> dict[str, File | None]:
    """Those of the files that get one. A fault that lies within another is left out."""
    outermost: dict[str, list[Fault]] = {}
    for fault in sorted(faults, key=lambda each: (each.start, -each.end)):
        earlier = outermost.setdefault(fault.path, [])
        if not earlier or fault.start >= earlier[-1].end:
            earlier.append(fault)
    broken: dict[str, File | None] = {}
    for path, in_file in outermost.items():
        data = encode(files[path].text)
        for fault in reversed(in_file):
            data = fault.applied(data)
        broken[path] = files[path]._replace(text=decode(data))
    return broken


def unloadable(files: Mapping[str, File], paths: Iterable[str]) -> dict[str, File | None]:
    """A test that passes with these never loads them."""
    return {path: files[path]._replace(text=_UNLOADABLE) for path in paths}
