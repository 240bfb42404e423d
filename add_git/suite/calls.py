"""Finding the test runner in a command as people type it, and how flags and variables can reach it there."""

import json
import os
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from add_git.base import disk
from add_git.suite.command import SHELL_SCRIPT_FLAG, program_name, script_words

# These start the program that follows their options, on this machine and with the variables that they were given.
_WRAPPERS = [
    *([tool, "run"] for tool in ("uv", "poetry", "pdm", "pipenv", "hatch", "rye", "pixi", "coverage")),
    *([tool, "exec"] for tool in ("npm", "pnpm", "yarn")),
    *([tool] for tool in ("env", "cross-env", "npx", "uvx", "c8", "nyc", "nice", "time", "timeout", "xvfb-run")),
    ["exec"],
]
# The options of those programs, and of Python, whose value is the next word.
_TAKE_A_VALUE = re.compile(
    r"-[CWXknpruw]|--(?:with(?:-\w+)?|extra|group|python|package|project|directory|env-file|from|source|rcfile"
    r"|include|omit|reporter|prefix|workspace|filter|dir|cwd)"
)
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn")
_SHELLS = ("sh", "bash", "dash", "zsh")
_BUILT_IN = ("cd", "export", "set")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py")
_ASSIGNMENT = re.compile(r"(\w+)=.*", re.DOTALL)
_DURATION = re.compile(r"[\d.]+[smh]?")
_OTHER_NAMES = {"py.test": "pytest", "_mocha": "mocha", "mvnw": "mvn"}
_MAVEN_PHASES = ("test", "package", "verify", "install")
_MOST_NESTED_SCRIPTS = 5


class Call(NamedTuple):
    runner: str
    """It is empty if the command starts none that is known."""
    arguments: Sequence[str]
    """The words that follow the runner's name."""
    start: int | None
    """Where they start among the command's words. It is None if the runner is named within a script."""
    before_flags: Sequence[str] | None = ()
    """What must stand between the command and more flags for the runner. It is None if no flag would reach it."""
    fixed: frozenset[str] = frozenset()
    """The variables that a script sets, or that the runner ignores. No value of ours would count."""
    is_alone: bool = True
    """No script starts another program beside it, which would get its variables too."""


def find_call(words: Sequence[str], cwd: str) -> Call:
    """A script is only read. Behind a program that is not known, such as docker or make, no runner is looked for."""
    return _find(words, cwd, 0) or Call("", [], None, None)


def _find(words: Sequence[str], cwd: str, depth: int) -> Call | None:
    position = _after_wrappers(words)
    if position == len(words) or depth > _MOST_NESTED_SCRIPTS:
        return None
    program = program_name(words[position])
    if program in _SHELLS:
        return _in_shell(words[position + 1 :], cwd, depth)
    if program in _PACKAGE_MANAGERS:
        return _behind_package_manager(words, position, cwd, depth)
    if _PYTHON.fullmatch(program):
        return _behind_python(words, position)
    return _runner_at(words, position)


def _after_wrappers(words: Sequence[str]) -> int:
    position = 0
    while position < len(words):
        named = [program_name(words[position]), *words[position + 1 : position + 2]]
        wrapper = next((each for each in _WRAPPERS if named[: len(each)] == each), None)
        clears_variables = named in (["env", "-i"], ["env", "-"], ["env", "--ignore-environment"])
        if wrapper and not clears_variables:
            position = _after_options(words, position + len(wrapper))
        elif _ASSIGNMENT.fullmatch(words[position]) or _DURATION.fullmatch(words[position]):
            position += 1
        else:
            break
    return position


def _after_options(words: Sequence[str], position: int) -> int:
    while position < len(words) and words[position].startswith(("-", "+")):
        if _TAKE_A_VALUE.fullmatch(words[position]):
            position += 1
        position += 1
    return min(position, len(words))


def _runner_at(words: Sequence[str], position: int) -> Call | None:
    program = program_name(words[position])
    program = _OTHER_NAMES.get(program, program)
    start = position + 1
    arguments = words[start:]
    first = _after_options(words, start)
    if program == "unittest" and "-m" in words[:position]:
        return Call(program, arguments, start)
    if program in ("pytest", "vitest", "jest", "mocha"):
        return Call(program, arguments, start)
    if program in ("go", "cargo") and "test" in words[first : first + 1]:
        return Call(program, words[first + 1 :], first + 1)
    if program == "mvn" and any(phase in arguments for phase in _MAVEN_PHASES):
        return Call(program, arguments, start)
    if program == "node" and "--test" in arguments:
        return Call(program, arguments, start)
    if program == "node" and first < len(words) and "node_modules" in words[first]:
        return _runner_at(words, first)
    return None


