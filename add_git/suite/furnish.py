"""Giving a lane, the queue's worktree or a scratch copy what its tests need and git does not bring."""

import filecmp
import hashlib
import json
import os
import re
import shlex
import shutil
import stat
from collections.abc import Callable, Sequence
from functools import partial
from glob import escape, glob
from pathlib import Path
from typing import NamedTuple

from add_git.base import disk, shell
from add_git.base.text import capped, count, decode, encode
from add_git.git import uncommitted, worktrees
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.source.file_kinds import is_lock_file
from add_git.suite import python_hook
from add_git.suite.python_hook import is_within

NODE_MODULES = "node_modules"
_VIRTUALENV_MARKER = "pyvenv.cfg"
OWN_FOLDER = "add-git"
"""In a worktree's git folder, it holds what add-git keeps for that worktree."""

_INCLUDE_FILE = ".worktreeinclude"
_RECORD_FILE = "copies.json"
_VERSION_FILES = ("_version.py", "__version__.py", "version.py")
_INSTALL_COMMANDS = {
    "pnpm-lock.yaml": "pnpm install",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
    "bun.lockb": "bun install",
    "npm-shrinkwrap.json": "npm ci",
    "package-lock.json": "npm ci",
}
_CACHE_NAMES = (NODE_MODULES, "__pycache__", ".hypothesis", ".tox", ".nox")
CACHE_TAG = "CACHEDIR.TAG"
_CACHE_MARKERS = (CACHE_TAG, _VIRTUALENV_MARKER)
_CACHES_IN_NODE_MODULES = (".cache", ".vite", ".vite-temp", ".vitest")
_LONGEST_FIRST_LINE = 127


class Furnished(NamedTuple):
    notes: list[str]
    install: str
    """The command, for any folder, that installs what could not be copied. It is empty if nothing is lacking."""
    files: list[str]
    """The single files that the worktree is to have."""
    virtualenvs: list[str]
    """Those that were made, by their paths in the worktree."""


def furnish(worktree: str, sources: Sequence[str], *, kept: bool = False) -> Furnished:
    """`sources` are the worktrees to copy from, the best first. What cannot be copied is a note, not a failure.

    In a worktree that is `kept`, earlier copies follow their originals, and are deleted with them.
    """
    worktree = os.path.realpath(worktree)
    checkouts = [os.path.realpath(source) for source in sources if _is_checkout(source)]
    furnisher = _Furnisher(worktree, [source for source in checkouts if source != worktree], kept=kept)
    files = furnisher.copy_files()
    furnisher.copy_node_modules()
    furnisher.make_virtualenvs()
    furnisher.finish()
    notes = [*furnisher.done, *capped(furnisher.warnings)]
    return Furnished(notes, " && ".join(furnisher.install_commands), files, furnisher.virtualenvs)


def delete_changed_copies(worktree: str) -> None:
    """For a kept worktree, after a run. A copy that the command has written to would pass for the user's own file."""
    worktree = os.path.realpath(worktree)
    for path, modified in _recorded_copies(worktree).items():
        place = os.path.join(worktree, path)
        folder = os.path.dirname(place)
        if not path.endswith("/") and os.path.realpath(folder) == folder and _modified(place) != modified:
            delete(place)


def _recorded_copies(worktree: str) -> dict[str, int]:
    """Each copied file with its time, to tell if someone has edited it. A folder ends in `/`."""
    return dict(json.loads(disk.read(own_path(worktree, _RECORD_FILE)) or "{}"))


def own_path(worktree: str, name: str) -> str:
    """A place that is deleted with the worktree."""
    return os.path.normpath(os.path.join(worktrees.git_dir_of(worktree), OWN_FOLDER, name))


def is_made_again(root: str, entry: str) -> bool:
    """Whether an ignored entry is, or lies in, installed packages or a build cache. Only `furnish` may bring those."""
    if entry.endswith((".pyc", ".pyo")):
        return True
    folder = root
    for name in Path(entry).parts:
        folder = os.path.join(folder, name)
        if is_cache(folder):
            return True
    return False


