"""The languages that have a reader, and reading a snapshot's files with them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from add_git.git.snapshot import Snapshot
from add_git.source.go import GoSource
from add_git.source.modules import Modules, contents, is_plain_file
from add_git.source.python import PythonSource
from add_git.source.python_modules import PythonModules
from add_git.source.reader import Source
from add_git.source.rust import RustSource
from add_git.source.script import ScriptSource, TypeScriptSource
from add_git.source.script_modules import ScriptModules
from add_git.source.syntax import Grammar


class Language(NamedTuple):
    suffixes: tuple[str, ...]
    grammar: Grammar
    reader: type[Source]
    modules: type[Modules] | None = None
    """Without it the language is no part of the import graph, and what its tests reach is not known."""
    test_file: str = ""
    """For the import graph: a pattern that is searched for in a path with a `/` put before it."""


_PYTHON_TEST = r"/(?:test[^/]*|[^/]*_test)\.py$"
_SCRIPT_TEST = r"(?:[./_-](?:test|spec)|/(?:__tests__|tests?)/.*)\.[cm]?[jt]sx?$"
_SURE_TEST = re.compile(r"/(?:test_[^/]*\.py|[^/]*[._](?:test|spec)\.\w+)$")

_PYTHON = Grammar("tree_sitter_python")
_JAVASCRIPT = Grammar("tree_sitter_javascript")
_TYPESCRIPT = Grammar("tree_sitter_typescript", "language_typescript")
_TSX = Grammar("tree_sitter_typescript", "language_tsx")

_LANGUAGES = (
    Language(("py", "pyi"), _PYTHON, PythonSource, PythonModules, _PYTHON_TEST),
    Language(("js", "jsx", "mjs", "cjs"), _JAVASCRIPT, ScriptSource, ScriptModules, _SCRIPT_TEST),
    Language(("ts", "mts", "cts"), _TYPESCRIPT, TypeScriptSource, ScriptModules, _SCRIPT_TEST),
    Language(("tsx",), _TSX, TypeScriptSource, ScriptModules, _SCRIPT_TEST),
    Language(("go",), Grammar("tree_sitter_go"), GoSource),
    Language(("rs",), Grammar("tree_sitter_rust"), RustSource),
)

MODULES = tuple(dict.fromkeys(language.modules for language in _LANGUAGES if language.modules))
_BY_SUFFIX = {suffix: language for language in _LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    _, dot, suffix = path.rpartition(".")
    if not dot:
        return None
    return _BY_SUFFIX.get(suffix)


def is_in_graph(path: str) -> bool:
    """Whether the imports of the file's language are read."""
    language = language_of(path)
    return language is not None and language.modules is not None


def read(path: str, data: bytes) -> Source | None:
    """None if the file's language has no reader. Nothing is parsed until a fact is asked for."""
    language = language_of(path)
    if language is None:
        return None
    return language.reader(data, language.grammar)


def may_hold_tests(path: str) -> bool:
    """By its name alone, in a language of the import graph."""
    language = language_of(path)
    if language is None or not language.test_file:
        return False
    return re.search(language.test_file, f"/{path}") is not None


def is_named_as_test(path: str) -> bool:
    """Such a file is a test file whatever it holds. `testing.py` and `tests/helpers.js` are not named so."""
    return may_hold_tests(path) and _SURE_TEST.search(f"/{path}") is not None


def may_have_inline_tests(path: str) -> bool:
    return path.endswith(".rs")


def read_source(snapshot: Snapshot, path: str) -> Source | None:
    """None if there is no such file, or if it has no reader."""
    return dict(read_sources(snapshot, [path])).get(path)


def read_sources(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[tuple[str, Source]]:
    """Those of the paths that are files with a reader."""
    wanted = [path for path in paths if language_of(path)]
    snapshot.prepare_to_probe(wanted)
    present = [path for path in wanted if is_plain_file(snapshot, path)]
    for path, data in zip(present, contents(snapshot, present), strict=True):
        source = read(path, data)
        assert source is not None
        yield path, source
