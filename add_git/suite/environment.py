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
from glob import glob
from itertools import pairwise
from pathlib import Path
from typing import Self

from add_git.base import disk, shell
from add_git.base.errors import Refusal
from add_git.base.text import capped, decode, encode
from add_git.git import worktrees
from add_git.git.repository import Repository
from add_git.git.snapshot import SYMLINK, Tree
from add_git.git.uncommitted import WorkingTree
from add_git.suite import furnish
from add_git.suite.furnish import NODE_MODULES, is_virtualenv, own_path
from add_git.suite.python_hook import Places, is_within

_SOURCE = re.compile(r"\.(?:py|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|php|rb|c|cc|cpp|h|hpp|swift|exs?)$")
_PYTHON_PROGRAMS = ("python", "python3", "pytest", "py.test", "coverage")
_PYTHON_PROGRAM = re.compile(r"(?<![\w./~-])(?:[\w./~@+-]*/)?(?:python[\d.]*|pytest|py\.test|coverage)(?![\w./-])")
# Each variable, with its key in Cargo's configuration.
_CARGO_FOLDERS = {
    "CARGO_TARGET_DIR": "target-dir",
    "CARGO_BUILD_TARGET_DIR": "target-dir",
    "CARGO_BUILD_BUILD_DIR": "build-dir",
}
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


class ForeignLink(Refusal):
    """A link leads to the source of another worktree."""


def other_worktrees(repo: Repository) -> list[str]:
    """Git is not asked in a repository that has only one."""
    if not disk.names(os.path.join(repo.common_dir, "worktrees")):
        return []
    roots = [os.path.realpath(worktree.path) for worktree in worktrees.listed(repo)]
    return [root for root in roots if root != repo.root]


