"""What a task needs of other nodes, and whether that has changed since its evidence."""

from collections.abc import Iterator
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.bundle import pins, seals
from add_git.bundle.node import PASS, SEALS, Node, Stamp, latest
from add_git.bundle.receipts import cited
from add_git.bundle.refs import Edge, edges, fragment, ref_path
from add_git.bundle.values import as_text
from add_git.git import history
from add_git.work.bundle import Bundle
from add_git.work.cache import Summary, summaries
from add_git.work.change import Version
from add_git.work.task import Task
from add_git.work.view import BundleView

_DEFAULT_FRAGMENT = "gives"


class Need(NamedTuple):
    """One `needs:` entry as it stands in one version of the bundle."""

    edge: Edge
    provider: str
    text: str | None
    """None if the provider, or the fragment, is not there."""
    dropped: bool

    @property
    def fragment(self) -> str:
        return self.edge.fragment or _DEFAULT_FRAGMENT

    @property
    def name(self) -> str:
        return f"{self.provider}#{self.fragment}"

    @property
    def digest(self) -> str:
        # No fragment starts with NUL, so the digest tells these two states from any text.
        if self.text is None:
            return seals.digest("\0")
        if self.dropped:
            return seals.digest(f"\0dropped{self.text}")
        return seals.digest(self.text)

    def differs_from(self, seen: "Need") -> bool:
        newly_dropped = self.dropped and not seen.dropped
        return self.text != seen.text or newly_dropped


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


# Needs that changed after a task's evidence


def stale_dependents(view: BundleView) -> Iterator[StaleNeed]:
    for task in dependents(view):
        yield from stale_needs(view, task, latest_evidence(task))


def dependents(view: BundleView) -> list[Node]:
    """The tasks whose evidence a node in the view could make stale."""
    focus = view.focus
    if focus is None:
        return [task for task in view.bundle.tasks if "needs" in task.values and _provider_paths(task)]
    if not focus or view.is_focus_complete:
        return [task for task in view.tasks if _provider_paths(task)]
    providers = summaries(view.bundle, Summary("needs", _provider_paths))
    return view.bundle.nodes(path for path in providers if path in focus or not focus.isdisjoint(providers[path]))


def stale_needs(view: BundleView, task: Node, evidence: Stamp | None) -> list[StaleNeed]:
    """The needs that differ from what a stamp saw or, for a task without stamps, from what its verify commit saw."""
    edges = _edges_in_focus(view, task)
    if not edges or (task.stamps and not evidence):
        return []
    digests = {}
    if evidence:
        digests = pinned(view.bundle, task, evidence)
    stale = []
    for edge in edges:
        need = _read_need(view.bundle, edge)
        if need.name in digests:
            seen = _as_pinned(view.bundle, need, digests[need.name])
        else:
            seen = _seen_in_history(view, task, evidence, need)
        if need.differs_from(seen):
            stale.append(StaleNeed(task, need, seen))
    return stale


def stale_finding(view: BundleView, stale: StaleNeed) -> Finding:
    message = f"{stale.description} since its evidence"
    finding = need_finding(view, "dependent_stale", stale, message, Task(view, stale.task).renew_cure())
    return finding._replace(details=tuple(stale.old_and_new_lines()))


def need_finding(view: BundleView, code: str, stale: StaleNeed, message: str, fix: str) -> Finding:
    """`fix` is the cure where the provider still stands."""
    task = stale.task
    need = stale.need
    if need.dropped or need.text is None:
        fix = f"take `{need.edge.ref}` out of needs; then {Task(view, task).freeze_cure()}"
    elif not task.stamps:
        fix = f"check it against the new text; then {fix}"
    line = task.line("needs", need.edge.item)
    return view.finding(code, task.path, line, message, fix, subject=f"{need.fragment} {need.text} {need.dropped}")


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


