"""`check`: conformance to ABF-1, and nothing more."""

from add_git.git.snapshot import Snapshot
from add_git.judge import profiles
from add_git.judge.severity import apply_severities
from add_git.judge.store_checks import run_checks
from add_git.judge.verdict import Verdict
from add_git.load import config, discovery
from add_git.work.view import BundleView


def check(snapshot: Snapshot) -> Verdict:
    snapshot.prepare(config.read(snapshot).bundles)
    findings = []
    for bundle in discovery.required(snapshot):
        findings += run_checks(profiles.CONFORMANCE, BundleView(bundle))
    # Conformance is the format's contract, so none of the team's severities or waivers applies.
    return Verdict.of_findings(apply_severities(findings, config.Config()))
