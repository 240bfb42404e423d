"""`prove`: replay, promises, red first and faults. It believes no receipt, and writes nothing to the bundle."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import filterfalse
from typing import NamedTuple

from add_git import __version__
from add_git.base import disk
from add_git.base.errors import Failure
from add_git.base.finding import ERROR, WARN, Finding
from add_git.base.text import capped, count
from add_git.bundle import seals
from add_git.bundle.node import PASS
from add_git.bundle.scope import within
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot, Tree
from add_git.git.uncommitted import WorkingTree
from add_git.prove import fault_findings, old_tests, red_first, replay
from add_git.prove.challenge import Challenge, changed_code, changed_since
from add_git.prove.fault_memory import FaultMemory
from add_git.prove.fault_runs import FaultRuns
from add_git.prove.faults import CODE_UNTESTED, FAULT_UNNOTICED, Bounds, ChangedLines, FaultReport
from add_git.prove.old_tests import OldTest
from add_git.prove.proving import PASSED, Check, Promise, Proving, Runs, tests_of_job
from add_git.source.finder import TestFinder
from add_git.stores.project import Project
from add_git.suite.command import Command
from add_git.suite.process import Output
from add_git.suite.run import Suite
from add_git.verify import ranges
from add_git.verify.ci import Job
from add_git.verify.severity import Verdict, apply_severities, severity_of
from add_git.verify.verification import Verification
from add_git.verify.verify import Chosen, verification_of
from add_git.work import discovery, resolver
from add_git.work.change import Change, Range
from add_git.work.floor import drops_done_task
from add_git.work.freshness import scope_digest, shared_files
from add_git.work.task import Task
from add_git.work.trunk import Trunk
from add_git.work.unreadable import broken_nodes, require_none
from add_git.work.view import BundleView

MAX_RUNS = 20
"""After so many sabotages of a task whose verdict is known, no more are tried for its other rules."""
_RED_TESTS = ("check_refuted", "done_broken", "tests_failed", "red_on_base", "check_flaky")


class Request(NamedTuple):
    tasks: Sequence[str]
    command: Command
    base: str | None
    only: Sequence[str]
    """From the repository's root."""
    bounds: Bounds
    strict: bool
    output: Output


class Row(NamedTuple):
    """A line of the table that ends a proof: a rule, one of its checks, and the sabotage that the check noticed."""

    task: str
    rule: str
    text: str
    check: str
    outcome: str
    noticed: str | None
    on_base: str
    """What the check did on the base's code, or why that was not asked."""


class Proof(NamedTuple):
    verdict: Verdict
    rows: list[Row]
    old_tests: list[OldTest]
    faults: FaultReport | None
    """None if there is no base."""
    runs: int


def prove(tip: WorkingTree, job: Job, request: Request, say: Callable[[str], None]) -> Proof:
    project = Project.of(tip)
    chosen = verification_of(project, job, request.base, with_local_work=True)
    has_store = chosen.verification.has_store
    if has_store or request.tasks:
        project.require_a_store()
    chosen.verification.proposed.checked()
    change = _ChangeToProve(chosen.verification, tip, request.tasks)
    if not has_store and not change.base:
        raise _nothing_to_prove(tip.repo, project.trunk)
    suite = Suite(request.command._replace(output=request.output), _again(tip, request))
    say("running the tests")
    first_run = suite.run(tip, tests_of_job(tip, suite, request.only))
    first_run = first_run._replace(changed=sorted(change.without_shared(first_run.changed)))
    with closing(Runs(tip, suite, first_run, say, request.bounds.jobs)) as runs:
        proof = change.prove(runs, request.only, request.bounds, chosen.missing_facts, strict=request.strict)

    trunk_tip = ranges.newest_merge_base(tip.repo, project.trunk)
    covers_the_lane = change.base and trunk_tip and tip.repo.holds(trunk_tip, change.base.tree)
    is_whole = not request.only and request.bounds.shards == 1
    if proof.verdict.ok and covers_the_lane and is_whole and has_store:
        _remember(tip.repo, change.key(suite, trunk_tip))
    notes = (_what_was_judged(chosen, project, request), *proof.verdict.notes)
    return proof._replace(verdict=proof.verdict._replace(notes=notes))


class NothingToProve(Failure):
    """There is no change, and no task."""


def _nothing_to_prove(repo: Repository, trunk: Trunk) -> NothingToProve:
    why = f"nothing differs from {trunk.label}"
    if not repo.head:
        why = "this repository has no file yet"
    elif not trunk.tip:
        why = "all is committed, and no branch is known as the trunk"
    fix = "change some code, and run this again"
    if repo.commit("HEAD~"):
        fix = "give --base HEAD~ to prove the last commit, or name the branch or commit that the change starts from"
    return NothingToProve(f"there is nothing to prove: {why}", fix)


