"""A copy of a worktree, in which the tests run on broken code. Such code can delete a file or leave a broken build.

The copy lies in the temporary folder. It stays there between calls, so that builds and dependencies need not be made
again.
"""

import filecmp
import hashlib
import os
import re
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from glob import escape, glob
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

from add_git.base import disk, shell
from add_git.base.errors import Failure
from add_git.base.text import encode
from add_git.git.checkout_files import REPOSITORY_VARIABLES, File, init_like
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.source import finder
from add_git.suite.command import Command
from add_git.suite.environment import Environment, other_worktrees
from add_git.suite.furnish import NODE_MODULES, OWN_FOLDER, delete, furnish, is_made_again
from add_git.suite.process import Output, Usage, end_runs_of_thread_at, handling_stop_signals
from add_git.suite.python_hook import is_within
from add_git.suite.run import Run, Suite

MAX_IGNORED_BYTES = 200_000_000
"""An ignored file or folder that is larger than this is left out."""
_OWNER = "owner"
_Key = TypeVar("_Key")


class Trial(NamedTuple):
    """One run of the command in a copy."""

    files: Mapping[str, File | None]
    """What the copy has in the place of the user's files. None takes a file away."""
    limits: Usage
    tests: Sequence[str] | None = None
    """What `{tests}` stands for. None is the whole suite."""
    only: Sequence[str] = ()
    """The ids of the tests to run, if the runner can be given them."""
    first_failure: bool = False


@contextmanager
def scratch_copies(tree: WorkingTree, suite: Suite, most: int) -> Iterator["Copies"]:
    """Meanwhile each signal that asks add-git to stop raises KeyboardInterrupt, which ends every run."""
    with handling_stop_signals(signal.default_int_handler), ExitStack() as clean_up:
        yield Copies(tree, suite, most, clean_up)


class Copies:
    """Runs trials side by side, each in a copy of its own. A copy is filled when it is first used."""

    def __init__(self, tree: WorkingTree, suite: Suite, most: int, clean_up: ExitStack) -> None:
        self._tree = tree
        self._suite = suite
        self._most = most
        self._clean_up = clean_up
        self._copies: list[ScratchCopy] = []
        self._runs = ExitStack()
        """It ends the runs that are under way."""

    @property
    def root(self) -> str:
        return self._copy(0).root

    @property
    def advice(self) -> str:
        return self._copy(0).advice

    def run(self, trial: Trial) -> Run:
        """In the first copy."""
        return self.run_in_each(trial, 1)[0]

    def run_in_each(self, trial: Trial, jobs: int) -> list[Run]:
        """The same trial in so many copies, at the same time."""
        copies = [self._copy(number) for number in range(min(jobs, self._most))]
        with self._threads() as threads:
            futures = [threads.submit(copy.run, trial) for copy in copies]
            return [future.result() for future in futures]

    def run_all(self, trials: Iterable[tuple[_Key, Trial]], jobs: int) -> Iterator[tuple[_Key, Run]]:
        """Yields the runs as they end. The next trial is taken only when a copy is free."""
        waiting = iter(trials)
        free = list(range(min(jobs, self._most)))
        running: dict[Future[Run], tuple[_Key, int]] = {}
        with self._threads() as threads:
            while True:
                while free and (taken := next(waiting, None)):
                    key, trial = taken
                    number = free.pop(0)
                    running[threads.submit(self._copy(number).run, trial)] = (key, number)
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    key, number = running.pop(future)
                    free.insert(0, number)
                    yield key, future.result()

    def _copy(self, number: int) -> "ScratchCopy":
        while len(self._copies) <= number:
            self._copies.append(self._clean_up.enter_context(scratch_copy(self._tree, self._suite)))
            # No copy may be cleared while a run is under way.
            self._clean_up.callback(self._runs.close)
        return self._copies[number]

    @contextmanager
    def _threads(self) -> Iterator[ThreadPoolExecutor]:
        """A run that is under way at the end of the block is ended, and waited for."""
        self._runs.close()
        stop = threading.Event()
        threads = ThreadPoolExecutor(self._most, initializer=end_runs_of_thread_at, initargs=(stop,))
        self._runs.callback(threads.shutdown)
        self._runs.callback(stop.set)
        try:
            yield threads
        finally:
            stop.set()
            threads.shutdown()