def is_by_product(root: str, untracked: str) -> bool:
    """Running the tests leaves these even where git ignores none of them. Cargo writes a lock file."""
    return is_made_again(root, untracked) or is_lock_file(untracked)


def is_cache(folder: str) -> bool:
    """Whether this very folder holds installed packages or a build cache."""
    if os.path.basename(folder) in _CACHE_NAMES:
        return True
    return any(os.path.exists(os.path.join(folder, marker)) for marker in _CACHE_MARKERS)


def _is_checkout(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


class _Furnisher:
    def __init__(self, worktree: str, sources: list[str], *, kept: bool) -> None:
        self.done: list[str] = []
        self.warnings: list[str] = []
        self.install_commands: list[str] = []
        self.virtualenvs: list[str] = []
        self._root = worktree
        self._kept = kept
        self._tree = WorkingTree(Repository(worktree))
        self._sources = {source: WorkingTree(Repository(source)) for source in sources}
        self._ignored = {source: tree.ignored_entries() for source, tree in self._sources.items()}

        self._earlier = _recorded_copies(worktree)
        self._record: dict[str, int] = {}

    def _place(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._root, path))

    def _has_no_link_above(self, path: str) -> bool:
        folder = os.path.dirname(self._place(path))
        return os.path.realpath(folder) == folder

    def _has_folder_for(self, path: str) -> bool:
        return self._has_no_link_above(path) and os.path.isdir(os.path.dirname(self._place(path)))

    def _warn_not_copied(self, path: str, why: object) -> None:
        self.warnings.append(f"warning: {path} was not copied: {why}")

    # Single files

    def copy_files(self) -> list[str]:
        if not self._sources:
            return []
        home = next(iter(self._sources))
        included = self._included(home)
        versions = [path for path in self._ignored[home] if os.path.basename(path) in _VERSION_FILES]
        wanted = sorted({*included, *filter(self._has_folder_for, versions)})
        wanted = [path for path in wanted if not is_made_again(home, path)]

        for path in wanted:
            if self._is_unedited_copy(path) and _modified(os.path.join(home, path)) != self._earlier[path]:
                os.remove(self._place(path))
        copied = self._copy_missing(home, wanted).intersection(included)
        if copied:
            self.done.append(f"copied {count(len(copied), 'file')} that {_INCLUDE_FILE} names")
        for path in wanted:
            self._record_file_copy(os.path.join(home, path), path)
        return wanted

    def _included(self, home: str) -> list[str]:
        patterns = os.path.join(home, _INCLUDE_FILE)
        if not os.path.isfile(patterns):
            return []
        if not is_within(home, os.path.realpath(patterns)):
            why = f"{_INCLUDE_FILE} is a link that leads out of the checkout"
            self.warnings.append(f"warning: {why}, so nothing was copied")
            return []
        tree = self._sources[home]
        return list(tree.ignored(uncommitted.untracked_matching(tree.repo, patterns)))

    def _is_unedited_copy(self, path: str) -> bool:
        if path not in self._earlier or not self._has_no_link_above(path):
            return False
        return _modified(self._place(path)) == self._earlier[path]

    def _copy_missing(self, home: str, paths: list[str]) -> set[str]:
        missing = [path for path in paths if self._has_no_link_above(path) and not os.path.lexists(self._place(path))]
        # A file that the lane does not ignore would end up in its next commit.
        ignored_here = set(self._tree.ignored(missing))
        copied = set()
        for path in missing:
            problem = "git does not ignore it in the lane"
            if path in ignored_here:
                problem = _copy_file(home, path, self._place(path))
            if problem:
                self._warn_not_copied(path, problem)
            else:
                copied.add(path)
        return copied

    def _record_file_copy(self, original: str, path: str) -> None:
        """A copy keeps the time of its original. One that differs may have been edited on purpose, so it stays."""
        place = self._place(path)
        modified = _modified(place)
        if modified is not None and modified == _modified(original):
            self._record[path] = modified
        elif os.path.isfile(place) and os.path.isfile(original) and not filecmp.cmp(original, place):
            self.warnings.append(f"warning: {place} differs from the checkout's; delete it to get a new copy")

    # node_modules

    def copy_node_modules(self) -> None:
        originals: dict[str, list[str]] = {}
        for source, entries in self._ignored.items():
            for path in entries:
                if _is_node_modules(source, path) and self._has_folder_for(path):
                    originals.setdefault(path, []).append(source)

        for path, sources in originals.items():
            lock = _lock_of(self._root, path)
            matching = [source for source in sources if _lock_of(source, path) == lock]
            if not matching and not self._has_own(path):
                self._name_install_command(path, lock)
            elif matching and self._may_fill(path):
                copy = partial(mirror, os.path.realpath(os.path.join(matching[0], path)), self._place(path))
                if not self._bring(path, copy, f"copied {path}"):
                    self._name_install_command(path, lock)

    def _may_fill(self, folder: str) -> bool:
        """In a lane, a folder that git does not ignore would end up in the next commit."""
        if self._kept:
            return True
        return not self._has_own(folder) and bool(self._tree.ignored([f"{folder}/package.json"]))

    def _has_own(self, path: str) -> bool:
        return os.path.lexists(self._place(path)) and f"{path}/" not in self._earlier

    def _name_install_command(self, path: str, lock: "_Lock") -> None:
        command = install_command(self._root, path)
        if lock.path and command not in self.install_commands:
            self.install_commands.append(command)

    def _bring(self, path: str, make: Callable[[], None], note: str) -> bool:
        """Whether the folder could be made."""
        try:
            make()
        except OSError as error:
            # Half of the packages would pass for an install.
            shutil.rmtree(self._place(path), ignore_errors=True)
            self._warn_not_copied(path, error.strerror or error)
            return False
        if f"{path}/" not in self._earlier:
            self.done.append(note)
        self._record[f"{path}/"] = 0
        return True

    # Virtual environments

    def make_virtualenvs(self) -> None:
        for source, entries in self._ignored.items():
            for path in _virtualenvs(source, entries):
                if self._has_folder_for(path) and not self._has_own(path) and f"{path}/" not in self._record:
                    self._make_virtualenv(source, path)

    def _make_virtualenv(self, source: str, path: str) -> None:
        linked = [os.path.realpath(each.path) for each in worktrees.listed(self._sources[source].repo)]
        original = os.path.join(source, path)
        make = partial(make_thin_virtualenv, original, self._place(path), self._root, [*self._sources, *linked])
        if self._bring(path, make, f"made {path}, with the packages of {original} and this worktree's code"):
            self.virtualenvs.append(path)

    def finish(self) -> None:
        """Delete the earlier copies that nothing stands behind any more."""
        if not self._kept:
            return
        for path in self._earlier.keys() - self._record.keys():
            is_our_folder = path.endswith("/") and self._has_no_link_above(path)
            if is_our_folder or self._is_unedited_copy(path):
                delete(self._place(path))
        if self._record != self._earlier:
            disk.write(own_path(self._root, _RECORD_FILE), json.dumps(self._record))


