"""Where a command's Python would import from. No interpreter is started to find that out."""

import os
import re
from collections.abc import Iterator
from glob import escape, glob
from itertools import pairwise

from add_git import disk
from add_git.code.file_kinds import PYTEST_SETTINGS
from add_git.runner.launch import Launch, interpreter_of, names_any, program_name, start_of
from add_git.runner.other_worktrees import Lead, OtherWorktrees

_PYTHON = re.compile(r"(?:python|pypy)[\d.]*w?")
_PYTEST = re.compile(r"pytest|py\.test")
_TOOLS = re.compile(r"pytest|py\.test|coverage|nose2|behave")
# Each of these gives a checkout an environment of its own.
_ENVIRONMENT_MANAGERS = re.compile("uv|uvx|tox|nox|hatch|pdm|pixi|rye")
_TEST_MANAGERS = re.compile("tox|nox")
_SITES = ("lib/*/site-packages", "Lib/site-packages", "lib/*/dist-packages", "local/lib/*/dist-packages")
_PYTEST_PATH = re.compile(r"^[ \t]*pythonpath\s*=[ \t]*(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_QUOTED_PATH = re.compile(r"""['"]((?:/|[A-Za-z]:[\\/])[^'"\n]+)['"]""")


def leads(launch: Launch, others: OtherWorktrees) -> Iterator[Lead]:
    """A folder of another worktree does no harm if the same folder of this one is searched before it."""
    interpreters = _interpreters(launch)
    if not interpreters and not names_any(launch.words, _ENVIRONMENT_MANAGERS):
        return
    searched = {os.path.realpath(folder) for folder in _searched_first(launch)}
    for cause, folder in _search_path(launch, interpreters, others):
        foreign = others.code_at(folder)
        if foreign and foreign.ours not in searched:
            yield Lead(cause, foreign, variable="PYTHONPATH")
        searched.add(os.path.realpath(folder))


def _interpreters(launch: Launch) -> list[str]:
    found = []
    for word in dict.fromkeys(launch.words):
        program = launch.find_program(word)
        if program:
            found += _interpreters_behind(program, launch)
    # A script may start Python in a way that its text does not show.
    if not found and launch.script_lines:
        found += filter(None, map(launch.find_program, ("python3", "python")))
    return found


def _interpreters_behind(program: str, launch: Launch) -> list[str]:
    if _PYTHON.fullmatch(program_name(program)):
        return [program]
    interpreter = interpreter_of(program)
    if _PYTHON.fullmatch(program_name(interpreter)):
        return [launch.find_program(interpreter) or program]
    # On Windows, or where its path is long, a tool does not name its interpreter but lies beside it.
    if _TOOLS.fullmatch(program_name(program)):
        return [os.path.realpath(program)]
    return []


def _searched_first(launch: Launch) -> list[str]:
    """The folders that Python and pytest put before all others."""
    folders = []
    for word, next_word in pairwise(launch.words):
        if _PYTHON.fullmatch(program_name(word)) and next_word in ("-m", "-c"):
            folders.append(launch.cwd)
    if not names_any(launch.words, _PYTEST):
        scripts = [word for word in launch.words if word.endswith(".py")]
        return folders + [os.path.dirname(os.path.join(launch.cwd, script)) for script in scripts]
    for name in PYTEST_SETTINGS:
        for setting in _PYTEST_PATH.findall(start_of(os.path.join(launch.cwd, name))):
            folders += [os.path.join(launch.cwd, folder) for folder in re.findall(r"""[^\s,'"\[\]]+""", setting)]
    if _pytest_adds_cwd(launch):
        folders.append(launch.cwd)
    return folders


def _pytest_adds_cwd(launch: Launch) -> bool:
    """pytest searches the folder above the outermost package of each test file and conftest."""
    if any("importlib" in word for word in launch.words):
        return False
    signs = ("conftest.py", "test_*.py", "test*/__init__.py", "*/tests/__init__.py")
    for sign in signs:
        for path in glob(sign, root_dir=launch.cwd):
            top = path.replace(os.sep, "/").partition("/")[0]
            if top == path or os.path.isfile(os.path.join(launch.cwd, top, "__init__.py")):
                return True
    return False


def _search_path(launch: Launch, interpreters: list[str], others: OtherWorktrees) -> Iterator[tuple[str, str]]:
    """What puts each folder on the path, and the folder, in the order of the search."""
    for folder in launch.search_path("PYTHONPATH"):
        yield "PYTHONPATH", folder
    if _has_own_environment(launch):
        return
    sites = []
    for interpreter in interpreters:
        sites += _sites(interpreter, launch)
    for site in dict.fromkeys(sites):
        for name in sorted(disk.names(site)):
            for folder in _installed_from(site, name, others):
                yield f"the editable install {os.path.join(site, name)}", folder


def _has_own_environment(launch: Launch) -> bool:
    """A makefile may use a manager for other work, such as `uv lock`, and start the tests without it."""
    if names_any(launch.own_words, _ENVIRONMENT_MANAGERS):
        return True
    lines = launch.script_lines
    if any(map(_starts_tests_itself, lines)) and not any(map(_has_manager_start_tests, lines)):
        return False
    return names_any(launch.words, _ENVIRONMENT_MANAGERS)


def _starts_tests_itself(line: list[str]) -> bool:
    program = line[:1]
    return names_any(program, _TOOLS) or (names_any(program, _PYTHON) and _names_test_tool(line))


def _has_manager_start_tests(line: list[str]) -> bool:
    return names_any(line, _TEST_MANAGERS) or (names_any(line, _ENVIRONMENT_MANAGERS) and _names_test_tool(line))


def _names_test_tool(line: list[str]) -> bool:
    return names_any(line, _TOOLS) or "unittest" in line


def _sites(interpreter: str, launch: Launch) -> list[str]:
    """The folders of an interpreter's installed packages."""
    folder = os.path.dirname(os.path.abspath(interpreter))
    prefixes = [os.path.dirname(folder), folder]
    settings = start_of(os.path.join(prefixes[0], "pyvenv.cfg"))
    is_isolated = settings and not re.search(r"include-system-site-packages\s*=\s*true", settings)
    if not is_isolated:
        prefixes.append(launch.environment.get("PYTHONUSERBASE") or os.path.expanduser("~/.local"))
    found = []
    for prefix in prefixes:
        for site in _SITES:
            found += glob(os.path.join(escape(prefix), site))
    return found


def _installed_from(site: str, name: str, others: OtherWorktrees) -> list[str]:
    """The folders that one entry among the installed packages has Python import from."""
    path = os.path.join(site, name)
    if os.path.islink(path):
        return _folders_above([os.path.realpath(path)], others)
    if not name.endswith((".pth", ".egg-link")):
        return []
    folders = []
    for line in start_of(path).splitlines():
        if line.startswith(("import ", "import\t")):
            folders += _folders_above(_hooked_paths(site, line), others)
        elif "__editable__." in line:
            # In strict mode setuptools names a folder of links, one for each source file.
            folders += _folders_behind_links(line.strip())
        elif line.strip() and not line.startswith("#"):
            folders.append(os.path.join(site, line.strip()))
    return folders


def _hooked_paths(site: str, line: str) -> list[str]:
    """The packages and the modules that an import hook names, in its line or in the module that this imports."""
    text = line
    for module in re.findall(r"import\s+(\w+)", line):
        text += start_of(os.path.join(site, f"{module}.py"))
    return [path.replace("\\\\", "\\") for path in _QUOTED_PATH.findall(text)]


def _folders_above(modules: list[str], others: OtherWorktrees) -> list[str]:
    """The folder from which each module of another worktree is imported."""
    folders = []
    for module in modules:
        if others.code_at(module) or others.code_at(f"{module}.py"):
            folder = os.path.dirname(module)
            while os.path.isfile(os.path.join(folder, "__init__.py")) and others.code_at(os.path.dirname(folder)):
                folder = os.path.dirname(folder)
            folders.append(folder)
    return folders


def _folders_behind_links(links: str) -> list[str]:
    folders = set()
    for name in glob("**/*.py", root_dir=links, recursive=True):
        folders.add(os.path.realpath(os.path.join(links, name)).removesuffix(os.sep + name))
    return sorted(folders)