@contextmanager
def scratch_copy(tree: WorkingTree, suite: Suite) -> Iterator["ScratchCopy"]:
    """Calls that overlap get a copy each."""
    home = _home(tree.repo)
    if home.startswith(tree.repo.path("")):
        raise Failure(f"the temporary folder lies in {tree.repo.root}", "set TMPDIR to a folder outside it")
    _require_private(os.path.dirname(home))
    _remove_orphans(os.path.dirname(home))
    disk.write(os.path.join(home, _OWNER), tree.repo.common_dir)
    for number in count(1):
        with disk.lock_if_free(os.path.join(home, f"{number}.lock")) as is_ours:
            if is_ours:
                copy = ScratchCopy(tree, suite, os.path.join(home, str(number)))
                try:
                    copy.fill()
                    yield copy
                finally:
                    copy.clear()
                return


def remove_copies(repo: Repository) -> list[str]:
    """Returns a line for the user, if there were any."""
    home = _home(repo)
    if not os.path.exists(home):
        return []
    _require_private(os.path.dirname(home))
    delete(home)
    return [f"removed the scratch copy in {home}"]


def _home(repo: Repository) -> str:
    """The folder of this clone's copies."""
    user = getattr(os, "getuid", str)()
    clone = hashlib.sha256(encode(repo.common_dir)).hexdigest()[:12]
    return os.path.join(os.path.realpath(tempfile.gettempdir()), f"add-git-{user}", clone)


def _name_of_clone(repo: Repository) -> str:
    """All its worktrees are copied to one place, and so share the builds there."""
    return os.path.basename(repo.common_dir.removesuffix(".git").rstrip("/"))


