"""The one way in which the command that follows `--` is run, and the one meaning of green."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from glob import glob
from pathlib import Path
from typing import NamedTuple

from add_git.base import disk
from add_git.base.errors import Failure
from add_git.base.text import capped
from add_git.git.snapshot import is_in_head
from add_git.git.uncommitted import WorkingTree
from add_git.source import file_kinds, finder
from add_git.source.file_kinds import is_source_file
from add_git.source.finder import SourceTitles
from add_git.source.test_ids import PASSED
from add_git.suite.calls import find_call
from add_git.suite.command import Command, report_paths
from add_git.suite.environment import Environment, other_worktrees
from add_git.suite.process import Output, Usage, run_process
from add_git.suite.reports import FAILED, Case, CaseGroup, Report, Results, discredit, read, results_of
from add_git.suite.runners import RUNNERS, Launch


class Run(NamedTuple):
    exit: int
    results: Results
    notes: list[str]
    """Why a report or a test was not credited."""
    new_reports: list[str]
    """The reports that did not exist before the command ran."""
    reports: list[str]
    """All that it wrote."""
    was_interrupted: bool
    exceeded: str
    """The limit at which it was ended, if it was."""
    usage: Usage
    changed: Sequence[str] = ()
    """The files that it was testing, and that changed while it ran."""
    selected_nothing: bool = False
    """It was given tests by name, and ran none of them. Most runners then exit with 0."""

    @property
    def is_green(self) -> bool:
        return not self.why_not_green()

    def why_not_green(self, check_names: Iterable[str] = ()) -> str:
        """It is empty for a green run. A pipe can hide the exit code, so the report counts too."""
        if self.results.failed:
            return f"the command fails {', '.join(capped(sorted(self.results.failed)))}"
        if self.selected_nothing and not self.exit:
            return "the command ran none of the selected tests"
        if self.exit:
            return f"the command exited with {self.exit}"
        if self.changed:
            return f"the command changed {', '.join(capped(self.changed))}, which it was testing"
        reported = self.results.reported()
        for name in check_names:
            if reported.outcome(name) != PASSED:
                return f"the check {name} {reported.outcome(name)}"
        return ""


class Suite:
    def __init__(self, command: Command, again: str = "run it again") -> None:
        """`again` is the command line to repeat after a refusal."""
        self.command = command
        self.again = again
        self.runs = 0

    @property
    def can_select(self) -> bool:
        """Whether the command's runner is in the table, and can be given tests by name."""
        call = find_call(self.command.words, self.command.cwd)
        return call is not None and call.runner in RUNNERS and RUNNERS[call.runner].can_select(call)

    def run(self, tree: WorkingTree, tests: Sequence[str] | None = None, output: Output | None = None) -> Run:
        """Run the command in a worktree. `{tests}` stands for these files or, given None, for the whole suite."""
        command = self.command_for(tree, tests)
        if output:
            command = command._replace(output=output)
        before = dict(tree.files(""))
        others = other_worktrees(tree.repo)
        with Environment(tree.repo.root, others, command.words, command.cwd, again=self.again) as environment:
            command = command._replace(words=environment.words)
            run = self.execute(command, environment.variables, finder.titles_on_demand(tree))
            environment.require_own_code()
        afterwards = WorkingTree(tree.repo).files("")
        changed = [path for path in before if afterwards.get(path) != before[path]]
        return run._replace(changed=sorted(path for path in changed if _is_tested(tree, path, run)))

    def command_for(self, tree: WorkingTree, tests: Sequence[str] | None) -> Command:
        command = self.command
        if not command.selects_tests:
            return command
        runner = command.runner
        if tests is None and runner.must_be_given_files:
            tests = command.test_files(tree)
        if tests is None or not all(map(runner.can_be_given, tests)):
            tests = []
        return command.with_tests(tree.repo.root, tests)

    def execute(
        self,
        command: Command,
        variables: Mapping[str, str],
        source_titles: Callable[[], SourceTitles],
        limits: Usage | None = None,
        *,
        only: Sequence[str] = (),
        first_failure: bool = False,
    ) -> Run:
        """`only` has ids from an earlier run. More tests than those may run."""
        call = find_call(command.words, command.cwd)
        if not call or call.runner not in RUNNERS:
            return self._execute(command, variables, source_titles, limits)
        names = command.reports or report_paths(command.words, variables)
        with tempfile.TemporaryDirectory(prefix="add-git-results-") as folder:
            launch = Launch(call, list(command.words), dict(variables), folder, not names, only, first_failure)
            RUNNERS[call.runner].prepare(launch)
            command = command._replace(words=launch.words, reports=names or launch.junit)
            run = self._execute(command, launch.variables, source_titles, limits)
            files = launch.files()
        cwd = Path(command.cwd).resolve()
        root = next((each for each in (cwd, *cwd.parents) if (each / ".git").exists()), cwd)
        results = run.results._replace(files={test: os.path.relpath(path, root) for test, path in files.items()})
        if not names:
            run = run._replace(reports=[], new_reports=[])
        return run._replace(results=results, selected_nothing=bool(only) and not results.tests)

    def _execute(
        self,
        command: Command,
        variables: Mapping[str, str],
        source_titles: Callable[[], SourceTitles],
        limits: Usage | None,
    ) -> Run:
        """Start the command, and read the reports that it wrote. A report left by an earlier run is not credited."""
        names = command.reports or report_paths(command.words, variables)
        wanted = [os.path.join(command.cwd, os.path.expanduser(name)) for name in names]
        before = _report_states(wanted)
        ending = run_process(command.words, command.cwd, variables, command.output, limits)
        self.runs += 1
        after = _report_states(wanted)
        written = [path for path in after if after[path] != before.get(path)]

        reports, notes = _read_reports(written)
        notes += discredit(reports, command.words, source_titles)
        results = results_of(reports, source_titles)
        if results.failed and ending.exit == 0:
            notes.append("it exited with 0, but its report has a failed test; does a pipe hide its exit code?")
        if wanted and not written:
            notes.append(f"this run did not write {', '.join(map(os.path.normpath, wanted))}, so no test is credited")
        new_reports = [path for path in written if path not in before]
        return Run(
            ending.exit, results, notes, new_reports, written, ending.was_interrupted, ending.exceeded, ending.usage
        )


