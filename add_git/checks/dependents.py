"""Tasks whose evidence is older than a change to what they need."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle import lifecycle
from add_git.bundle.edges import ref_path
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.bundle.stamps import PASS, SEALS, Stamp, latest
from add_git.checks.commit_seals import verified_at
from add_git.checks.floors import floor
from add_git.findings.finding import Finding
from add_git.load.cache import Summary, summaries
from add_git.load.change import Change
from add_git.load.versions import Version
from add_git.work import remedies
from add_git.work.needs import Need, as_pinned, as_seen, need_edges, pinned, read_need
from add_git.work.view import BundleView


class StaleNeed(NamedTuple):
    task: Node
    need: Need
    seen: Need

    @property
    def said(self) -> str:
        how = "was dropped" if self.need.dropped else "is gone" if self.need.text is None else "has changed"
        return f"{self.task.slug} needs {self.need.name}, which {how}"

    def texts(self) -> list[str]:
        sides = {"was": self.seen.text, "now": self.need.text}
        return [f"{label}  {line}" for label, text in sides.items() for line in (text or "(nothing)").split("\n")]


def latest_evidence(task: Node) -> Stamp | None:
    """The stamp of the latest passing receipt, else the latest freeze."""
    passed = [stamp for stamp in task.stamps if stamp.outcome == PASS and stamp.act in ("run", "gate")]
    return latest(passed, "run") or latest(passed, "gate") or latest(task.stamps, *SEALS)


def gated_evidence(task: Node, gate: Stamp) -> Stamp:
    """The run that a PASS rests on. Any other closing stamp is its own evidence."""
    runs = (run for run in task.stamps if run.act == "run" and cited(task, run) == cited(task, gate))
    return next(runs, gate) if gate.outcome == PASS else gate


def stale_needs(view: BundleView, task: Node, evidence: Stamp | None) -> list[StaleNeed]:
    """The needs that differ from what a stamp saw or, for a task without stamps, its verify commit."""
    edges = [
        edge for edge in need_edges(task) if view.looks_at(task.path) or view.looks_at(edge.target(view.bundle.has))
    ]
    if view.since and (old := view.since.node(task.path)) and _same_record(old, task):
        edges = [edge for edge in edges if read_need(view.bundle, edge) != read_need(view.since, edge)]
    if not edges or (task.stamps and not evidence):
        return []
    digests = pinned(view.bundle, task, evidence) if evidence else {}
    pairs = []
    for need in (read_need(view.bundle, edge) for edge in edges):
        if need.name in digests:
            pairs.append(StaleNeed(task, need, as_pinned(view.bundle, need, digests[need.name])))
        elif then := view.lineage.origin(task, evidence) if evidence else verified_at(view, task):
            pairs.append(StaleNeed(task, need, as_seen(then, Version(view.bundle, task), need)))
    return [pair for pair in pairs if pair.need.differs_from(pair.seen)]


def _same_record(old: Node, new: Node) -> bool:
    """Whether only a provider's change could make its needs stale anew."""

    def record(task: Node) -> tuple[object, ...]:
        stamps = (latest_evidence(task), latest(task.stamps, "gate"))
        return (
            task.values.get("needs"),
            task.status == "done",
            task.is_withdrawn,
            [each and each.values for each in stamps],
        )

    return record(old) == record(new)


def _providers(node: Node) -> list[str] | None:
    """The paths that a task's needs may mean, if it has evidence that they could make stale."""
    if node.type != "Task" or node.is_withdrawn or not (node.values.get("verified") or node.status == "done"):
        return None
    return sorted({path for edge in need_edges(node) for path in (edge.path, ref_path("", edge.ref))}) or None


def _dependents(view: BundleView) -> list[Node]:
    if view.focus is None:
        return [task for task in view.bundle.tasks if "needs" in task.values and _providers(task)]
    every = summaries(view.bundle, Summary("needs", _providers)) if view.focus else {}
    return view.bundle.nodes(
        path for path, providers in every.items() if path in view.focus or not view.focus.isdisjoint(providers)
    )


def stale_dependents(view: BundleView) -> Iterator[StaleNeed]:
    for task in _dependents(view):
        yield from stale_needs(view, task, latest_evidence(task))


def _finding(view: BundleView, code: str, stale: StaleNeed, message: str, fix: str, *details: str) -> Finding:
    task, need = stale.task, stale.need
    if need.dropped or need.text is None:
        fix = f"take `{need.edge.ref}` out of needs; then {remedies.freeze(task, floor(view, task))}"
    elif not task.stamps:
        fix = f"check it against the new text; then {remedies.mark(task, 'verify')}"
    line, subject = task.line("needs", need.edge.item), f"{need.fragment} {need.text} {need.dropped}"
    return view.finding(code, task.path, line, message, fix, *details, subject=subject)


def describe(view: BundleView, stale: StaleNeed) -> Finding:
    message = f"{stale.said} since its evidence"
    return _finding(view, "dependent_stale", stale, message, remedies.run(stale.task), *stale.texts())


def stale(view: BundleView) -> Iterator[Finding]:
    return (describe(view, found) for found in stale_dependents(view))


def unverified(view: BundleView, change: Change) -> Iterator[Finding]:
    """Closed tasks whose needs this change made stale, before their gate or after it."""
    for task in _dependents(view):
        gate, old, now = lifecycle.closing_stamp(task), change.before(task), Version(view.bundle, task)
        providers = (edge.target(view.bundle.has) for edge in need_edges(task))
        if not any(view.bundle.full(path) in change.paths for path in (task.path, *providers)):
            continue
        new_pass = gate if gate and gate.outcome == PASS and change.is_new(task, gate) else None
        if not new_pass and task.status != "done":
            continue
        for found in stale_needs(view, task, gate and gated_evidence(task, gate)):
            fix = remedies.close(task, floor(view, task, change))
            if new_pass and as_seen(view.lineage.origin(task, new_pass), now, found.need).differs_from(found.seen):
                yield _finding(
                    view, "gate_on_stale_needs", found, f"{found.said} since the run that its PASS cites", fix
                )
            elif task.status == "done" and (
                not old or new_pass or found.need.differs_from(as_seen(old, now, found.need))
            ):
                yield _finding(view, "dependent_unverified", found, f"{found.said}, and the task is done", fix)
