"""`verify` and `check`: choose the range, judge it, and say what was judged."""

from typing import NamedTuple

from add_git.base import shell
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.git import repository
from add_git.git.repository import UNSHALLOW, Repository
from add_git.git.snapshot import Snapshot
from add_git.stores.project import Project
from add_git.verify import ci, profiles, ranges
from add_git.verify.ci import Job
from add_git.verify.profiles import Profile
from add_git.verify.ranges import SHALLOW, towards
from add_git.verify.severity import Verdict, apply_severities
from add_git.verify.verification import Verification, run_checks
from add_git.work import config, discovery
from add_git.work.active import Activity
from add_git.work.change import Range
from add_git.work.trunk import Trunk
from add_git.work.view import BundleView

_FULL_ID_LENGTH = 40


class Verified(NamedTuple):
    verdict: Verdict
    verification: Verification | None
    """None if there was nothing to verify."""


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
    if_present: bool = False,
    branch: str | None = None,
    task: str | None = None,
    profile: Profile = profiles.VERIFY,
) -> Verified:
    if only_new and history:
        raise Failure("--history judges every commit, and --new only what one change brings", "give one of them")
    chosen = verification_of(project, job, base, history=history, branch=branch, task=task)
    verification = chosen.verification
    if if_present and not verification.expects_a_store:
        verification.proposed.checked()
        note = "nothing was verified, since there is no bundle and no ticket store"
        return Verified(Verdict.of_findings([], [note]), None)
    if only_new:
        _require_base(verification.commit_range)
        profile = profiles.VERIFY_NEW
    verdict = verification.verdict(profile)
    findings = [*verdict.findings, *apply_severities(chosen.missing_facts, verification.settings)]
    notes = (chosen.note, *verdict.notes)
    if only_new:
        notes += ("only what the change brings is reported",)
    return Verified(verdict._replace(findings=findings, notes=notes), verification)


def check(snapshot: Snapshot) -> Verdict:
    """Conformance to ABF-1, and nothing more."""
    snapshot.prepare(config.read(snapshot).bundles)
    findings = []
    for bundle in discovery.required(snapshot):
        findings += run_checks(profiles.CONFORMANCE, BundleView(bundle))
    # Conformance is the format's contract, so none of the team's severities or waivers applies.
    return Verdict.of_findings(apply_severities(findings, config.Config()))


def verification_of(
    project: Project,
    job: Job,
    base: str | None = None,
    *,
    history: bool = False,
    branch: str | None = None,
    task: str | None = None,
    with_local_work: bool = False,
) -> Chosen:
    """With `with_local_work`, what only this clone has is a change too, even if it is not committed."""
    snapshot = project.snapshot
    repo = project.repo
    main = project.trunk_on_host(job.default_branch)
    if branch:
        branch = branch.removeprefix("refs/heads/")
        job = job._replace(source_branch=branch)
    activity = _activity(snapshot, job, task)
    commit_range = _range_to_judge(snapshot, main, job, base, history)
    if not commit_range and main.tip and repo.head and activity.names_a_task:
        # A lane is held to its bounds before its first commit too, and in a clone with no remote.
        commit_range = ranges.for_commit(snapshot, main)
    if not commit_range and with_local_work and not job.may_omit_facts:
        local = Range("an empty base", repo.empty_tree, None)
        if repo.head:
            local = ranges.for_commit(snapshot, main)
        if snapshot.changed_since(local.base):
            commit_range = local
    if commit_range:
        of_trunk = history or _is_of_trunk(snapshot, main, job, activity.branch)
        commit_range = commit_range._replace(of_trunk=of_trunk)

    on_trunk = (branch or job.pushed_branch or repo.branch) == main.name and not job.asks_to_merge
    verification = Verification(project, commit_range, activity, on_trunk=on_trunk)
    missing = list(ci.missing_facts(snapshot, job, commit_range, activity))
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


# Choosing the range


def _range_to_judge(snapshot: Snapshot, trunk: Trunk, job: Job, base: str | None, history: bool) -> Range | None:
    """None if there is no base to judge from. A range that cannot be seen whole is a failure, never a pass."""
    if history and base is not None:
        raise Failure("--history judges every commit, so it takes no --base", "give one of them")
    commit_range: Range | None
    if history:
        commit_range = Range("all history", None, None, trunk.remote, audit=True)
    elif base is not None:
        commit_range = _since_merge_base(snapshot, trunk, base, _first_fetched(snapshot.repo, base))
    else:
        commit_range = _of_job(snapshot, trunk, job) or _ahead_of_remote(snapshot, trunk)
    if snapshot.repo.shallow and not _is_whole(snapshot, commit_range):
        raise Failure(SHALLOW, UNSHALLOW)
    ci.require_pull_request(snapshot, trunk, job, chose_range=history or base is not None)
    if commit_range and job.target_branch:
        return commit_range._replace(target_ref=f"origin/{job.target_branch}")
    return commit_range


