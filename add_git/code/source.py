"""One source file, as its language's reader sees it. Each fact is worked out when it is first asked for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from add_git.code import syntax
from add_git.code.facts import Asserts, Function, Links, Names, Test

if TYPE_CHECKING:
    from tree_sitter import Node

HUGE = "is too large to read"
MINIFIED = "is minified"
BROKEN = "does not parse"

MAX_BYTES = 2_000_000
_MINIFIED_BYTES = 5_000
_MINIFIED_LINE = 1_000


class Source(ABC):
    """A reader must give `read_links`. Each other `read_` method has an answer that claims nothing."""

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
        """In the order of the source. A file with a `problem` has none, since their ends would be guesses."""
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

    @abstractmethod
    def read_links(self) -> Links: ...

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
            return HUGE
        lines = self.data.count(b"\n") + 1
        if size > _MINIFIED_BYTES and size / lines > _MINIFIED_LINE:
            return MINIFIED
        return None
