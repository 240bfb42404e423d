"""Whether the receipts that stamps cite are there, say what the stamps say, and still match their scopes."""

from collections.abc import Iterator

from add_git.bundle import layout
from add_git.bundle.edges import edges
from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt, cited
from add_git.bundle.stamps import PASS, Stamp, latest
from add_git.findings.finding import Finding
from add_git.work import remedies
from add_git.work.freshness import receipt_states
from add_git.work.view import BundleView


def missing_or_mismatched(view: BundleView) -> Iterator[Finding]:
    if view.untracked_receipts:
        message = "git ignores the receipts, so the checks that read them were skipped"
        fix = "stop ignoring them, and commit them"
        yield view.finding("evidence_untracked", min(view.untracked_receipts), 1, message, fix)
    for node in view.stamped_nodes:
        yield from _citations_of(view, node)


def _citations_of(view: BundleView, node: Node) -> Iterator[Finding]:
    reported = set()
    for stamp in node.stamps:
        path = cited(node, stamp)
        if not path or path in reported or path in view.untracked_receipts:
            continue
        finding = _wrong_citation(view, node, stamp, path)
        if finding:
            reported.add(path)
            yield finding


def _wrong_citation(view: BundleView, node: Node, stamp: Stamp, path: str) -> Finding | None:
    receipt = view.bundle.receipt_at(path)
    if not receipt or not view.bundle.has(path):
        message = f"this {stamp.act or 'stamp'} cites {path}, which is not there"
        fix = remedies.recover(view.bundle, path)
        return view.finding("receipt_missing", node.path, stamp.line, message, fix, subject=path)

    owner = _owner(view, receipt) or node.path
    if node.type == "Task" and owner != node.path:
        message = f"{path} is the receipt of {layout.slug(owner)}"
    elif _contradicts(stamp, receipt):
        message = f"the stamp says {stamp.outcome}, but {receipt.name} has exit {receipt.exit or 'none'}"
    else:
        return None
    fix = "make the stamp and the receipt what the run recorded; if the base has them so, add a waiver"
    return view.finding("receipt_mismatch", node.path, stamp.line, message, fix, subject=path)


def _owner(view: BundleView, receipt: Receipt) -> str | None:
    """A receipt may still name, or lie under, the path that its task had before a rename."""
    bundle = view.bundle
    named = [edge.target(bundle.has) for edge in edges(receipt.path, receipt.node.values, ("task",))]
    for path in [*named, layout.record_owner(receipt.path)]:
        if path and bundle.has(path):
            return path
    return None


def _contradicts(stamp: Stamp, receipt: Receipt) -> bool:
    if stamp.act != "run" or not stamp.outcome or receipt.node.problem:
        return False
    # Other tools stamp a run by its exit code alone.
    if stamp.outcome == PASS and receipt.exit == "0":
        return False
    return (stamp.outcome == PASS) != receipt.is_green


def stale(view: BundleView) -> Iterator[Finding]:
    tasks = [task for task in view.tasks if not task.is_withdrawn]
    for state in receipt_states(view, tasks):
        if not state.receipt or state.difference.is_fresh:
            continue
        task = state.task
        line = task.line("scope")
        run = latest(task.stamps, "run")
        if run:
            line = run.line
        message = f"{state.receipt.name} no longer matches the scope"
        yield view.finding("receipt_stale", task.path, line, message, remedies.run(task), *state.difference.lines())
