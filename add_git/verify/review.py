"""The reviewer's summary as data. It reads only the files that the change touches, and their tasks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from add_git.base.text import decode, plain
from add_git.bundle import contract, layout, lifecycle
from add_git.bundle.node import DECIDING_ACTS, PASS, SEALS, Node, Stamp, latest
from add_git.bundle.scope import held
from add_git.git.repository import Committer, committers
from add_git.git.snapshot import Committed, Snapshot
from add_git.verify.check_authority import approving_tasks
from add_git.verify.check_contracts import ContractChange, contract_changes
from add_git.verify.verification import Verification
from add_git.work import config, rule_outcomes, signatures
from add_git.work.bundle import Bundle
from add_git.work.change import Change
from add_git.work.config import Waiver
from add_git.work.done_checks import edited_checks, lost_checks
from add_git.work.freshness import ReceiptState, receipt_states
from add_git.work.rule_outcomes import RuleStatus
from add_git.work.task import Task, decision_of
from add_git.work.view import BundleView

# GitLab and Azure include a job from a YAML file of any name.
_MAY_HOLD_A_JOB = re.compile(r"\.ya?ml$|(^|/)Jenkinsfile[^/]*$|^(\.?ci|\.github|\.gitlab|\.circleci|\.buildkite)/")
_NAMES_ADD_GIT = re.compile(r"\badd[-_]git\b")


class Act(NamedTuple):
    """Who froze, gated, reopened or dropped a task: what the stamp claims, and the commit that recorded it."""

    name: str
    """Such as `freeze` or `reopen`. A gate has the name of its verdict."""
    commit: str | None
    """The commit that recorded it, if there is one."""
    by: str = ""
    authority: str = ""
    """Empty where there is no stamp."""
    reason: str = ""
    is_signed: bool | None = None
    """None where the base lists no signers."""


class TaskTrace(NamedTuple):
    """One task of a change, from its rules to its gate."""

    name: str
    state: ReceiptState
    status_in_base: str | None
    """None if the task is new."""
    records_runs: bool
    acts: list[Act]
    command: str
    """That of the latest run or, without one, of its plan."""
    rules: list[RuleStatus]
    on_base: dict[str, str]
    """What each check did on the base's code, if this clone has seen that."""


class JudgeEdit(NamedTuple):
    """An edit to a file that says how changes are judged."""

    path: str
    what: str
    before: list[str]
    after: list[str]


class Cover(NamedTuple):
    """A task that has the file in its scope."""

    task: str
    is_approved: bool
    """Whether a person's stamp froze that scope."""
    freeze: Act | None
    gate: Act | None
    """None while the task is open."""


class SensitiveFile(NamedTuple):
    path: str
    covers: list[Cover]


class ChangedContract(NamedTuple):
    task: str
    diff: list[str]
    old_freeze: Act | None
    """None if a squash has erased the seal commit."""
    new_freeze: Act | None
    """None if no one has frozen the new text."""
    is_deleted: bool
    was_only_planned: bool


class UndoneTask(NamedTuple):
    task: str
    status: str | None
    """None if the task is deleted."""
    acts: list[Act]
    """The reopen or the drop, and what followed it."""


class AlteredCheck(NamedTuple):
    task: str
    test: str
    path: str
    is_lost: bool


class AcceptedRisk(NamedTuple):
    task: str
    act: Act


class WrittenTask(NamedTuple):
    task: str
    rules: list[str]


class ExemptTask(NamedTuple):
    """A task whose checks need not have failed first."""

    task: str
    kind: str