def _modified(path: str) -> int | None:
    if not os.path.lexists(path):
        return None
    return os.lstat(path).st_mtime_ns


def _copy_file(home: str, path: str, target: str) -> str:
    """Returns why it could not be done. A link is copied as a link."""
    source = os.path.join(home, path)
    if os.path.islink(source) and not _stays_inside(home, path):
        return "it is a link that would lead out of the lane"
    if path.endswith("/"):
        return "it is a repository of its own"
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copy2(source, target, follow_symlinks=False)
    except OSError as error:
        return error.strerror or str(error)
    return ""


def _stays_inside(home: str, link: str) -> bool:
    source = os.path.join(home, link)
    leads_to = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(source)))
    is_relative_to_root = not os.path.isabs(leads_to) and leads_to.split(os.sep)[0] != os.pardir
    return is_relative_to_root and is_within(home, os.path.realpath(source))


class _Lock(NamedTuple):
    """The file that says what a node_modules holds."""

    path: str
    lines: list[bytes]


def _is_node_modules(root: str, path: str) -> bool:
    folder, name = os.path.split(path)
    return name == NODE_MODULES and os.path.isdir(os.path.join(root, path)) and not is_made_again(root, folder)


def _lock_of(root: str, node_modules: str) -> _Lock:
    """A workspace's lock file lies in a folder above it."""
    folders = Path(node_modules).parents
    candidates = [folder / name for folder in folders for name in _INSTALL_COMMANDS]
    for path in [*candidates, folders[0] / "package.json"]:
        content = disk.read_if_file(os.path.join(root, path))
        if content is not None:
            return _Lock(str(path), content.splitlines())
    return _Lock("", [])


