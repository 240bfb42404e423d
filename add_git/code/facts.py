"""What a reader finds in one source file. Lines count from 1."""

from enum import IntEnum
from typing import NamedTuple

_OF_EVERY_MODULE = ("__name__", "__doc__", "__file__", "__package__", "__spec__", "__loader__", "__path__", "__dict__")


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
    SOMETHING = 2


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
    line: int
    last_line: int
    start: int
    end: int
    """The body is the bytes from `start` up to `end`."""
    empty_body: bytes
    """Put in the body's place, it makes the function do nothing."""
    digest: str
    is_nested: bool
    """It lies in another function's body."""
    is_empty: bool
    """It does nothing as it is."""

    def emptied(self, data: bytes) -> bytes:
        """To empty several functions of one file, begin with the last."""
        return data[: self.start] + self.empty_body + data[self.end :]