@dataclass
class Review:
    has_base: bool
    """Without a base nothing is compared, so empty lists then say nothing."""
    contracts: list[ChangedContract] = field(default_factory=list)
    undone: list[UndoneTask] = field(default_factory=list)
    given_up: list[UndoneTask] = field(default_factory=list)
    written: list[WrittenTask] = field(default_factory=list)
    exempt: list[ExemptTask] = field(default_factory=list)
    risks: list[AcceptedRisk] = field(default_factory=list)
    waivers: list[Waiver] = field(default_factory=list)
    judge_edits: list[JudgeEdit] = field(default_factory=list)
    sensitive: list[SensitiveFile] = field(default_factory=list)
    unowned: list[str] = field(default_factory=list)
    altered_checks: list[AlteredCheck] = field(default_factory=list)
    tasks: list[TaskTrace] = field(default_factory=list)
    committers: dict[str, Committer] = field(default_factory=dict)
    """By commit, for every act above."""


def review_of(verification: Verification) -> Review:
    """The verification must have given its verdict."""
    commit_range = verification.commit_range
    base = commit_range.base if commit_range and not commit_range.audit else None
    review = Review(has_base=base is not None)
    if base:
        _add_files(review, verification, base)
    for change in verification.changes:
        _add_bundle(review, change)
    commits = {act.commit for act in _acts_in(review) if act.commit}
    review.committers = committers(verification.snapshot.repo, commits)
    return review


def _add_files(review: Review, verification: Verification, base_commit: str) -> None:
    assert verification.lane
    tip = verification.snapshot
    base = Committed(tip.repo, base_commit)
    paths = verification.lane.own_paths
    review.waivers = _new_waivers(base, tip)
    review.judge_edits += _settings_edits(base, tip, paths)
    review.judge_edits += _ci_job_edits(base, tip, paths)
    review.unowned = sorted(verification.lane.unowned_paths())


def _add_bundle(review: Review, change: Change) -> None:
    view = BundleView(change.tip, change, focus=change.touched)
    review.tasks += _traces(view, change)
    review.risks += _accepted_risks(view, change)
    if not review.has_base:
        return
    review.judge_edits += _sensitive_path_edits(change)
    review.sensitive += _sensitive_files(view, change)
    review.altered_checks += _altered_checks(view, change)
    for found in contract_changes(view, change):
        if found.clauses:
            review.contracts.append(_changed_contract(view, change, found))
        if found.is_no_longer_done:
            review.undone.append(_undone_task(view, change, found))
        if found.is_given_up:
            review.given_up.append(_undone_task(view, change, found))
    for task in change.tasks:
        name = _task_name(view, task)
        if change.before(task) is None and not task.is_withdrawn:
            review.written.append(WrittenTask(name, [rule.text.strip() for rule in contract.rules(task)]))
        if change.closes(task) and task.word("kind") in contract.KINDS_WITHOUT_RED:
            review.exempt.append(ExemptTask(name, task.word("kind")))


def _accepted_risks(view: BundleView, change: Change) -> list[AcceptedRisk]:
    """Whatever the change closes without a PASS."""
    risks = []
    for node in filter(change.closes, change.nodes):
        act = _closing_act(view, node)
        if act and act.name != PASS:
            risks.append(AcceptedRisk(_task_name(view, node), act))
    return risks


def _acts_in(review: Review) -> list[Act]:
    found: list[Act | None] = [risk.act for risk in review.risks]
    for changed in review.contracts:
        found += [changed.old_freeze, changed.new_freeze]
    for undone in [*review.undone, *review.given_up]:
        found += undone.acts
    for trace in review.tasks:
        found += trace.acts
    for file in review.sensitive:
        for cover in file.covers:
            found += [cover.freeze, cover.gate]
    return list(filter(None, found))


# Tasks and their acts


def _traces(view: BundleView, change: Change) -> list[TaskTrace]:
    return [_trace(view, change, state) for state in receipt_states(view, _tasks_of(change))]


def _task_name(view: BundleView, task: Node) -> str:
    """Two bundles may each have a task of one slug, so a bundle below the root adds its folder."""
    if view.bundle.parent:
        return f"{task.slug} in {view.bundle.parent}"
    return task.slug


