"""The ways to break the code that a task changed: emptying its functions, and putting its files back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from add_git.base.text import decode, encode
from add_git.git.checkout_files import File, checked_out
from add_git.git.snapshot import Snapshot
from add_git.source import languages
from add_git.source.file_kinds import is_source_file
from add_git.source.reader import Function, Source

T = TypeVar("T")

_WORD = re.compile(r"[\w$]+")


class ChangedFunction(NamedTuple):
    path: str
    file: File
    function: Function

    @property
    def name(self) -> str:
        return ".".join([*self.function.parents, self.function.name or f"the function at line {self.function.line}"])


class Sabotage(NamedTuple):
    description: str
    files: dict[str, File | None]
    functions: Sequence[ChangedFunction] = ()


class ChangedCode:
    """What some files have that they lacked in an earlier commit."""

    def __init__(
        self, earlier: Snapshot, tip: Snapshot, paths: Sequence[str], changed_source: Mapping[str, str]
    ) -> None:
        """`changed_source` has the text of every source file that has changed since, the tests too."""
        self._changed_source = changed_source
        self.has_source = any(map(is_source_file, paths))
        self.functions: list[ChangedFunction] = []
        self.earlier_versions: dict[str, File | None] = {}
        """The files that can be put back without taking away a name that another file uses."""
        self.without_reader: list[str] = []
        for path in paths:
            now = checked_out(tip, path)
            if now:
                self._add(path, checked_out(earlier, path), now)

    def _add(self, path: str, then: File | None, now: File) -> None:
        source = languages.read(path, encode(now.text))
        if source is None or source.problem:
            self.earlier_versions[path] = then
            if is_source_file(path):
                self.without_reader.append(path)
            return
        old = then and languages.read(path, encode(then.text))
        self.functions += [ChangedFunction(path, now, function) for function in _changed_functions(old, source)]
        if old and not old.problem and not self._is_any_used(_new_names(old, source), path):
            self.earlier_versions[path] = then

    def _is_any_used(self, names: set[str], own_path: str) -> bool:
        """A test that fails because a name is gone shows only that the name is used."""
        if not names:
            return False
        others = [text for path, text in self._changed_source.items() if path != own_path]
        return any(names & words_in(text) for text in others)


def _changed_functions(old: Source | None, new: Source) -> list[Function]:
    unchanged = set()
    if old:
        unchanged = set(map(_identity, old.functions))
    return [each for each in new.functions if not each.is_empty and _identity(each) not in unchanged]


def _identity(function: Function) -> tuple[str, ...]:
    return (*function.parents, function.name, function.digest)


def _new_names(old: Source, new: Source) -> set[str]:
    return {qualified[-1] for qualified in new.defined_names - old.defined_names}


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text))


def emptying(functions: Sequence[ChangedFunction]) -> Sabotage:
    by_file = defaultdict(list)
    for each in functions:
        by_file[each.path, each.file].append(each.function)
    files: dict[str, File | None] = {}
    for (path, file), own in by_file.items():
        files[path] = file._replace(text=decode(_emptied(encode(file.text), own)))
    first = functions[0]
    description = f"emptying {first.name} in {first.path}"
    if len(functions) > 1:
        description += f" and {len(functions) - 1} more"
    return Sabotage(description, files, functions)


def _emptied(data: bytes, functions: Sequence[Function]) -> bytes:
    outermost: list[Function] = []
    for function in sorted(functions, key=lambda each: (each.start, -each.end)):
        if not outermost or function.start >= outermost[-1].end:
            outermost.append(function)
    for function in reversed(outermost):
        data = function.emptied(data)
    return data


def _putting_back(files: dict[str, File | None]) -> Sabotage:
    first, *more = files
    description = f"putting back {first}"
    if files[first] is None:
        description = f"taking away {first}"
    if more:
        description += f" and {len(more)} more"
    return Sabotage(description, files)


def planned(code: ChangedCode, max_runs: int) -> list[Sabotage]:
    """At most `max_runs`, of which the files may take a quarter, or all that the functions leave."""
    file_runs = min(len(code.earlier_versions), max(max_runs // 4, max_runs - len(code.functions), 1))
    if code.functions:
        file_runs = min(file_runs, max_runs - 1)
    sabotages = [emptying(group) for group in _groups(code.functions, max_runs - file_runs)]
    with_functions = {each.path for each in code.functions}
    files = sorted(code.earlier_versions, key=lambda path: path not in with_functions)
    for group in _groups(files, file_runs):
        sabotages.append(_putting_back({path: code.earlier_versions[path] for path in group}))
    return sabotages


def combined(sabotages: Iterable[Sabotage], names: set[str]) -> list[Sabotage]:
    """One that empties all of their functions, and one for all of their files. Those with `names` stay apart."""
    apart = []
    functions: list[ChangedFunction] = []
    files: dict[str, File | None] = {}
    for sabotage in sabotages:
        if any(each.function.name in names for each in sabotage.functions):
            apart.append(sabotage)
        elif sabotage.functions:
            functions += sabotage.functions
        else:
            files |= sabotage.files
    if functions:
        apart.append(emptying(functions))
    if files:
        apart.append(_putting_back(files))
    return apart


def halves(sabotage: Sabotage) -> list[Sabotage]:
    """Two that each empty half of its functions, or none if it has too few to divide."""
    functions = sabotage.functions
    if len(functions) < 2:
        return []
    middle = len(functions) // 2
    return [emptying(functions[:middle]), emptying(functions[middle:])]


def parses(sabotage: Sabotage) -> bool:
    for path in {each.path for each in sabotage.functions}:
        file = sabotage.files[path]
        source = file and languages.read(path, encode(file.text))
        if source and source.problem:
            return False
    return True


def _groups(items: Sequence[T], most: int) -> list[Sequence[T]]:
    number = min(len(items), most)
    return [items[len(items) * index // number : len(items) * (index + 1) // number] for index in range(number)]
