"""A task, in one version of its bundle. It answers for itself, whether stamps or the commits of ADD 4.x seal it."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

from add_git.bundle import commit_sealed, contract, lifecycle, seals
from add_git.bundle.commit_sealed import NamedCheck, named_checks
from add_git.bundle.lifecycle import PROCESS, claimed
from add_git.bundle.node import HARD_STOP, PASS, RISK_ACCEPTED, SEALS, Node, Stamp, latest
from add_git.bundle.receipts import Receipt
from add_git.work import remedies
from add_git.work.floor import floor
from add_git.work.remedies import TestCommand
from add_git.work.rule_outcomes import RuleStatus, rules_of
from add_git.work.view import BundleView

_OVERRIDE = "override of the gate"


class Decision(NamedTuple):
    """A freeze, a gate or a drop. A commit-sealed task has no stamp to say who made it, or when."""

    verdict: str
    reason: str
    by: str = ""
    authority: str = ""
    day: str = ""

    @property
    def accepts_a_risk(self) -> bool:
        return self.verdict in (RISK_ACCEPTED, _OVERRIDE)

    @property
    def stops(self) -> bool:
        return self.verdict == HARD_STOP


class Task:
    """To make one reads nothing. A cure is a command at the task's floor, or else what to do in words."""

    def __init__(self, view: BundleView, node: Node) -> None:
        self.view = view
        self.node = node

    @cached_property
    def sealing(self) -> "Sealing":
        """It is found only on demand, since for a task without stamps that may take a search of the history."""
        if self.view.is_commit_sealed(self.node):
            return CommitSealing(self)
        return StampSealing(self)

    @property
    def slug(self) -> str:
        return self.node.slug

    @cached_property
    def floor(self) -> str:
        return floor(self.view, self.node)

    @property
    def checks(self) -> list[NamedCheck]:
        return named_checks(self.node)

    def rules(self, receipt: Receipt | None) -> list[RuleStatus]:
        """Each with its checks, and what that run made of them."""
        return rules_of(self.node, receipt)

    @property
    def test_ids(self) -> list[str]:
        """Unlike `checks`, it leaves out the files and the prose that a check of ADD 4.x may give."""
        return [check.test for check in contract.listed_checks(self.node)] or commit_sealed.check_ids(self.node)

    @property
    def planned_command(self) -> str:
        """The test command that its PLAN gives, or the empty string."""
        return commit_sealed.check_command(self.node)

    @property
    def records_runs(self) -> bool:
        """Where no run is recorded, the task's own word is all that is known of its checks."""
        return self.sealing.records_runs

    @property
    def freeze(self) -> Decision | None:
        """The freeze stamp that stands."""
        seal = lifecycle.standing_seal(self.node)
        return decision_of(seal) if seal else None

    @property
    def gate(self) -> Decision | None:
        return gate_of(self.node)

    @property
    def drop(self) -> Decision | None:
        return drop_of(self.node)

    @property
    def first_freeze_commit(self) -> str | None:
        for stamp in self.node.stamps:
            if stamp.act in SEALS:
                return self.view.lineage.origin(self.node, stamp).bundle.snapshot.commit
        return next(reversed(self.view.freeze_commits(self.node)), None)

    @cached_property
    def closing_stamp(self) -> Stamp | None:
        return lifecycle.closing_stamp(self.node)

    @property
    def closing_receipt(self) -> Receipt | None:
        if not self.closing_stamp:
            return None
        return self.view.bundle.receipt(self.node, self.closing_stamp)

    @property
    def typed_verdict(self) -> str:
        """The verdict that is written in EVIDENCE, and so claims no authority. It may be empty."""
        return commit_sealed.verdict(self.node)

    @property
    def outcome(self) -> str:
        """The verdict with which it ended. It is empty for a task that was only typed done."""
        if self.closing_stamp:
            return self.closing_stamp.outcome
        return self.typed_verdict

    @property
    def is_closed(self) -> bool:
        """Whether it is dropped, or done with a verdict to show for it."""
        if self.node.status != "done":
            return not self.node.is_open_task
        return self.sealing.has_closing_verdict()

    @property
    def is_held_to_its_checks(self) -> bool:
        """Whether it is done, or was when it was archived."""
        if self.node.status != "archived":
            return self.node.status == "done"
        if self.node.stamps:
            return self.closing_stamp is not None
        return bool(self.typed_verdict)

    def freeze_cure(self) -> str:
        return remedies.freeze(self.node, self.floor)

    def gate_cure(self) -> str:
        return remedies.gate(self.node, self.floor)

    @property
    def test_command(self) -> TestCommand:
        return self.sealing.test_command()

    def finish_cure(self, authority: str | None = None) -> str:
        """With less authority than the floor, `finish` stops before the gate."""
        return remedies.finish(self.node, self.test_command, authority or self.floor)

    def run_and_gate_cure(self) -> str:
        """Only `gate` puts a PASS in the place of another verdict."""
        return remedies.steps(remedies.run(self.node, self.test_command), self.gate_cure())

    def refreeze_and_close_cure(self) -> str:
        return remedies.steps(self.freeze_cure(), self.finish_cure())

    def close_cure(self) -> str:
        """All that it takes to earn a new PASS, and to commit it."""
        return self.sealing.close_cure()

    def renew_cure(self) -> str:
        """All that it takes to make a verdict speak for the code again."""
        if self.outcome == RISK_ACCEPTED:
            return self.finish_cure()
        return self.close_cure()

    @property
    def has_hard_stop(self) -> bool:
        standing = lifecycle.standing_gate(self.node)
        return standing is not None and standing.outcome == HARD_STOP

    def drop_cure(self) -> str:
        return self.sealing.drop_cure()