def _act_of(view: BundleView, task: Node, stamp: Stamp) -> Act:
    decision = decision_of(stamp)
    name = stamp.act
    if stamp.act == "gate" or lifecycle.is_override(stamp):
        name = decision.verdict
    commit = view.lineage.origin(task, stamp).bundle.snapshot.commit
    return Act(name, commit, decision.by, decision.authority, decision.reason, _is_signed(view, task, stamp))


def _last_freeze(view: BundleView, task: Node) -> Act | None:
    seal = latest(task.stamps, *SEALS)
    if seal:
        return _act_of(view, task, seal)
    if task.stamps or not view.freeze_commits(task):
        return None
    return Act("freeze", view.freeze_commits(task)[0])


def _closing_act(view: BundleView, task: Node) -> Act | None:
    """That by which a task is done."""
    if task.status != "done":
        return None
    if not task.stamps:
        return _verdict_in_evidence(view, task)
    stamp = lifecycle.closing_stamp(task)
    if not stamp:
        return None
    return _act_of(view, task, stamp)


def _new_acts(view: BundleView, change: Change, task: Node) -> list[Act]:
    """The stamps that the change adds, apart from its runs."""
    return [_act_of(view, task, stamp) for stamp in _new_stamps(change, task)]


def _trace(view: BundleView, change: Change, state: ReceiptState) -> TaskTrace:
    task = Task(view, state.task)
    before = change.before(task.node)
    command = task.planned_command
    if state.receipt:
        command = state.receipt.node.text("computation")
    return TaskTrace(
        name=_task_name(view, task.node),
        state=state,
        status_in_base=before.node.status if before else None,
        records_runs=task.records_runs,
        acts=_acts_in_force_or_new(view, change, task.node),
        command=command,
        rules=task.rules(state.receipt),
        on_base=rule_outcomes.recalled_on_base(view, task.node),
    )


def _acts_in_force_or_new(view: BundleView, change: Change, task: Node) -> list[Act]:
    """The last freeze, the standing gate and whatever the change adds, oldest first."""
    if not task.stamps:
        return list(filter(None, [_last_freeze(view, task), _verdict_in_evidence(view, task)]))
    in_force = [latest(task.stamps, *SEALS), lifecycle.standing_gate(task)]
    shown = [*in_force, *_new_stamps(change, task)]
    return [_act_of(view, task, stamp) for stamp in task.stamps if stamp in shown]


def _verdict_in_evidence(view: BundleView, task: Node) -> Act | None:
    verdict = Task(view, task).typed_verdict
    if not verdict:
        return None
    return Act(verdict, next(iter(view.verify_commits(task)), None))


def _new_stamps(change: Change, task: Node) -> list[Stamp]:
    return [stamp for stamp in task.stamps if stamp.act in DECIDING_ACTS and change.is_new(task, stamp)]


def _tasks_of(change: Change) -> list[Node]:
    """Those that the change adds or edits, and the one that its branch names."""
    active = change.active_task
    if active and active.path not in change.touched:
        return [active, *change.tasks]
    return change.tasks


def _is_signed(view: BundleView, task: Node, stamp: Stamp) -> bool | None:
    if not view.signers:
        return None
    return not signatures.objection(view, task, stamp, view.signers)


# What the change takes back


def _changed_contract(view: BundleView, change: Change, found: ContractChange) -> ChangedContract:
    assert change.base
    old_freeze = _last_freeze(BundleView(change.base, focus=()), found.old)
    new_freeze = None
    if found.new_freezer:
        new_freeze = _last_freeze(view, found.task)
    name = _task_name(view, found.task)
    is_deleted = found.new is None
    return ChangedContract(name, found.diff(), old_freeze, new_freeze, is_deleted, found.was_only_planned)


def _undone_task(view: BundleView, change: Change, found: ContractChange) -> UndoneTask:
    name = _task_name(view, found.task)
    if found.new is None:
        return UndoneTask(name, None, [])
    return UndoneTask(name, found.new.status, _new_acts(view, change, found.new))


