"""What a CI host says of the pull request or the push that a job runs for."""

import json
import os
from typing import Any, NamedTuple

from add_git import disk
from add_git.errors import Failure


class Job(NamedTuple):
    target_branch: str = ""
    target_commit: str = ""
    pushed_branch: str = ""
    before: str = ""
    """What the pushed branch was. All zeros if it is new."""
    default_branch: str = ""
    source_branch: str = ""
    """The pull request's own branch."""

    @property
    def asks_to_merge(self) -> bool:
        """Whether it runs for a pull request or a merge queue."""
        return bool(self.target_branch or self.target_commit)


def job() -> Job:
    if _variable("GITHUB_EVENT_NAME") or _variable("GITHUB_BASE_REF"):
        return _github_job()
    return _gitlab_job()


def _variable(name: str) -> str:
    return os.environ.get(name, "")


def _gitlab_job() -> Job:
    target_commit = _variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") or _variable("CI_MERGE_REQUEST_DIFF_BASE_SHA")
    found = Job(
        target_commit=target_commit,
        default_branch=_variable("CI_DEFAULT_BRANCH"),
        source_branch=_variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"),
    )
    if _variable("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train" and target_commit:
        # The merge requests ahead in the train are judged in their own pipelines.
        return found
    if os.environ.get("CI_PIPELINE_SOURCE", "push") == "push":
        found = found._replace(pushed_branch=_variable("CI_COMMIT_BRANCH"))
    return found._replace(
        target_branch=_variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), before=_variable("CI_COMMIT_BEFORE_SHA")
    )


def _github_job() -> Job:
    event = _github_event()
    ref = _field(event, "ref") or _variable("GITHUB_REF")
    pushed_branch = ""
    if _variable("GITHUB_EVENT_NAME") == "push" and not ref.startswith("refs/tags/"):
        pushed_branch = ref.removeprefix("refs/heads/") or "HEAD"
    return Job(
        target_branch=_variable("GITHUB_BASE_REF") or _field(event, "pull_request", "base", "ref"),
        target_commit=_field(event, "merge_group", "base_sha") or _field(event, "pull_request", "base", "sha"),
        pushed_branch=pushed_branch,
        before=_field(event, "before"),
        default_branch=_field(event, "repository", "default_branch"),
        source_branch=_variable("GITHUB_HEAD_REF") or _field(event, "pull_request", "head", "ref"),
    )


def _github_event() -> dict[str, Any]:
    path = _variable("GITHUB_EVENT_PATH")
    try:
        return dict(json.loads(disk.read(path) or "{}"))
    except (ValueError, TypeError):
        raise Failure(f"{path}, which GITHUB_EVENT_PATH names, is not a JSON object", "give --base REF") from None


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
