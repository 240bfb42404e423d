"""The titles of the tests in JavaScript and TypeScript files. A title that is computed is not found."""

import re
from typing import NamedTuple

from add_git.bundle import titles
from add_git.git.snapshot import SUBMODULE, Snapshot
from add_git.text import decode

_TEST_FILE = re.compile(r"(?:[./_-](?:test|spec)|/(?:__tests__|tests?)/.*)\.[cm]?[jt]sx?$")
_TEST_CALL = re.compile(
    r"""(?<![\w.])[xf]?(?:it|test)(?P<modifiers>(?:\.\w+)*)\(\s*
    (?P<quote>['"`])(?P<title>(?:\\.|(?!(?P=quote))[^\\\n])*)(?P=quote)\s*[,)]""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(.)")


class SourceTitles(NamedTuple):
    """Each title is in its canonical spelling."""

    every: frozenset[str] = frozenset()
    todo: frozenset[str] = frozenset()


def find(snapshot: Snapshot) -> SourceTitles:
    files = snapshot.files("")
    paths = [path for path, entry in files.items() if entry.mode != SUBMODULE and _TEST_FILE.search(f"/{path}")]
    every = set()
    todo = set()
    for source in snapshot.read_all(paths):
        for call in _TEST_CALL.finditer(decode(source)):
            title = titles.canonical(_ESCAPE.sub(r"\1", call["title"]))
            every.add(title)
            if call["modifiers"].endswith(".todo"):
                todo.add(title)
    return SourceTitles(frozenset(every), frozenset(todo))