def install_command(root: str, node_modules: str) -> str:
    folder, name = os.path.split(os.path.join(root, _lock_of(root, node_modules).path))
    return f"(cd {shell.quote(folder)} && {_INSTALL_COMMANDS.get(name, 'npm install')})"


def _virtualenvs(root: str, ignored: Sequence[str]) -> list[str]:
    """Git lists what a folder holds if the folder ignores itself, as uv's does."""
    found = []
    for entry in ignored:
        path = entry.removesuffix(f"/{_VIRTUALENV_MARKER}")
        if is_virtualenv(os.path.join(root, path)) and not is_made_again(root, os.path.dirname(path)):
            found.append(path)
    return found


def is_virtualenv(folder: str) -> bool:
    """One in the layout of Windows does not count, since its programs cannot be rewritten."""
    return os.path.isfile(os.path.join(folder, _VIRTUALENV_MARKER)) and os.path.isdir(os.path.join(folder, "bin"))


def hook_source(root: str, others: Sequence[str], *, first: str = "") -> str:
    """A module that runs the statements in `first`, and then has Python import the code of `root`."""
    return f"{disk.read(python_hook.__file__)}\n{first}\ninstall({root!a}, {sorted(set(others))!a})\n"


def make_thin_virtualenv(original: str, target: str, root: str, others: Sequence[str]) -> None:
    """It has the original's programs and packages, but the code of `root`. What is installed into it stays in it."""
    spellings = sorted({original, os.path.realpath(original)}, key=len, reverse=True)
    settings = disk.read(os.path.join(original, _VIRTUALENV_MARKER)) or ""
    # The record of the original tells when this was made for another interpreter, or from other programs.
    origin = json.dumps([spellings, settings, sorted(disk.names(os.path.join(original, "bin")))])
    origin_file = os.path.join(target, "add-git-origin.json")
    if disk.read(origin_file) != origin or not is_virtualenv(target):
        delete(target)
        disk.write(os.path.join(target, ".gitignore"), "*\n")
        disk.write(os.path.join(target, _VIRTUALENV_MARKER), settings)
        os.mkdir(os.path.join(target, "bin"))
        for name in os.listdir(os.path.join(original, "bin")):
            _copy_program(os.path.join(original, "bin", name), os.path.join(target, "bin", name), spellings, target)
        if os.path.islink(os.path.join(original, "lib64")):
            os.symlink("lib", os.path.join(target, "lib64"))
        for name in {"etc", "include", "share"}.intersection(os.listdir(original)):
            mirror(os.path.join(original, name), os.path.join(target, name))
        disk.write(origin_file, origin)

    # The original may be a thin one too, whose module must have another name.
    module = f"_add_git_{hashlib.sha256(encode(target)).hexdigest()[:12]}"
    for site in glob(os.path.join(escape(original), "lib", "*", "site-packages")):
        folder = os.path.join(target, os.path.relpath(site, original))
        source = hook_source(root, others, first=f"import site\nsite.addsitedir({site!a})")
        _write_if_changed(os.path.join(folder, f"{module}.py"), source)
        _write_if_changed(os.path.join(folder, f"{module}.pth"), f"import {module}\n")


