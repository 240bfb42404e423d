"""`verify`: choose the range, judge it, and say what was judged."""

from typing import NamedTuple

from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.judge import checkout, profiles, ranges, verify_range
from add_git.judge.ci import Job
from add_git.judge.profiles import Profile
from add_git.judge.project import Project
from add_git.judge.severity import apply_severities
from add_git.judge.verdict import Verdict
from add_git.judge.verification import Verification
from add_git.load.change import Range
from add_git.work.active import Activity


class Verified(NamedTuple):
    verdict: Verdict
    verification: Verification


class Chosen(NamedTuple):
    """The range to judge, and the settings that judge it."""

    verification: Verification
    missing_facts: list[Finding]
    """What the CI host did not say."""
    note: str


def verify(
    project: Project,
    job: Job,
    base: str | None = None,
    *,
    history: bool = False,
    only_new: bool = False,
    branch: str | None = None,
    task: str | None = None,
    profile: Profile = profiles.VERIFY,
) -> Verified:
    if only_new and history:
        raise Failure("--history judges every commit, and --new only what one change brings", "give one of them")
    chosen = verification_of(project, job, base, history=history, branch=branch, task=task)
    verification = chosen.verification
    if only_new:
        _require_base(verification.commit_range)
        profile = profiles.VERIFY_NEW
    verdict = verification.verdict(profile)
    findings = [*verdict.findings, *apply_severities(chosen.missing_facts, verification.settings)]
    notes = (chosen.note, *verdict.notes)
    if only_new:
        notes += ("only what the change brings is reported",)
    return Verified(verdict._replace(findings=findings, notes=notes), verification)


def verification_of(
    project: Project,
    job: Job,
    base: str | None = None,
    *,
    history: bool = False,
    branch: str | None = None,
    task: str | None = None,
) -> Chosen:
    snapshot = project.snapshot
    repo = project.repo
    main = project.trunk_on_host(job.default_branch)
    if branch:
        branch = branch.removeprefix("refs/heads/")
        job = job._replace(source_branch=branch)
    activity = _activity(snapshot, job, task)
    commit_range = verify_range.for_verify(snapshot, main, job, base, history)
    if not commit_range and main.tip and repo.head and activity.names_a_task:
        # A lane is held to its bounds before its first commit too, and in a clone with no remote.
        commit_range = ranges.for_commit(snapshot, main)
    if commit_range:
        of_trunk = history or verify_range.is_of_trunk(snapshot, main, job, activity.branch)
        commit_range = commit_range._replace(of_trunk=of_trunk)

    on_trunk = (branch or job.pushed_branch or repo.branch) == main.name and not job.asks_to_merge
    verification = Verification(project, commit_range, activity, on_trunk=on_trunk)
    missing = list(checkout.missing_facts(snapshot, job, commit_range, activity))
    return Chosen(verification, missing, _what_was_judged(commit_range))


def _require_base(commit_range: Range | None) -> None:
    if not commit_range:
        raise Failure("--new needs a base to compare with, and there is none", "give --base REF, or leave out --new")


def _activity(snapshot: Snapshot, job: Job, task: str | None) -> Activity:
    is_checked_out = snapshot.commit in (None, snapshot.repo.head)
    branch: str | None = job.source_branch or job.pushed_branch
    if not branch and is_checked_out:
        branch = snapshot.repo.branch
    return Activity(branch, task, here=is_checked_out)


def _what_was_judged(commit_range: Range | None) -> str:
    if not commit_range:
        return "change checks did not run, since there is no base: give --base REF"
    if commit_range.audit:
        return "audited all commits since the bundle's first"
    short_id = (commit_range.base or "")[:10]
    if short_id in commit_range.label:
        return f"judged the change from {commit_range.label}"
    return f"judged the change from {commit_range.label} ({short_id})"
