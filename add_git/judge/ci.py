"""What GitHub and GitLab say of the pull request or the push that a job runs for."""

import json
import os
from typing import Any, NamedTuple

from add_git import disk
from add_git.errors import Failure


class Job(NamedTuple):
    target_branch: str = ""
    target_commit: str = ""
    """Both empty unless this is a pull request or a merge queue."""
    pushed_branch: str = ""
    before: str = ""
    """What the pushed branch was. All zeros if it is new."""
    default_branch: str = ""
    source_branch: str = ""
    """The pull request's own branch."""


def job() -> Job:
    env = os.environ.get
    if env("GITHUB_EVENT_NAME") or env("GITHUB_BASE_REF"):
        return _github(_event(env("GITHUB_EVENT_PATH", "")))
    default = env("CI_DEFAULT_BRANCH", "")
    commit = env("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") or env("CI_MERGE_REQUEST_DIFF_BASE_SHA", "")
    branch = env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "")
    source = env("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "")
    if env("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train" and commit:
        # The cars ahead in the train are judged in their own pipelines.
        return Job(target_commit=commit, default_branch=default, source_branch=source)
    pushed = env("CI_COMMIT_BRANCH", "") if env("CI_PIPELINE_SOURCE", "push") == "push" else ""
    return Job(branch, commit, pushed, env("CI_COMMIT_BEFORE_SHA", ""), default, source)


def _event(path: str) -> dict[str, Any]:
    try:
        return dict(json.loads(disk.read(path) or "{}"))
    except (ValueError, TypeError):
        raise Failure(f"{path}, which GITHUB_EVENT_PATH names, is not a JSON object", "give --base REF") from None


def _github(event: dict[str, Any]) -> Job:
    def field(*keys: str) -> str:
        value: Any = event
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    ref = field("ref") or os.environ.get("GITHUB_REF", "")
    is_push = os.environ.get("GITHUB_EVENT_NAME") == "push" and not ref.startswith("refs/tags/")
    return Job(
        os.environ.get("GITHUB_BASE_REF") or field("pull_request", "base", "ref"),
        field("merge_group", "base_sha") or field("pull_request", "base", "sha"),
        (ref.removeprefix("refs/heads/") or "HEAD") if is_push else "",
        field("before"),
        field("repository", "default_branch"),
        os.environ.get("GITHUB_HEAD_REF") or field("pull_request", "head", "ref"),
    )
