"""Which test files a command can be given, by the runner that it names."""

import os
import re
from collections.abc import Sequence

from add_git.runner.report_flags import words_of

_PYTHON = (".py",)
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_SUFFIXES = {
    **dict.fromkeys(["pytest", "py.test", "unittest"], _PYTHON),
    **dict.fromkeys(["vitest", "jest", "mocha", "ava", "playwright", "node", "bun", "deno"], _SCRIPTS),
    "rspec": (".rb",),
    "phpunit": (".php",),
    "bats": (".bats",),
}
# These take packages, classes or filters. Given a file's name, some would run nothing and pass.
_TAKE_NO_FILES = ("go", "gotestsum", "cargo", "mvn", "mvnw", "gradle", "gradlew", "dotnet", "ctest")
# Given no file, these look in one folder or in none, and so would not run the whole suite.
_FIND_NO_FILES = ("mocha", "bats", "unittest", "phpunit")
_PROGRAM_ENDING = re.compile(r"(?:\.(?:exe|cmd|bat|[cm]?js)|@.*)$")

_JEST_TAKES_PATHS = ("--runTestsByPath", "--findRelatedTests")
_SPECIAL_IN_PATTERN = re.compile(r"[\[\](){}+*?^$|]")


class Runner:
    """One that is not known, such as a script or `make`, is given every file."""

    def __init__(self, command: Sequence[str]) -> None:
        self._words = words_of(command)
        self._programs = [_PROGRAM_ENDING.sub("", os.path.basename(word)) for word in self._words]
        known = [program for program in self._programs if program in _SUFFIXES]
        self.name = next(iter(known), "")

    @property
    def taking_no_files(self) -> str:
        """The runner's name if it is known to take none, wherever it stands in the command."""
        if self.name:
            return ""
        return next((program for program in self._programs if program in _TAKE_NO_FILES), "")

    def can_run(self, path: str) -> bool:
        return not self.name or path.endswith(_SUFFIXES[self.name])

    @property
    def must_be_given_files(self) -> bool:
        return self.name in _FIND_NO_FILES

    def can_be_given(self, path: str) -> bool:
        """From version 21 Node takes a path for a glob, and no spelling of such a path suits every version."""
        return self.name != "node" or not _SPECIAL_IN_PATTERN.search(path)

    def argument(self, path: str) -> str:
        # Jest reads a regular expression, so it would pass over `app/[id]/page.test.js` without a word.
        if "jest" in self._programs and not any(word in _JEST_TAKES_PATHS for word in self._words):
            return _SPECIAL_IN_PATTERN.sub(r"\\\g<0>", path)
        return path
