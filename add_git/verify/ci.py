"""What a CI host says of the pull request or the push, and whether its job has what it needs."""

import json
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from add_git.base import disk, shell
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.work import config
from add_git.work.active import Activity
from add_git.work.change import Range
from add_git.work.trunk import Trunk

_BRANCHES = "refs/heads/"

# Other hosts use CI_COMMIT_BRANCH too, and some mean a pull request's target by it.
_GITLAB_MARKERS = (
    "GITLAB_CI",
    "CI_PIPELINE_SOURCE",
    "CI_COMMIT_BEFORE_SHA",
    "CI_MERGE_REQUEST_EVENT_TYPE",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
)


class Job(NamedTuple):
    """What a CI host says of the pull request or the push that a job runs for."""

    target_branch: str = ""
    target_commit: str = ""
    pushed_branch: str = ""
    before: str = ""
    """What the pushed branch was. All zeros if it is new, and empty if the host does not say."""
    default_branch: str = ""
    source_branch: str = ""
    """The pull request's own branch."""
    source_commits: tuple[str, ...] = ()
    """A checkout that holds any of these holds the pull request."""
    runs_in_fork: bool = False
    """Whether `origin` is a fork, whose branches say nothing of the target."""
    may_omit_facts: bool = False
    """Whether the job may be for a change although the host names no base or no branch."""

    @property
    def asks_to_merge(self) -> bool:
        """Whether it runs for a pull request or a merge queue."""
        return bool(self.target_branch or self.target_commit)


