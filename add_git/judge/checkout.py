"""Whether a CI job has what it needs: the pull request itself, a base, and the branch's name."""

from collections.abc import Iterator

from add_git import shell
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.judge.ci import Job
from add_git.judge.trunk import Trunk
from add_git.load import config
from add_git.load.change import Range
from add_git.work.active import Activity


def require_pull_request(snapshot: Snapshot, trunk: Trunk, job: Job, *, chose_range: bool) -> None:
    """A pass must not speak for a pull request that the job has not checked out."""
    if not job.asks_to_merge:
        return
    if _holds_source(snapshot, job):
        # Only the host's own record of the target tells what a merged pull request changed.
        if chose_range or job.target_commit or not _is_in_target(snapshot, job):
            return
        message = f"{job.target_branch} already holds this pull request, so its change cannot be told apart"
        raise Failure(message, "give --base REF, with the commit that the pull request started from")
    # A job may rebase the pull request, or judge another repository. It must then name the base itself.
    may_be_other_work = chose_range or not job.source_commits
    if may_be_other_work and not _is_in_target(snapshot, job) and not _is_trunk(snapshot, trunk, job):
        return
    raise Failure("this job runs for a pull request that its checkout does not hold", _how_to_check_out(job))


def _holds_source(snapshot: Snapshot, job: Job) -> bool:
    repo = snapshot.repo
    for name in job.source_commits:
        source = repo.commit(name)
        if source and any(repo.holds(tip, source) for tip in snapshot.tips):
            return True
    return False


def _is_in_target(snapshot: Snapshot, job: Job) -> bool:
    """Whether the snapshot has no commit that the target lacks."""
    repo = snapshot.repo
    names = [job.target_commit]
    if job.target_branch and not job.runs_in_fork:
        names.append(f"origin/{job.target_branch}")
    for name in filter(None, names):
        target = repo.commit(name)
        if target and all(repo.holds(target, tip) for tip in snapshot.tips):
            return True
    return False


def _is_trunk(snapshot: Snapshot, trunk: Trunk, job: Job) -> bool:
    """Some events check out the default branch, whatever the pull request's target is."""
    return snapshot.tips == [trunk.remote] and job.source_branch != trunk.name


def _how_to_check_out(job: Job) -> str:
    if not job.source_commits:
        return "check out the pull request's branch, or its merge with the target"
    source = shell.quote(job.source_commits[0])
    return f"git fetch origin {source}, then add-git verify --rev {source}"


def missing_facts(snapshot: Snapshot, job: Job, commit_range: Range | None, activity: Activity) -> Iterator[Finding]:
    """What neither the host nor the caller has said, and so went unchecked."""
    if not job.may_omit_facts or (commit_range and commit_range.audit):
        return
    give_base = "give --base REF: a pull request's target, or what the branch was before a push"
    if not commit_range:
        yield Finding("base_unknown", config.FILE, 1, "this CI job names no base, so no change was judged", give_base)
    elif not job.pushed_branch and _is_empty(snapshot, commit_range):
        message = f"{commit_range.label} already holds this commit, so no change was judged"
        yield Finding("base_unknown", config.FILE, 1, message, f"check out the change, or {give_base}")
    if not activity.branch and not activity.names_a_task:
        message = "this CI job names no branch, so no task's scope or rails were checked"
        yield Finding("branch_unknown", config.FILE, 1, message, "give --branch NAME, or --task TASK")


def _is_empty(snapshot: Snapshot, commit_range: Range) -> bool:
    return snapshot.tips == [commit_range.base] and not snapshot.changed_since(commit_range.base)
