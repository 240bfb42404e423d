"""post-rewrite: what a rebase has made stale. It writes nothing that git tracks."""

import sys
from collections.abc import Iterator

from add_git.bundle.citations import citations
from add_git.checks import citations as lesson_checks
from add_git.checks import compiled, dependents, freshness
from add_git.checks.case import Case
from add_git.checks.catalog import WARN
from add_git.checks.finding import Finding
from add_git.checks.needs import as_seen, needs_of
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.hooks.speak import speak
from add_git.judge import bundles
from add_git.judge.verdict import Verdict
from add_git.load.bundle import Bundle
from add_git.load.lineage import Lineage
from add_git.load.versions import Version
from add_git.notary import recompile


def post_rewrite(repo: Repository, args: list[str]) -> int:
    rewritten = sys.stdin.read().split("\n")[:-1] if args[:1] == ["rebase"] else []
    if not rewritten or not repo.head:
        return 0
    old_tip, new = rewritten[-1].split()[0], Committed(repo, repo.head)
    # The tasks that the branch itself worked on. Those of the trunk are not its doing.
    own = Committed(repo, old_tip).changed_since(repo.merge_base(repo.head, old_tip))
    findings = [
        found for bundle in bundles.present(new) for found in _made_stale(bundle, bundle.at(old_tip), bundle.own(own))
    ]
    findings += [found for bundle in recompile.due(new) if bundle.own(own) for found in compiled.stale(Case(bundle))]
    recompile.refresh_ignored(repo)
    speak(Verdict.of_findings(found._replace(severity=WARN) for found in findings))
    return 0


def _made_stale(bundle: Bundle, before: Bundle, own: list[str]) -> Iterator[Finding]:
    now, then = Case(bundle, own), Case(before, own)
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