def _write_if_changed(path: str, text: str) -> None:
    if disk.read(path) != text:
        disk.write(path, text)


def _copy_program(source: str, target: str, spellings: Sequence[str], virtualenv: str) -> None:
    name = os.path.basename(source)
    if name.startswith(("python", "pypy")) and os.path.islink(source):
        shutil.copy2(source, target, follow_symlinks=False)
        return
    if not os.path.isfile(source):
        return
    with open(source, "rb") as file:
        is_binary = b"\0" in file.read(1024)
    if not is_binary:
        text = _with_virtualenv(decode(disk.read_bytes(source)), spellings, virtualenv)
        disk.write(target, text, executable=os.access(source, os.X_OK))
    elif name.startswith(("python", "pypy")):
        shutil.copy2(source, target)
    else:
        # Such a program can be large, and does not depend on where it lies.
        disk.write(target, f'#!/bin/sh\nexec {shlex.quote(source)} "$@"\n', executable=True)


def _with_virtualenv(script: str, spellings: Sequence[str], virtualenv: str) -> str:
    script = re.sub("|".join(map(re.escape, spellings)), lambda _: virtualenv, script)
    first_line, _, rest = script.partition("\n")
    if not first_line.startswith(f"#!{virtualenv}/"):
        return script
    # A first line cannot hold a path that is long or has a space. Both sh and Python read these lines, as in pip.
    program = first_line.removeprefix(f"#!{virtualenv}")
    if " " in virtualenv or len(encode(first_line)) > _LONGEST_FIRST_LINE:
        return f"#!/bin/sh\n'''exec' {shlex.quote(virtualenv)}{program} \"$0\" \"$@\"\n' '''\n{rest}"
    return script


def mirror(source: str, target: str) -> None:
    """Make `target` a real copy of a file or a folder. A file whose size, time and mode agree is not copied again.

    A link to a place in the source's worktree leads to that place in the target's. Sockets, pipes, bytecode and the
    caches in node_modules are left out.
    """
    os.makedirs(os.path.dirname(target), exist_ok=True)
    _mirror(source, target, _worktree_above(source), _worktree_above(target))


def _worktree_above(path: str) -> str:
    for folder in Path(path).parents:
        if _is_checkout(str(folder)):
            return str(folder)
    return os.path.dirname(path)


def _mirror(source: str, target: str, source_root: str, target_root: str) -> None:
    original = _status(source)
    copy = _status(target)
    if original and stat.S_ISREG(original.st_mode):
        if not copy or _version(copy) != _version(original):
            delete(target)
            shutil.copy2(source, target)
    elif original and stat.S_ISLNK(original.st_mode):
        leads_to = link_text(source, source_root, target_root)
        if not os.path.islink(target) or os.readlink(target) != leads_to:
            delete(target)
            os.symlink(leads_to, target)
    elif original and stat.S_ISDIR(original.st_mode):
        if not copy or not stat.S_ISDIR(copy.st_mode):
            delete(target)
            os.mkdir(target, stat.S_IMODE(original.st_mode) | stat.S_IRWXU)
        names = {*os.listdir(source), *os.listdir(target)} - {"__pycache__"}
        if os.path.basename(target) == NODE_MODULES:
            names.difference_update(_CACHES_IN_NODE_MODULES)
        for name in names:
            _mirror(f"{source}{os.sep}{name}", f"{target}{os.sep}{name}", source_root, target_root)
    else:
        delete(target)


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except FileNotFoundError:
        return None


def _version(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_mode, status.st_size, status.st_mtime_ns


def link_text(link: str, source_root: str, target_root: str) -> str:
    """For the copy of a link. One that stays within the source's worktree leads to the same place in the target's."""
    text = os.readlink(link)
    leads_to = os.path.normpath(os.path.join(os.path.dirname(link), text))
    if not is_within(source_root, leads_to):
        return leads_to
    if os.path.isabs(text):
        return target_root + leads_to.removeprefix(source_root)
    return os.path.relpath(leads_to, os.path.dirname(link))


def delete(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        disk.remove(path)
