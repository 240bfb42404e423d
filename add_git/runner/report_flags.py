"""Where a command's flags say that it will write JUnit XML."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import pairwise

# These are the flags of pytest, gotestsum, PHPUnit, CTest, Deno, Bun, Vitest and Node.
_REPORT_FLAG = re.compile(
    r"--(?:junit-?xml|junitfile|log-junit|output-junit|junit-path|reporter-outfile|outputFile(?:\.junit)?"
    r"|test-reporter-destination)"
)
# Mocha's reporter and .NET's logger each take a list of options in one word.
_REPORT_OPTION = re.compile(r"(?:^|[=,])mochaFile=([^,]+)|junit;(?:.*;)?LogFilePath=([^;]+)")
_NOT_FILES = ("", "stdout", "stderr")
_SHELL_SCRIPT_FLAG = re.compile(r"-[a-z]*c")


def report_paths(command: Sequence[str], variables: Mapping[str, str] = os.environ) -> list[str]:
    """The paths that the command's flags name, also within a script such as `sh -c` takes."""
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
    if ("--reporters", "jest-junit") in values:
        paths.append(_jest_report({**variables, **dict(values)}))
    return paths


def words_of(command: Sequence[str]) -> list[str]:
    """The command's words, with a shell script among them split as a shell would split it."""
    words = []
    for previous, argument in pairwise(["", *command]):
        has_flag_within = " " in argument and _REPORT_FLAG.search(argument) and not _REPORT_FLAG.match(argument)
        if has_flag_within or _SHELL_SCRIPT_FLAG.fullmatch(previous):
            words += _script_words(argument)
        else:
            words.append(argument)
    return words


def _script_words(script: str) -> list[str]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars=";&|")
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
