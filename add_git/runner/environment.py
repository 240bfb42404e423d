"""The variables and the words with which a command tests the code of its own worktree, and of no other."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from add_git import disk, shell
from add_git.errors import Refusal
from add_git.git import worktrees
from add_git.git.repository import Repository
from add_git.git.snapshot import SYMLINK, Tree
from add_git.git.uncommitted import WorkingTree
from add_git.runner.furnish import NODE_MODULES, hook_source, install_command, is_virtualenv, make_thin_virtualenv
from add_git.runner.python_hook import Places, is_within
from add_git.text import capped, decode, encode

_SOURCE = re.compile(r"\.(?:py|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|php|rb|c|cc|cpp|h|hpp|swift|exs?)$")
_PYTHON_PROGRAMS = ("python", "python3", "pytest", "py.test", "coverage")
_PYTHON_PROGRAM = re.compile(r"(?<![\w./~-])(?:[\w./~@+-]*/)?(?:python[\d.]*|pytest|py\.test|coverage)(?![\w./-])")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_LONGEST_SCRIPT = 100_000
_SECONDS_TO_ANSWER = 60

# Every Python that starts with our folder in PYTHONPATH runs this, even one that is too old for the hook.
_SITECUSTOMIZE = """\
import sys

folder = {folder!a}
if sys.version_info >= (3, 7):
    import {module}

    try:
        open(folder + "/hooked", "w").close()
    except OSError:
        pass

