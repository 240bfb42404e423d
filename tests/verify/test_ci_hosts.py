"""Each host's job is judged as the change that it runs for, or does not pass in silence."""

import json
import re
from pathlib import Path

import pytest
from support.environment import CLEARED_NAMES, CLEARED_PREFIXES

from add_git.verify import ci

LANE = "task/price"


@pytest.fixture
def job(repo):
    """A detached checkout of a lane that has changed a file outside its task's scope."""
    repo.task("price")
    repo.freeze("price")
    repo.land()
    repo.switch(LANE, "main")
    repo.write("outside.txt", "x\n")
    repo.commit()
    repo.switch("main")
    clone = repo.clone("ci")
    clone.git("switch", "-q", "--detach", f"origin/{LANE}")
    return clone


@pytest.fixture
def enter(job, monkeypatch):
    """Set variables, given as `NAME=value` words. <base> and <head> stand for the two commits."""
    base = job.rev("origin/main")
    head = job.rev()

    def filled(text):
        return text.replace("<base>", base).replace("<head>", head)

    def set_variables(words, event=None):
        for word in ["CI=true", *filled(words).split()]:
            monkeypatch.setenv(*word.split("="))
        if event:
            event = {"repository": {"default_branch": "main"}, **event}
            monkeypatch.setenv("GITHUB_EVENT_PATH", str(job.write(".git/event.json", filled(json.dumps(event)))))

    return set_variables


GITHUB_PULL = {"base": {"ref": "main", "sha": "<base>"}, "head": {"ref": LANE, "sha": "<head>"}}
GITLAB = f"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_SOURCE_BRANCH_NAME={LANE}"
PULL_REQUESTS = {
    "GitHub": ("GITHUB_EVENT_NAME=pull_request_target", {"pull_request": GITHUB_PULL}),
    "GitHub, after another workflow": (
        "GITHUB_EVENT_NAME=workflow_run",
        {"workflow_run": {"event": "pull_request", "head_branch": LANE, "head_sha": "<head>"}},
    ),
    "GitLab": (f"{GITLAB} CI_MERGE_REQUEST_DIFF_BASE_SHA=<base> CI_COMMIT_SHA=<head>",),
    "Azure": (
        f"TF_BUILD=True SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/main SYSTEM_PULLREQUEST_SOURCEBRANCH={LANE} "
        "SYSTEM_PULLREQUEST_SOURCECOMMITID=<head> BUILD_SOURCEBRANCH=refs/pull/1/merge",
    ),
    "Jenkins": (f"JENKINS_URL=x BRANCH_NAME=PR-1 CHANGE_TARGET=main CHANGE_BRANCH={LANE}",),
    "Buildkite": (f"BUILDKITE_PULL_REQUEST_BASE_BRANCH=main BUILDKITE_BRANCH=ann:{LANE} BUILDKITE_COMMIT=HEAD",),
    "Bitbucket": (f"BITBUCKET_PR_DESTINATION_BRANCH=main BITBUCKET_BRANCH={LANE} BITBUCKET_COMMIT=<head>",),
}
PUSHES = {
    "Azure": "TF_BUILD=True BUILD_SOURCEBRANCH=refs/heads/{}",
    "Jenkins": "JENKINS_URL=x BRANCH_NAME={}",
    "Jenkins, one branch": "JENKINS_URL=x GIT_BRANCH=origin/{}",
    "Buildkite": "BUILDKITE=true BUILDKITE_BRANCH={}",
    "Bitbucket": "BITBUCKET_BRANCH={}",
}
TAGS = [
    "TF_BUILD=True BUILD_SOURCEBRANCH=refs/tags/v1",
    "JENKINS_URL=x BRANCH_NAME=v1 TAG_NAME=v1",
    "BUILDKITE_BRANCH=v1 BUILDKITE_TAG=v1",
    "BITBUCKET_COMMIT=<base> BITBUCKET_TAG=v1",
]


@pytest.mark.parametrize("host", PULL_REQUESTS)
def test_a_pull_request_is_held_to_its_lane(job, enter, host):
    enter(*PULL_REQUESTS[host])

    assert job.codes() == ["out_of_scope"]


@pytest.mark.parametrize("host", PULL_REQUESTS)
def test_a_checkout_of_the_target_never_passes(job, enter, host):
    enter(*PULL_REQUESTS[host])
    job.switch("main")

    for options in ([], ["--base", "origin/main"], ["--history"]):
        result = job.add_git("verify", *options)
        assert result.code == 2
        assert "its checkout does not hold" in result.stderr


