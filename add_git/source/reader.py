"""What a language's reader finds in one source file. Each fact is worked out when it is first asked for.

Lines count from 1.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from add_git.base.text import decode
from add_git.source import syntax

if TYPE_CHECKING:
    from tree_sitter import Node


_OF_EVERY_MODULE = ("__name__", "__doc__", "__file__", "__package__", "__spec__", "__loader__", "__path__", "__dict__")


_HUGE = "is too large to read"
_MINIFIED = "is minified"
BROKEN = "does not parse"
MAX_BYTES = 2_000_000
_MINIFIED_BYTES = 5_000
_MINIFIED_LINE = 1_000
MAX_LENGTH = 300
_NAME = r"[\w./@~+#-]"
_WHOLE = re.compile(rf"{_NAME}+(?::[\w.]+)?|[\w ./@~+#$&,=()\[\]-]+\.\w{{1,8}}")
_SCRIPT_IN_COMMAND = re.compile(rf"(?<!{_NAME}){_NAME}+\.(?:py|[cm]?[jt]s|sh)\b|(?<=-m )[\w.]+")
_SIGN_OF_PATH = re.compile(r"\.\w|/|-m ")
_FIELD = re.compile(r"\$?\{[^{}]*\}|%s|\*+|<rootDir>")
_WORD = re.compile(r"(?:(import|from|-m) )?([\w./@~+-]+)")
_MAX_TEXT = 200_000
_LETTER = re.compile(r"[^\W\d]")


class Import(NamedTuple):
    module: str
    """As it is written: `..shop.price` or `./price.js`."""
    names: tuple[str, ...]
    """What is taken from the module, as the module spells it. JavaScript's default import is `default`."""
    line: int
    is_type_only: bool = False
    is_conditional: bool = False
    """It may not run, or may be allowed to fail, as under an `if` or a `try`."""
    is_star: bool = False


class Links(NamedTuple):
    """The cheap facts: all that the import graph needs of a file."""

    imports: tuple[Import, ...] = ()
    strings: tuple[str, ...] = ()
    """Those that could be a path or a module's name."""
    problem: str | None = None
    """Why the file may have more imports than these."""
    has_computed_import: bool = False
    """It imports a module whose name is worked out as it runs."""
    has_test_words: bool = False
    """It looks as if it defines a test. This tells a test file from a helper beside it."""


class Names(NamedTuple):
    """What other files can import from a file."""

    defined: frozenset[str] = frozenset()
    conditional: frozenset[str] = frozenset()
    """Defined only under an `if`, a `try` or the like."""
    may_have_more: bool = True
    """As with a star import, `__getattr__`, `export *`, CommonJS, or a file that cannot be read."""

    def lacks(self, name: str) -> bool:
        """Whether importing the name is sure to fail. A Python package also has its submodules, which are files."""
        # Python gives every module names such as `__file__`.
        if self.may_have_more or name in _OF_EVERY_MODULE:
            return False
        return name not in self.defined and name not in self.conditional


class Asserts(IntEnum):
    NOTHING = 0
    CONSTANTS = 1
    WEAK = 2
    """Only that a value is not null, is of a type, is not empty or is no error."""
    SOMETHING = 3


class Test(NamedTuple):
    name: str
    parents: tuple[str, ...]
    """The enclosing classes or `describe` titles, the outermost first."""
    line: int
    start: int
    end: int
    """All of it is the bytes from `start` up to `end`."""
    digest: str
    """Of the body, without the test's name, comments and layout."""
    asserts: Asserts
    """By itself, or through a helper in the same file."""
    outside_calls: frozenset[str] = frozenset()
    """The names that it and those helpers call, and that the file does not define."""
    is_todo: bool = False


class Function(NamedTuple):
    name: str
    """It is empty for a function without a name."""
    parents: tuple[str, ...]
    """The enclosing classes and functions, the outermost first."""
    is_nested: bool = False
    """It lies in another function's body."""