def _is_tested(tree: WorkingTree, path: str, run: Run) -> bool:
    """A command may well rewrite its report, a lock file, or output that nobody has committed."""
    if file_kinds.is_prose(path) or file_kinds.is_lock_file(path) or "/.add/" in f"/{path}":
        return False
    if tree.repo.path(path) in map(os.path.realpath, run.reports):
        return False
    return is_source_file(path) or (is_in_head(tree.repo, path) and not path.endswith(".pyc"))


def files_named_by(name: str) -> list[str]:
    """A name may be a folder, a file or a glob."""
    if os.path.isdir(name):
        return [os.path.join(name, path) for path in glob("**/*.xml", root_dir=name, recursive=True)]
    if os.path.exists(name):
        return [name]
    return glob(name, recursive=True)


def _report_states(wanted: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Each report that exists, with the facts that change when it is written."""
    paths = []
    for name in wanted:
        paths += files_named_by(name)

    states: dict[str, tuple[int, ...]] = {}
    for path in sorted(paths):
        if os.path.isfile(path):
            stat = os.stat(path)
            states[path] = (stat.st_mtime_ns, stat.st_ino, stat.st_size)
    return states


def _read_reports(paths: Sequence[str]) -> tuple[list[Report], list[str]]:
    """The reports, and a note for each that cannot be read."""
    reports = []
    notes = []
    unreadable = CaseGroup({})
    for path in paths:
        try:
            reports.append(read(disk.read_bytes(path)))
        except Failure as problem:
            notes.append(f"{os.path.normpath(path)}:{problem.line or 1}: {problem.message}; {problem.fix}")
            # A glob may also match files that are no reports.
            if path.endswith(".xml"):
                name = f"the unreadable report {os.path.basename(path)}"
                unreadable.cases.append(Case(name, FAILED, took_no_time=False, is_top_level=False))
    # It may hold a failure, so the reports that can be read must not pass for the whole run.
    if reports and unreadable.cases:
        reports.append(Report([unreadable]))
    return reports, notes
