"""The reviewer's summary as data. It reads only the files that the change touches, and their tasks."""

from dataclasses import dataclass, field
from typing import NamedTuple

from add_git.bundle import contract
from add_git.bundle.stamps import PASS
from add_git.commands.review import acts, judge_edits, taken_back
from add_git.commands.review.acts import Act
from add_git.commands.review.judge_edits import JudgeEdit
from add_git.commands.review.sensitive_files import SensitiveFile, sensitive_files
from add_git.commands.review.taken_back import AlteredCheck, ChangedContract, UndoneTask
from add_git.commands.review.task_trace import TaskTrace, task_name, traces
from add_git.git.committers import Committer, committers
from add_git.git.snapshot import Committed
from add_git.judge.verification import Verification
from add_git.load.change import Change
from add_git.load.config import Waiver
from add_git.work.contract_changes import contract_changes
from add_git.work.view import BundleView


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
    review.waivers = judge_edits.new_waivers(base, tip)
    review.judge_edits += judge_edits.of_settings(base, tip, paths)
    review.judge_edits += judge_edits.of_ci_jobs(base, tip, paths)
    review.unowned = sorted(verification.lane.unowned_paths())


def _add_bundle(review: Review, change: Change) -> None:
    view = BundleView(change.tip, change, focus=change.touched)
    review.tasks += traces(view, change)
    review.risks += _accepted_risks(view, change)
    if not review.has_base:
        return
    review.judge_edits += judge_edits.of_sensitive_paths(change)
    review.sensitive += sensitive_files(view, change)
    review.altered_checks += taken_back.altered_checks(view, change)
    for found in contract_changes(view, change):
        if found.clauses:
            review.contracts.append(taken_back.changed_contract(view, change, found))
        if found.is_no_longer_done:
            review.undone.append(taken_back.undone_task(view, change, found))
        if found.is_given_up:
            review.given_up.append(taken_back.undone_task(view, change, found))
    for task in change.tasks:
        name = task_name(view, task)
        if change.before(task) is None and not task.is_withdrawn:
            review.written.append(WrittenTask(name, [rule.text.strip() for rule in contract.rules(task)]))
        if change.closes(task) and task.word("kind") in contract.KINDS_WITHOUT_RED:
            review.exempt.append(ExemptTask(name, task.word("kind")))


def _accepted_risks(view: BundleView, change: Change) -> list[AcceptedRisk]:
    """Whatever the change closes without a PASS."""
    risks = []
    for node in filter(change.closes, change.nodes):
        act = acts.closing(view, node)
        if act and act.name != PASS:
            risks.append(AcceptedRisk(task_name(view, node), act))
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
