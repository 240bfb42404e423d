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
from add_git.source import file_kinds, finder, test_ids
from add_git.source.file_kinds import is_source_file
from add_git.source.finder import SourceTitles
from add_git.source.test_ids import PASSED
from add_git.suite.calls import find_call
from add_git.suite.command import Command, report_paths
from add_git.suite.environment import Environment, other_worktrees
from add_git.suite.printed import reading
from add_git.suite.process import Output, Usage, run_process
from add_git.suite.reports import FAILED, Case, CaseGroup, Report, Results, discredit, read, results_of
from add_git.suite.runners import RUNNERS, Launch, Place


class Run(NamedTuple):
    exit: int
    results: Results
    notes: list[str]
    """Why a report or a test was not credited."""
    new_reports: list[str]
    """The reports that did not exist before the command ran."""
    reports: list[str]
    """All that it wrote, but for temporary ones."""
    was_interrupted: bool
    exceeded: str
    """The limit at which it was ended, if it was."""
    usage: Usage
    changed: Sequence[str] = ()
    """The files that it was testing, and that changed while it ran."""
    selected_nothing: bool = False
    """It was given tests by name, and ran none of them. Most runners then exit with 0."""
    has_report: bool = False
    """The runner told which tests it ran, even if there were none."""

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
        self._places: dict[str, frozenset[Place]] = {}
        """It is replaced and never changed, since several threads read it."""

    @property
    def can_select(self) -> bool:
        """Whether the command's runner is in the table, and can be given tests by name."""
        call = find_call(self.command.words, self.command.cwd)
        return call.runner in RUNNERS and RUNNERS[call.runner].can_select(call)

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
        """Start the command, and read its results. `only` has ids from an earlier run; more tests than those may run.

        A run with limits is taken to be on code that may be broken.
        """
        # Under this variable `node --test` runs nothing.
        variables = {name: value for name, value in variables.items() if name != "NODE_TEST_CONTEXT"}
        call = find_call(command.words, command.cwd)
        flags = [*command.words, *call.arguments]
        names = command.reports or list(dict.fromkeys(report_paths(flags, variables)))
        if not self.can_select:
            only = ()
        with tempfile.TemporaryDirectory(prefix="add-git-results-", ignore_cleanup_errors=True) as folder:
            launch = Launch(
                call,
                list(command.words),
                variables,
                command.cwd,
                folder,
                needs_report=not names,
                only=only,
                first_failure=first_failure,
                may_be_broken=limits is not None,
                places=self._places,
            )
            if call.runner:
                RUNNERS[call.runner].prepare(launch)
            run, reports = self._start(launch, names, command.output, limits)
            places = _places_of([*reports, *launch.reports()], launch)

        notes = [*run.notes, *discredit(reports, flags, source_titles)]
        results = results_of(reports, source_titles)
        if results.failed and run.exit == 0:
            notes.append("it exited with 0, but its report has a failed test; does a pipe hide its exit code?")
        failed_by_itself = run.exit and not run.exceeded and not run.was_interrupted
        if call.runner and failed_by_itself and not run.has_report:
            results = results._replace(did_not_load=True)
        if not only:
            known = self._places
            self._places = known | {test: known.get(test, frozenset()) | places[test] for test in places}
        results = results._replace(files=_files_from_root(places, command.cwd))
        return run._replace(results=results, notes=notes, selected_nothing=_ran_none(only, results))

    def _start(
        self, launch: Launch, names: Sequence[str], output: Output, limits: Usage | None
    ) -> tuple[Run, list[Report]]:
        """The run has no results yet. A report left by an earlier run is not credited."""
        wanted = [os.path.join(launch.cwd, os.path.expanduser(name)) for name in names or launch.usual_reports]
        before = _report_states(wanted)
        with reading(launch.printed, output) as pipe:
            ending = run_process(launch.words, launch.cwd, launch.variables, output, limits, pipe)
        self.runs += 1
        after = _report_states(wanted)
        written = [path for path in after if after[path] != before.get(path)]

        if wanted:
            reports, notes = _read_reports(written)
        else:
            reports, notes = _read_reports(launch.written("*.xml"))
            reports += launch.reports()
        if wanted and not written:
            notes.append(f"this run did not write {', '.join(map(os.path.normpath, wanted))}, so no test is credited")
        new_reports = [path for path in written if path not in before]
        no_results = results_of([], SourceTitles)
        run = Run(
            ending.exit, no_results, notes, new_reports, written, ending.was_interrupted, ending.exceeded, ending.usage
        )
        return run._replace(has_report=bool(written or reports)), reports


def _places_of(reports: Sequence[Report], launch: Launch) -> dict[str, frozenset[Place]]:
    told = {(test, file, "") for test, file in launch.collected().items()}
    for report in reports:
        told |= {
            (case.id, case.file, case.group) for case in (*report.cases, *report.parents) if case.file or case.group
        }
    cwd = os.path.realpath(launch.cwd)
    relative = {}
    for file in {file for _, file, _ in told}:
        path = os.path.realpath(os.path.join(cwd, file))
        relative[file] = os.path.relpath(path, cwd) if os.path.isfile(path) else ""
    places: dict[str, frozenset[Place]] = {}
    for test, file, group in told:
        places[test] = places.get(test, frozenset()) | {Place(relative[file], group)}
    return places


def _files_from_root(places: Mapping[str, frozenset[Place]], cwd: str) -> dict[str, str]:
    folder = Path(cwd).resolve()
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    prefix = folder.relative_to(root)
    files = {test: max(places[test]).file for test in places}
    from_root = {file: os.path.normpath(prefix / file).replace(os.sep, "/") for file in set(files.values())}
    return {test: from_root[file] for test, file in files.items() if file}


def _ran_none(only: Sequence[str], results: Results) -> bool:
    if not only or results.failed:
        return False
    outcomes = results.parents | results.tests
    passed = {test_ids.without_parameters(test) for test in outcomes if outcomes[test]}
    return passed.isdisjoint(map(test_ids.without_parameters, only))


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
                unreadable.cases.append(Case(name, FAILED))
    # It may hold a failure, so the reports that can be read must not pass for the whole run.
    if reports and unreadable.cases:
        reports.append(Report([unreadable]))
    return reports, notes
