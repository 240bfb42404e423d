"""The command that follows `--`: its runner, where it writes its report, and how it is given test files."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from add_git.base import shell
from add_git.base.errors import Failure
from add_git.git.snapshot import Snapshot
from add_git.source.finder import may_hold_tests
from add_git.suite.process import Output

# These are the flags of pytest, gotestsum, PHPUnit, CTest, Deno, Bun, Vitest and Node.
_REPORT_FLAG = re.compile(
    r"--(?:junit-?xml|junitfile|log-junit|output-junit|junit-path|reporter-outfile|outputFile(?:\.junit)?"
    r"|test-reporter-destination)"
)
# Mocha's reporter and .NET's logger each take a list of options in one word.
_REPORT_OPTION = re.compile(r"(?:^|[=,])mochaFile=([^,]+)|junit;(?:.*;)?LogFilePath=([^;]+)")
_MOCHA_OPTION_FLAGS = ("--reporter-option", "--reporter-options", "-O")
_XUNIT_OUTPUT = re.compile(r"(?:^|,)output=([^,]+)")
_NOT_FILES = ("", "stdout", "stderr")
SHELL_SCRIPT_FLAG = re.compile(r"-[a-z]*c")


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
TESTS = "{tests}"
# `${tests}` is a variable of the shell.
_TESTS_IN_WORD = re.compile(r"(?<!\$)\{tests\}")


class Runner:
    """Which test files a command can be given, by the runner that it names.

    One that is not known, such as a script or `make`, is given every file.
    """

    def __init__(self, command: Sequence[str]) -> None:
        self._words = words_of(command)
        self._programs = [program_name(word) for word in self._words]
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


class Command(NamedTuple):
    words: Sequence[str]
    reports: Sequence[str]
    """What `--junit` named."""
    cwd: str = "."
    output: Output = Output.SHOWN

    def after(self, *verb: str) -> str:
        """The command line that runs it through a verb of add-git."""
        words = ["add-git", *verb]
        for path in self.reports:
            words += ["--junit", path]
        return shell.join([*words, "--", *self.words])

    @property
    def selects_tests(self) -> bool:
        return TESTS in self.words

    @property
    def runner(self) -> Runner:
        return Runner(self.words)

    def test_files(self, snapshot: Snapshot) -> list[str]:
        """Those that this runner can be given."""
        runner = self.runner
        return [path for path in sorted(snapshot.files("")) if may_hold_tests(path) and runner.can_run(path)]

    def with_tests(self, root: str, paths: Iterable[str]) -> "Command":
        """With these files of the worktree at `root` in the place of `{tests}`."""
        runner = self.runner
        files = [runner.argument(file_argument(root, path, self.cwd)) for path in paths]
        words: list[str] = []
        for word in self.words:
            if word == TESTS:
                words += files
            else:
                words.append(word)
        return self._replace(words=words)


def report_paths(command: Sequence[str], variables: Mapping[str, str] = os.environ) -> list[str]:
    """Where the command's flags say that it will write JUnit XML, also within a script such as `sh -c` takes."""
    words = words_of(command)
    values = _values_by_flag(words)
    paths = []
    for flag, path in values:
        if _REPORT_FLAG.fullmatch(flag) and path not in _NOT_FILES:
            paths.append(os.path.join(_base_folder(flag, dict(values)), path))
    for word in words:
        option = _REPORT_OPTION.search(word)
        if option:
            paths.append(option[1] or option[2])
    if any(flag in ("--reporter", "-R") and value == "xunit" for flag, value in values):
        options = [value for flag, value in values if flag in _MOCHA_OPTION_FLAGS]
        paths += _XUNIT_OUTPUT.findall(",".join(options))
    if ("--reporters", "jest-junit") in values:
        paths.append(_jest_report({**variables, **dict(values)}))
    return paths


def words_of(command: Sequence[str]) -> list[str]:
    """The command's words, with a shell script among them split as a shell would split it."""
    words = []
    for previous, argument in pairwise(["", *command]):
        has_flag_within = " " in argument and _REPORT_FLAG.search(argument) and not _REPORT_FLAG.match(argument)
        if has_flag_within or SHELL_SCRIPT_FLAG.fullmatch(previous):
            words += script_words(argument)
        else:
            words.append(argument)
    return words


def require_usable_tests(words: Sequence[str]) -> None:
    """A file's name is never put into a longer word, where a shell could run it."""
    if any(word != TESTS and _TESTS_IN_WORD.search(word) for word in words):
        fix = f"""make it an argument of its own; for a script, as in sh -c 'pytest "$@"' sh {TESTS}"""
        raise Failure(f"{TESTS} stands for several files, so it cannot be part of a longer argument", fix)
    if TESTS not in words:
        return
    if words[0] == TESTS:
        raise Failure(f"{TESTS} stands for test files, and they are not run as programs", "put the runner before it")
    runner = Runner(words).taking_no_files
    if runner:
        raise Failure(f"{runner} does not select tests by their files", f"leave out {TESTS}")


def file_argument(root: str, path: str, cwd: str = ".") -> str:
    """A path of the worktree at `root`, for a runner that starts in `cwd`."""
    relative = os.path.relpath(os.path.join(root, path), os.path.realpath(cwd))
    # A runner would take such a name for an option, or for a file of options.
    if relative.startswith(("-", "@")):
        return os.path.join(".", relative)
    return relative


def program_name(word: str) -> str:
    return _PROGRAM_ENDING.sub("", os.path.basename(word))


def script_words(script: str) -> list[str]:
    """The end of a line ends a command, and is a word as `;` is."""
    lexer = shlex.shlex(script.replace("\\\n", "").strip(), posix=True, punctuation_chars=";&|\n")
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError:
        return script.split()


def _values_by_flag(words: Sequence[str]) -> list[tuple[str, str]]:
    """Each word as a flag, with what follows its `=` or else with the next word."""
    values = []
    for word, next_word in pairwise([*words, ""]):
        flag, equals, value = word.partition("=")
        if not equals:
            value = next_word
        values.append((flag, value))
    return values


def _base_folder(flag: str, values: dict[str, str]) -> str:
    """CTest writes its report in the folder that it tests."""
    if flag == "--output-junit":
        return values.get("--test-dir", "")
    return ""


def _jest_report(variables: dict[str, str]) -> str:
    name = variables.get("JEST_JUNIT_OUTPUT_NAME", "junit.xml")
    in_folder = os.path.join(variables.get("JEST_JUNIT_OUTPUT_DIR", ""), name)
    return variables.get("JEST_JUNIT_OUTPUT_FILE", in_folder)
