"""A protected trunk on a real Gitea, with tea. act runs the check, and the test posts its status as a runner would."""

import itertools

import pytest
from support import queued
from support.ci_runners import install_workflow, run_workflow
from support.forges import USER, only_programs, running_gitea, wait_for
from support.queued import JSON, SUITE, finish, gated_lanes, land_all, open_lane, plan
from support.repo import Repo

CHECK = "add-git / verify (pull_request)"
BUTTONS = ["rebase", *(pytest.param(button, marks=pytest.mark.rotated) for button in ("merge", "squash"))]
_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def gitea(isolated):
    with running_gitea() as server:
        yield server


class Hosted:
    """A new repository on the server, as the origin of `home`."""

    def __init__(self, gitea, home):
        self.gitea = gitea
        self.home = home
        name = gitea.ok("POST", "user/repos", name=f"shop-{next(_numbers)}")["full_name"]
        self.api = f"repos/{name}"
        self.url = f"{gitea.url}/{name}.git".replace("://", f"://{USER}:{gitea.token}@")
        home.git("remote", "add", "origin", self.url)

    def ok(self, method, path, **body):
        return self.gitea.ok(method, f"{self.api}/{path}", **body)

    def log_in(self):
        self.home.sh("tea", "login", "add", "--name", "here", "--url", self.gitea.url, "--token", self.gitea.token)

    def publish_and_protect(self):
        self.home.git("push", "-q", "--no-verify", "-u", "origin", "main")
        required = {"enable_status_check": True, "status_check_contexts": ["add-git / verify*"]}
        self.ok("POST", "branch_protections", rule_name="main", enable_push=False, **required)
        wait_for(lambda: not self.gitea.ok("GET", self.api)["empty"])

    def clone(self, name, branch):
        clone = Repo(self.home.path.with_name(name))
        self.home.git("clone", "-q", "--branch", branch, self.url, clone.path)
        return clone

    def check(self, branch):
        job = self.clone("job", branch)
        result = run_workflow(job, "forgejo", branch)
        self.ok("POST", f"statuses/{job.rev()}", context=CHECK, state="failure" if result.code else "success")
        return result

    def press(self, number, button):
        """Why it was not merged, or else nothing."""

        def try_once():
            path = f"{self.api}/pulls/{number}/merge"
            _, answer = self.gitea.call("POST", path, Do=button, delete_branch_after_merge=True)
            message = answer["message"] if answer else ""
            # The server is still working out whether it can be merged.
            return "try again later" not in message and [message]

        return wait_for(try_once)[0]


@pytest.fixture
def home(empty, tmp_path, monkeypatch):
    only_programs(monkeypatch, tmp_path, "tea")
    return queued.start(empty)


@pytest.fixture
def hosted(gitea, home):
    return Hosted(gitea, home)


@pytest.mark.parametrize("button", BUTTONS)
def test_three_lanes_land_through_one_pull_request(home, hosted, source, button):
    hosted.log_in()
    install_workflow(home, "forgejo", source, *SUITE)
    lanes = gated_lanes(home, "a", "b", "c")
    hosted.publish_and_protect()
    start = home.rev("main")

    result = land_all(home, "--pr")

    [pull] = hosted.ok("GET", "pulls")
    assert result.json["pull_request"] == pull["html_url"]
    assert pull["title"] == "Land a, b, c"
    assert "#### c: The c" in pull["body"]
    assert home.rev("main") == start
    assert "required status checks" in hosted.press(pull["number"], button)

    checked = hosted.check(result.json["branch"])
    assert checked.code == 0, checked.output
    assert hosted.press(pull["number"], button) == ""
    home.git("pull", "-q", "--ff-only", "--prune")
    home.ok("lane", "--prune")

    assert not any(lane.path.exists() for lane in lanes)
    assert home.git("branch", "--list", "task/*").stdout == ""
    assert home.codes("--history") == []
    assert [home.read(f"src/{slug}.py").strip() for slug in "abc"] == ["VALUE = 1"] * 3


@pytest.mark.rotated
def test_a_pull_request_with_a_hollow_check_cannot_be_merged(home, hosted, source):
    hosted.log_in()
    install_workflow(home, "forgejo", source, *SUITE)
    plan(home, "a")
    home.commit("Plan", hooks=False)
    hosted.publish_and_protect()
    lane = finish(open_lane(home, "a"), "a", check="True")
    lane.ok("sync")
    lane.commit(hooks=False, check=False)
    assert land_all(home, "--pr").json["proposed"] == []
    lane.git("push", "-q", "--no-verify", "origin", "task/a")
    pull = hosted.ok("POST", "pulls", title="By hand", head="task/a", base="main")

    assert "checks_hollow" in hosted.check("task/a").output
    assert "required status checks" in hosted.press(pull["number"], "merge")


@pytest.mark.rotated
def test_from_a_declined_push_to_an_updated_pull_request_whose_text_closes_nothing(home, hosted):
    home.task("a", source=False, scope="[ src/a.py, tests/test_a.py ]")
    home.edit(".add/tasks/a.md", "- test_", "- test_a_")
    home.edit(".add/tasks/a.md", "title: The a", 'title: "closes #1 and fixes !1, @ann"')
    home.ok("freeze", "a")
    plan(home, "b")
    home.commit("Plan", hooks=False)
    finish(open_lane(home, "a"), "a")
    hosted.publish_and_protect()
    hosted.ok("POST", "issues", title="Stays open")

    declined = home.add_git("land", "--all", "--push", "--", *SUITE)
    assert "fix: add-git land --all --pr" in declined.stderr

    no_login = home.add_git("land", "--all", "--pr", "--", *SUITE)
    assert f"tea login add --url {hosted.gitea.url}, then" in no_login.stderr
    assert hosted.gitea.token not in no_login.output
    assert home.git("ls-remote", "origin", "land/*").stdout

    hosted.log_in()
    hosted.gitea.ok("PATCH", hosted.api, has_pull_requests=False)
    assert "tea was refused" in home.add_git("land", "--all", "--pr", "--", *SUITE).stderr

    hosted.gitea.ok("PATCH", hosted.api, has_pull_requests=True)
    first = home.ok("land", "--all", "--pr", *JSON, "--", *SUITE)
    finish(open_lane(home, "b"), "b")
    assert land_all(home, "--pr").json["pull_request"] == first.json["pull_request"]
    [pull] = hosted.ok("GET", "pulls")
    assert pull["title"] == "Land a, b"
    assert "closes" in pull["body"]
    assert not hosted.ok("GET", "issues/1/timeline")
    # The same words, written by a person, do reach the issue.
    hosted.ok("PATCH", f"pulls/{pull['number']}", body="closes #1")
    assert hosted.ok("GET", "issues/1/timeline")
