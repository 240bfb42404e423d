"""What stands between a node and its freeze or its gate. The notary refuses by this, and `status` shows it."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle import commit_sealed, contract, layout, lifecycle, milestones, seals
from add_git.bundle.criteria import criteria
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.bundle.stamps import latest
from add_git.checks import dependents
from add_git.work import remedies
from add_git.work.freshness import ReceiptState
from add_git.work.view import BundleView


class Obstacle(NamedTuple):
    line: int
    message: str
    fix: str
    details: tuple[str, ...] = ()


def to_freeze(node: Node) -> Iterator[Obstacle]:
    for line, blank in contract.placeholders(node):
        yield Obstacle(line, f"{blank} is still a placeholder", "write it out, or remove the line")
    if node.type != "Task":
        return
    yield from (Obstacle(*fault) for fault in contract.illegal_referents(node))
    read = {check.line for check in contract.checks(node)}
    for line, text in node.section("CHECKS").numbered():
        if line not in read and text.lstrip().startswith(("- ", "* ")) and "covers:" in text.lower():
            fix = "write it as - <test id> · covers: <rules> · <what it shows>, with `_` for a space in the id"
            fix = remedies.mark(node, "freeze") if commit_sealed.has_checks(node) else fix
            yield Obstacle(line, "this check cannot be read, so no gate would wait for it", fix)
    covered = {referent for check in contract.checks(node) for referent in check.covers}
    for rule in contract.rules(node) if not contract.is_quick(node) else ():
        if rule.id not in covered:
            fix = f"add under CHECKS: - <test id> · covers: {rule.id} · <what it shows>"
            yield Obstacle(rule.line, f"{rule.id} is in no check", fix)


def to_close(task: Node, least: str) -> Iterator[Obstacle]:
    """What even RISK-ACCEPTED does not excuse."""
    seal = lifecycle.standing_seal(task)
    if not seal:
        yield Obstacle(task.line("verified"), "it is not frozen", remedies.freeze(task, least))
    elif not seals.matches(task, seal):
        yield Obstacle(seal.line, "the contract has changed since its freeze", remedies.freeze(task, least))


def rests_on_sources(standing: ReceiptState) -> bool:
    return standing.task.word("kind") == "explore" and not standing.receipt


def to_pass(view: BundleView, standing: ReceiptState) -> Iterator[Obstacle]:
    _, task, receipt, difference = standing
    run, again = latest(task.stamps, "run"), remedies.run(task)
    if rests_on_sources(standing):
        if not "".join(task.section("FINDINGS").lines).strip():
            yield Obstacle(task.line("kind"), "it has no findings", "write them, with their sources, under ## FINDINGS")
    elif not receipt or not run or cited(task, run) != receipt.path:
        yield Obstacle(task.line("verified"), "no run is on record", again)
    elif not receipt.is_green:
        yield Obstacle(run.line, f"{receipt.name} did not pass", again)
    elif not difference.is_fresh:
        yield Obstacle(run.line, f"{receipt.name} did not see this code", again, tuple(difference.lines()))
    elif lifecycle.resealed_since(task, run):
        yield Obstacle(run.line, f"{receipt.name} is older than the contract", again)
    elif not receipt.reports_ids and contract.obligations(task) and not contract.is_quick(task):
        yield Obstacle(run.line, f"{receipt.name} names no tests", remedies.run(task, "--junit <report.xml>"))
    elif receipt.reports_ids:
        for check, result in receipt.reported.shortfalls(task):
            yield Obstacle(check.line, f"{check.test} {result} in {receipt.name}", again)
    for stale in dependents.stale_needs(view, task, run if receipt else None):
        finding = dependents.describe(view, stale)
        yield Obstacle(finding.line, finding.message, finding.fix, finding.details)


def is_closed(view: BundleView, task: Node) -> bool:
    """Dropped, or done with something to show for it."""
    if task.status != "done":
        return not task.is_open_task
    sealed = view.is_commit_sealed(task) and commit_sealed.verdict(task) in commit_sealed.CLOSING
    return sealed or lifecycle.closing_stamp(task) is not None


def to_close_milestone(view: BundleView, milestone: Node) -> Iterator[Obstacle]:
    for criterion in criteria(milestone):
        if not criterion.ticked and not criterion.struck:
            yield Obstacle(
                criterion.line, f"`{criterion.text}` is not met", "tick it, or strike it through and date it"
            )
    for path in milestones.members(view.bundle.main_nodes)[milestone.path]:
        task = view.bundle.node(path)
        if not task:
            yield Obstacle(milestone.line("tasks"), f"its task {path} is not there", "take it out of `tasks`")
        elif not is_closed(view, task):
            fix = f"finish it; or add-git drop {remedies.name(task)} --reason <why>"
            yield Obstacle(milestone.line("tasks"), f"its task {layout.slug(path)} has not been gated", fix)