def _altered_checks(view: BundleView, change: Change) -> list[AlteredCheck]:
    """Those that are lost come first."""
    found = []
    for lost in lost_checks(change):
        found.append(AlteredCheck(_task_name(view, lost.task), lost.test, lost.path, is_lost=True))
    lost_tests = {(check.task, check.test) for check in found}
    for edited in edited_checks(change):
        name = _task_name(view, edited.task)
        if (name, edited.test) not in lost_tests:
            found.append(AlteredCheck(name, edited.test, edited.path, is_lost=False))
    return found


# Sensitive files, and the gate that covers each


def _sensitive_files(view: BundleView, change: Change) -> list[SensitiveFile]:
    files = []
    for path, approving in approving_tasks(view, change).items():
        tasks = approving or _closed_with(path, change)
        covers = [_cover(view, task, is_approved=bool(approving)) for task in tasks]
        gated = [cover for cover in covers if cover.gate]
        files.append(SensitiveFile(path, gated or covers))
    return files


def _closed_with(path: str, change: Change) -> list[Node]:
    """A commit-sealed task has no stamp that could approve the file, but its verdict is still worth showing."""
    closed = filter(change.closes, change.tasks)
    return [task for task in closed if held(change.tip.scope(task.texts("scope")), [path])]


def _cover(view: BundleView, task: Node, *, is_approved: bool) -> Cover:
    return Cover(_task_name(view, task), is_approved, _last_freeze(view, task), _closing_act(view, task))


# The files that say how changes are judged


def _new_waivers(base: Snapshot, tip: Snapshot) -> list[Waiver]:
    known = {(waiver.code, waiver.path) for waiver in config.read(base).waivers}
    return [waiver for waiver in config.read(tip).waivers if (waiver.code, waiver.path) not in known]


def _settings_edits(base: Snapshot, tip: Snapshot, paths: set[str]) -> Iterator[JudgeEdit]:
    if config.FILE not in paths:
        return
    edit = _edit_of_file(base, tip, config.FILE, "the settings")
    if edit.before != edit.after:
        yield edit


def _sensitive_path_edits(change: Change) -> Iterator[JudgeEdit]:
    if not change.base or layout.INDEX not in change.touched:
        return
    before = _sensitive_paths(change.base)
    after = _sensitive_paths(change.tip)
    if before != after:
        yield JudgeEdit(change.tip.full(layout.INDEX), "the sensitive paths", before, after)


def _ci_job_edits(base: Snapshot, tip: Snapshot, paths: set[str]) -> Iterator[JudgeEdit]:
    """The jobs that name add-git in either version, so that deleting the step shows too."""
    candidates = sorted(path for path in paths if _may_hold_a_job(path))
    for snapshot in (base, tip):
        snapshot.prepare_to_probe(candidates)
    for path in candidates:
        edit = _edit_of_file(base, tip, path, "a job that runs add-git")
        names_add_git = any(map(_NAMES_ADD_GIT.search, [*edit.before, *edit.after]))
        if names_add_git and edit.before != edit.after:
            yield edit


def _edit_of_file(base: Snapshot, tip: Snapshot, path: str, what: str) -> JudgeEdit:
    return JudgeEdit(path, what, _lines(base, path), _lines(tip, path))


def _lines(snapshot: Snapshot, path: str) -> list[str]:
    text = plain(decode(snapshot.read(path) or b"")).rstrip()
    if not text:
        return []
    return [line.rstrip() for line in text.split("\n")]


def _sensitive_paths(bundle: Bundle) -> list[str]:
    index = bundle.node(layout.INDEX)
    if index is None:
        return []
    return sorted(index.texts("sensitive_paths"))


def _may_hold_a_job(path: str) -> bool:
    return path != config.FILE and not path.endswith(".md") and bool(_MAY_HOLD_A_JOB.search(path))