def test_a_comment_on_a_pull_request_does_not_pass_the_default_branch(job, enter):
    enter("GITHUB_EVENT_NAME=issue_comment", {"issue": {"pull_request": {"url": "x"}}})
    job.switch("main")

    assert job.add_git("verify").code == 2


def test_the_printed_cure_judges_the_pull_request(job, enter):
    enter(*PULL_REQUESTS["GitHub"])
    job.switch("main")

    fetch, verify = job.add_git("verify").stderr.partition("fix: ")[2].split(", then ")
    job.cure(fetch)

    assert job.errors(*verify.split()[2:]) == ["out_of_scope"]


def test_a_rewritten_pull_request_is_judged_only_with_a_base(job, enter):
    enter(*PULL_REQUESTS["GitHub"])
    job.git("commit", "-q", "--amend", "-m", "Rewritten")

    assert job.add_git("verify").code == 2
    assert job.errors("--base", "origin/main") == ["out_of_scope"]


def test_a_squashed_pull_request_is_judged_once_it_is_closed(job, enter):
    job.git("commit", "-q", "--amend", "-m", "Squashed")
    job.git("update-ref", "refs/remotes/origin/main", "HEAD")
    merged = {**GITHUB_PULL, "merged_at": "2026-01-01", "merge_commit_sha": job.rev()}
    enter("GITHUB_EVENT_NAME=pull_request", {"pull_request": merged})

    assert job.errors() == ["out_of_scope"]


def test_a_job_that_is_run_again_after_the_merge_needs_the_old_target(job, enter):
    enter(*PULL_REQUESTS["Bitbucket"])
    job.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert "already holds this pull request" in job.add_git("verify").stderr

    enter("BITBUCKET_PR_DESTINATION_COMMIT=<base>")
    assert job.errors() == ["out_of_scope"]


def test_a_stale_target_branch_does_not_blame_the_lane_for_others_work(job, enter):
    others_work = job.rev()
    job.append("src/price/code.py", "MINE = 1\n")
    job.commit()
    enter(f"{GITLAB} CI_MERGE_REQUEST_DIFF_BASE_SHA={others_work}")

    assert job.errors() == []


def test_a_forks_own_main_hides_no_part_of_the_merge_request(job, enter):
    job.git("update-ref", "refs/remotes/origin/main", "HEAD")
    job.commit("Later")
    enter(f"{GITLAB} CI_MERGE_REQUEST_DIFF_BASE_SHA=<base> CI_MERGE_REQUEST_PROJECT_ID=1 CI_PROJECT_ID=2")

    assert job.errors() == ["out_of_scope"]


@pytest.mark.parametrize("host", PUSHES)
def test_a_push_is_held_to_its_lane_and_one_to_the_trunk_asks_for_a_base(job, enter, host):
    enter(PUSHES[host].format(LANE))
    assert job.codes() == ["out_of_scope"]

    job.git("update-ref", "refs/remotes/origin/main", "HEAD")
    enter(PUSHES[host].format("main"))
    assert job.codes() == ["base_unknown"]
    assert job.codes("--base", "HEAD~1") == []


def test_jenkins_judges_the_trunk_from_its_last_good_build(job, enter):
    enter("JENKINS_URL=x BRANCH_NAME=develop BRANCH_IS_PRIMARY=true GIT_PREVIOUS_SUCCESSFUL_COMMIT=<base>")

    assert f"{job.rev('main')[:10]}, before the push" in job.ok("verify").stdout


@pytest.mark.parametrize("variables", [*TAGS, "GITHUB_EVENT_NAME=schedule", "CI=false"])
def test_a_job_that_is_for_no_change_is_quiet(job, enter, variables):
    enter(variables)
    job.git("switch", "-q", "--detach", "main")

    assert job.codes() == []


def test_an_unknown_host_warns_until_it_is_given_the_base_and_the_branch(job, enter):
    enter("CI_COMMIT_BRANCH=main")
    job.git("remote", "remove", "origin")

    assert job.codes() == ["base_unknown", "branch_unknown"]
    assert job.add_git("verify", "--strict").code == 1
    assert job.codes("--base", "main") == ["branch_unknown"]
    assert job.codes("--base", "main", "--branch", LANE) == ["out_of_scope"]
    assert job.codes("--base", "HEAD", "--branch", LANE) == ["base_unknown"]


def test_no_test_sees_a_variable_of_the_host_that_runs_it():
    names = re.findall(r'"([A-Z][A-Z_]+)"', Path(ci.__file__).read_text())

    kept = {name for name in names if name not in CLEARED_NAMES and not name.startswith(CLEARED_PREFIXES)}

    assert kept == {"HEAD"}
