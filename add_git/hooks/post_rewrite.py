"""post-rewrite: what a rebase has made stale. It writes nothing that git tracks."""

import sys
from collections.abc import Iterator

from add_git.bundle.citations import citations
from add_git.checks import dependents, stale_compiled
from add_git.checks import moved_citations as lesson_checks
from add_git.findings.finding import WARN, Finding
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.hooks.output import print_findings
from add_git.judge.verdict import Verdict
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.load.lineage import Lineage
from add_git.load.versions import Version
from add_git.resolve import stage_compiled
from add_git.work import freshness
from add_git.work.needs import as_seen, needs_of
from add_git.work.view import BundleView


def post_rewrite(repo: Repository, args: list[str]) -> int:
    rewritten = sys.stdin.read().split("\n")[:-1] if args[:1] == ["rebase"] else []
    if not rewritten or not repo.head:
        return 0
    old_tip, new = rewritten[-1].split()[0], Committed(repo, repo.head)
    # The tasks that the branch itself worked on. Those of the trunk are not its doing.
    own = Committed(repo, old_tip).changed_since(repo.merge_base(repo.head, old_tip))
    findings = [
        found for bundle in discovery.present(new) for found in _made_stale(bundle, bundle.at(old_tip), bundle.own(own))
    ]
    findings += [
        found
        for bundle in stage_compiled.due(new)
        if bundle.own(own)
        for found in stale_compiled.stale(BundleView(bundle))
    ]
    stage_compiled.refresh_ignored(repo)
    print_findings(Verdict.of_findings(found._replace(severity=WARN) for found in findings))
    return 0


def _made_stale(bundle: Bundle, before: Bundle, own: list[str]) -> Iterator[Finding]:
    now, then = BundleView(bundle, own), BundleView(before, own)
    already = {found.path for found in freshness.stale(then)}
    yield from (found for found in freshness.stale(now) if found.path not in already)
    for node in now.nodes:
        written = old.lines if (old := before.node(node.path)) else []
        for citation in citations(node):
            if node.lines[citation.line - 1] in written:
                yield from lesson_checks.since(now, before, node, citation)
    # Only the old commits still show what the evidence saw.
    history = Lineage(before)
    for old in then.tasks:
        task, evidence = bundle.node(old.path), dependents.latest_evidence(old)
        if task and evidence and task.status != "dropped":
            version = Version(bundle, task)
            for need in needs_of(version):
                seen = as_seen(history.origin(old, evidence), version, need)
                if need.differs_from(seen) and need.differs_from(as_seen(Version(before, old), version, need)):
                    yield dependents.describe(now, dependents.StaleNeed(task, need, seen))