def job() -> Job:
    """Outside CI, every field is empty."""
    for read_job, markers in _HOSTS:
        if _variable(*markers):
            return read_job()
    is_ci = _variable("CI", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID").lower() not in ("", "0", "false")
    return Job(may_omit_facts=is_ci)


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


def _variable(*names: str) -> str:
    """The first of these that is set and not empty."""
    for name in names:
        if os.environ.get(name):
            return os.environ[name]
    return ""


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


def _is_empty(snapshot: Snapshot, commit_range: Range) -> bool:
    return snapshot.tips == [commit_range.base] and not snapshot.changed_since(commit_range.base)


# Reading each host's variables


def _github_job() -> Job:
    event = _github_event()
    ref = _field(event, "ref") or _variable("GITHUB_REF")
    pushed_branch = ""
    if _variable("GITHUB_EVENT_NAME") == "push" and not ref.startswith("refs/tags/"):
        pushed_branch = ref.removeprefix(_BRANCHES) or "HEAD"
    found = Job(
        target_branch=_variable("GITHUB_BASE_REF") or _field(event, "pull_request", "base", "ref"),
        target_commit=_field(event, "merge_group", "base_sha") or _field(event, "pull_request", "base", "sha"),
        pushed_branch=pushed_branch,
        before=_field(event, "before"),
        default_branch=_field(event, "repository", "default_branch"),
        source_branch=_variable("GITHUB_HEAD_REF") or _field(event, "pull_request", "head", "ref"),
        source_commits=_github_source_commits(event),
    )
    # These two events can be about a pull request without naming its target.
    if _field(event, "issue", "pull_request", "url"):
        return found._replace(target_branch=found.default_branch)
    if _field(event, "workflow_run", "event").startswith("pull_request"):
        return found._replace(
            target_branch=found.default_branch,
            source_branch=_field(event, "workflow_run", "head_branch"),
            source_commits=_commits(_field(event, "workflow_run", "head_sha")),
        )
    return found


def _gitlab_job() -> Job:
    target_project = _variable("CI_MERGE_REQUEST_PROJECT_ID")
    found = Job(
        target_commit=_variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"),
        default_branch=_variable("CI_DEFAULT_BRANCH"),
        source_branch=_variable(
            "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"
        ),
        source_commits=_commits(_variable("CI_COMMIT_SHA"), _variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")),
        runs_in_fork=target_project not in ("", _variable("CI_PROJECT_ID")),
    )
    if _variable("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train" and found.target_commit:
        # The merge requests ahead in the train are judged in their own pipelines.
        return found
    if os.environ.get("CI_PIPELINE_SOURCE", "push") == "push":
        found = found._replace(pushed_branch=_variable("CI_COMMIT_BRANCH"))
    return found._replace(
        target_branch=_variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME"),
        before=_variable("CI_COMMIT_BEFORE_SHA"),
    )


def _azure_job() -> Job:
    # A pull request's branches are full refs for Azure Repos, and bare names for GitHub.
    target = _variable("SYSTEM_PULLREQUEST_TARGETBRANCH")
    if target:
        return Job(
            target_branch=target.removeprefix(_BRANCHES),
            source_branch=_variable("SYSTEM_PULLREQUEST_SOURCEBRANCH").removeprefix(_BRANCHES),
            source_commits=_commits(_variable("SYSTEM_PULLREQUEST_SOURCECOMMITID"), _variable("BUILD_SOURCEVERSION")),
            may_omit_facts=True,
        )
    ref = _variable("BUILD_SOURCEBRANCH")
    if ref.startswith(_BRANCHES):
        return Job(pushed_branch=ref.removeprefix(_BRANCHES), may_omit_facts=True)
    return Job(may_omit_facts=not ref.startswith("refs/tags/"))


def _jenkins_job() -> Job:
    target = _variable("CHANGE_TARGET")
    if target:
        # GIT_COMMIT is whatever was checked out, so it cannot show that this is the pull request.
        return Job(target_branch=target, source_branch=_variable("CHANGE_BRANCH"), may_omit_facts=True)
    if _variable("TAG_NAME"):
        return Job()
    # Only a multibranch project sets BRANCH_NAME. In the others the branch has its remote's name before it.
    checked_out = _variable("GIT_BRANCH").removeprefix("refs/remotes/").removeprefix("origin/")
    branch = _variable("BRANCH_NAME") or checked_out.removeprefix(_BRANCHES)
    found = Job(pushed_branch=branch, before=_variable("GIT_PREVIOUS_SUCCESSFUL_COMMIT"), may_omit_facts=True)
    if _variable("BRANCH_IS_PRIMARY") == "true":
        return found._replace(default_branch=branch)
    return found


def _buildkite_job() -> Job:
    found = Job(
        target_branch=_variable("BUILDKITE_PULL_REQUEST_BASE_BRANCH"),
        target_commit=_variable("BUILDKITE_MERGE_QUEUE_BASE_COMMIT"),
        default_branch=_variable("BUILDKITE_PIPELINE_DEFAULT_BRANCH"),
        source_commits=_commits(_variable("BUILDKITE_COMMIT")),
        may_omit_facts=True,
    )
    # A fork's branch may be given as `owner:branch`.
    branch = _variable("BUILDKITE_BRANCH").rpartition(":")[2]
    if found.asks_to_merge:
        return found._replace(source_branch=branch)
    if _variable("BUILDKITE_TAG"):
        return Job(default_branch=found.default_branch)
    return found._replace(pushed_branch=branch)


def _bitbucket_job() -> Job:
    target = _variable("BITBUCKET_PR_DESTINATION_BRANCH")
    if target:
        return Job(
            target_branch=target,
            target_commit=_variable("BITBUCKET_PR_DESTINATION_COMMIT"),
            source_branch=_variable("BITBUCKET_BRANCH"),
            source_commits=_commits(_variable("BITBUCKET_COMMIT")),
            may_omit_facts=True,
        )
    return Job(pushed_branch=_variable("BITBUCKET_BRANCH"), may_omit_facts=not _variable("BITBUCKET_TAG"))


def _github_event() -> dict[str, Any]:
    path = _variable("GITHUB_EVENT_PATH")
    try:
        return dict(json.loads(disk.read(path) or "{}"))
    except (ValueError, TypeError):
        fix = "unset GITHUB_EVENT_PATH, and give --base REF"
        raise Failure(f"{path}, which GITHUB_EVENT_PATH names, is not a JSON object", fix) from None


def _field(event: dict[str, Any], *keys: str) -> str:
    """The text at these nested keys. It is empty if there is none."""
    value: Any = event
    for key in keys:
        if not isinstance(value, dict):
            return ""
        value = value.get(key)
    if isinstance(value, str):
        return value
    return ""


def _github_source_commits(event: dict[str, Any]) -> tuple[str, ...]:
    head = _field(event, "merge_group", "head_sha") or _field(event, "pull_request", "head", "sha")
    if _field(event, "pull_request", "merged_at"):
        # After a squash or a rebase, the target holds the change under another id.
        return _commits(head, _field(event, "pull_request", "merge_commit_sha"))
    return _commits(head)


def _commits(*values: str) -> tuple[str, ...]:
    """Buildkite says HEAD until it has resolved the commit, and every checkout holds that."""
    return tuple(value for value in values if value not in ("", "HEAD"))


# Each host, with the variables of which any one shows that a job runs there.
_HOSTS: list[tuple[Callable[[], Job], tuple[str, ...]]] = [
    (_github_job, ("GITHUB_EVENT_NAME", "GITHUB_BASE_REF")),
    (_gitlab_job, _GITLAB_MARKERS),
    (_azure_job, ("TF_BUILD", "SYSTEM_PULLREQUEST_TARGETBRANCH")),
    (_buildkite_job, ("BUILDKITE", "BUILDKITE_BRANCH")),
    (_bitbucket_job, ("BITBUCKET_BUILD_NUMBER", "BITBUCKET_COMMIT", "BITBUCKET_BRANCH")),
    (_jenkins_job, ("JENKINS_HOME", "JENKINS_URL", "CHANGE_TARGET")),
]
