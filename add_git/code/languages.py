"""The languages that have a reader."""

import re
from typing import NamedTuple

from add_git.code.modules import Modules
from add_git.code.python.python_modules import PythonModules
from add_git.code.python.python_source import PythonSource
from add_git.code.script.script_modules import ScriptModules
from add_git.code.script.script_source import ScriptSource, TypeScriptSource
from add_git.code.source import Source
from add_git.code.syntax import Grammar


class Language(NamedTuple):
    suffixes: tuple[str, ...]
    grammar: Grammar
    reader: type[Source]
    modules: type[Modules]
    test_file: str
    """A pattern that is searched for in a path with a `/` put before it."""


_PYTHON_TEST = r"/(?:test[^/]*|[^/]*_test)\.py$"
_SCRIPT_TEST = r"(?:[./_-](?:test|spec)|/(?:__tests__|tests?)/.*)\.[cm]?[jt]sx?$"
_SURE_TEST = re.compile(r"/(?:test_[^/]*\.py|[^/]*[._](?:test|spec)\.\w+)$")

_PYTHON = Grammar("tree_sitter_python")
_JAVASCRIPT = Grammar("tree_sitter_javascript")
_TYPESCRIPT = Grammar("tree_sitter_typescript", "language_typescript")
_TSX = Grammar("tree_sitter_typescript", "language_tsx")

LANGUAGES = (
    Language(("py", "pyi"), _PYTHON, PythonSource, PythonModules, _PYTHON_TEST),
    Language(("js", "jsx", "mjs", "cjs"), _JAVASCRIPT, ScriptSource, ScriptModules, _SCRIPT_TEST),
    Language(("ts", "mts", "cts"), _TYPESCRIPT, TypeScriptSource, ScriptModules, _SCRIPT_TEST),
    Language(("tsx",), _TSX, TypeScriptSource, ScriptModules, _SCRIPT_TEST),
)

MODULES = tuple(dict.fromkeys(language.modules for language in LANGUAGES))
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    _, dot, suffix = path.rpartition(".")
    if not dot:
        return None
    return _BY_SUFFIX.get(suffix)


def read(path: str, data: bytes) -> Source | None:
    """None if the file's language has no reader. Nothing is parsed until a fact is asked for."""
    language = language_of(path)
    if language is None:
        return None
    return language.reader(data, language.grammar)


def may_hold_tests(path: str) -> bool:
    """By its name alone."""
    language = language_of(path)
    return language is not None and re.search(language.test_file, f"/{path}") is not None


def is_named_as_test(path: str) -> bool:
    """Such a file is a test file whatever it holds. `testing.py` and `tests/helpers.js` are not named so."""
    return may_hold_tests(path) and _SURE_TEST.search(f"/{path}") is not None