class Environment:
    """In a `with`, start `words` with `variables`, and call `require_own_code` when it has ended.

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
        self._write_hook()
        self._use_own_virtualenvs()
        self._use_own_cargo_configuration()
        self.variables.setdefault("PYTHONPATH", "")
        self.variables = {name: self._own_value(name, value) for name, value in self.variables.items()}
        self._write_launchers()
        self.words = self.own_words(self.words)
        return self

    def own_words(self, command: Sequence[str]) -> list[str]:
        """For a further run, whose command differs in the tests that it names."""
        words = [self._own_word(word, before) for before, word in pairwise(["", *command])]
        # A command that is itself such a program needs no launcher.
        if words[0] in _PYTHON_PROGRAMS:
            words[0] = self._find_program(words[0]) or words[0]
        return words

    def __exit__(self, *_: object) -> None:
        if self._hook_folder:
            shutil.rmtree(self._hook_folder, ignore_errors=True)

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
            own = own_path(self._root, f"venv-{hashlib.sha256(encode(original)).hexdigest()[:12]}")
            if not is_virtualenv(original):
                return original
            try:
                furnish.make_thin_virtualenv(original, own, self._root, self._others)
            except OSError:
                # A sandbox may forbid writing to the git folder. The hook still holds.
                return original
        self._virtualenvs[original] = own
        return own

    def _own_value(self, name: str, value: str) -> str:
        """Of a variable, whether the command inherits it or sets it."""
        folders = value.split(os.pathsep)
        if name == "PYTHONPATH":
            return os.pathsep.join(filter(None, [self._hook_folder, value]))
        if name == "NODE_PATH":
            return os.pathsep.join(map(self._own_folder, folders))
        if name == "PATH":
            # The other folder stays, since ours may lack a program that was installed there.
            both = [each for folder in folders for each in (self._own_folder(folder), folder)]
            return os.pathsep.join(dict.fromkeys(both))
        if name in _CARGO_FOLDERS and self._is_shared_by_cargo(value):
            return own_path(self._root, f"cargo-{_CARGO_FOLDERS[name]}")
        return value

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

    def _own_word(self, word: str, before: str) -> str:
        """A word such as `$PWD/test.sh` was meant for the worktree in which it was typed."""
        name, equals, value = word.partition("=")
        if before == "--target-dir" and "cargo" in self.words:
            return self._own_value("CARGO_TARGET_DIR", word)
        if equals and name in ("PYTHONPATH", "NODE_PATH"):
            return f"{name}={self._own_value(name, value)}"
        # A word with a space may be a whole script, which must not be taken for a folder and replaced.
        if equals and name in (*_CARGO_FOLDERS, "--target-dir") and " " not in value:
            return f"{name}={self._own_value(name.replace('--target-dir', 'CARGO_TARGET_DIR'), value)}"
        if not os.path.isabs(word):
            return word
        is_committed_file = os.path.isfile(word) and self._committed_elsewhere(word)
        if is_committed_file or self._is_foreign_source(word):
            return self._places.counterpart(os.path.realpath(word))
        return word

    # Cargo

    def _use_own_cargo_configuration(self) -> None:
        """A variable outranks the configuration. With neither, the folder is `target`, which may be a link."""
        for name, default in (("CARGO_BUILD_TARGET_DIR", "target"), ("CARGO_BUILD_BUILD_DIR", "")):
            folder = next(self._cargo_settings(_CARGO_FOLDERS[name]), default)
            if self._is_shared_by_cargo(folder):
                self.variables.setdefault(name, folder)

    def _is_shared_by_cargo(self, folder: str) -> bool:
        """Cargo goes by the times of files, so in a shared folder it takes another worktree's build for current."""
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

    def _write_hook(self) -> None:
        folder = self._hook_folder = os.path.realpath(tempfile.mkdtemp(prefix="add-git-hook-"))
        # A command may start add-git again, whose module must have another name.
        module = os.path.basename(folder).replace("-", "_")
        disk.write(os.path.join(folder, f"{module}.py"), furnish.hook_source(self._root, self._others))
        disk.write(os.path.join(folder, "sitecustomize.py"), _SITECUSTOMIZE.format(folder=folder, module=module))

    def _write_launchers(self) -> None:
        folder = self._hook_folder
        search_path = os.get_exec_path(self.variables)
        for name in _PYTHON_PROGRAMS:
            program = self._find_program(name)
            if os.path.isabs(program):
                script = _LAUNCHER.format(folder=shlex.quote(folder), program=shlex.quote(program))
                disk.write(os.path.join(folder, "bin", name), script, executable=True)
        self.variables["PATH"] = os.pathsep.join([os.path.join(folder, "bin"), *search_path])

    def _find_program(self, name: str) -> str:
        if os.path.dirname(name):
            return shutil.which(os.path.join(self._cwd, os.path.expanduser(name))) or ""
        search_path = self.variables.get("PATH", "").removeprefix(os.path.join(self._hook_folder, "bin") + os.pathsep)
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
        installs = [entry for entry in entries if os.path.basename(entry) == NODE_MODULES]
        links = [entry for entry in entries if os.path.islink(entry) and entry not in installs]
        if not any(_PYTHON_PROGRAM.fullmatch(os.path.basename(word)) for word in self.words):
            # Node looks in each folder above, so a worktree that lies within another finds that one's packages.
            links += _linked_packages([str(each / NODE_MODULES) for each in Path(self._cwd, NODE_MODULES).parents])
            for folder in installs:
                links += _linked_packages([folder])
        foreign = list(filter(self._is_foreign_source, dict.fromkeys(links)))
        if foreign:
            cure = " && ".join(dict.fromkeys(map(self._cure_for_link, foreign)))
            causes = [f"the link {link} leads to {os.path.realpath(link)}" for link in foreign]
            why = f"the command would test {self._not_ours}"
            raise ForeignLink(why, f"{cure}, then {self._again}", *capped(causes))

    def _cure_for_link(self, link: str) -> str:
        ours = self._places.counterpart(os.path.realpath(link))
        # A link that stands in for this worktree's own copy cannot be pointed at itself.
        if ours == os.path.normpath(link):
            return f"rm {shell.quote(link)} && {shell.join(['git', '-C', self._root, 'restore', '--', link])}"
        if self._is_ours(os.path.dirname(link)):
            return shell.join(["ln", "-sfn", ours, link])
        # A link that lies in another worktree is right for that one, so this one needs packages of its own.
        for shared in map(str, Path(link).parents):
            if os.path.islink(shared) and self._is_ours(os.path.dirname(shared)):
                install = furnish.install_command(self._root, os.path.relpath(shared, self._root))
                return f"rm {shell.quote(shared)} && {install}"
        return furnish.install_command(self._root, NODE_MODULES)


def _interpreter_of(program: str) -> str:
    """A tool such as pytest lies beside its interpreter."""
    if os.path.basename(program).startswith("python"):
        return program
    folder = os.path.dirname(os.path.realpath(program))
    return shutil.which("python3", path=folder) or shutil.which("python", path=folder) or ""


def _linked_packages(folders: Sequence[str]) -> list[str]:
    """Those that lead out of node_modules. Of the packages with one name, Node loads the one in the first folder."""
    packages: dict[str, str] = {}
    for folder in folders:
        for name in sorted([*glob("[!@]*", root_dir=folder), *glob("@*/*", root_dir=folder)]):
            if os.path.exists(os.path.join(folder, name)):
                packages.setdefault(name, os.path.join(folder, name))
    links = filter(os.path.islink, packages.values())
    return [link for link in links if NODE_MODULES not in Path(os.path.realpath(link)).parts]