class Source:
    """Each `read_` method has an answer that claims nothing."""

    no_test = b""
    """What may stand in the place of a test."""

    def __init__(self, data: bytes, grammar: syntax.Grammar) -> None:
        self.data = data
        self.grammar = grammar

    @cached_property
    def root(self) -> Node:
        return syntax.parse(self.grammar, self.data)

    @cached_property
    def problem(self) -> str | None:
        """Why the file cannot be read whole. To answer, all of it is parsed."""
        if self._size_problem:
            return self._size_problem
        if self.root.has_error:
            return BROKEN
        return None

    @cached_property
    def links(self) -> Links:
        if self._size_problem:
            return Links(problem=self._size_problem)
        return self.read_links()

    @cached_property
    def names(self) -> Names:
        if self.problem:
            return Names()
        return self.read_names()

    @cached_property
    def tests(self) -> list[Test]:
        """If the file has a `problem`, it may hold more."""
        if self._size_problem:
            return []
        return self.read_tests()

    @cached_property
    def functions(self) -> list[Function]:
        """In the order of the source. A file with a `problem` has none."""
        if self.problem:
            return []
        return self.read_functions()

    def with_only(self, kept: Sequence[Test]) -> bytes:
        """The file without its other tests. A test within a kept one stays, and so does one around it."""
        pieces = []
        position = 0
        for test in sorted(self.tests, key=lambda each: each.start):
            is_needed = any(test.start < each.end and each.start < test.end for each in kept)
            if not is_needed and test.start >= position:
                pieces += [self.data[position : test.start], self.no_test]
                position = test.end
        return b"".join([*pieces, self.data[position:]])

    @cached_property
    def defined_names(self) -> set[tuple[str, ...]]:
        """What other code can name, each with the classes that hold it."""
        names: set[tuple[str, ...]] = {(name,) for name in self.names.defined | self.names.conditional}
        return names | {(*each.parents, each.name) for each in self.functions if each.name and not each.is_nested}

    @cached_property
    def inline_tests(self) -> list[bytes]:
        """The parts that only a build for tests has, in a language that keeps its tests in the file that they test."""
        return []

    def with_tests_of(self, other: Source | None) -> bytes:
        """The file with the inline tests of another version in the place of its own."""
        return self.data

    @staticmethod
    def test_id(path: str, test: Test) -> str:
        """As a check could name it."""
        return f"{path}::{' > '.join([*test.parents, test.name])}"

    def read_links(self) -> Links:
        return Links()

    def read_names(self) -> Names:
        return Names()

    def read_tests(self) -> list[Test]:
        return []

    def read_functions(self) -> list[Function]:
        return []

    def read_bodies(self) -> Iterable[tuple[str, Node]]:
        """The name and the body of each function that a test could call."""
        return []

    def read_assertion(self, node: Node) -> Asserts:
        """What this one node asserts."""
        return Asserts.NOTHING

    def read_call(self, node: Node) -> str | None:
        """If the node is a call, the last part of the name that it calls."""
        return None

    def assertions(self, body: Node | None, calls: Iterable[str] = ()) -> tuple[Asserts, frozenset[str]]:
        """What a body and the called functions of this file assert, and the called names that it does not define."""
        strongest = Asserts.NOTHING
        called = set(calls)
        waiting = [helper for name in called for helper in self._bodies.get(name, [])]
        if body is not None:
            waiting.append(body)
        while waiting:
            for node in syntax.walk(waiting.pop()):
                # Reading an assertion is slow, and none is stronger than this.
                if strongest != Asserts.SOMETHING:
                    strongest = max(strongest, self.read_assertion(node))
                name = self.read_call(node)
                if name and name not in called:
                    called.add(name)
                    waiting += self._bodies.get(name, [])
        return strongest, frozenset(called - self._bodies.keys())

    @cached_property
    def _bodies(self) -> dict[str, list[Node]]:
        bodies: dict[str, list[Node]] = {}
        if not self._size_problem:
            for name, body in self.read_bodies():
                bodies.setdefault(name, []).append(body)
        return bodies

    @cached_property
    def _size_problem(self) -> str | None:
        size = len(self.data)
        if size > MAX_BYTES:
            return _HUGE
        lines = self.data.count(b"\n") + 1
        if size > _MINIFIED_BYTES and size / lines > _MINIFIED_LINE:
            return _MINIFIED
        return None


def possible_names(contents: Iterable[bytes]) -> tuple[str, ...]:
    """The strings that could name another file. Of one such as `f"plugins.{name}"`, the fixed parts are kept."""
    found = set()
    for content in set(contents):
        if len(content) <= MAX_LENGTH:
            found.update(_names_in(decode(content)))
    return tuple(sorted(filter(_LETTER.search, found)))


def words(text: str) -> tuple[str, ...]:
    """Those words of a file without a reader that could be a path or a module's name."""
    if len(text) > _MAX_TEXT or "\0" in text:
        return ()
    found = {word for keyword, word in _WORD.findall(text) if keyword or "." in word or "/" in word}
    return tuple(sorted(word for word in found if len(word) <= MAX_LENGTH and _LETTER.search(word)))


def _names_in(string: str) -> list[str]:
    if string.isidentifier():
        return [string]
    # This quickly passes over most sentences.
    if " " in string and not _SIGN_OF_PATH.search(string):
        return []
    names = [part for part in _FIELD.split(string) if _WHOLE.fullmatch(part)]
    if " " in string:
        names += _SCRIPT_IN_COMMAND.findall(string)
    return names
