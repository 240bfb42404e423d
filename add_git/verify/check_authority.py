"""Checks of who decided: floors, sensitive paths and signatures."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from add_git.base.finding import Finding
from add_git.bundle import layout, lifecycle, pins
from add_git.bundle.lifecycle import HUMAN, claimed, is_above_process
from add_git.bundle.node import PASS, RISK_ACCEPTED, SEALS, Node, Stamp, latest
from add_git.bundle.scope import ScopeEntry, held
from add_git.git import history
from add_git.git.repository import Repository
from add_git.git.restore import undo
from add_git.git.snapshot import Committed
from add_git.verify import check_record
from add_git.work import config, remedies, signatures
from add_git.work.change import Change
from add_git.work.config import ListedSigner
from add_git.work.floor import (
    authority_of_drop,
    drops_done_task,
    floor,
    is_below_floor,
    risk_shortfall,
    sensitive_paths,
    shortfall,
)
from add_git.work.task import Task
from add_git.work.view import BundleView

# Stamps that claim too little authority.


def below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        for stamp in (lifecycle.standing_seal(task), lifecycle.closing_stamp(task)):
            if stamp and change.is_new(task, stamp):
                yield from stamp_below_floor(view, task, stamp)


def risks_below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    if change.commit_range.of_trunk or change.commit_range.audit:
        return
    for node in change.nodes:
        stamp = lifecycle.closing_stamp(node)
        if stamp and (change.is_new(node, stamp) or not change.was_done(node)):
            # A stamp below the node's own floor is reported already.
            if not shortfall(stamp, floor(view, node)):
                yield from risk_below_floor(view, node, stamp)
        elif view.is_policy_required and _has_typed_risk(change, Task(view, node)):
            message = "under `policy: required` only a person accepts a risk, and a typed verdict claims no authority"
            fix = "earn a PASS; or a person first lands a waiver of gate_below_floor for this file"
            yield view.finding("gate_below_floor", node.path, node.line("status"), message, fix)


def _has_typed_risk(change: Change, task: Task) -> bool:
    node = task.node
    if node.type != "Task" or node.stamps or node.status != "done" or task.typed_verdict != RISK_ACCEPTED:
        return False
    before = change.before(node)
    if before is None or not change.was_done(node):
        return True
    return Task(BundleView(before.bundle), before.node).typed_verdict != RISK_ACCEPTED


def risk_below_floor(view: BundleView, node: Node, stamp: Stamp) -> Iterator[Finding]:
    why = risk_shortfall(view, stamp)
    if why:
        fix = remedies.accept_risk(node)
        yield view.finding("gate_below_floor", node.path, stamp.line, why, fix, subject=str(stamp.position))


def drops_below_floor(view: BundleView, change: Change) -> Iterator[Finding]:
    for task in change.tasks:
        # A task without stamps claims no authority.
        if not task.stamps or not drops_done_task(change, task):
            continue
        least = floor(view, task)
        if is_below_floor(change, task, least):
            claimed = authority_of_drop(change, task)
            message = f"{task.slug} was done; its drop has {claimed} authority, and the floor is {least}"
            if task.status == "archived":
                message = f"{task.slug} was done; to archive it takes a drop, and the floor is {least}"
            yield view.finding("drop_below_floor", task.path, task.line("status"), message, remedies.drop(task, least))


def stamp_below_floor(view: BundleView, node: Node, stamp: Stamp) -> Iterator[Finding]:
    least = floor(view, node)
    why = shortfall(stamp, least)
    if not why:
        return
    if stamp.act in SEALS:
        fix = remedies.freeze(node, least)
    elif node.type == "Task":
        fix = remedies.run_and_gate(node, least)
    else:
        fix = remedies.gate(node, least)
    yield view.finding("gate_below_floor", node.path, stamp.line, why, fix, subject=str(stamp.position))


# Changes to sensitive paths that no person approved.


def undeclared(view: BundleView, change: Change) -> Iterator[Finding]:
    for path, tasks in approving_tasks(view, change).items():
        if not tasks:
            message = "this path is sensitive, and no task that a person froze has it in its scope"
            fix = f"put it in the scope of an open task, then {remedies.freeze(None, HUMAN)}"
            yield Finding("undeclared_sensitive", path, 1, message, fix)


def ungated(view: BundleView, change: Change) -> Iterator[Finding]:
    revert = cache(partial(check_record.reverted, view, change))
    for path, tasks in approving_tasks(view, change).items():
        if not tasks or not all(task.is_open_task for task in tasks):
            continue
        task = tasks[0]
        if change.active_task in tasks:
            task = change.active_task
        message = f"this path is sensitive; {task.slug} has it in its scope, but no gate in this change closes that"
        fix = remedies.close(task, HUMAN)
        if change.base:
            fix += f"; or {undo(change.base.snapshot, path)}"
        if task.path in revert().paths:
            fix = revert().fix
        yield Finding("sensitive_ungated", path, 1, message, fix)


def approving_tasks(view: BundleView, change: Change) -> dict[str, list[Node]]:
    """For each changed sensitive path, the tasks in whose scope a person froze it."""
    altered = sorted(held(sensitive_paths(view.target), change.paths))
    approving: dict[str, list[Node]] = {path: [] for path in altered}
    if not altered:
        return approving
    for task in view.bundle.tasks:
        for path in held(_scope_that_a_person_approved(view, change, task), altered):
            approving[path].append(task)
    return approving


def _scope_that_a_person_approved(view: BundleView, change: Change, task: Node) -> list[ScopeEntry]:
    """A task that closed before this change approves nothing in it, unless a person now drops it."""
    if drops_done_task(change, task) and authority_of_drop(change, task) == HUMAN:
        before = change.before(task)
        assert before
        return view.bundle.scope(before.node.texts("scope"))
    seal = lifecycle.standing_seal(task)
    if not seal or lifecycle.claimed(seal) != HUMAN:
        return []
    gate = latest(task.stamps, "gate")
    gated_in_range = gate is not None and change.is_new(task, gate)
    if not task.is_open_task and not gated_in_range:
        return []
    return view.bundle.scope(view.lineage.frozen(task, seal, pins.SCOPE))


# New stamps that claim more than process authority, and that no signer of the base has signed.


def unsigned(
    view: BundleView, change: Change, signers: Sequence[ListedSigner], *, reads_history: bool
) -> Iterator[Finding]:
    """With `reads_history`, a signature must not be that of a node which the trunk has deleted."""
    deleted = cache(partial(_deleted_nodes, change))
    for node in change.nodes:
        for stamp in _needing_a_signature(change, node):
            why = signatures.objection(view, node, stamp, signers)
            if not why and reads_history:
                why = next((_stood_in(old) for _, old in deleted() if signatures.has_copy(old, stamp)), "")
            if why:
                yield _finding(view, node, stamp, why)


def unsigned_in_history(view: BundleView, change: Change) -> Iterator[Finding]:
    """Each stamp is judged by the signers that the trunk listed just before the stamp reached it."""
    repo = view.bundle.repo
    lists = _lists_of_signers(change)
    if not any(lists.values()):
        return
    deleted = _deleted_nodes(change)
    for node in change.nodes:
        for stamp in _needing_a_signature(change, node):
            origin = view.lineage.origin(node, stamp).bundle.snapshot.commit
            signers = next((lists[commit] for commit in lists if _lacks(repo, commit, origin)), ())
            if not signers:
                continue
            copies = [(commit, old) for commit, old in deleted if signatures.has_copy(old, stamp)]
            why = signatures.objection(view, node, stamp, signers)
            if not why:
                why = next((_stood_in(old) for commit, old in copies if _lacks(repo, commit, origin)), "")
            if why:
                yield _finding(view, node, stamp, why)


def _lists_of_signers(change: Change) -> dict[str, Sequence[ListedSigner]]:
    """By each commit of the trunk that changed the settings, newest first."""
    repo = change.tip.repo
    tips = change.tip.snapshot.tips[:1]
    if not tips:
        return {}
    commits = history.log(repo, tips, config.FILE, first_parent=True)
    return {commit.id: config.read(Committed(repo, commit.id)).signers for commit in commits}


def _lacks(repo: Repository, commit: str, origin: str | None) -> bool:
    """A stamp with no origin is not committed yet."""
    return origin is None or not repo.holds(commit, origin)


def _finding(view: BundleView, node: Node, stamp: Stamp, why: str) -> Finding:
    message = f"this {stamp.act} claims {claimed(stamp)} authority, but {why}"
    fix = _cure(node, stamp)
    return view.finding("stamp_unsigned", node.path, stamp.line, message, fix, subject=str(stamp.position))


def _needing_a_signature(change: Change, node: Node) -> list[Stamp]:
    """The status is left aside, because a later change could edit it and so bring an unchecked stamp into force."""
    if node.type not in ("Task", "Milestone"):
        return []
    stamps = [latest(node.stamps, *SEALS), lifecycle.override(node)]
    gate = lifecycle.standing_gate(node)
    if gate and lifecycle.closes(gate):
        stamps.append(gate)
    if drops_done_task(change, node) or (change.commit_range.audit and _was_dropped_when_done(node)):
        stamps.append(latest(node.stamps, "drop"))
    return [stamp for stamp in stamps if stamp and is_above_process(stamp) and _is_new(change, node, stamp)]


def _was_dropped_when_done(node: Node) -> bool:
    """An audit has no base that shows the task as done, so its stamps must."""
    drop = latest(node.stamps, "drop")
    if not drop or node.status != "dropped":
        return False
    before = latest(node.stamps[: drop.position], "gate", "reopen")
    return before is not None and before.act == "gate" and lifecycle.closes(before)


def _is_new(change: Change, node: Node, stamp: Stamp) -> bool:
    """The stamps of a node that had another type were never checked."""
    before = change.before(node)
    had_another_type = before is not None and not before.node.problem and before.node.type != node.type
    return had_another_type or change.is_new(node, stamp)


def _deleted_nodes(change: Change) -> list[tuple[str, Node]]:
    """Each node that the target's history has deleted or renamed, as it last was, after the commit that did so."""
    bundle = change.target
    nodes = []
    for commit in history.log(bundle.repo, bundle.snapshot.tips, bundle.root, first_parent=True):
        for path in bundle.own(commit.edits):
            edit = commit.edits[bundle.full(path)]
            if not edit.after and bundle.is_node(path) and not layout.record_owner(path):
                nodes += [(commit.id, bundle.stored(path, blob)) for blob in edit.before if blob]
    return nodes


def _stood_in(deleted: Node) -> str:
    return f"its signature stood in {deleted.path}, which was deleted"


def _cure(node: Node, stamp: Stamp) -> str:
    if stamp.act == "drop":
        return remedies.with_key(remedies.drop(node, claimed(stamp)))
    command = remedies.gate(node, claimed(stamp))
    if stamp.act in SEALS:
        command = remedies.freeze(node, claimed(stamp))
    elif stamp.outcome != PASS:
        command = remedies.accept_risk(node)
    if node.is_withdrawn:
        command = remedies.steps(remedies.reopen(node, "direction"), remedies.freeze(node, claimed(stamp)))
    return remedies.with_key(command)
