"""Checks that a PASS saw the code and the needs that its task has now."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.bundle import lifecycle
from add_git.bundle.node import PASS, Node, Stamp
from add_git.bundle.receipts import Receipt
from add_git.bundle.scope import held
from add_git.git import history
from add_git.work import needs, pass_rule, remedies
from add_git.work.change import Change, Version
from add_git.work.freshness import Freshness, freshness, seen_by, without_shared
from add_git.work.needs import StaleNeed, as_seen, need_edges
from add_git.work.task import Task
from add_git.work.view import BundleView


class _Gated(NamedTuple):
    """A task that the change closes with a run."""

    task: Node
    gate: Stamp
    receipt: Receipt


# Code that the run behind a new PASS did not see


def stale_new_passes(view: BundleView, change: Change) -> Iterator[Finding]:
    gated = list(_newly_gated(view, change))
    if not gated:
        return
    differences = freshness(view.bundle, [(each.task, each.receipt) for each in gated])
    testers = _testers(view, gated, differences)
    unshared = without_shared(view, zip((each.task for each in gated), differences, strict=True))
    for each, at_tip in zip(gated, unshared, strict=True):
        if each.gate.outcome == PASS and not at_tip.is_fresh:
            yield from _StalePass(view, change, each, closes_others=len(gated) > 1).findings(at_tip, testers)


def _newly_gated(view: BundleView, change: Change) -> Iterator[_Gated]:
    for task in change.tasks:
        gate = lifecycle.closing_stamp(task)
        if not gate or not change.is_new(task, gate):
            continue
        receipt = view.bundle.receipt(task, gate)
        if receipt:
            yield _Gated(task, gate, receipt)


def _testers(view: BundleView, gated: list[_Gated], differences: list[Freshness]) -> dict[str, _Gated]:
    """For each path that one run did not see, another task whose run saw it as the tip has it."""
    stale = sorted({path for difference in differences for path in difference.paths})
    testers = {}
    for each, difference in zip(gated, differences, strict=True):
        if not stale or difference.unhashed:
            continue
        unseen = set(difference.paths)
        for entry in view.bundle.scope(each.task.texts("scope")):
            testers.update({path: each for path in entry.among(stale) if path not in unseen})
    return testers


class _StalePass:
    """A new PASS whose run did not see the scope as the tip has it. There are three cases.

    - Another task changed the files afterwards, and answers for them. Nothing is reported.
    - The PASS was true once, and the code changed later. That is `changed_after_gate`.
    - The PASS was never true: the run saw other code than was committed. That is `gate_stale`.
    """

    def __init__(self, view: BundleView, change: Change, gated: _Gated, *, closes_others: bool) -> None:
        self.view = view
        self.change = change
        self.task, self.gate, self.receipt = gated
        self.closes_others = closes_others
        self.recorded = view.lineage.origin(self.task, self.gate)
        self.commit = self.recorded.bundle.snapshot.commit

    def findings(self, at_tip: Freshness, testers: dict[str, _Gated]) -> Iterator[Finding]:
        """`at_tip` is how the tip differs from what the run saw, and `at_gate` how the commit with the PASS does."""
        at_gate = self._unseen_in(self.recorded)
        by_other_tasks = self._owned_by_others(at_tip, at_gate, testers)
        untested = at_tip.without(by_other_tasks)
        if untested.is_fresh:
            return

        # On the trunk, whatever follows a true PASS is the trunk's change, so no path is singled out as that.
        is_true_pass_on_trunk = at_gate.is_fresh and self.change.commit_range.of_trunk
        by_trunk: set[str] = set()
        if not is_true_pass_on_trunk:
            by_trunk = self._changed_by_trunk(untested.paths)

        by_others = by_other_tasks | by_trunk
        if self._was_ever_true(at_gate, at_tip, by_others):
            yield self._changed_after_gate(untested, by_trunk)
        else:
            yield from self._never_true(at_gate.without(by_others))

    def _was_ever_true(self, at_gate: Freshness, at_tip: Freshness, by_others: set[str]) -> bool:
        """Whether some commit from the PASS to the tip has what the run saw, apart from the paths that others changed.

        It need not be the first, since a person may commit the PASS and then the code.
        """
        if at_gate.without(by_others).is_fresh or at_tip.without(by_others).is_fresh:
            return True
        return self._matched_later(by_others)

    def _never_true(self, unseen: Freshness) -> Iterator[Finding]:
        fix = Task(self.view, self.task).renew_cure()
        for finding in pass_rule.unseen(self.view, self.task, self.gate, unseen):
            yield finding._replace(fix=fix, lenient=self.change.is_published(self.commit))

    def _unseen_in(self, version: Version) -> Freshness:
        [difference] = freshness(version.bundle, [(version.node, self.receipt)])
        return without_shared(self.view, [(self.task, difference)])[0]

    def _owned_by_others(self, at_tip: Freshness, at_gate: Freshness, testers: dict[str, _Gated]) -> set[str]:
        """The paths that another task changed after this gate: one that has been tested, or the one being worked on."""
        changed_later = set(at_tip.without(at_gate.paths).paths)
        owned = {path for path in changed_later if path in testers}
        active = self.change.active_task
        if active and active.is_open_task and active.path != self.task.path:
            owned |= held(self.view.bundle.scope(active.texts("scope")), changed_later)
        # A squash puts both tasks in one commit, and so hides which came later.
        for path in at_tip.without(changed_later).paths:
            if path in testers and path in self.change.paths and self._is_in_same_commit(testers[path]):
                owned.add(path)
        return owned

    def _is_in_same_commit(self, other: _Gated) -> bool:
        return self.view.lineage.origin(other.task, other.gate).bundle.snapshot.commit == self.commit

    def _changed_by_trunk(self, paths: list[str]) -> set[str]:
        """Those that the trunk has changed since the run's merge base, to something that the run did not see."""
        seen = seen_by(self.view.bundle, self.receipt)
        changed = set()
        for before, after in self._moves_of_trunk():
            then = self.view.bundle.at(before).snapshot
            now = self.view.bundle.at(after).snapshot
            changed |= {path for path in paths if now.blob(path) not in (then.blob(path), seen.get(path))}
        return changed

    def _moves_of_trunk(self) -> Iterator[tuple[str, str]]:
        """A commit that the run had, and a later one that the trunk has come to."""
        repo = self.view.bundle.repo
        run_base = self._merge_base_of_run()
        if not run_base:
            return
        base = self.change.commit_range.base
        if base and base != run_base and repo.holds(base, run_base):
            yield run_base, base
        parent = self._parent_of_squash()
        if not parent:
            return
        for earlier in (self.receipt.head and repo.commit(self.receipt.head), run_base):
            if earlier and repo.holds(parent, earlier):
                yield earlier, parent
                return

    def _merge_base_of_run(self) -> str | None:
        """An older receipt does not say. Its commit shows as much, unless that was squashed or rebased."""
        repo = self.view.bundle.repo
        if self.receipt.base:
            return repo.commit(self.receipt.base)
        base = self.change.commit_range.base
        if base and self.commit:
            return repo.merge_base(base, self.commit)
        return None

    def _parent_of_squash(self) -> str | None:
        """On the trunk, and in a merge queue, other changes lie between the base and the commit that has this one."""
        if not self.change.commit_range.of_trunk and not self.closes_others:
            return None
        repo = self.view.bundle.repo
        parent = repo.head
        if self.commit:
            parent = repo.commit(f"{self.commit}^")
        if parent and self.view.bundle.at(parent).has(self.receipt.path):
            return None
        return parent

    def _matched_later(self, by_others: set[str]) -> bool:
        """Whether a commit of the range that follows the gate's has what the run saw."""
        if not self.commit:
            return False
        tip = self.change.tip
        folders = [entry.folder for entry in tip.scope(self.recorded.node.texts("scope"))]
        for commit in history.descendants(tip.repo, self.commit, self.change.revisions, folders):
            bundle = tip.at(commit)
            later = Version(bundle, bundle.node(self.task.path) or self.recorded.node)
            if self._unseen_in(later).without(by_others).is_fresh:
                return True
        return False

    def _changed_after_gate(self, at_tip: Freshness, by_trunk: set[str]) -> Finding:
        commit_range = self.change.commit_range
        snapshot = self.view.bundle.snapshot
        message = "the scope has changed since the PASS"
        fix = Task(self.view, self.task).renew_cure()
        if by_trunk:
            message = "the trunk has changed the scope since the run behind the PASS"
        if by_trunk and commit_range.target_ref and not commit_range.of_trunk:
            fix = remedies.steps(remedies.merge(snapshot.repo, commit_range.target_ref), fix)
        # Merging the trunk is the first step of the cure, so the merge's own commit must go through.
        is_being_merged = snapshot.commit is None and bool(snapshot.repo.merging)
        # Over all of history, it is normal that a done task's files have moved on.
        lenient = is_being_merged or commit_range.audit
        finding = self.view.finding("changed_after_gate", self.task.path, self.gate.line, message, fix, *at_tip.lines())
        return finding._replace(subject=str(self.gate.position), lenient=lenient)