def _is_of_trunk(snapshot: Snapshot, trunk: Trunk, job: Job, branch: str | None) -> bool:
    """Whether `verify` judges the trunk's own commits. `branch` is the one that the snapshot is known to be of."""
    if job.asks_to_merge:
        return False
    if branch:
        return branch == trunk.name
    repo = snapshot.repo
    commit = snapshot.commit or repo.head
    holders = [tip for tip in (trunk.remote, trunk.local) if tip]
    is_held = commit is not None and any(repo.holds(tip, commit) for tip in holders)
    return is_held and not snapshot.changed_since(commit)


def _since_merge_base(snapshot: Snapshot, trunk: Trunk, label: str, target: str) -> Range:
    commit_range = towards(snapshot, trunk, label, target)
    if commit_range:
        return commit_range
    if snapshot.repo.shallow:
        raise Failure(SHALLOW, UNSHALLOW)
    fix = "give the right --base, or add-git verify --history"
    raise Failure(f"`{label}` and this commit have unrelated histories", fix)


def _first_fetched(repo: Repository, *names: str) -> str:
    """The commit of the first of these revisions that the clone has."""
    for name in names:
        commit = repo.commit(name)
        if commit:
            return commit
    clone = "clone"
    if repo.shallow:
        clone = "shallow clone"
    raise Failure(f"the base `{names[0]}` is an unknown revision in this {clone}", _how_to_get(repo, names[0]))


def _how_to_get(repo: Repository, name: str) -> str:
    if repo.commit(f"origin/{name}"):
        return shell.join(["give", "--base", f"origin/{name}"])
    if not repository.remote_names(repo):
        return "name a branch or commit that `git log --all --oneline --decorate` shows"
    command = ["git", "fetch"]
    if repo.shallow:
        command.append("--unshallow")
    remote, _, branch = name.partition("/")
    if branch and remote in repository.remote_names(repo):
        command += [remote, f"+refs/heads/{branch}:refs/remotes/{name}"]
    elif len(name) >= _FULL_ID_LENGTH:
        command += ["origin", name]
    else:
        command.append("origin")
    return shell.join(command)


def _of_job(snapshot: Snapshot, trunk: Trunk, job: Job) -> Range | None:
    if job.asks_to_merge:
        return _of_pull_request(snapshot, trunk, job)
    if job.pushed_branch:
        return _of_push(snapshot, trunk, job)
    return None


def _of_pull_request(snapshot: Snapshot, trunk: Trunk, job: Job) -> Range:
    target = _target(snapshot, job)
    if job.target_branch == trunk.name:
        trunk = trunk._replace(remote=target)
    return _since_merge_base(snapshot, trunk, job.target_branch or target[:10], target)


def _target(snapshot: Snapshot, job: Job) -> str:
    """The target branch as it was fetched, unless the commit that the host names is nearer the truth."""
    repo = snapshot.repo
    branch_name = f"origin/{job.target_branch}"
    if not job.target_commit:
        return _first_fetched(repo, branch_name)
    if not job.target_branch or job.runs_in_fork:
        return _first_fetched(repo, job.target_commit)
    branch = _first_fetched(repo, branch_name, job.target_commit)
    named = repo.commit(job.target_commit)
    is_stale = named is not None and not repo.holds(branch, named)
    # When a job is run again after the merge, the branch holds the whole change.
    is_merged = all(repo.holds(branch, tip) for tip in snapshot.tips)
    if is_stale or is_merged:
        return _first_fetched(repo, job.target_commit)
    return branch


def _of_push(snapshot: Snapshot, trunk: Trunk, job: Job) -> Range | None:
    repo = snapshot.repo
    to_trunk = job.pushed_branch == trunk.name
    if not to_trunk:
        ahead = _ahead_of_remote(snapshot, trunk)
        if ahead:
            return ahead
    branch_existed = bool(job.before.strip("0"))
    if branch_existed:
        before = _first_fetched(repo, job.before)
        return Range(f"{before[:10]}, before the push", before, before, trunk.remote)
    # Where neither the host nor the clone names the default branch, this may be it.
    trunk_is_a_guess = job.may_omit_facts and not job.default_branch and not trunk.tip
    if not to_trunk and not trunk_is_a_guess:
        return _since_merge_base(snapshot, trunk, trunk.name, _first_fetched(repo, f"origin/{trunk.name}"))
    if job.before:
        return Range("an empty base", None, None)
    return None


def _ahead_of_remote(snapshot: Snapshot, trunk: Trunk) -> Range | None:
    if not trunk.remote or all(snapshot.repo.holds(trunk.remote, tip) for tip in snapshot.tips):
        return None
    return _since_merge_base(snapshot, trunk, trunk.remote_name, trunk.remote)


def _is_whole(snapshot: Snapshot, commit_range: Range | None) -> bool:
    """Whether a shallow clone has every commit of the range, with its parents."""
    if not commit_range or not commit_range.base:
        return False
    commits = repository.commits_after(snapshot.repo, commit_range.base, snapshot.tips)
    return bool(commits) and snapshot.repo.shallow.isdisjoint(commits)
