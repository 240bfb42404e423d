"""`renew`: one run of the tests, and a new receipt and PASS for each task that needs them."""

from collections.abc import Callable, Sequence

from add_git.base.errors import Refusal
from add_git.bundle import lifecycle
from add_git.bundle.node import HARD_STOP, PASS, Node
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.stores.project import Project
from add_git.suite.command import Command
from add_git.suite.run import Suite
from add_git.tasks.editor import Done, node_facts
from add_git.tasks.gate import gate
from add_git.tasks.run import observe, record
from add_git.tasks.signing import Signer, Unsigned
from add_git.verify import profiles, ranges
from add_git.verify.verification import Verification
from add_git.work import discovery, remedies, resolver
from add_git.work.active import Activity
from add_git.work.freshness import ReceiptState, receipt_state, receipt_states
from add_git.work.pass_rule import closing_gate_holds
from add_git.work.task import Task
from add_git.work.trunk import Trunk
from add_git.work.view import BundleView


def renew(
    repo: Repository, names: Sequence[str], command: Command, signer: Signer, report: Callable[[Done], None]
) -> Done:
    """`report` hears of each receipt and gate as it is written, since a later one may be refused."""
    snapshot = WorkingTree(repo)
    main = Project(repo).trunk
    if names:
        states = _named(snapshot, main, names)
    else:
        states = _of_branch(snapshot, main)
    if not states:
        return Done(["no task needs a new receipt, so the command was not run"])

    again = remedies.for_whom(signer.authority or "", command.after("renew", *names, *signer.options))
    tasks = [(state.view, state.task) for state in states]
    runs = observe(tasks, Suite(command, again), ranges.newest_merge_base(repo, main), again)
    for observed in runs:
        report(record(observed))
    problem = runs[0].run.why_not_green()
    if problem:
        raise Refusal(f"{problem}, so nothing was gated", f"make it pass, then {again}")
    gate_each(states, signer, report)
    return Done([], "commit it together with the code")


def gate_again(state: ReceiptState, signer: Signer) -> Done | None:
    """A new PASS after a green run. A verdict that a person gave, or must give, is not ours to replace.

    `state` is from before the run.
    """
    task = state.task
    standing = lifecycle.standing_gate(task)
    if standing and standing.outcome != PASS:
        return None
    try:
        return gate(state.bundle.repo, f":/{state.bundle.full(task.path)}", PASS, signer)
    except Refusal as refusal:
        if closing_gate_holds(state):
            return None
        if isinstance(refusal, Unsigned):
            raise Unsigned(refusal.message, Task(state.view, task).gate_cure()) from None
        raise


def gate_each(states: Sequence[ReceiptState], signer: Signer, report: Callable[[Done], None]) -> None:
    """One task's refusal does not keep the others from their PASS."""
    refusals = []
    for state in states:
        try:
            report(gate_again(state, signer) or _verdict_kept(state))
        except Refusal as refusal:
            refusals.append(refusal)
    if not refusals:
        return
    first, *more = refusals
    fix = remedies.steps(*(refusal.fix for refusal in refusals))
    raise type(first)(first.message, fix, *first.details, *(refusal.message for refusal in more))


def _verdict_kept(state: ReceiptState) -> Done:
    task = state.task
    standing = lifecycle.standing_gate(task)
    assert standing
    if standing.outcome == HARD_STOP:
        why = f"{task.slug} has a HARD-STOP, which only a new verdict lifts: {standing.text('reason')}"
        raise Refusal(why, Task(state.view, task).gate_cure())
    return Done(
        [f"{task.slug}: its {standing.outcome} by {standing.text('by')} stands"], facts=node_facts(state.bundle, task)
    )


def _named(snapshot: WorkingTree, main: Trunk, names: Sequence[str]) -> list[ReceiptState]:
    bundles = discovery.required(snapshot)
    views = {bundle.root: ranges.view_for_commit(bundle, main) for bundle in bundles}
    states = {}
    for name in names:
        bundle, task = resolver.find_node(bundles, name)
        _require_renewable(views[bundle.root], task)
        states[bundle.full(task.path)] = receipt_state(views[bundle.root], task)
    return [state for state in states.values() if needs_a_run(state)]


def _require_renewable(view: BundleView, task: Node) -> None:
    if task.is_withdrawn:
        raise Refusal(f"cannot renew {task.slug}: it is {task.status}", remedies.reopen(task))
    if not Task(view, task).records_runs:
        why = f"cannot renew {task.slug}: commits seal it, and it has no receipts"
        raise Refusal(why, f"add-git status {remedies.name(task)}")


def needs_a_run(state: ReceiptState) -> bool:
    closing = lifecycle.closing_stamp(state.task)
    if not closing or state.task.status != "done":
        return True
    if closing.outcome == PASS:
        return not closing_gate_holds(state)
    return not state.difference.is_fresh


def _of_branch(snapshot: WorkingTree, main: Trunk) -> list[ReceiptState]:
    """The tasks whose PASS `verify` would call out of date, and those that the branch closed with another verdict."""
    discovery.required(snapshot)
    commit_range = ranges.for_commit(snapshot, main)
    verification = Verification(Project.of(snapshot), commit_range, Activity(snapshot.repo.branch))
    findings = verification.verdict(profiles.OUT_OF_DATE).findings
    out_of_date = {finding.path for finding in findings if finding.code in profiles.CURED_BY_A_RUN}
    states: list[ReceiptState] = []
    for change in verification.changes:
        view = BundleView(change.tip, change)
        tasks = {task.path: task for task in change.tip.nodes(change.tip.own(out_of_date)) if task.stamps}
        tasks.update({task.path: task for task in change.tasks if change.closes(task) and _has_other_verdict(task)})
        states += filter(needs_a_run, receipt_states(view, list(tasks.values())))
    return states


def _has_other_verdict(task: Node) -> bool:
    closing = lifecycle.closing_stamp(task)
    return closing is not None and closing.outcome != PASS
