"""Running checks over the bundles of a snapshot."""

from add_git.checks import compiled, conformance, dependents, freshness
from add_git.checks.case import Case, Check
from add_git.checks.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.judge import bundles
from add_git.judge.verdict import Verdict

CONFORMANCE: list[Check] = [conformance.errors, conformance.infos]
STATE: list[Check] = [dependents.stale, freshness.stale, compiled.stale]
IN_HOOKS: list[Check] = [conformance.errors, dependents.stale]


def _run(case: Case, checks: list[Check]) -> list[Finding]:
    return sorted((finding for check in checks for finding in check(case)), key=lambda found: (found.path, found.line))


def check(snapshot: Snapshot) -> Verdict:
    return Verdict([found for bundle in bundles.required(snapshot) for found in _run(Case(bundle), CONFORMANCE)])


def verify(snapshot: Snapshot) -> Verdict:
    return Verdict(
        [found for bundle in bundles.required(snapshot) for found in _run(Case(bundle), CONFORMANCE + STATE)]
    )


def introduced(snapshot: Snapshot, parents: list[str]) -> Verdict:
    """What a snapshot has that none of the commits before it had."""
    findings = []
    changed = snapshot.changed_since(parents[0] if parents else None)
    for bundle in bundles.present(snapshot):
        if touched := bundle.own(changed):
            now = _run(Case(bundle, touched), IN_HOOKS)
            earlier = (_run(Case(bundle.at(parent), touched), IN_HOOKS) for parent in parents if now)
            known = {found.identity for found_earlier in earlier for found in found_earlier}
            findings += [found for found in now if found.identity not in known]
    return Verdict(findings)
