"""`prove`: replay, standing promises and sabotage. It believes no receipt, and writes nothing to the bundle."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from add_git.bundle import commit_sealed
from add_git.bundle.scope import held, within
from add_git.commands.verify import verification_of
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git import swap
from add_git.git.snapshot import Committed, Tree
from add_git.git.uncommitted import WorkingTree
from add_git.judge.ci import Job
from add_git.judge.severity import apply_severities
from add_git.judge.verdict import Verdict
from add_git.judge.verification import Verification
from add_git.load import discovery
from add_git.load.change import Change
from add_git.load.config import Config
from add_git.proof import chosen_tasks, replay, standing, task_code
from add_git.proof.challenge import Challenge
from add_git.proof.promises import Promise
from add_git.proof.proving import Proving
from add_git.proof.run_outcomes import PASSED
from add_git.proof.suite import Suite
from add_git.proof.table import Row, rows_of
from add_git.runner import foreign_code
from add_git.runner.process import Output
from add_git.runner.user_command import Command
from add_git.text import capped, count
from add_git.work.tests_that_matter import tests_that_matter
from add_git.work.unreadable import broken_nodes, require_none
from add_git.work.view import BundleView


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
    runs: int


def prove(tip: WorkingTree, job: Job, request: Request, say: Callable[[str], None]) -> Proof:
    chosen = verification_of(tip, job, request.base)
    verification = chosen.verification
    views = _views(verification)
    proving = _proving(tip, verification, views, request, say)
    judged = chosen_tasks.judged(proving, views, request.tasks)
    done = chosen_tasks.other_done(proving, views, judged)
    uncommitted = _uncommitted(tip, views)
    _require_committed(proving, judged, uncommitted)
    foreign_code.require_none(tip, request.command.words, request.command.cwd, _again(tip, request))

    with swap.reserved(tip.repo), proving.suite.keeping_first_reports():
        if request.command.selects_tests:
            proving.selected = _selected(proving, verification.settings, judged, uncommitted)
        _replay(proving, request.output)
        replay.require_report(proving, [*judged, *done])
        findings, challenges = _judge(proving, judged, done, request.max_runs)
    _note_leftovers(proving, views, uncommitted)

    findings += chosen.missing_facts
    asks_to_merge = verification.is_proposed_change
    findings = apply_severities(findings, verification.settings, verification.proposed, asks_to_merge=asks_to_merge)
    notes = [chosen.note, *proving.replay.execution.notes, *proving.notes, _summary(proving, judged, done)]
    rows = [row for challenge in challenges for row in rows_of(challenge)]
    return Proof(Verdict.of_findings(findings, notes), rows, proving.suite.runs)


def _views(verification: Verification) -> list[BundleView]:
    tip = verification.snapshot
    commit_range = verification.commit_range
    discovery.required(tip, unless=bool(verification.ticket_stores))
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


def _proving(
    tip: WorkingTree, verification: Verification, views: list[BundleView], request: Request, say: Callable[[str], None]
) -> Proving:
    base = None
    changed: set[str] = set()
    if verification.commit_range and verification.commit_range.base:
        base = Committed(tip.repo, verification.commit_range.base)
        changed = _outside_bundles(Committed(tip.repo, tip.tips[0]).changed_since(base.commit), views)
    return Proving(tip, base, changed, Suite(tip, request.command, say), request.only)


def _outside_bundles(paths: set[str], views: list[BundleView]) -> set[str]:
    return {path for path in paths if not any(within(path, view.bundle.root) for view in views)}


def _uncommitted(tip: WorkingTree, views: list[BundleView]) -> set[str]:
    """A new file that is not source, such as the report of an earlier run, does not count."""
    head = Tree(tip.repo, tip.repo.head or tip.repo.empty_tree)
    paths = _outside_bundles(tip.changed_since(tip.repo.head), views)
    return {path for path in paths if head.entry(path) or commit_sealed.is_source_file(path)}


def _require_committed(proving: Proving, judged: list[Promise], uncommitted: set[str]) -> None:
    """The run on the base swaps every changed file, and a sabotage may swap any in a judged scope."""
    if uncommitted:
        proving.notes.append(f"the tests also saw {count(len(uncommitted), 'file')} with uncommitted changes")
    at_risk = uncommitted & proving.changed
    for view, task, _ in judged:
        at_risk |= held(view.bundle.scope(task.texts("scope")), uncommitted)
    if at_risk:
        message = "`prove` swaps files, and these have changes that are not committed"
        raise Failure(message, "commit them, or git stash --include-untracked", *sorted(at_risk))


def _note_leftovers(proving: Proving, views: list[BundleView], uncommitted: set[str]) -> None:
    """Nothing tells a file that the tests built from a sabotage from one that a person edited, so it is only named."""
    if proving.suite.runs <= 1:
        return
    changed = _uncommitted(WorkingTree(proving.tip.repo), views) - uncommitted
    if changed:
        files = ", ".join(capped(sorted(changed)))
        proving.notes.append(f"changed meanwhile, so do not commit what the tests built from a sabotage: {files}")


def _again(tip: WorkingTree, request: Request) -> str:
    options = []
    for path in request.only:
        options += ["--only", os.path.relpath(tip.repo.path(path))]
    if request.base:
        options += ["--base", request.base]
    return request.command.after("prove", *request.tasks, *options)


def _selected(proving: Proving, settings: Config, judged: list[Promise], uncommitted: set[str]) -> list[str]:
    changed = None
    if proving.base:
        changed = proving.changed | uncommitted
    can_run = proving.suite.command.runner.can_run
    tests = tests_that_matter(proving.tip, settings, [promise.task for promise in judged], changed, can_run)
    return list(filter(proving.is_in_this_job, tests))


def _replay(proving: Proving, output: Output) -> None:
    proving.suite.say("running the tests")
    proving.replay = proving.suite.replay(proving.selected, output)
    if not proving.suite.runs:
        proving.notes.append("the change reaches no test, so the command was not run")


def _judge(
    proving: Proving, judged: list[Promise], done: list[Promise], max_runs: int
) -> tuple[list[Finding], list[Challenge]]:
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
    challenges = []
    for promise in [*judged, *with_new_bodies.values()]:
        challenge = Challenge(proving, promise, task_code.changed_code(proving, promise), max_runs)
        findings += challenge.findings()
        challenges.append(challenge)
    return findings, challenges


def _summary(proving: Proving, judged: list[Promise], done: list[Promise]) -> str:
    checks = [check for promise in done for check in promise.checks]
    held_checks = sum(proving.replay.of(check) == PASSED for check in checks)
    done_part = f"{held_checks} of {count(len(checks), 'check')} of other done tasks passed"
    return f"judged {count(len(judged), 'task')} in {count(proving.suite.runs, 'run')}; {done_part}"