def _require_private(folder: str) -> None:
    """Anyone can make a folder of this name, and could then read the source or change what is run."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    found = os.lstat(folder)
    if os.name == "posix" and (found.st_uid != os.getuid() or stat.S_IMODE(found.st_mode) & 0o077):
        raise Failure(f"others can reach into {folder}", "remove it, or set TMPDIR to a folder of your own")


def _remove_orphans(folder: str) -> None:
    """No copy outlasts its clone for long."""
    for name in os.listdir(folder):
        owner = disk.read(os.path.join(folder, name, _OWNER))
        if owner and not os.path.exists(owner):
            shutil.rmtree(os.path.join(folder, name), ignore_errors=True)


class ScratchCopy:
    def __init__(self, tree: WorkingTree, suite: Suite, folder: str) -> None:
        self._tree = tree
        self._suite = suite
        self._titles = finder.titles_on_demand(tree)
        self._origin = tree.repo.root
        self._worktrees = [self._origin, *other_worktrees(tree.repo)]
        self.root = os.path.join(folder, _name_of_clone(tree.repo))
        self.left_out: list[str] = []
        """The ignored entries that are too large."""
        self._sources: set[str] = set()
        self._ignored: set[str] = set()
        self._folders: set[str] = set()
        self._as_copied: dict[str, tuple[int, ...] | None] = {}
        self._replaced: dict[str, tuple[bytes, int]] = {}
        """The bytes and the mode of each file that a run has in another version. The user may edit the original."""

    def fill(self) -> None:
        os.makedirs(self.root, exist_ok=True)
        for path in self._tree.files(""):
            if self._leads_to_outside_data(path):
                self._add_ignored(path)
            else:
                self._sources.update(self._files_at(path))
        for path in self._tree.ignored_entries():
            if not is_made_again(self._origin, path):
                self._add_ignored(path)
        self._restore()
        self._renew_repository()
        # What .worktreeinclude names comes along whatever its size.
        for path in furnish(self.root, [self._origin], kept=True).files:
            self._ignored.update(self._files_at(path))
        self.left_out = [entry for entry in self.left_out if entry not in self._ignored]
        self._link_packages_above()

    def clear(self) -> None:
        """No sabotage stays, and no copy of an ignored file, which may be a secret."""
        self._sources -= self._replaced.keys()
        self._ignored = set()
        self._remove_extras("")

    def run(self, trial: Trial) -> Run:
        self._restore()
        for path, file in trial.files.items():
            self._replace(path, file)
        variables = {name: self._moved(value) for name, value in os.environ.items()}
        for name in (*REPOSITORY_VARIABLES, "PYTHONPYCACHEPREFIX"):
            variables.pop(name, None)
        if trial.files:
            # Python would take that bytecode for current, if the next file has the same size and second.
            variables["PYTHONDONTWRITEBYTECODE"] = "1"
        command = self._command(trial.tests)
        environment = Environment(
            self.root, self._worktrees, command.words, command.cwd, variables=variables, is_copy=True
        )
        with environment:
            command = command._replace(words=environment.words)
            return self._suite.execute(command, environment.variables, self._titles, trial.limits)

    @property
    def advice(self) -> str:
        """What to do if the tests pass in the worktree, and not here."""
        if self.left_out:
            large = ", ".join(self.left_out)
            return f"if they need {large}, which is too large to copy unasked, name it in .worktreeinclude"
        beside = shell.quote(os.path.dirname(self.root))
        return f"have them work from any folder; if they need one beside the checkout, link it: ln -s <folder> {beside}"

    def _renew_repository(self) -> None:
        """Broken code may have changed it. The builds that add-git keeps there stay."""
        self._make_folder(".git")
        for name in set(os.listdir(self._place(".git"))) - {OWN_FOLDER}:
            delete(self._place(f".git/{name}"))
        init_like(self._tree.repo, self.root)

    def _link_packages_above(self) -> None:
        """Node also looks for packages in the folders above a project."""
        link = os.path.join(os.path.dirname(self.root), NODE_MODULES)
        delete(link)
        folder = self._origin
        while folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
            if os.path.isdir(os.path.join(folder, NODE_MODULES)):
                os.symlink(os.path.join(folder, NODE_MODULES), link)
                return

    def _place(self, path: str) -> str:
        return os.path.join(self.root, path)

    def _original(self, path: str) -> str:
        return os.path.join(self._origin, path)

    def _files_at(self, path: str) -> Iterator[str]:
        """The files and links at or below a path of the worktree. A socket or a pipe holds no data."""
        place = self._original(path)
        if self._stays_link(path) or os.path.isfile(place):
            yield path
        elif os.path.isdir(place) and not _is_kept(self._origin, path) and os.access(place, os.R_OK | os.X_OK):
            self._folders.add(path)
            for name in os.listdir(place):
                yield from self._files_at(f"{path}/{name}")

    def _stays_link(self, path: str) -> bool:
        return os.path.islink(self._original(path)) and not self._leads_to_outside_data(path)

    def _leads_to_outside_data(self, path: str) -> bool:
        """The copy gets what such a link leads to, since broken code could delete that through a link."""
        link = self._original(path)
        if not os.path.islink(link) or is_made_again(self._origin, path):
            return False
        target = os.path.realpath(link)
        holds_data = os.path.isfile(target) or os.path.isdir(target)
        is_loop = any(is_within(target, os.path.realpath(folder)) for folder in Path(link).parents)
        return holds_data and not is_loop and not is_within(self._origin, target)

    def _add_ignored(self, entry: str) -> None:
        files = []
        size = 0
        for path in self._files_at(entry):
            size += os.stat(self._original(path), follow_symlinks=not self._stays_link(path)).st_size
            if size > MAX_IGNORED_BYTES:
                self.left_out.append(entry)
                return
            files.append(path)
        self._ignored.update(files)

    def _restore(self) -> None:
        """Each run starts from the same files, whatever the run before it did."""
        self._remove_extras("")
        for folder in self._folders:
            self._make_folder(folder)
        for path, (data, mode) in self._replaced.items():
            self._write(path, data, mode)
            self._as_copied[path] = _state(self._place(path))
        self._replaced = {}
        for path in self._sources | self._ignored:
            if path not in self._as_copied or _state(self._place(path)) != self._as_copied[path]:
                self._copy(path)
                self._as_copied[path] = _state(self._place(path))

    def _remove_extras(self, folder: str) -> None:
        for entry in list(os.scandir(self._place(folder))):
            path = os.path.join(folder, entry.name).replace(os.sep, "/")
            if not entry.is_dir(follow_symlinks=False):
                if path not in self._sources and path not in self._ignored:
                    os.remove(entry.path)
            elif not _is_kept(self.root, path):
                self._remove_extras(path)
                with suppress(OSError):
                    os.rmdir(entry.path)

    def _copy(self, path: str) -> None:
        original = self._original(path)
        place = self._place(path)
        if self._stays_link(path):
            self._make_room(path)
            os.symlink(self._link_target(original), place)
        elif not os.access(original, os.R_OK):
            self._make_room(path)
        elif path in self._ignored:
            # A build keeps its time, and so is never newer than the source.
            self._make_room(path)
            shutil.copy2(original, place)
        elif not _is_same_file(original, place):
            self._make_room(path)
            shutil.copy(original, place)

    def _link_target(self, link: str) -> str:
        """A link within the worktree leads to the same place in the copy."""
        target = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
        if self._moved(target) == target:
            return target
        return os.path.relpath(target, os.path.dirname(link))

    def _replace(self, path: str, file: File | None) -> None:
        place = self._place(path)
        if path in self._sources and os.path.isfile(place) and not os.path.islink(place):
            self._replaced[path] = (disk.read_bytes(place), os.stat(place).st_mode)
        if file is None:
            self._make_room(path)
            # Python would take an empty folder for a package that is still there.
            with suppress(OSError):
                os.removedirs(os.path.dirname(place))
        elif file.is_executable:
            self._write(path, encode(file.text), 0o755)
        else:
            self._write(path, encode(file.text), 0o644)

    def _write(self, path: str, data: bytes, mode: int) -> None:
        """The file gets the time of now, since Cargo and make do not see a change that keeps an older one."""
        self._make_room(path)
        with open(self._place(path), "xb") as file:
            file.write(data)
        os.chmod(self._place(path), mode)

    def _make_room(self, path: str) -> None:
        folder, name = os.path.split(path)
        self._make_folder(folder)
        delete(self._place(path))
        if name.endswith(".py"):
            for bytecode in glob(f"{escape(self._place(folder))}/__pycache__/{escape(name[:-3])}.*"):
                os.remove(bytecode)

    def _make_folder(self, folder: str) -> None:
        """No write goes through a link, which could lead to the user's files."""
        if not folder:
            return
        self._make_folder(os.path.dirname(folder))
        place = self._place(folder)
        if os.path.islink(place) or not os.path.isdir(place):
            delete(place)
            os.mkdir(place)

    def _command(self, tests: Sequence[str] | None) -> Command:
        command = self._suite.command_for(self._tree, tests)
        cwd = os.path.realpath(command.cwd)
        words = [self._moved_word(word, cwd) for word in command.words]
        reports = [self._moved(path) for path in command.reports]
        self._make_folder(self._tree.repo.relative(cwd).removesuffix("."))
        return Command(words, reports, self._moved(cwd), Output.HIDDEN)

    def _moved_word(self, word: str, cwd: str) -> str:
        """A relative path to what the copy lacks, such as `../venv/bin/python`, is given in full."""
        place = os.path.normpath(os.path.join(cwd, word))
        if "/" in word and os.path.exists(place) and self._moved(place) == place:
            return place
        return self._moved(word)

    def _moved(self, text: str) -> str:
        """The text, with the copy's path wherever it has the worktree's."""
        left_out = "".join(f"(?!/{re.escape(path)}(?![\\w.-]))" for path in self.left_out)
        origin = rf"(?<![\w.-]){re.escape(self._origin)}(?![\w.-]){left_out}"
        return re.sub(origin, lambda _: self.root, text)


def _is_kept(root: str, folder: str) -> bool:
    """Whether the copy has its own of this folder, and keeps it from call to call."""
    return os.path.basename(folder) == ".git" or is_made_again(root, folder)


def _state(place: str) -> tuple[int, ...] | None:
    """The facts that change when a file is written."""
    try:
        found = os.lstat(place)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _is_same_file(original: str, place: str) -> bool:
    if os.path.islink(place) or not os.path.isfile(place) or os.stat(original).st_mode != os.stat(place).st_mode:
        return False
    filecmp.clear_cache()
    return filecmp.cmp(original, place, shallow=False)
