"""Whether a gate may stand. `gate`, `status`, `land` and `verify` all go by these functions.

Each objection is the finding that `verify` reports for it. Its fix is the first step to take.
"""

from collections.abc import Iterator, Sequence

from add_git.base.finding import Finding
from add_git.base.text import capped
from add_git.bundle import contract, lifecycle, seals
from add_git.bundle.contract import Check
from add_git.bundle.lifecycle import PROCESS, is_above_process
from add_git.bundle.node import PASS, SEALS, Node, Stamp, latest
from add_git.bundle.receipts import Receipt, cited, ref_to
from add_git.source.test_ids import ABSENT
from add_git.work import needs, remedies
from add_git.work.freshness import Freshness, ReceiptState, unseen_by
from add_git.work.task import Task
from add_git.work.view import BundleView


def objections(view: BundleView, task: Node, gate: Stamp, difference: Freshness) -> list[Finding]:
    """All that is against a closing gate in this snapshot. `difference` is what its receipt did not see."""
    against_seal = [*unsealed(view, task, gate), *drifted(view, task)]
    if against_seal or gate.outcome != PASS:
        return against_seal
    against_run = [*unrecorded(view, task, gate), *failed(view, task, gate), *unseen(view, task, gate, difference)]
    found = against_run or list(unproven(view, task, gate))
    run = needs.run_cited_by(task, gate)
    for stale in needs.stale_needs(view, task, run):
        found.append(needs.stale_finding(view, stale)._replace(code="gate_on_stale_needs"))
    return found


def next_gate(state: ReceiptState, outcome: str = PASS, authority: str = PROCESS) -> Stamp:
    """The stamp that `gate` would add now, without its signer's name."""
    task = state.task
    run = latest(task.stamps, "run")

    def line() -> int:
        if run:
            return run.line
        return task.line("verified")

    keys = {"act": "gate", "authority": authority, "outcome": outcome}
    return Stamp({**keys, **basis(state, outcome)}, len(task.stamps), line)


def basis(state: ReceiptState, outcome: str) -> dict[str, str]:
    """What a new gate cites: the latest receipt or, for an explore task with no run, its sources."""
    if state.receipt:
        return {"receipt": ref_to(state.receipt.path)}
    if outcome == PASS and state.task.word("kind") == "explore":
        return {"kind": "sources"}
    return {}


def closing_gate_holds(state: ReceiptState) -> bool:
    """Whether the run behind the task's closing gate saw the code and the needs that this version has."""
    task = state.task
    closing = lifecycle.closing_stamp(task)
    receipt = closing and state.bundle.receipt(task, closing)
    if not closing or not receipt or not unseen_by(receipt, state.view, task).is_fresh:
        return False
    return not needs.stale_needs(state.view, task, needs.evidence_of(task, closing))


def unexplained(view: BundleView, node: Node, gate: Stamp) -> Iterator[Finding]:
    """Any verdict but PASS needs a reason."""
    if gate.outcome != PASS and not gate.text("reason").strip():
        yield _objection(view, node, gate, "gate_unproven", f"{gate.outcome} needs a reason", "add --reason <why>")


def unsealed(view: BundleView, task: Node, gate: Stamp) -> Iterator[Finding]:
    """Not even RISK-ACCEPTED closes a task that is not frozen."""
    earlier = task.stamps[: gate.position]
    if lifecycle.seal_among(earlier):
        return
    verdict = gate.outcome or "override"
    message = f"it is not frozen: no freeze comes before this {verdict}"
    if latest(earlier, *SEALS):
        message = f"it is not frozen: it was dropped, or sent back to direction, before this {verdict}"
    yield _objection(view, task, gate, "gate_unsealed", message, Task(view, task).freeze_cure())


def drifted(view: BundleView, task: Node) -> Iterator[Finding]:
    """The contract must be the one that was sealed."""
    seal = lifecycle.standing_seal(task)
    if not seal or seals.matches(task, seal):
        return
    message = "its contract has changed since its freeze: RULES, CHECKS, EDGES, a probed assumption or `gives`"
    fix = Task(view, task).freeze_cure()
    subject = f"{seal.position} {seals.digests(task)}"
    yield view.finding("contract_drift", task.path, seal.line, message, fix, subject=subject)


def unrecorded(view: BundleView, task: Node, gate: Stamp) -> Iterator[Finding]:
    """The run must be on record, after the contract was sealed. Sources must be written down."""
    receipt = view.bundle.receipt(task, gate)
    if not receipt:
        has_findings = "".join(task.section("FINDINGS").lines).strip()
        if lifecycle.needs_no_receipt(task, gate) and not has_findings:
            fix = "write them, with their sources, under ## FINDINGS"
            yield _objection(view, task, gate, "gate_unproven", "it has no findings", fix)
        return
    run = needs.run_cited_by(task, gate)
    if run and lifecycle.resealed_since(task, run):
        yield _unproven(view, task, gate, f"{receipt.name} is older than the contract")
    if not run and _expects_run_stamp(task, receipt):
        yield _unproven(view, task, gate, f"no run is on record for {receipt.name}")


def _expects_run_stamp(task: Node, receipt: Receipt) -> bool:
    """People who write their receipts by hand often stamp only the gate."""
    return receipt.is_from_a_tool or latest(task.stamps, "run") is not None


