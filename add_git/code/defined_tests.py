"""The functions and the titled tests that files define, found by their text alone, in any common language."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from add_git.bundle import titles
from add_git.git.snapshot import SUBMODULE, Snapshot
from add_git.text import decode

_FUNCTION = r"\b(?:def|func|fn|fun|void|function)\s+(?P<function>\w+)\s*\("
_TITLED = r"""(?<![\w.])[xf]?(?:it|test)(?:\.\w+)*\(\s*(?P<quote>['"`])(?P<title>(?:\\.|[^\\\n])*?)(?P=quote)"""
_DEFINITION = re.compile(f"{_FUNCTION}|{_TITLED}")
_ESCAPE = re.compile(r"\\(.)")


class DefinedTest(NamedTuple):
    path: str
    name: str
    """In its canonical spelling, without the class or the group that holds it."""
    body: str
    """Without its layout."""


def defined_tests(snapshot: Snapshot, paths: Sequence[str]) -> list[DefinedTest]:
    """A path that the snapshot lacks defines none."""
    files = [path for path in paths if (entry := snapshot.entry(path)) and entry.mode != SUBMODULE]
    found: list[DefinedTest] = []
    for path, source in zip(files, snapshot.read_all(files), strict=True):
        found += _tests_in(path, decode(source))
    return found


def _tests_in(path: str, source: str) -> Iterator[DefinedTest]:
    lines = source.split("\n")
    index = 0
    offset = 0
    for definition in _DEFINITION.finditer(source):
        index += source.count("\n", offset, definition.start())
        offset = definition.start()
        name = definition["function"] or _ESCAPE.sub(r"\1", definition["title"])
        rest_of_line = lines[index].partition(definition[0])[2]
        body = " ".join([rest_of_line, *_indented_below(lines, index)])
        yield DefinedTest(path, titles.canonical(name), "".join(body.split()))


def _indented_below(lines: list[str], start: int) -> Iterator[str]:
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if line.strip() and _indent(line) <= _indent(lines[start]):
            return
        yield line


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