# This file hides any other sitecustomize.
sys.path[:] = [entry for entry in sys.path if entry != folder]
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = ours
"""

# This stands first in PATH for a Python program, so that a script which sets PYTHONPATH does not drop the hook.
# It leaves PATH, since the program may be a wrapper that searches PATH again.
_LAUNCHER = """\
#!/bin/sh
folder={folder}
program={program}
printf '%s\\n' "$program" 2> /dev/null >> "$folder/started"
case $PATH in *"$folder/bin:"*) PATH=${{PATH%%"$folder/bin:"*}}${{PATH#*"$folder/bin:"}} ;; esac
export PYTHONPATH="$folder${{PYTHONPATH:+:$PYTHONPATH}}"
exec "$program" "$@"
"""

# It reads names of modules, and prints where each would be imported from. It imports none.
_WHERE_FROM = """\
import importlib.util, os, sys
for name in sys.stdin.read().split():
    try:
        spec = importlib.util.find_spec(name)
        place = spec.origin if spec.has_location else list(spec.submodule_search_locations)[0]
    except Exception:
        continue
    sys.stdout.buffer.write(os.fsencode(place) + b"\\0")
"""


def other_worktrees(repo: Repository) -> list[str]:
    """Git is not asked in a repository that has only one."""
    if not disk.names(os.path.join(repo.common_dir, "worktrees")):
        return []
    roots = [os.path.realpath(worktree.path) for worktree in worktrees.listed(repo)]
    return [root for root in roots if root != repo.root]


class _Link(NamedTuple):
    """A link to another worktree's source."""

    path: str
    cure: str


class Environment:
    """For one run: in a `with`, start `words` with `variables`, and call `require_own_code` when it has ended.

    A scratch copy (`is_copy`) is never refused, since `prove` sees for itself whether its code is loaded.
    """

    def __init__(
        self,
        root: str,
        others: Sequence[str],
        command: Sequence[str],
        cwd: str = "",
        *,
        variables: Mapping[str, str] = os.environ,
        again: str = "run it again",
        is_copy: bool = False,
    ) -> None:
        """`again` is the command line to repeat after a refusal."""
        self.words = list(command)
        self.variables = dict(variables)
        self._again = again
        self._root = os.path.realpath(root)
        self._others = sorted(set(map(os.path.realpath, others)) - {self._root})
        self._cwd = os.path.realpath(cwd or root)
        self._is_copy = is_copy
        self._places = Places(self._root, self._others)
        self._trees: dict[str, Tree] = {}
        self._virtualenvs: dict[str, str] = {}
        """Our own for each one outside this worktree."""
        self._hook_folder = ""

    def __enter__(self) -> Self:
        if not self._others:
            return self
        if not self._is_copy:
            self._refuse_links()
        self._use_own_virtualenvs()
        self._use_own_paths()
        self._use_own_cargo_folders()
        self._hook_python()
        return self

    def __exit__(self, *_: object) -> None:
        if self._hook_folder:
            shutil.rmtree(self._hook_folder, ignore_errors=True)

    def _cache(self, name: str) -> str:
        """A folder that is deleted with this worktree."""
        return os.path.normpath(os.path.join(worktrees.git_dir_of(self._root), "add-git", name))

    def _is_ours(self, path: str) -> bool:
        return self._places.worktree_of(os.path.realpath(path)) == self._root

    def _committed_elsewhere(self, path: str) -> list[str]:
        """The files that another worktree has committed at or below a path."""
        path = os.path.realpath(path)
        other = self._places.worktree_of(path)
        if other not in self._others or not os.path.exists(path):
            return []
        if other not in self._trees:
            if not os.path.exists(os.path.join(other, ".git")):
                return []
            repo = Repository(other)
            self._trees[other] = Tree(repo, repo.head or repo.empty_tree)
        return list(self._trees[other].files(path.removeprefix(other).replace(os.sep, "/").lstrip("/")))

    def _is_foreign_source(self, path: str) -> bool:
        """A dependency that merely lies in another worktree is not."""
        return any(map(_SOURCE.search, self._committed_elsewhere(path)))

    @cached_property
    def _tree(self) -> WorkingTree:
        return WorkingTree(Repository(self._root))

    # Paths in variables and words

    def _use_own_virtualenvs(self) -> None:
        """Otherwise an installer that the command starts would point the user's environment at this worktree."""
        is_main_worktree = os.path.isdir(os.path.join(self._root, ".git")) and not self._is_copy
        if is_main_worktree:
            return
        for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"):
            original = self.variables.get(name, "")
            if os.path.isabs(original) and not self._is_ours(original):
                self.variables[name] = self._own_virtualenv(os.path.normpath(original))

    def _own_virtualenv(self, original: str) -> str:
        own = self._places.counterpart(os.path.realpath(original))
        if not own or not is_virtualenv(own) or not self._is_ours(own):
            own = self._cache(f"venv-{hashlib.sha256(encode(original)).hexdigest()[:12]}")
            if not is_virtualenv(original):
                return original
            try:
                make_thin_virtualenv(original, own, self._root, self._others)
            except OSError:
                # A sandbox may forbid writing to the git folder. The hook still holds.
                return original
        self._virtualenvs[original] = own
        return own

    def _use_own_paths(self) -> None:
        if "NODE_PATH" in self.variables:
            folders = self.variables["NODE_PATH"].split(os.pathsep)
            self.variables["NODE_PATH"] = os.pathsep.join(map(self._own_folder, folders))
        # The other folder stays, since ours may lack a program that was installed there.
        folders = []
        for folder in os.get_exec_path(self.variables):
            folders += [self._own_folder(folder), folder]
        self.variables["PATH"] = os.pathsep.join(dict.fromkeys(folders))
        self.words = [self._own_word(word) for word in self.words]

    def _own_folder(self, folder: str) -> str:
        if not os.path.isabs(folder):
            return folder
        for original, own in self._virtualenvs.items():
            if is_within(original, folder):
                return own + folder.removeprefix(original)
        ours = self._places.counterpart(os.path.realpath(folder))
        if ours and (os.path.exists(ours) or self._is_foreign_source(folder)):
            return ours
        return folder

    def _own_word(self, word: str) -> str:
        """A word such as `$PWD/test.sh` was meant for the worktree in which it was typed."""
        name, _, value = word.partition("=")
        if name == "NODE_PATH":
            return f"{name}={os.pathsep.join(map(self._own_folder, value.split(os.pathsep)))}"
        if not os.path.isabs(word) or not os.path.exists(word):
            return word
        folder, name = os.path.split(word)
        if os.path.basename(folder) == "bin" and is_virtualenv(os.path.dirname(folder)):
            own = os.path.join(self._own_folder(folder), name)
            if os.path.exists(own):
                return own
        is_committed_file = os.path.isfile(word) and self._committed_elsewhere(word)
        if is_committed_file or self._is_foreign_source(word):
            return self._places.counterpart(os.path.realpath(word))
        return word

    # Cargo

    def _use_own_cargo_folders(self) -> None:
        """Cargo goes by the times of files, so in a shared folder it takes another worktree's build for current."""
        settings = (
            ("target-dir", ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"), "target"),
            ("build-dir", ("CARGO_BUILD_BUILD_DIR",), ""),
        )
        for key, names, default in settings:
            values = [self.variables[name] for name in names if self.variables.get(name)]
            folder = next(iter([*values, *self._cargo_settings(key), default]))
            if self._is_shared_by_cargo(folder):
                self.variables[names[0]] = self._cache(f"cargo-{key}")
            for index, word in enumerate(self.words):
                name, _, value = word.partition("=")
                if name in (*names, f"--{key}") and " " not in value and self._is_shared_by_cargo(value):
                    self.words[index] = f"{name}={self._cache(f'cargo-{key}')}"
        for index, word in enumerate(self.words[:-1]):
            if word == "--target-dir" and "cargo" in self.words and self._is_shared_by_cargo(self.words[index + 1]):
                self.words[index + 1] = self._cache("cargo-target-dir")

    def _is_shared_by_cargo(self, folder: str) -> bool:
        if "{workspace-" in folder:
            return False
        return "{cargo-cache-home}" in folder or not self._is_ours(os.path.join(self._cwd, folder))

    def _cargo_settings(self, key: str) -> Iterator[str]:
        """The folders that Cargo's configuration gives for a key, the one that counts first."""
        homes = [str(folder / ".cargo") for folder in (Path(self._cwd), *Path(self._cwd).parents)]
        homes.append(self.variables.get("CARGO_HOME") or os.path.expanduser("~/.cargo"))
        for home in homes:
            for name in ("config", "config.toml"):
                # Cargo itself reports a file that cannot be read.
                with suppress(OSError, ValueError, KeyError, TypeError):
                    text = decode(disk.read_bytes(os.path.join(home, name))).removeprefix("\ufeff")
                    yield os.path.join(os.path.dirname(home), tomllib.loads(text)["build"][key])

    # Python

    def _hook_python(self) -> None:
        folder = self._hook_folder = os.path.realpath(tempfile.mkdtemp(prefix="add-git-hook-"))
        # A command may start add-git again, whose module must have another name.
        module = os.path.basename(folder).replace("-", "_")
        disk.write(os.path.join(folder, f"{module}.py"), hook_source(self._root, self._others))
        disk.write(os.path.join(folder, "sitecustomize.py"), _SITECUSTOMIZE.format(folder=folder, module=module))
        self.variables["PYTHONPATH"] = _prepended(folder, self.variables.get("PYTHONPATH", ""))
        for index, word in enumerate(self.words):
            if word.startswith("PYTHONPATH="):
                self.words[index] = f"PYTHONPATH={_prepended(folder, word.removeprefix('PYTHONPATH='))}"

        # A command that is itself such a program needs no launcher.
        if self.words[0] in _PYTHON_PROGRAMS:
            self.words[0] = self._find_program(self.words[0]) or self.words[0]
        for name in _PYTHON_PROGRAMS:
            program = self._find_program(name)
            if os.path.isabs(program):
                script = _LAUNCHER.format(folder=shlex.quote(folder), program=shlex.quote(program))
                disk.write(os.path.join(folder, "bin", name), script, executable=True)
        self.variables["PATH"] = _prepended(os.path.join(folder, "bin"), self.variables["PATH"])

    def _find_program(self, name: str) -> str:
        if os.path.dirname(name):
            return shutil.which(os.path.join(self._cwd, os.path.expanduser(name))) or ""
        search_path = self.variables["PATH"].removeprefix(os.path.join(self._hook_folder, "bin") + os.pathsep)
        return shutil.which(name, path=search_path) or ""

    def require_own_code(self) -> None:
        """Refuse a run in which Python started without the hook, if that Python imports another worktree's code."""
        if not self._hook_folder or self._is_copy or os.path.exists(os.path.join(self._hook_folder, "hooked")):
            return
        for interpreter in self._interpreters():
            foreign = list(filter(self._is_foreign_source, self._origins(interpreter)))
            if foreign:
                why = f"the command dropped PYTHONPATH, without which Python tests {self._not_ours}"
                cure = 'start Python without -I, -E or `env -i`; in a script, write PYTHONPATH="$PYTHONPATH:<folder>"'
                causes = [f"{interpreter} imports {path}" for path in foreign]
                raise Refusal(why, f"{cure}; then {self._again}", *capped(causes))

    @property
    def _not_ours(self) -> str:
        return f"the code of another worktree, not that of {self._root}"

    def _interpreters(self) -> list[str]:
        """Those that the command started through PATH, and those that it or its script names."""
        names = (disk.read(os.path.join(self._hook_folder, "started")) or "").splitlines()
        scripts = list(self.words)
        for word in self.words:
            if _PYTHON_PROGRAM.fullmatch(os.path.basename(word)):
                names.append(word)
            names += _PYTHON_PROGRAM.findall(word)
            if os.path.basename(word) == "make":
                scripts += _MAKEFILES
        for script in scripts:
            path = os.path.join(self._cwd, script)
            if os.path.isfile(path) and self._is_ours(path) and os.path.getsize(path) < _LONGEST_SCRIPT:
                named = map(self._find_program, filter(os.path.dirname, _PYTHON_PROGRAM.findall(disk.read(path) or "")))
                names += [program for program in named if not self._is_ours(os.path.dirname(program))]
        programs = filter(None, map(self._find_program, filter(None, names)))
        return list(dict.fromkeys(filter(None, map(_interpreter_of, programs))))

    def _origins(self, interpreter: str) -> list[str]:
        """Where it would import each module from that is named like one of this worktree's."""
        names: set[str] = set()
        for path in self._tree.files(""):
            if path.endswith(".py"):
                names.update(path.removesuffix(".py").split("/"))
        question = encode(" ".join(filter(str.isidentifier, names)))
        try:
            answer = subprocess.run(
                [interpreter, "-I", "-c", _WHERE_FROM], input=question, capture_output=True, timeout=_SECONDS_TO_ANSWER
            )
        except (OSError, subprocess.TimeoutExpired):
            return []
        return list(filter(os.path.isabs, decode(answer.stdout).split("\0")))

    # Links

    def _refuse_links(self) -> None:
        tracked_links = [path for path, entry in self._tree.files("").items() if entry.mode == SYMLINK]
        entries = [os.path.join(self._root, path) for path in (*self._tree.ignored_entries(), *tracked_links)]
        links = list(self._plain_links(entries))
        if not any(_PYTHON_PROGRAM.fullmatch(os.path.basename(word)) for word in self.words):
            # Node looks in each folder above, so a worktree that lies within another finds that one's packages.
            above = [str(folder / NODE_MODULES) for folder in (Path(self._cwd), *Path(self._cwd).parents)]
            links += self._linked_packages(above)
            for entry in entries:
                if os.path.basename(entry) == NODE_MODULES and entry not in above:
                    links += self._linked_packages([entry])
        if links:
            cure = " && ".join(dict.fromkeys(link.cure for link in links))
            causes = [f"the link {link.path} leads to {os.path.realpath(link.path)}" for link in links]
            why = f"the command would test {self._not_ours}"
            raise Refusal(why, f"{cure}, then {self._again}", *capped(causes))

    def _plain_links(self, entries: Sequence[str]) -> Iterator[_Link]:
        for link in filter(os.path.islink, entries):
            if os.path.basename(link) != NODE_MODULES and self._is_foreign_source(link):
                yield _Link(link, self._pointing_here(link))

    def _pointing_here(self, link: str) -> str:
        ours = self._places.counterpart(os.path.realpath(link))
        # A link that stands in for this worktree's own copy cannot be pointed at itself.
        if ours == os.path.normpath(link):
            return f"rm {shell.quote(link)} && {shell.join(['git', '-C', self._root, 'restore', '--', link])}"
        return shell.join(["ln", "-sfn", ours, link])

    def _linked_packages(self, folders: Sequence[str]) -> Iterator[_Link]:
        """Of the packages with one name, Node loads the one in the first folder."""
        seen = set()
        for folder in folders:
            for name in _package_names(folder):
                link = os.path.join(folder, name)
                if name in seen or not os.path.exists(link):
                    continue
                seen.add(name)
                is_linked_out = os.path.islink(link) and NODE_MODULES not in Path(os.path.realpath(link)).parts
                if is_linked_out and self._is_foreign_source(link):
                    yield _Link(link, self._cure_for_package(folder, link))

    def _cure_for_package(self, folder: str, link: str) -> str:
        """A link that lies in another worktree is right for that one, so this one needs packages of its own."""
        if self._is_ours(os.path.dirname(link)):
            return self._pointing_here(link)
        for shared in (folder, os.path.dirname(link)):
            if os.path.islink(shared) and self._is_ours(os.path.dirname(shared)):
                install = install_command(self._root, os.path.relpath(folder, self._root))
                return f"rm {shell.quote(shared)} && {install}"
        return install_command(self._root, NODE_MODULES)


def _prepended(folder: str, search_path: str) -> str:
    return os.pathsep.join(filter(None, [folder, search_path]))


def _interpreter_of(program: str) -> str:
    """A tool such as pytest lies beside its interpreter."""
    if os.path.basename(program).startswith("python"):
        return program
    folder = os.path.dirname(os.path.realpath(program))
    return shutil.which("python3", path=folder) or shutil.which("python", path=folder) or ""


def _package_names(node_modules: str) -> list[str]:
    names = []
    for name in sorted(disk.names(node_modules)):
        if name.startswith("@"):
            names += [os.path.join(name, package) for package in sorted(disk.names(os.path.join(node_modules, name)))]
        else:
            names.append(name)
    return names
