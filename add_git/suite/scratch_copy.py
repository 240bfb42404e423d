"""A copy of a worktree, in which the tests run on broken code. Such code can delete a file or leave a broken build.

The copy lies in the temporary folder. It stays there between calls, so that builds and dependencies need not be made
again.
"""

import os
import re
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count
from typing import NamedTuple, TypeVar

from add_git.base import disk, shell
from add_git.base.errors import Failure
from add_git.git.checkout_files import REPOSITORY_VARIABLES, File, init_like
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.source import finder
from add_git.source.finder import SourceTitles
from add_git.suite import temporary_folder
from add_git.suite.command import Command, report_paths
from add_git.suite.copied_files import CopiedFiles, make_folder
from add_git.suite.environment import Environment, other_worktrees
from add_git.suite.furnish import NODE_MODULES, OWN_FOLDER, delete, furnish
from add_git.suite.process import Output, Usage, end_runs_of_thread_at, handling_stop_signals
from add_git.suite.python_hook import is_within
from add_git.suite.run import Run, Suite

_REPORTS = ".add-git-reports"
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
        self._titles = _titles_for_threads(tree.repo.root)
        self._copies: list[tuple[_ScratchCopy, ThreadPoolExecutor]] = []
        """Each has one thread, so its runs take turns."""
        self._stops: list[threading.Event] = []
        """For each call of `run_all`, the event that ends its runs."""

    @property
    def root(self) -> str:
        copy, _ = self._copy(0)
        return copy.root

    @property
    def advice(self) -> str:
        copy, _ = self._copy(0)
        return copy.advice

    def run(self, trial: Trial) -> Run:
        """In the first copy."""
        return self.run_in_each(trial, 1)[0]

    def run_in_each(self, trial: Trial, jobs: int) -> list[Run]:
        """The same trial in so many copies, at the same time."""
        jobs = min(jobs, self._most)
        # The runs would not overlap if a copy were filled between them.
        self._copy(jobs - 1)
        runs = dict(self.run_all(enumerate([trial] * jobs), jobs))
        return [runs[number] for number in range(jobs)]

    def run_all(self, trials: Iterable[tuple[_Key, Trial]], jobs: int) -> Iterator[tuple[_Key, Run]]:
        """Yields the runs as they end. The next trial is taken only when a copy is free.

        When the iterator is closed, the runs that are under way are ended.
        """
        waiting = iter(trials)
        free = list(range(min(jobs, self._most)))
        running: dict[Future[Run], tuple[_Key, int]] = {}
        stop = threading.Event()
        self._stops.append(stop)
        try:
            while True:
                while free and (taken := next(waiting, None)):
                    key, trial = taken
                    number = free.pop(0)
                    copy, thread = self._copy(number)
                    command = self._suite.command_for(self._tree, trial.tests)
                    running[thread.submit(copy.run, command, trial, stop)] = (key, number)
                if not running:
                    return
                ended, _ = wait(running, return_when=FIRST_COMPLETED)
                for future in ended:
                    key, number = running.pop(future)
                    free.insert(0, number)
                    yield key, future.result()
        finally:
            stop.set()
            wait(running)

    def _copy(self, number: int) -> tuple["_ScratchCopy", ThreadPoolExecutor]:
        while len(self._copies) <= number:
            folder = self._clean_up.enter_context(_free_folder(self._tree.repo))
            copy = _ScratchCopy(self._tree, self._suite, self._titles, folder)
            self._clean_up.enter_context(copy.filled())
            # In the reverse order: the runs are told to stop, the thread is waited for, and the copy is cleared.
            thread = self._clean_up.enter_context(ThreadPoolExecutor(1))
            self._clean_up.callback(self._stop_all)
            self._copies.append((copy, thread))
        return self._copies[number]

    def _stop_all(self) -> None:
        for stop in self._stops:
            stop.set()


def _titles_for_threads(root: str) -> Callable[[], SourceTitles]:
    """A repository reads its objects through one process, so these have their own, and ask in turn."""
    lock = threading.Lock()
    read = cache(lambda: finder.titles_on_demand(WorkingTree(Repository(root)))())

    def titles() -> SourceTitles:
        with lock:
            return read()

    return titles


@contextmanager
def _free_folder(repo: Repository) -> Iterator[str]:
    """Calls that overlap get a folder each."""
    home = temporary_folder.of_clone(repo)
    for number in count(1):
        with disk.lock_if_free(os.path.join(home, f"{number}.lock")) as is_ours:
            if is_ours:
                yield os.path.join(home, str(number))
                return


def _name_of_clone(repo: Repository) -> str:
    """All its worktrees are copied to one place, and so share the builds there."""
    return os.path.basename(repo.common_dir.removesuffix(".git").rstrip("/"))


