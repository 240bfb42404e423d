"""What a merge or a rebase that has just ended has made stale."""

from collections.abc import Iterator, Sequence

from add_git.bundle.citations import citations
from add_git.checks import cited_receipts, dependents, moved_citations, stale_compiled
from add_git.findings.finding import WARN, Finding
from add_git.git.snapshot import Committed
from add_git.judge.newness import Earlier
from add_git.judge.severity import apply_severities
from add_git.judge.verdict import Verdict
from add_git.load import config, discovery
from add_git.load.bundle import Bundle
from add_git.load.versions import Version
from add_git.work import stale_needs
from add_git.work.needs import as_seen, needs_of
from add_git.work.stale_needs import StaleNeed
from add_git.work.view import BundleView


def by_merge(bundle: Bundle, before: str, changed: set[str]) -> Verdict:
    focus = bundle.own(changed)
    findings = list(dependents.stale(BundleView(bundle, focus=focus)))
    if findings:
        earlier = Earlier(dependents.stale(BundleView(bundle.at(before), focus=focus)))
        findings = earlier.only_new(findings)
    return Verdict.of_findings(apply_severities(findings, config.read(bundle.snapshot)))


def by_rebase(rebased: Committed, old_tip: str, compiled_here: Sequence[Bundle]) -> Verdict:
    """It looks only at what the branch itself worked on. The trunk's tasks are not its doing."""
    repo = rebased.repo
    own_paths = Committed(repo, old_tip).changed_since(repo.merge_base(rebased.tree, old_tip))
    findings: list[Finding] = []
    for bundle in discovery.present(rebased):
        focus = bundle.own(own_paths)
        now = BundleView(bundle, focus=focus)
        then = BundleView(bundle.at(old_tip), focus=focus)
        findings += Earlier(cited_receipts.stale(then)).only_new(cited_receipts.stale(now))
        findings += _receipts_left_behind(then, bundle)
        findings += _moved_citations(then, now)
        findings += _changed_needs(then, now)
    for bundle in compiled_here:
        if bundle.own(own_paths):
            findings += stale_compiled.stale(BundleView(bundle))
    return Verdict.of_findings(apply_severities(findings, config.read(rebased), default=WARN))


def _receipts_left_behind(then: BundleView, rebased: Bundle) -> list[Finding]:
    """A stamp that went into a renamed task still cites its receipt under the old name."""
    if all(rebased.has(task.path) for task in then.tasks):
        return []
    new_tasks = [task.path for task in rebased.tasks if not then.bundle.has(task.path)]
    return list(cited_receipts.missing_or_mismatched(BundleView(rebased, focus=new_tasks)))


def _moved_citations(then: BundleView, now: BundleView) -> Iterator[Finding]:
    for node in now.nodes:
        old = then.bundle.node(node.path)
        if old is None:
            continue
        for citation in citations(node):
            if node.lines[citation.line - 1] in old.lines:
                yield from moved_citations.since(now, then.bundle, node, citation)


def _changed_needs(then: BundleView, now: BundleView) -> Iterator[Finding]:
    """Only the old commits still show what the evidence saw."""
    for old in then.tasks:
        task = now.bundle.node(old.path)
        evidence = stale_needs.latest_evidence(old)
        if not task or not evidence or task.status == "dropped":
            continue
        version = Version(now.bundle, task)
        for need in needs_of(version):
            seen = as_seen(then.lineage.origin(old, evidence), version, need)
            before_rebase = as_seen(Version(then.bundle, old), version, need)
            if need.differs_from(seen) and need.differs_from(before_rebase):
                yield stale_needs.stale_finding(now, StaleNeed(task, need, seen))