def _what_was_judged(chosen: Chosen, project: Project, request: Request) -> str:
    commit_range = chosen.verification.commit_range
    starts_at_head = commit_range is not None and commit_range.base == project.repo.head
    if starts_at_head and not project.trunk.tip and not request.base:
        return "judged only the uncommitted edits, since no branch is known as the trunk: give --base REF"
    return chosen.note


def prove_finished(runs: Runs, verification: Verification, names: Sequence[str], bounds: Bounds) -> Proof | None:
    """Proves tasks that are about to be gated. The command has just been green. None if that proof has been made."""
    repo = runs.tip.repo
    assert verification.commit_range
    change = _ChangeToProve(verification, runs.tip, names)
    key = change.key(runs.suite, verification.commit_range.base)
    if _is_remembered(repo, key):
        return None
    proof = change.prove(runs, (), bounds, (), remembers_faults=True)
    if proof.verdict.ok:
        _remember(repo, key)
    return proof


def prove_landing(runs: Runs, before: str, after: str, branch: str) -> Verdict:
    """Proves the lane that the merge commit `after` adds to its first parent. The command has just been green."""
    repo = runs.tip.repo
    verification = Verification(Project(repo).at_commit(after), Range(branch, before, before), on_trunk=True)
    change = _ChangeToProve(verification, runs.tip, ())
    key = change.key(runs.suite, before)
    if _is_remembered(repo, key):
        return Verdict([])
    verdict = change.prove(runs, (), Bounds(), (), only_what_blocks=True).verdict
    if verdict.ok:
        _remember(repo, key)
    return verdict


class _ChangeToProve:
    """What is to be proven. It is read before the tests start, so that bad input costs no run."""

    def __init__(self, verification: Verification, tip: WorkingTree, names: Sequence[str]) -> None:
        self._verification = verification
        self._views = _views(verification)
        self._own = verification.snapshot
        self.base = None
        commit_range = verification.commit_range
        if commit_range and commit_range.base:
            self.base = Committed(tip.repo, commit_range.base)
        if self._own.commit == tip.repo.head:
            self._own = tip
        self._finder = TestFinder.with_inline_tests(tip)
        self._are_named = bool(names)
        self._judged = _judged_tasks(self._finder, self._views, names)

    def prove(
        self,
        runs: Runs,
        only: Sequence[str],
        bounds: Bounds,
        earlier: Sequence[Finding],
        *,
        strict: bool = False,
        only_what_blocks: bool = False,
        remembers_faults: bool = False,
    ) -> Proof:
        changed: set[str] = set()
        if self.base:
            changed = self._changed_since(self.base.tree)
        proving = Proving(runs, self._finder, self.base, self._own, changed, only)
        done = _other_done_tasks(self._finder, self._views, self._judged)
        replay.require_report(proving, [*self._judged, *done])
        findings, rows = _judge(
            proving, self._judged, done, bounds.max_faults or MAX_RUNS, is_required=self._is_required
        )
        findings = self._with_severities([*findings, *earlier])
        is_red = any(each.code in _RED_TESTS and each.severity == ERROR for each in findings)

        old = []
        # A suite that fails must be mended first, and the search for lost tests would only delay that news.
        if not (is_red and runs.replay.run.exit):
            withdrawn = _withdrawn_tasks(self._finder, self._views)
            old = old_tests.that_fail(proving, [check for each in [*done, *withdrawn] for check in each.checks])
            findings += self._with_severities(old_tests.findings(proving, old))
        notes = [*runs.replay.run.notes, *proving.notes]

        report = None
        blocking = self._blocking_codes(strict)
        if self.base and (blocking or not only_what_blocks):
            report, of_faults = _try_faults(
                proving, self.base, bounds, blocking, is_red=is_red, remembers=remembers_faults
            )
            findings += self._with_severities(of_faults)
            notes += report.notes
        if self._views:
            notes.append(_summary(proving, self._judged, done))
        return Proof(Verdict.of_findings(findings, notes)._replace(strict=strict), rows, old, report, runs.suite.runs)

    def _with_severities(self, findings: Iterable[Finding]) -> list[Finding]:
        verification = self._verification
        asks_to_merge = verification.is_proposed_change
        return apply_severities(findings, verification.settings, verification.proposed, asks_to_merge=asks_to_merge)

    def _blocking_codes(self, strict: bool) -> list[str]:
        """Those of the faults' findings that would fail this proof."""
        failing = [ERROR]
        if strict:
            failing.append(WARN)
        settings = self._verification.settings
        return [code for code in (FAULT_UNNOTICED, CODE_UNTESTED) if severity_of(code, settings) in failing]

    @property
    def _is_required(self) -> bool:
        return self._verification.settings.is_required and self._verification.is_proposed_change

    def key(self, suite: Suite, start: str | None) -> str:
        """It stands for all that decides the proof of the work since a commit of the trunk."""
        repo = self._own.repo
        earlier = Tree(repo, start or repo.empty_tree)
        edited = self._own.changed_since(start)
        judged = [promise for promise in self._judged if self._are_named or promise.path in edited]
        paths = self.without_shared(self._changed_since(earlier.tree))
        return _proof_key(suite.command, self._verification, earlier, self._own, paths, judged)

    def without_shared(self, paths: Iterable[str]) -> set[str]:
        for view in self._views:
            paths = filterfalse(shared_files(view).holds, paths)
        return set(paths)

    def _changed_since(self, commit: str) -> set[str]:
        paths = changed_since(self._own, commit)
        if self._are_named:
            # Any new file of their scopes will be committed, and the landing then counts it.
            in_scopes = {path for each in self._judged for path in scope_digest(each.view.bundle, each.task.node)}
            paths |= self._own.changed_since(commit) & in_scopes
        return {path for path in paths if not any(within(path, view.bundle.root) for view in self._views)}