class Sealing(ABC):
    """What differs between the two ways of sealing a task."""

    records_runs: bool
    seals_kind: bool
    """Whether an edit of `kind:` breaks the seal."""
    freeze_without_stamp: str
    """What to show as the freeze, where no stamp stands."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._node = task.node

    @abstractmethod
    def has_closing_verdict(self) -> bool: ...

    @abstractmethod
    def why_not_closed(self) -> tuple[str, str]:
        """What a task lacks that is done without a closing verdict, and the cure."""

    @abstractmethod
    def test_command(self) -> TestCommand:
        """The one that the task's records name."""

    @abstractmethod
    def close_cure(self) -> str: ...

    @abstractmethod
    def drop_cure(self) -> str: ...


class StampSealing(Sealing):
    records_runs = True
    seals_kind = False
    freeze_without_stamp = "none"

    def has_closing_verdict(self) -> bool:
        return self._task.closing_stamp is not None

    def why_not_closed(self) -> tuple[str, str]:
        gate = latest(self._node.stamps, "gate")
        if not gate:
            why = "it has no gate"
        elif not lifecycle.standing_gate(self._node):
            why = "it was reopened, dropped or sealed anew after its last gate"
        elif gate.outcome == RISK_ACCEPTED:
            why = "its RISK-ACCEPTED has no reason"
        else:
            why = f"its last gate is {gate.outcome or 'empty'}"
        return why, self.close_cure()

    def test_command(self) -> TestCommand:
        receipt = self._task.view.bundle.latest_receipt(self._node)
        if not receipt or self._left_out_a_check(receipt):
            return TestCommand()
        return TestCommand(receipt.arguments, receipt.folder)

    def _left_out_a_check(self, receipt: Receipt) -> bool:
        """Then the fault may be in the command."""
        return receipt.is_green and bool(contract.shortfalls(self._node, receipt.reported))

    def close_cure(self) -> str:
        task = self._task
        steps = []
        seal = lifecycle.standing_seal(self._node)
        if not seal or not seals.matches(self._node, seal):
            steps.append(task.freeze_cure())
        standing = lifecycle.standing_gate(self._node)
        if standing and standing.outcome != PASS:
            return remedies.steps(*steps, task.run_and_gate_cure(), task.finish_cure(PROCESS))
        return remedies.steps(*steps, task.finish_cure())

    def drop_cure(self) -> str:
        return remedies.drop(self._node, self._task.floor)


class CommitSealing(Sealing):
    records_runs = False
    seals_kind = True
    freeze_without_stamp = "by a commit, not a stamp"

    def has_closing_verdict(self) -> bool:
        return self._task.typed_verdict in commit_sealed.CLOSING

    def why_not_closed(self) -> tuple[str, str]:
        return "its EVIDENCE has no closing verdict", f"set status: build; or {self.close_cure()}"

    def test_command(self) -> TestCommand:
        """The project's, since that of its PLAN runs only its own checks. Text from a file stays one quoted word."""
        for node in self._task.view.bundle.main_nodes:
            command = node.text("test_cmd")
            if node.type == "Project" and command and not contract.bracketed(command):
                return TestCommand(["--", "sh", "-c", command])
        return TestCommand()

    def close_cure(self) -> str:
        return self._task.finish_cure()

    def drop_cure(self) -> str:
        return "set its status to dropped"


# What a freeze or a gate decided, and who decided it, as `status` and the reviewer's summary show it


def gate_of(node: Node) -> Decision | None:
    """The verdict that stands. One that a later gate, a reopen or a drop replaced is history."""
    stamp = lifecycle.closing_stamp(node) or lifecycle.standing_gate(node)
    if stamp:
        return decision_of(stamp)
    if node.stamps or node.status == "dropped" or not commit_sealed.verdict(node):
        return None
    return Decision(commit_sealed.verdict(node), commit_sealed.verdict_reason(node))


def drop_of(node: Node) -> Decision | None:
    """None unless it is dropped, and a stamp says why."""
    stamp = latest(node.stamps, "drop")
    if stamp and node.status == "dropped":
        return decision_of(stamp)
    return None


def decision_of(stamp: Stamp) -> Decision:
    verdict = stamp.outcome
    if lifecycle.is_override(stamp):
        verdict = _OVERRIDE
    reason = stamp.text("reason") or stamp.text("override")
    return Decision(verdict, reason, stamp.text("by"), claimed(stamp), stamp.date)