class _ScratchCopy:
    """It is filled in the main thread. `run` asks the user's repository nothing, so any one thread may call it."""

    def __init__(self, tree: WorkingTree, suite: Suite, titles: Callable[[], SourceTitles], folder: str) -> None:
        self._tree = tree
        self._suite = suite
        self._titles = titles
        self._origin = tree.repo.root
        self._cwd = os.path.realpath(suite.command.cwd)
        self.root = os.path.join(folder, _name_of_clone(tree.repo))
        self._files = CopiedFiles(self._origin, self.root)
        self._environment: Environment
        self._own_reports = os.path.join(folder, _REPORTS)
        self._moves: dict[str, str] = {}
        """For each pattern of a path, what the copy has in its place."""

    @contextmanager
    def filled(self) -> Iterator[None]:
        os.makedirs(self.root, exist_ok=True)
        self._files.add_worktree(self._tree)
        self._files.add_folder(self._tree.repo.relative(self._cwd).removesuffix("."))
        try:
            self._files.arrange({})
            self._renew_repository()
            self._files.include(furnish(self.root, [self._origin], kept=True).files)
            self._link_packages_above()
            self._plan_moves()
            with self._new_environment() as self._environment:
                yield
        finally:
            self._files.clear()
            delete(self._own_reports)

    def run(self, command: Command, trial: Trial, stop: threading.Event) -> Run:
        end_runs_of_thread_at(stop)
        self._files.arrange(trial.files)
        words = self._environment.own_words([self._moved_word(word) for word in command.words])
        reports = [self._moved(path) for path in command.reports]
        return self._suite.execute(
            Command(words, reports, self._moved(self._cwd), Output.HIDDEN),
            self._environment.variables,
            self._titles,
            trial.limits,
            only=trial.only,
            first_failure=trial.first_failure,
        )

    @property
    def advice(self) -> str:
        """What to do if the tests pass in the worktree, and not here."""
        if self._files.left_out:
            large = ", ".join(self._files.left_out)
            return f"if they need {large}, which is too large to copy unasked, name it in .worktreeinclude"
        beside = shell.quote(os.path.dirname(self.root))
        return f"have them work from any folder; if they need one beside the checkout, link it: ln -s <folder> {beside}"

    def _renew_repository(self) -> None:
        """Broken code may have changed it. The builds that add-git keeps there stay."""
        git_dir = os.path.join(self.root, ".git")
        make_folder(git_dir)
        for name in set(os.listdir(git_dir)) - {OWN_FOLDER}:
            delete(os.path.join(git_dir, name))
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

    def _new_environment(self) -> Environment:
        variables = {name: self._moved(value) for name, value in os.environ.items()}
        for name in (*REPOSITORY_VARIABLES, "PYTHONPYCACHEPREFIX"):
            variables.pop(name, None)
        worktrees = [self._origin, *other_worktrees(self._tree.repo)]
        words = self._suite.command.words
        return Environment(self.root, worktrees, words, self._moved(self._cwd), variables=variables, is_copy=True)

    # Paths in words and variables

    def _plan_moves(self) -> None:
        left_out = "".join(rf"(?!/{re.escape(path)}(?![\w.-]))" for path in self._files.left_out)
        self._moves[rf"(?<![\w.-]){re.escape(self._origin)}(?![\w.-]){left_out}"] = self.root
        command = self._suite.command
        for number, report in enumerate([*command.reports, *report_paths(command.words)]):
            self._keep_report_inside(report, os.path.join(self._own_reports, str(number)))

    def _keep_report_inside(self, report: str, own_folder: str) -> None:
        """CI may publish a report that lies outside the worktree, and runs side by side would read each other's."""
        place = os.path.realpath(os.path.join(self._moved(self._cwd), os.path.expanduser(self._moved(report))))
        if is_within(self.root, place) or is_within(self._own_reports, place):
            return
        named = self._named_part(report)
        if named:
            found = os.path.realpath(os.path.join(self._cwd, os.path.expanduser(named)))
            own = os.path.join(own_folder, os.path.basename(found))
            os.makedirs(own_folder, exist_ok=True)
            if os.path.isdir(found):
                make_folder(own)
            moves = {_whole_path(report): own + report.removeprefix(named), _whole_path(named): own}
            self._moves = moves | self._moves
        elif not is_within(os.path.dirname(self.root), place):
            why = f"a run on broken code would overwrite the report {report}, which lies outside the worktree"
            raise Failure(why, "have the command write it within the worktree, or give it that path as an argument")

    def _named_part(self, report: str) -> str:
        """The report's path, or else its folder, if a word or a variable has that."""
        parts = [report]
        if os.path.isabs(report):
            parts.append(os.path.dirname(report.partition("*")[0]))
        texts = [*self._suite.command.words, *os.environ.values()]
        return next((part for part in parts if any(re.search(_whole_path(part), text) for text in texts)), "")

    def _moved_word(self, word: str) -> str:
        """A relative path to what the copy lacks, such as `../venv/bin/python`, is given in full."""
        place = os.path.normpath(os.path.join(self._cwd, word))
        moved = self._moved(word)
        if "/" in word and moved == word and os.path.exists(place) and self._moved(place) == place:
            return place
        return moved

    def _moved(self, text: str) -> str:
        """The text, with the copy's paths wherever it has the worktree's, or that of a report outside it."""
        places = list(self._moves.values())
        any_path = "|".join(f"({pattern})" for pattern in self._moves)
        return re.sub(any_path, lambda found: places[(found.lastindex or 1) - 1], text)


def _whole_path(path: str) -> str:
    """A pattern that does not match within a longer path."""
    return rf"(?<![\w./~-]){re.escape(path)}(?=/?(?![\w./*-]))"