def _try_faults(
    proving: Proving, base: Snapshot, bounds: Bounds, blocking: Sequence[str], *, is_red: bool, remembers: bool
) -> tuple[FaultReport, list[Finding]]:
    runs = proving.runs
    change = ChangedLines(base, proving.tip, proving.changed)
    if is_red:
        return change.untried("since a test did not pass on the unbroken code"), []
    green = runs.replay.run
    if not runs.replay.passed and (green.exit or runs.replay.has_report or runs.suite.can_select):
        report = change.untried("since the command passed no test")
        return report, list(fault_findings.untried(report, sorted({CODE_UNTESTED, *blocking})))
    fault_runs = FaultRuns(change, runs.suite, green, proving.every_test, runs.copies, bounds, runs.say)
    # A fault's outcome also rests on other code, so one that could block is always tried.
    if remembers and not blocking:
        memory = FaultMemory(change, runs.suite, green)
        fault_runs.take_as_known(memory.outcomes())
        report = fault_runs.report(blocking)
        memory.keep(report)
    else:
        report = fault_runs.report(blocking)
    if proving.only and report.unloaded:
        report = _without_code_of_other_jobs(report)
    of_tried = [
        *fault_findings.unnoticed(report, every_fault=FAULT_UNNOTICED in blocking),
        *fault_findings.weakly_noticed(change, report, green),
    ]
    # A bound must not let through what would have blocked.
    return report, [*of_tried, *fault_findings.untried(report, blocking)]


def _without_code_of_other_jobs(report: FaultReport) -> FaultReport:
    outcomes = {fault: outcome for fault, outcome in report.outcomes.items() if fault.path not in report.unloaded}
    note = f"no test of this job loads {', '.join(capped(sorted(report.unloaded)))}, so no fault there was judged"
    left_to_others = report.left_to_others + len(report.outcomes) - len(outcomes)
    notes = [*report.notes, note]
    return report._replace(outcomes=outcomes, unloaded=set(), notes=notes, left_to_others=left_to_others)


def _views(verification: Verification) -> list[BundleView]:
    tip = verification.snapshot
    commit_range = verification.commit_range
    views = []
    for bundle in discovery.configured(tip, verification.settings._replace(bundles=verification.bundle_roots)):
        if not bundle.is_abf:
            continue
        require_none(broken_nodes(bundle, bundle.main_nodes))
        change = None
        if commit_range:
            change = Change(bundle, commit_range, tip.changed_since(commit_range.base))
        views.append(BundleView(bundle, change))
    return views


def _again(tip: WorkingTree, request: Request) -> str:
    options = []
    for path in request.only:
        options += ["--only", os.path.relpath(tip.repo.path(path))]
    if request.base:
        options += ["--base", request.base]
    return request.command.after("prove", *request.tasks, *options)


def _judge(
    proving: Proving, judged: list[Promise], done: list[Promise], max_runs: int, *, is_required: bool
) -> tuple[list[Finding], list[Row]]:
    findings: list[Finding] = []
    explained: set[str] = set()
    for promise in judged:
        findings += replay.refuted(proving, promise)
        explained.update(test for check in promise.checks for test in proving.replay.ids(check))
    done = [replay.following_renames(proving, promise) for promise in done]
    for promise in done:
        for check, finding in replay.broken(proving, promise):
            findings.append(finding)
            explained.update(proving.replay.ids(check))
    findings += replay.other_failures(proving, explained)

    edited = replay.edited_checks(proving, done)
    findings += replay.rewritten(proving, edited)
    with_new_bodies = {each.promise.path: each.promise for each in edited if each.has_new_body}
    rows: list[Row] = []
    for promise in [*judged, *with_new_bodies.values()]:
        challenge = Challenge(proving, promise, changed_code(proving, promise), max_runs)
        findings += challenge.findings()
        red = red_first.ask(challenge, needs_a_check=is_required)
        findings += red.findings
        rows += _rows_of(challenge, red.outcomes)
    return findings, rows