def _seen_in_history(view: BundleView, task: Node, evidence: Stamp | None, need: Need) -> Need:
    """Other tools pin nothing, so their evidence saw what the commit that recorded it holds."""
    then = view.verified_version(task) if evidence is None else view.lineage.origin(task, evidence)
    if then is None:
        return need
    return as_seen(then, Version(view.bundle, task), need)


def _edges_in_focus(view: BundleView, task: Node) -> list[Edge]:
    edges = list(need_edges(task))
    if not view.looks_at(task.path):
        edges = [edge for edge in edges if view.looks_at(edge.target(view.bundle.has))]
    base = view.focus_base
    if base and _has_same_evidence(base.node(task.path), task):
        return [edge for edge in edges if _read_need(view.bundle, edge) != _read_need(base, edge)]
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
    for edge in need_edges(node):
        paths.add(edge.path)
        paths.add(ref_path("", edge.ref))
    return sorted(paths) or None


# A need in one version of the bundle or another


def needs_of(version: Version) -> list[Need]:
    return [_read_need(version.bundle, edge) for edge in need_edges(version.node)]


def need_edges(task: Node) -> Iterator[Edge]:
    return edges(task.path, task.values, ("needs",))


def pinned_now(bundle: Bundle, task: Node) -> str:
    """The digest of each need, as a freeze or a receipt stores it."""
    return pins.packed_needs({need.name: need.digest for need in needs_of(Version(bundle, task))})


def pinned(bundle: Bundle, task: Node, evidence: Stamp) -> dict[str, str]:
    """The digest of each need, if add-git wrote this freeze, or the receipt of this run."""
    holder = bundle.receipt(task, evidence) or evidence
    return pins.unpacked_needs(as_text(holder.values.get(pins.NEEDS)))


def as_seen(then: Version, now: Version, need: Need) -> Need:
    """The same need in an earlier version."""
    if then.bundle.has(need.provider):
        return _read_again(then.bundle, need)
    former = _under_former_names(then, now, need)
    for old in former:
        if old.text == need.text:
            return old
    if former:
        return former[0]
    return need._replace(text=None)


def lost_needs(then: Version, now: Version) -> list[str]:
    """The names of the needs that the earlier version has and the later one lacks."""
    kept_names = set()
    kept_refs = set()
    for need in needs_of(now):
        kept_names.add(need.name)
        kept_names.update(old.name for old in _under_former_names(then, now, need))
        kept_refs.add(need.edge.ref)
    return [old.name for old in needs_of(then) if old.name not in kept_names and old.edge.ref not in kept_refs]


def _read_need(bundle: Bundle, edge: Edge) -> Need:
    path = edge.target(bundle.has)
    provider = bundle.node(path)
    if provider is None:
        return Need(edge, path, text=None, dropped=False)
    text = fragment(provider, edge.fragment or _DEFAULT_FRAGMENT)
    return Need(edge, path, text, dropped=provider.status == "dropped")


def _as_pinned(bundle: Bundle, need: Need, digest: str) -> Need:
    """The need as it was when it had this digest. History is read only to find its old words."""
    for candidate in _versions_of(bundle, need):
        if candidate.digest == digest:
            return candidate
    return need._replace(text=f"(a text that no commit holds, {digest})", dropped=False)


def _versions_of(bundle: Bundle, need: Need) -> Iterator[Need]:
    yield need
    yield need._replace(text=None)
    tips = bundle.snapshot.tips
    if tips and bundle.is_node(need.provider):
        for commit in history.log(bundle.repo, tips, bundle.full(need.provider)):
            yield _read_again(bundle.at(commit.id), need)


def _read_again(bundle: Bundle, need: Need) -> Need:
    return _read_need(bundle, need.edge._replace(ref=f"/{need.name}"))


def _under_former_names(then: Version, now: Version, need: Need) -> list[Need]:
    """A renamed provider shows as one that is gone, and one that is new, under the same fragment."""
    if then.bundle.has(need.provider):
        return []
    return [old for old in needs_of(then) if old.fragment == need.fragment and not now.bundle.has(old.provider)]
