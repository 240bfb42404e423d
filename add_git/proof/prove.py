"""`prove`: replay, standing promises and sabotage. It believes no receipt, and writes nothing to the bundle."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import filterfalse
from typing import NamedTuple

from add_git.bundle.scope import within
from add_git.code.finder import TestFinder
from add_git.commands.verify import verification_of
from add_git.findings.finding import Finding
from add_git.git.snapshot import Committed, Tree
from add_git.git.uncommitted import WorkingTree
from add_git.judge import ranges
from add_git.judge.ci import Job
from add_git.judge.project import Project
from add_git.judge.severity import apply_severities
from add_git.judge.verdict import Verdict
from add_git.judge.verification import Verification
from add_git.load import discovery
from add_git.load.change import Change
from add_git.proof import chosen_tasks, memory, old_tests, red_first, replay, standing, task_code
from add_git.proof.challenge import Challenge
from add_git.proof.old_tests import OldTest
from add_git.proof.promises import Promise
from add_git.proof.proving import Proving, Runs, tests_of_job
from add_git.proof.run_outcomes import PASSED
from add_git.proof.table import Row, rows_of
from add_git.runner.process import Output
from add_git.runner.suite import Suite
from add_git.runner.user_command import Command
from add_git.text import count
from add_git.work.shared_files import shared_files
from add_git.work.unreadable import broken_nodes, require_none
from add_git.work.view import BundleView

MAX_RUNS = 20


class Request(NamedTuple):
    tasks: Sequence[str]
    command: Command
    base: str | None
    only: Sequence[str]
    """From the repository's root."""
    max_runs: int
    output: Output


class Proof(NamedTuple):
    verdict: Verdict
    rows: list[Row]
    old_tests: list[OldTest]
    runs: int


def prove(tip: WorkingTree, job: Job, request: Request, say: Callable[[str], None]) -> Proof:
    project = Project.of(tip)
    chosen = verification_of(project, job, request.base)
    project.require_a_store()
    change = ChangeToProve(chosen.verification, tip, request.tasks)
    suite = Suite(request.command._replace(output=request.output), _again(tip, request))
    say("running the tests")
    first_run = suite.run(tip, tests_of_job(tip, suite, request.only))
    first_run = first_run._replace(changed=sorted(change.without_shared(first_run.changed)))
    with closing(Runs(tip, suite, first_run, say)) as runs:
        proof = change.prove(runs, request.only, request.max_runs, chosen.missing_facts)

    trunk_tip = ranges.newest_merge_base(tip.repo, project.trunk)
    covers_the_lane = change.base and trunk_tip and tip.repo.holds(trunk_tip, change.base.tree)
    if proof.verdict.ok and covers_the_lane and not request.only:
        memory.remember(tip.repo, change.key(suite, trunk_tip))
    notes = (chosen.note, *proof.verdict.notes)
    return proof._replace(verdict=proof.verdict._replace(notes=notes))


class ChangeToProve:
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
        self._finder = TestFinder(tip)
        self._judged = chosen_tasks.judged(self._finder, self._views, names)

    def prove(self, runs: Runs, only: Sequence[str], max_runs: int, earlier: Sequence[Finding]) -> Proof:
        changed: set[str] = set()
        if self.base:
            changed = self._changed_since(self.base.tree)
        proving = Proving(runs, self._finder, self.base, self._own, changed, only)
        done = chosen_tasks.other_done(self._finder, self._views, self._judged)
        replay.require_report(proving, [*self._judged, *done])
        verification = self._verification
        findings, rows = _judge(proving, self._judged, done, max_runs, is_required=self._is_required)
        withdrawn = chosen_tasks.withdrawn(self._finder, self._views)
        old = old_tests.that_fail(proving, [check for promise in [*done, *withdrawn] for check in promise.checks])
        findings += old_tests.findings(proving, old)

        findings = apply_severities(
            [*findings, *earlier],
            verification.settings,
            verification.proposed,
            asks_to_merge=verification.is_proposed_change,
        )
        notes = [*runs.replay.run.notes, *proving.notes, _summary(proving, self._judged, done)]
        return Proof(Verdict.of_findings(findings, notes), rows, old, runs.suite.runs)

    @property
    def _is_required(self) -> bool:
        return self._verification.settings.is_required and self._verification.is_proposed_change

    def key(self, suite: Suite, start: str | None) -> str:
        """It stands for all that decides the proof of the work since a commit of the trunk."""
        repo = self._own.repo
        earlier = Tree(repo, start or repo.empty_tree)
        edited = self._own.changed_since(start)
        judged = [promise for promise in self._judged if promise.path in edited]
        paths = self.without_shared(self._changed_since(earlier.tree))
        return memory.key(suite.command, self._verification, earlier, self._own, paths, judged)

    def without_shared(self, paths: Iterable[str]) -> set[str]:
        for view in self._views:
            paths = filterfalse(shared_files(view).holds, paths)
        return set(paths)

    def _changed_since(self, commit: str) -> set[str]:
        paths = task_code.changed_since(self._own, commit)
        return {path for path in paths if not any(within(path, view.bundle.root) for view in self._views)}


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
    done = [standing.following_renames(proving, promise) for promise in done]
    for promise in done:
        for check, finding in standing.broken(proving, promise):
            findings.append(finding)
            explained.update(proving.replay.ids(check))
    findings += replay.other_failures(proving, explained)

    edited = standing.edited_checks(proving, done)
    findings += standing.rewritten(proving, edited)
    with_new_bodies = {each.promise.path: each.promise for each in edited if each.has_new_body}
    rows: list[Row] = []
    for promise in [*judged, *with_new_bodies.values()]:
        challenge = Challenge(proving, promise, task_code.changed_code(proving, promise), max_runs)
        findings += challenge.findings()
        red = red_first.ask(challenge, needs_a_check=is_required)
        findings += red.findings
        rows += rows_of(challenge, red.outcomes)
    return findings, rows


def _summary(proving: Proving, judged: list[Promise], done: list[Promise]) -> str:
    checks = [check for promise in done for check in promise.checks]
    held_checks = sum(proving.replay.of(check) == PASSED for check in checks)
    done_part = f"{held_checks} of {count(len(checks), 'check')} of other done tasks passed"
    return f"judged {count(len(judged), 'task')} in {count(proving.runs.suite.runs, 'run')}; {done_part}"