def failed(view: BundleView, task: Node, gate: Stamp) -> Iterator[Finding]:
    """A PASS rests on a run that passed, with no failed run after it."""
    receipt = view.bundle.receipt(task, gate)
    if not receipt:
        # A receipt that is cited but absent is `receipt_missing`.
        if not cited(task, gate) and not lifecycle.needs_no_receipt(task, gate):
            yield _unproven(view, task, gate, "no run is on record, so the PASS cites no receipt")
        return
    last_run = latest(task.stamps[: gate.position], "run")
    if not receipt.is_green:
        objection = _unproven(view, task, gate, f"{receipt.name} did not pass")
        yield objection._replace(details=(receipt.why_not_green,))
    elif last_run and last_run.outcome != PASS and cited(task, last_run) != receipt.path:
        yield _unproven(view, task, gate, f"the PASS cites {receipt.name}, but a later run failed before it")


def unseen(view: BundleView, task: Node, gate: Stamp, difference: Freshness) -> Iterator[Finding]:
    """The run must have seen the files that the scope has."""
    receipt = view.bundle.receipt(task, gate)
    if receipt and not difference.is_fresh:
        message = f"{receipt.name} did not see this code"
        is_stamped = gate.position < len(task.stamps)
        if is_stamped:
            message = f"the PASS cites {receipt.name}, which did not see this code"
        objection = _objection(view, task, gate, "gate_stale", message, _new_run_cure(view, task, gate))
        yield objection._replace(details=tuple(difference.lines()))


def rests_on_exit_code(task: Node, receipt: Receipt) -> bool:
    """At quick depth a run need not name its tests."""
    return contract.is_quick(task) and not receipt.reports_ids


def unproven(view: BundleView, task: Node, gate: Stamp) -> Iterator[Finding]:
    """Every listed check must have passed, and so must one for each rule."""
    receipt = view.bundle.receipt(task, gate)
    if not receipt or rests_on_exit_code(task, receipt):
        return
    shortfalls, unproven_rules = _shortfalls_and_rules(task, receipt)
    rules = ", ".join(unproven_rules)
    if not rules:
        for check, result in shortfalls:
            message = f"{check.test} {result} in {receipt.name}"
            fix = _shortfall_cure(view, task, gate, [(check, result)])
            objection = _objection(view, task, gate, "check_unreported", message, fix, check.test)
            yield objection._replace(line=check.line, details=_reported_names(receipt, check))
    elif receipt.reports_ids:
        message = f"in {receipt.name} no passing check covers {rules}"
        fix = _shortfall_cure(view, task, gate, shortfalls)
        objection = _objection(view, task, gate, "gate_unproven", message, fix, rules)
        yield objection._replace(details=shortfall_details(receipt, shortfalls))
    else:
        message = f"{receipt.name} names no tests, so no passing check covers {rules}"
        objection = _objection(view, task, gate, "gate_unproven", message, _new_run_cure(view, task, gate), rules)
        advice = "the run reported no test ids: give the test runner itself, or name a JUnit report with --junit PATH"
        yield objection._replace(details=(advice,))


def _shortfalls_and_rules(task: Node, receipt: Receipt) -> tuple[list[tuple[contract.Check, str]], list[str]]:
    """A check of several words asks nothing of a receipt whose writer took that line for prose."""
    shortfalls = contract.shortfalls(task, receipt.reported)
    rules = contract.unproven(task, shortfalls)
    if receipt.predates_titles:
        shortfalls = [(check, result) for check, result in shortfalls if len(check.test.split()) == 1]
        if contract.is_quick(task):
            rules = [rule for rule in rules if any(rule in check.covers for check, _ in shortfalls)]
    return shortfalls, rules


def _unproven(view: BundleView, task: Node, gate: Stamp, message: str) -> Finding:
    return _objection(view, task, gate, "gate_unproven", message, _new_run_cure(view, task, gate))


def _new_run_cure(view: BundleView, node: Node, gate: Stamp) -> str:
    """Whoever claims no authority is not asked for any, since `finish` can test and prove without it."""
    task = Task(view, node)
    if task.has_hard_stop:
        return remedies.run(node, task.test_command)
    if is_above_process(gate):
        return task.finish_cure()
    return task.finish_cure(PROCESS)


def _objection(
    view: BundleView, node: Node, gate: Stamp, code: str, message: str, fix: str, about: str = ""
) -> Finding:
    return view.finding(code, node.path, gate.line, message, fix, subject=f"{gate.position} {about}")


# What to tell someone whose listed checks did not all pass


def shortfall_details(receipt: Receipt, shortfalls: Sequence[tuple[Check, str]]) -> tuple[str, ...]:
    lines = []
    for check, result in shortfalls:
        lines.append(f"{check.test} {result}")
        lines += _reported_names(receipt, check)
    return tuple(lines)


def _reported_names(receipt: Receipt, check: Check) -> tuple[str, ...]:
    """The tests that kept a check from passing or, if it names none, those with the nearest names."""
    matches = receipt.reported.matching(check.test)
    if not matches:
        return tuple(f"  nearest: {test}" for test in receipt.nearest(check.test))
    return tuple(capped([f"  failed or did not run: {test}" for test in matches if not receipt.outcomes[test]]))


def _shortfall_cure(view: BundleView, task: Node, gate: Stamp, shortfalls: Sequence[tuple[Check, str]]) -> str:
    """The same run again would end the same way, so the cure starts with what must change."""
    if not shortfalls:
        first = "add a check under CHECKS for each rule"
    elif any(result == ABSENT for _, result in shortfalls):
        first = "write the missing test, have the command run it, or correct its name under CHECKS"
    else:
        return remedies.steps("make each of these tests run and pass", _new_run_cure(view, task, gate))
    return remedies.steps(first, Task(view, task).freeze_cure(), _new_run_cure(view, task, gate))
