"""Tasks whose evidence is older than a change to what they need."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle.edges import Edge, ref_path
from add_git.bundle.node import Node
from add_git.bundle.receipts import cited
from add_git.bundle.stamps import PASS, SEALS, Stamp, latest
from add_git.findings.finding import Finding
from add_git.load.cache import Summary, summaries
from add_git.load.versions import Version
from add_git.work import needs, remedies
from add_git.work.needs import Need
from add_git.work.task import Task
from add_git.work.view import BundleView


class StaleNeed(NamedTuple):
    task: Node
    need: Need
    seen: Need

    @property
    def description(self) -> str:
        if self.need.dropped:
            what_happened = "was dropped"
        elif self.need.text is None:
            what_happened = "is gone"
        else:
            what_happened = "has changed"
        return f"{self.task.slug} needs {self.need.name}, which {what_happened}"

    def old_and_new_lines(self) -> list[str]:
        old = (self.seen.text or "(nothing)").split("\n")
        new = (self.need.text or "(nothing)").split("\n")
        return [f"was  {line}" for line in old] + [f"now  {line}" for line in new]


def latest_evidence(task: Node) -> Stamp | None:
    """The stamp of the latest passing receipt, else the latest freeze."""
    passed = [stamp for stamp in task.stamps if stamp.outcome == PASS]
    return latest(passed, "run") or latest(passed, "gate") or latest(task.stamps, *SEALS)


def run_cited_by(task: Node, gate: Stamp) -> Stamp | None:
    """The stamp of the run whose receipt a gate cites."""
    receipt = cited(task, gate)
    for stamp in task.stamps[: gate.position]:
        if stamp.act == "run" and cited(task, stamp) == receipt:
            return stamp
    return None


def evidence_of(task: Node, gate: Stamp) -> Stamp:
    """The run that a PASS rests on. Any other closing stamp is its own evidence."""
    if gate.outcome != PASS:
        return gate
    return run_cited_by(task, gate) or gate


def stale_needs(view: BundleView, task: Node, evidence: Stamp | None) -> list[StaleNeed]:
    """The needs that differ from what a stamp saw or, for a task without stamps, from what its verify commit saw."""
    edges = _edges_in_focus(view, task)
    if not edges or (task.stamps and not evidence):
        return []
    digests = {}
    if evidence:
        digests = needs.pinned(view.bundle, task, evidence)
    stale = []
    for edge in edges:
        need = needs.read_need(view.bundle, edge)
        if need.name in digests:
            seen = needs.as_pinned(view.bundle, need, digests[need.name])
        else:
            seen = _seen_in_history(view, task, evidence, need)
        if need.differs_from(seen):
            stale.append(StaleNeed(task, need, seen))
    return stale


def _seen_in_history(view: BundleView, task: Node, evidence: Stamp | None, need: Need) -> Need:
    """Other tools pin nothing, so their evidence saw what the commit that recorded it holds."""
    then = view.verified_version(task) if evidence is None else view.lineage.origin(task, evidence)
    if then is None:
        return need
    return needs.as_seen(then, Version(view.bundle, task), need)


def _edges_in_focus(view: BundleView, task: Node) -> list[Edge]:
    edges = list(needs.need_edges(task))
    if not view.looks_at(task.path):
        edges = [edge for edge in edges if view.looks_at(edge.target(view.bundle.has))]
    base = view.focus_base
    if base and _has_same_evidence(base.node(task.path), task):
        return [edge for edge in edges if needs.read_need(view.bundle, edge) != needs.read_need(base, edge)]
    return edges


def _has_same_evidence(old: Node | None, new: Node) -> bool:
    """If so, only a change to a provider can make the task's needs stale."""
    return old is not None and _evidence_facts(old) == _evidence_facts(new)


def _evidence_facts(task: Node) -> list[object]:
    facts: list[object] = [task.values.get("needs"), task.status == "done", task.is_withdrawn]
    for stamp in (latest_evidence(task), latest(task.stamps, "gate")):
        facts.append(stamp and stamp.values)
    return facts


def _provider_paths(node: Node) -> list[str] | None:
    """The paths that a task's needs may mean, if it has evidence that they could make stale."""
    has_evidence = bool(node.values.get("verified")) or node.status == "done"
    if node.type != "Task" or node.is_withdrawn or not has_evidence:
        return None
    paths = set()
    for edge in needs.need_edges(node):
        paths.add(edge.path)
        paths.add(ref_path("", edge.ref))
    return sorted(paths) or None


def dependents(view: BundleView) -> list[Node]:
    """The tasks whose evidence a node in the view could make stale."""
    focus = view.focus
    if focus is None:
        return [task for task in view.bundle.tasks if "needs" in task.values and _provider_paths(task)]
    if not focus or view.is_focus_complete:
        return [task for task in view.tasks if _provider_paths(task)]
    providers = summaries(view.bundle, Summary("needs", _provider_paths))
    return view.bundle.nodes(path for path in providers if path in focus or not focus.isdisjoint(providers[path]))


def stale_dependents(view: BundleView) -> Iterator[StaleNeed]:
    for task in dependents(view):
        yield from stale_needs(view, task, latest_evidence(task))


def stale_finding(view: BundleView, stale: StaleNeed) -> Finding:
    message = f"{stale.description} since its evidence"
    finding = need_finding(view, "dependent_stale", stale, message, remedies.run(stale.task))
    return finding._replace(details=tuple(stale.old_and_new_lines()))


def need_finding(view: BundleView, code: str, stale: StaleNeed, message: str, fix: str) -> Finding:
    """`fix` is the cure where the provider still stands and the task has stamps."""
    task = stale.task
    need = stale.need
    if need.dropped or need.text is None:
        fix = f"take `{need.edge.ref}` out of needs; then {Task(view, task).freeze_cure()}"
    elif not task.stamps:
        fix = f"check it against the new text; then {remedies.seal_commit(task, 'verify')}"
    line = task.line("needs", need.edge.item)
    return view.finding(code, task.path, line, message, fix, subject=f"{need.fragment} {need.text} {need.dropped}")