def _rows_of(challenge: Challenge, on_base: Mapping[Check, str]) -> Iterator[Row]:
    promise = challenge.promise
    for rule, text in promise.rules().items():
        for check in promise.checks:
            if rule in check.covers:
                noticed = challenge.noticed.get(check)
                outcome = challenge.outcomes[check]
                yield Row(promise.task.slug, rule, text, check.label, outcome, noticed, on_base.get(check, ""))


def _summary(proving: Proving, judged: list[Promise], done: list[Promise]) -> str:
    checks = [check for promise in done for check in promise.checks]
    summary = f"judged {count(len(judged), 'task')} in {count(proving.runs.suite.runs, 'run')}"
    if not checks:
        return summary
    held_checks = sum(proving.replay.of(check) == PASSED for check in checks)
    return f"{summary}; {held_checks} of {count(len(checks), 'check')} of other done tasks passed"


# Which tasks are judged, and which are only held to their checks.


def _judged_tasks(finder: TestFinder, views: list[BundleView], names: Sequence[str]) -> list[Promise]:
    """The named tasks, or else those that the range closes with a PASS."""
    by_root = {view.bundle.root: view for view in views}
    promises = {}
    for name in names:
        bundle, node = resolver.find_node([view.bundle for view in views], name)
        promises[bundle.full(node.path)] = Promise.of(Task(by_root[bundle.root], node), finder)
    if names:
        return list(promises.values())
    return [Promise.of(task, finder) for view in views for task in _closed_with_a_pass(view)]


def _closed_with_a_pass(view: BundleView) -> list[Task]:
    """Or with no verdict at all."""
    if not view.change:
        return []
    closed = [Task(view, node) for node in view.change.tasks if view.change.closes(node)]
    return [task for task in closed if task.outcome in (PASS, "")]


def _other_done_tasks(finder: TestFinder, views: list[BundleView], judged: list[Promise]) -> list[Promise]:
    judged_paths = {promise.path for promise in judged}
    done = []
    for view in views:
        tasks = [Task(view, node) for node in view.bundle.tasks]
        done += [Promise.of(task, finder) for task in tasks if task.is_held_to_its_checks]
    return [promise for promise in done if promise.path not in judged_paths]


def _withdrawn_tasks(finder: TestFinder, views: list[BundleView]) -> list[Promise]:
    """The done tasks that the change drops, and whose checks it may therefore delete."""
    promises = []
    for view in views:
        if view.change:
            tasks = [Task(view, node) for node in view.change.tasks if drops_done_task(view.change, node)]
            promises += [Promise.of(task, finder) for task in tasks]
    return promises


# The proofs that this clone has made, so that a landing does not make them again. No green run is remembered.


def _proof_key(
    command: Command,
    verification: Verification,
    earlier: Snapshot,
    own: Snapshot,
    changed: Iterable[str],
    judged: Sequence[Promise],
) -> str:
    """It changes with the command, the settings, each changed file, and each task's contract, scope and checks."""
    folder = own.repo.relative(os.path.realpath(command.cwd))
    facts = [
        __version__,
        [command.words, command.reports, folder],
        [repr(verification.settings), verification.is_proposed_change],
        [(path, earlier.blob(path), own.blob(path)) for path in sorted(changed)],
        sorted(_task_facts(promise, own) for promise in judged),
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def _task_facts(promise: Promise, own: Snapshot) -> str:
    view = promise.view
    task = promise.task.node
    shared = shared_files(view)
    scope = sorted(row for row in scope_digest(view.bundle, task).items() if not shared.holds(row[0]))
    check_files = sorted({(path, own.blob(path) or "") for check in promise.checks for path in check.files})
    return json.dumps([promise.path, seals.digests(task), task.word("kind"), task.word("depth"), scope, check_files])


def _is_remembered(repo: Repository, key: str) -> bool:
    return os.path.exists(_proof_file(repo, key))


def _remember(repo: Repository, key: str) -> None:
    """A sandbox may have made `.git` read-only. The landing then makes the proof again."""
    with suppress(OSError):
        disk.write(_proof_file(repo, key), "")


def _proof_file(repo: Repository, key: str) -> str:
    return os.path.join(repo.cache_folder, "proofs", key)