# Needs that have changed since a task's evidence


def stale_needs(view: BundleView) -> Iterator[Finding]:
    for stale_need in needs.stale_dependents(view):
        yield needs.stale_finding(view, stale_need)


def unverified_dependents(view: BundleView, change: Change) -> Iterator[Finding]:
    """Closed tasks whose needs this change made stale, before their gate or after it."""
    for task in needs.dependents(view):
        if _changes_task_or_provider(view, change, task):
            yield from _unverified_needs(view, change, task)


def _changes_task_or_provider(view: BundleView, change: Change, task: Node) -> bool:
    providers = [edge.target(view.bundle.has) for edge in need_edges(task)]
    return any(view.bundle.full(path) in change.paths for path in [task.path, *providers])


def _unverified_needs(view: BundleView, change: Change, task: Node) -> Iterator[Finding]:
    gate = lifecycle.closing_stamp(task)
    evidence = None
    new_pass = None
    if gate:
        evidence = needs.evidence_of(task, gate)
        if gate.outcome == PASS and change.is_new(task, gate):
            new_pass = gate
    if not new_pass and task.status != "done":
        return
    for stale_need in needs.stale_needs(view, task, evidence):
        finding = _finding_for(view, change, stale_need, new_pass)
        if finding:
            yield finding


def _finding_for(view: BundleView, change: Change, stale_need: StaleNeed, new_pass: Stamp | None) -> Finding | None:
    task = stale_need.task
    fix = Task(view, task).renew_cure()
    if new_pass and _was_stale_at_gate(view, stale_need, new_pass):
        message = f"{stale_need.description} since the run that its PASS cites"
        return needs.need_finding(view, "gate_on_stale_needs", stale_need, message, fix)
    if task.status == "done" and (new_pass or _differs_from_base(view, change, stale_need)):
        message = f"{stale_need.description}, and the task is done"
        return needs.need_finding(view, "dependent_unverified", stale_need, message, fix)
    return None


def _was_stale_at_gate(view: BundleView, stale_need: StaleNeed, gate: Stamp) -> bool:
    task = stale_need.task
    at_gate = as_seen(view.lineage.origin(task, gate), Version(view.bundle, task), stale_need.need)
    return at_gate.differs_from(stale_need.seen)


def _differs_from_base(view: BundleView, change: Change, stale_need: StaleNeed) -> bool:
    before = change.before(stale_need.task)
    if before is None:
        return True
    in_base = as_seen(before, Version(view.bundle, stale_need.task), stale_need.need)
    return stale_need.need.differs_from(in_base)