def _behind_python(words: Sequence[str], position: int) -> Call | None:
    module = _after_options(words, position + 1)
    options = words[position + 1 : module]
    if "-m" not in options[-1:] or module == len(words):
        return None
    module += _after_wrappers(words[module:])
    if module == len(words):
        return None
    call = _runner_at(words, module)
    if call and any(re.fullmatch(r"-[A-Za-z]*[IE][A-Za-z]*", option) for option in options):
        return call._replace(fixed=frozenset(["PYTHONPATH"]))
    return call


def _in_shell(arguments: Sequence[str], cwd: str, depth: int) -> Call | None:
    for position, flag in enumerate(arguments[:-1]):
        if SHELL_SCRIPT_FLAG.fullmatch(flag):
            call = _in_script(script_words(arguments[position + 1]), cwd, depth)
            if not call:
                return None
            # The first word after the script is its name, and "$@" stands for the others.
            after_script = arguments[position + 2 :]
            if after_script and "$@" in call.arguments[-1:]:
                return call._replace(arguments=[*call.arguments[:-1], *after_script[1:]])
            return call._replace(before_flags=None)
    return None


def _behind_package_manager(words: Sequence[str], position: int, cwd: str, depth: int) -> Call | None:
    manager = program_name(words[position])
    name = _after_options(words, position + 1)
    if name < len(words) and words[name] in ("run", "run-script"):
        name = _after_options(words, name + 1)
    # With such an option it runs the script of another package.json.
    is_elsewhere = _has_any(words[position:], ["--prefix", "--workspace", "--workspaces", "--filter", "--dir", "--cwd"])
    if name == len(words) or is_elsewhere or _has_any(words[position:name], ["-C", "-r", "-w", "--recursive"]):
        return None
    script = _package_script(cwd, {"t": "test"}.get(words[name], words[name]))
    if not script:
        # pnpm and Yarn also start an installed program by its name.
        return None if manager == "npm" else _runner_at(words, name)

    passed_on = [word for word in words[name + 1 :] if word != "--"]
    call = _in_script(script_words(script), cwd, depth)
    if not call:
        return None
    call = call._replace(arguments=[*call.arguments, *passed_on])
    if call.before_flags is not None and manager == "npm" and "--" not in words[name:]:
        return call._replace(before_flags=["--", *call.before_flags])
    return call


def _package_script(cwd: str, name: str) -> str:
    """From the nearest package.json. The package manager itself reports one that cannot be read."""
    folder = os.path.abspath(cwd)
    while not os.path.isfile(os.path.join(folder, "package.json")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    try:
        return str(json.loads(disk.read_bytes(os.path.join(folder, "package.json")))["scripts"][name])
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def _in_script(words: Sequence[str], cwd: str, depth: int) -> Call | None:
    """The last runner that it starts. Flags that are added to a script go to its last command."""
    commands: list[list[str]] = [[]]
    for word in words:
        if word and not word.strip(";&|\n"):
            commands.append([])
        else:
            commands[-1].append(word)
    assigned = {word.partition("=")[0] for word in words if _ASSIGNMENT.fullmatch(word) and not _keeps_value(word)}
    programs = [command for command in commands if command and command[0] not in _BUILT_IN]
    is_alone = len(programs) == 1 and not any(re.search(r"\$\(|`|>", word) for word in words)
    for command in reversed(commands):
        call = _find(command, cwd, depth + 1)
        if call and command is not commands[-1]:
            call = call._replace(before_flags=None)
        if call:
            return call._replace(start=None, fixed=call.fixed | assigned, is_alone=call.is_alone and is_alone)
    return None


def _keeps_value(assignment: str) -> bool:
    name, _, value = assignment.partition("=")
    return f"${name}" in value or f"${{{name}" in value


def _has_any(words: Sequence[str], flags: Collection[str]) -> bool:
    return any(word.partition("=")[0] in flags for word in words)
