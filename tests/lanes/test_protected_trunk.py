"""`land --push` and `land --pr`, against a bare repository."""

import json
import shlex
import subprocess

import pytest
from support import queued, sealed_task
from support.queued import JSON, SUITE, finish, gated_lanes, held, land_all, open_lane, plan
from support.repo import Repo


@pytest.fixture
def home(empty):
    return queued.start(empty)


def origin_of(home):
    return Repo(home.path.with_name(f"{home.path.name}-origin.git"))


def published_lanes(home, *slugs, **code):
    lanes = gated_lanes(home, *slugs, **code)
    home.with_origin()
    return lanes


def protect(home):
    origin_of(home).script("hooks/pre-receive", "! grep -q refs/heads/main")


def teammate(home, name="bob"):
    return origin_of(home).clone(name)


def before_suite(script):
    return ["sh", "-c", f'{script}; exec "$@"', "sh", *SUITE]


def pushing_once(clone):
    """The suite, during whose first run that clone pushes."""
    return before_suite(f"git -C {shlex.quote(str(clone.path))} push -q 2>/dev/null")


def press(home, button, branch):
    """Merge as a forge does, with no merge driver and no hook, and delete the branch."""
    forge = teammate(home, f"forge-{origin_of(home).rev('main')}")
    forge.write(f"notes/{forge.rev()}.md", "The trunk has moved meanwhile.\n")
    forge.commit("Another change")
    if button == "merge":
        forge.git("merge", "-q", "--no-ff", f"origin/{branch}")
    elif button == "squash":
        forge.git("merge", "-q", "--squash", f"origin/{branch}")
        forge.commit("Squash")
    else:
        forge.git("rebase", "-q", "main", f"origin/{branch}")
        forge.git("checkout", "-q", "-B", "main")
    forge.git("push", "-q", "origin", "main", f":{branch}")
    home.git("fetch", "-q", "--prune")
    return forge


def assert_check_passes(home, branch):
    job = origin_of(home).clone("job", "--branch", branch)
    job.ok("verify", "--base", "origin/main")
    job.ok("prove", "--base", "origin/main", "--", *SUITE)


def lane_names(home):
    return home.git("branch", "--list", "--format=%(refname:short)", "task/*").stdout.split()


# --push


def test_a_protected_trunk_changes_nothing_here_and_the_cure_is_a_pull_request(home):
    [lane] = published_lanes(home, "a")
    protect(home)
    refs = home.git("for-each-ref").stdout

    refused = home.add_git("land", "a", "--push", "--", *SUITE)

    assert refused.code == 1
    assert home.git("for-each-ref").stdout == refs
    assert lane.path.is_dir()
    assert "--prune" not in refused.output
    home.cure(refused.stderr.partition("fix: ")[2].strip())
    assert origin_of(home).show("src/a.py", "land/a") == lane.read("src/a.py")


def test_a_push_that_a_local_hook_stops_is_not_taken_for_protection(home):
    published_lanes(home, "a")
    home.script(".git/hooks/pre-push", "echo not today >&2; exit 1")

    refused = home.add_git("land", "a", "--push", "--", *SUITE)

    assert "not today" in refused.stderr
    assert "--pr" not in refused.stderr
    assert home.rev("main") == origin_of(home).rev("main")


@pytest.mark.parametrize("has_own_commit", [False, pytest.param(True, marks=pytest.mark.rotated)])
def test_after_a_lost_race_the_new_tree_is_tested(home, has_own_commit):
    published_lanes(home, "a", "b", a="HEAVY = 1")
    if has_own_commit:
        home.write("NOTES.md", "Not pushed yet.\n")
        home.commit(hooks=False)
    start = home.rev("main")
    bob = teammate(home)
    bob.write("src/other.py", "HEAVY = 1\n")
    bob.commit()

    result = land_all(home, "--push", command=pushing_once(bob))

    assert result.json["landed"] == ["b"]
    assert held(result) == {"a": "merged with origin/main, the command fails tests.test_weight::test_weight"}
    assert "git merge origin/main" in result.json["held"][0]["fix"]
    assert home.rev("main") == origin_of(home).rev("main")
    home.git("merge-base", "--is-ancestor", start, "main")
    home.git("merge-base", "--is-ancestor", bob.rev(), "main")


@pytest.mark.rotated
def test_it_gives_up_on_a_trunk_that_always_moves(home):
    published_lanes(home, "a")
    start = home.rev("main")
    bob = shlex.quote(str(teammate(home).path))
    pushing = f"(cd {bob}; echo more >> NOTES.md; git add -A; git commit -q -m More; git push -q)"

    result = land_all(home, "--push", command=before_suite(pushing))

    assert result.code == 1
    assert "first, 5 times" in result.stdout
    assert home.rev("main") == start
    assert lane_names(home) == ["task/a"]


@pytest.mark.rotated
def test_a_local_trunk_that_cannot_follow_the_push_is_reported_as_that(home):
    published_lanes(home, "a")
    home.write("src/a.py", "MINE = 1\n")

    refused = home.add_git("land", "a", "--push", "--", *SUITE)

    assert "it has landed on origin/main, but main could not follow" in refused.stderr
    assert home.read("src/a.py") == "MINE = 1\n"
    assert origin_of(home).show("src/a.py", "main")


def test_two_clones_that_push_at_the_same_moment_both_land_on_a_tested_tree(home, tmp_path):
    plan(home, "a")
    plan(home, "b")
    home.commit("Plan", hooks=False)
    origin = home.with_origin()
    origin.git("config", "core.logAllRefUpdates", "true")
    clones = {"a": home, "b": teammate(home)}
    for slug, clone in clones.items():
        finish(open_lane(clone, slug), slug)
    log = tmp_path / "tested"
    log.mkdir()
    # Neither run ends until both have begun, so both start from the same trunk.
    record = f'git rev-parse "HEAD^{{tree}}" >> {log}/$(basename $(git rev-parse --show-toplevel)) 2>/dev/null'
    command = before_suite(f"{record}; until [ -s {log}/empty.queue -a -s {log}/bob.queue ]; do sleep 0.05; done")

    started = [
        subprocess.Popen(
            ["add-git", "land", slug, "--push", *JSON, "--", *command], cwd=clone.path, stdout=subprocess.PIPE
        )
        for slug, clone in clones.items()
    ]
    try:
        results = [json.loads(process.communicate(timeout=200)[0]) for process in started]
    finally:
        for process in started:
            process.terminate()

    assert [result["landed"] for result in results] == [["a"], ["b"]]
    tested = {tree for path in log.glob("*.queue") for tree in path.read_text().split()}
    pushed = origin.git("reflog", "show", "--format=%T", "main").stdout.split()
    assert len(pushed) == 2
    assert set(pushed) <= tested


def test_a_red_trunk_is_not_pushed_where_no_lane_lands(home):
    home.commit("Start", hooks=False)
    origin = home.with_origin()
    start = origin.rev("main")
    home.write("src/mine.py", "BROKEN = 1\n")
    home.commit(hooks=False)

    result = land_all(home, "--push")

    assert result.code == 1
    assert result.json["red_on_trunk"] == ["tests.test_weight::test_nothing_is_broken"]
    assert origin.rev("main") == start


@pytest.mark.rotated
def test_an_earlier_landing_is_merged_with_the_remotes_trunk_and_tested_before_it_is_pushed(home):
    published_lanes(home, "a")
    home.ok("land", "a", "--", *SUITE)
    bob = teammate(home)
    bob.commit()
    bob.git("push", "-q")
    assert "-- <test command>" in home.add_git("land", "a", "--push").stderr

    result = home.ok("land", "a", "--push", *JSON, "--", *SUITE)

    assert result.json["runs"] == 1
    assert home.rev("main") == origin_of(home).rev("main")
    assert origin_of(home).show("src/a.py", "main")


def test_after_a_stop_between_the_push_and_the_move_the_local_trunk_follows(home):
    published_lanes(home, "a")
    home.git("push", "-q", "--no-verify", "origin", "task/a:main")

    result = home.ok("land", "a", "--push", *JSON, "--", *SUITE)

    assert result.json["runs"] == 0
    assert home.rev("main") == origin_of(home).rev("main")


@pytest.mark.rotated
@pytest.mark.parametrize("option", ["--push", "--pr"])
def test_work_that_has_landed_only_here_has_a_way_to_a_protected_trunk(home, option):
    published_lanes(home, "a")
    protect(home)
    home.ok("land", "a", "--", *SUITE)

    refused = home.add_git("land", "a", option, "--", *SUITE)

    home.cure(refused.stderr.partition("fix: ")[2].strip())
    assert origin_of(home).rev("land/main") == home.rev("main")


def test_the_only_remote_gets_the_first_push_whatever_its_name(home):
    gated_lanes(home, "a")
    home.git("init", "-q", "--bare", origin_of(home).path)
    home.git("remote", "add", "forge", origin_of(home).path)

    home.ok("land", "a", "--push", "--", *SUITE)

    assert origin_of(home).rev("main") == home.rev("main")


# Commits that were forced off the remote


@pytest.fixture
def leaky(home):
    """A clone of a trunk whose last commit has a secret. The lane `a` holds that commit, and `b` is older."""
    plan(home, "a", also="secret.txt")
    plan(home, "b")
    home.commit("Plan", hooks=False)
    home.write("secret.txt", "hunter2\n")
    home.commit("Add the secret", hooks=False)
    home.with_origin()
    clone = teammate(home)
    clone.git("reset", "-q", "--hard", "HEAD~")
    finish(open_lane(clone, "b"), "b")
    clone.git("reset", "-q", "--hard", "origin/main")
    return clone, finish(open_lane(clone, "a"), "a")


def force_off_the_secret(home):
    home.git("push", "-q", "--no-verify", "--force", "origin", "HEAD~:main")


def has_published_the_secret(home):
    return "secret.txt" in origin_of(home).git("log", "--all", "--name-only").stdout


def test_a_commit_that_was_forced_off_is_not_pushed_again(home, leaky):
    clone, lane = leaky
    force_off_the_secret(home)

    for holder in (clone, lane):
        refused = clone.add_git("land", "a", "--push", "--", *SUITE)
        assert refused.code == 1
        assert "Ann: Add the secret" in refused.stderr
        assert not has_published_the_secret(home)
        holder.cure(refused.stderr.partition("fix: ")[2].partition(", then add-git")[0])

    clone.ok("land", "a", "--push", "--", *SUITE)
    assert origin_of(home).show("src/a.py", "main")
    assert not has_published_the_secret(home)


def test_only_the_lane_that_holds_a_forced_off_commit_is_left_out_of_a_pull_request(home, leaky):
    clone, _ = leaky
    force_off_the_secret(home)

    result = land_all(clone, "--pr")

    assert not has_published_the_secret(home)
    assert result.json["proposed"] == ["b"]
    assert held(result) == {"a": "task/a has commits that were forced off origin/main"}


def test_a_commit_that_is_forced_off_while_the_tests_run_is_not_pushed_again(home, leaky):
    clone, _ = leaky
    forcing = f"git -C {shlex.quote(str(home.path))} push -q --no-verify --force origin HEAD~:main"

    refused = clone.add_git("land", "a", "--push", "--", *before_suite(forcing))

    assert "main has commits that were forced off origin/main" in refused.stderr
    assert not has_published_the_secret(home)


@pytest.mark.parametrize("option", ["--push", pytest.param("--pr", marks=pytest.mark.rotated)])
def test_commits_that_were_forced_off_by_mistake_can_be_published_again(home, leaky, option):
    clone, _ = leaky
    force_off_the_secret(home)
    refused = clone.add_git("land", "a", option, "--", *SUITE)

    clone.cure(refused.stderr.partition("to publish them again: ")[2].splitlines()[0])

    clone.ok("land", "a", option, "--", *SUITE)
    assert has_published_the_secret(home)


# --pr


@pytest.mark.parametrize(
    "button", ["rebase", *(pytest.param(each, marks=pytest.mark.rotated) for each in ("merge", "squash"))]
)
def test_lanes_that_share_a_file_and_learn_lessons_land_by_each_button(home, button):
    lines = [f"LINE_{number} = 0\n" for number in range(12)]
    home.write("src/both.py", "".join(lines))
    for slug in "ab":
        plan(home, slug, also="src/both.py")
    home.commit("Plan", hooks=False)
    home.with_origin()
    for slug, number in (("a", 0), ("b", 11)):
        lane = open_lane(home, slug)
        lane.edit("src/both.py", f"LINE_{number} = 0", f"LINE_{number} = 1")
        lane.ok("learn", "add", f"What {slug} taught", "--evidence", slug)
        lane.git("add", "-A")
        lane.git("commit", "-q", "--no-verify", "--author", "Cy <cy@example.invalid>", "-m", f"Begin {slug}")
        finish(lane, slug)
    start = home.rev("main")

    result = land_all(home, "--pr")

    assert (result.json["proposed"], result.json["landed"]) == (["a", "b"], []), result.output
    assert home.rev("main") == start
    branch = result.json["branch"]
    assert "Cy Begin b" in home.git("log", "--format=%an %s", f"origin/{branch}").stdout
    assert_check_passes(home, branch)
    home.ok("lane", "--prune")
    assert lane_names(home) == ["task/a", "task/b"]

    forge = press(home, button, branch)
    home.ok("lane", "--prune")

    assert lane_names(home) == []
    assert home.git("for-each-ref", "refs/add-git").stdout == ""
    assert forge.codes("--history") == forge.codes() == []


@pytest.mark.rotated
def test_a_held_lane_is_left_out_and_a_second_call_updates_the_branch(home):
    _, broken, _ = published_lanes(home, "a", "b", "c", b="BROKEN = 1")
    first = land_all(home, "--pr")
    assert (first.code, first.json["proposed"]) == (1, ["a", "c"])
    finish(broken, "b")

    second = land_all(home, "--pr")

    assert sorted(second.json["proposed"]) == ["a", "b", "c"]
    assert second.json["branch"] == first.json["branch"]
    assert_check_passes(home, second.json["branch"])


@pytest.mark.rotated
def test_a_lane_that_got_a_commit_after_it_was_proposed_stays(home):
    _, later = published_lanes(home, "a", "b")
    branch = land_all(home, "--pr").json["branch"]
    later.append("src/b.py", "MORE = 1\n")
    later.commit(hooks=False)
    press(home, "squash", branch)

    home.ok("lane", "--prune")

    assert lane_names(home) == ["task/b"]


@pytest.mark.rotated
def test_the_branch_of_a_squashed_pull_request_is_used_again(home):
    plan(home, "b")
    published_lanes(home, "a")
    branch = land_all(home, "--pr").json["branch"]
    old = origin_of(home).rev(branch)
    press(home, "squash", branch)
    origin_of(home).git("branch", branch, old)
    home.ok("lane", "--prune")
    finish(open_lane(home, "b"), "b")

    assert land_all(home, "--pr").json["proposed"] == ["b"]
    assert_check_passes(home, branch)


def test_someone_elses_commit_is_not_overwritten_until_a_lane_has_it(home):
    [lane] = published_lanes(home, "a")
    home.ok("land", "a", "--pr", "--", *SUITE)
    bob = origin_of(home).clone("bob", "--branch", "land/a")
    bob.append("src/a.py", "# A review's fix.\n")
    bob.commit("Review fix")
    bob.git("push", "-q")

    refused = home.add_git("land", "a", "--pr", "--", *SUITE)

    assert refused.code == 1
    assert "Ann: Review fix" in refused.stderr
    assert origin_of(home).rev("land/a") == bob.rev()
    lane.git("cherry-pick", bob.rev())
    home.ok("land", "a", "--pr", "--", *SUITE)
    assert "A review's fix" in origin_of(home).show("src/a.py", "land/a")


@pytest.mark.rotated
def test_a_plan_that_was_never_pushed_goes_with_its_lane_and_other_commits_stay_here(home):
    home.commit("Start", hooks=False)
    home.with_origin()
    gated_lanes(home, "a")
    home.write("PRIVATE.md", "Not for the pull request.\n")
    home.commit(hooks=False)

    result = home.ok("land", "a", "--pr", "--", *SUITE)

    assert "main has commits that origin/main lacks" in result.output
    assert "PRIVATE.md" not in origin_of(home).git("ls-tree", "land/a").stdout
    assert_check_passes(home, "land/a")


def test_a_lane_that_only_the_local_trunk_has_merged_is_proposed(home):
    published_lanes(home, "a")
    home.git("merge", "-q", "--no-verify", "task/a")

    assert land_all(home, "--pr").json["proposed"] == ["a"]


@pytest.mark.rotated
def test_a_lane_that_a_reviewer_took_out_of_the_pull_request_stays(home):
    published_lanes(home, "a", "b")
    branch = land_all(home, "--pr").json["branch"]
    bob = origin_of(home).clone("bob", "--branch", branch)
    bob.git("rm", "-qr", "src/b.py", "tests/test_b.py", ".add/tasks/b.md", ".add/tasks/b.d")
    bob.commit("Leave b out")
    bob.git("push", "-q")
    home.git("fetch", "-q")
    forge = teammate(home, "forge")
    forge.git("merge", "-q", "--squash", f"origin/{branch}")
    forge.commit("Squash")
    forge.git("push", "-q")
    home.git("fetch", "-q")

    home.ok("lane", "--prune")

    assert lane_names(home) == ["task/b"]


@pytest.fixture
def first_task_merged(empty):
    """Only the remote's trunk has a bundle."""
    empty.commit("Start")
    empty.with_origin()
    lane = empty.worktree("first")
    lane.git("branch", "-m", "task/a")
    plan(queued.start(lane), "a")
    finish(lane, "a")
    lane.git("push", "-q", "--no-verify", "origin", "task/a:land/a")
    press(empty, "squash", "land/a")
    return empty


def test_the_lane_that_brought_the_first_bundle_is_pruned(first_task_merged):
    first_task_merged.ok("lane", "--prune")

    assert lane_names(first_task_merged) == []


def test_a_trunk_that_is_behind_is_not_taken_for_a_revert(first_task_merged):
    assert "would be blocked" not in first_task_merged.ok("status").stdout


def test_a_new_lane_warns_of_a_trunk_that_is_behind(home):
    plan(home, "a")
    home.commit("Plan", hooks=False)
    home.with_origin()
    bob = teammate(home)
    bob.commit()
    bob.git("push", "-q")
    home.git("fetch", "-q")

    assert "main, which is behind" in home.ok("lane", "a").output


def test_without_a_remote_no_test_is_run(shop):
    result = shop.add_git("land", "--all", "--pr", *JSON, "--", "true")

    assert (result.code, result.json["runs"]) == (1, 0)
    assert "git could not fetch main from origin" in result.stdout


def test_push_and_pr_exclude_each_other(shop):
    assert shop.add_git("land", "price", "--push", "--pr").code == 2


@pytest.mark.rotated
@pytest.mark.parametrize("button", ["merge", "squash", "rebase"])
@pytest.mark.parametrize("which", ["b", "--all"])
def test_a_lane_whose_scope_the_trunk_keeps_changing_is_renewed_each_time(home, which, button):
    home.write(".add-git.yaml", "policy: required\n")
    home.write("src/both.py", "VALUE = 0\n")
    plan(home, "b", also="src/both.py")
    home.commit("Plan", hooks=False)
    home.with_origin()
    lane = finish(open_lane(home, "b"), "b")
    bob = teammate(home)
    for number in (1, 2):
        bob.write("src/both.py", f"VALUE = {number}\n")
        bob.commit()
        bob.git("push", "-q")
        branch = home.ok("land", which, "--pr", *JSON, "--", *SUITE).json["branch"]
    lane.git("merge", "-q", "--no-verify", "origin/main")
    home.ok("land", which, "--pr", "--", *SUITE)
    assert_check_passes(home, branch)

    forge = press(home, button, branch)
    home.ok("lane", "--prune")

    assert lane_names(home) == []
    assert forge.errors("--history") == []


@pytest.mark.rotated
@pytest.mark.parametrize("button", ["merge", "squash", "rebase"])
def test_stacked_lanes_land_in_one_pull_request_under_the_strictest_policy(home, button):
    home.write(".add-git.yaml", "policy: required\n")
    plan(home, "a")
    plan(home, "b", depends_on="[ /tasks/a.md ]")
    home.commit("Plan", hooks=False)
    home.with_origin()
    finish(open_lane(home, "a"), "a")
    stacked = open_lane(home, "b")
    stacked.git("merge", "-q", "--no-verify", "task/a")
    finish(stacked, "b")

    branch = home.ok("land", "--all", "--pr", *JSON, "--", *SUITE).json["branch"]
    assert_check_passes(home, branch)
    forge = press(home, button, branch)
    home.ok("lane", "--prune")

    assert lane_names(home) == []
    assert forge.codes("--history") == []


@pytest.mark.rotated
def test_two_pull_requests_do_not_conflict_where_only_the_trunk_compiles(home):
    home.write(".add-git.yaml", "compiled: trunk\n")
    published_lanes(home, "a", "b")
    for slug in "ab":
        home.ok("land", slug, "--pr", "--", *SUITE)

    press(home, "squash", "land/a")
    press(home, "rebase", "land/b")
    home.ok("lane", "--prune")

    assert lane_names(home) == []


@pytest.mark.rotated
@pytest.mark.parametrize("button", ["merge", "rebase"])
def test_a_task_that_commits_seal_verifies_although_they_were_copied(home, button):
    home.commit("Start", hooks=False)
    home.with_origin()
    lane = home.worktree("fee")
    lane.git("branch", "-m", "task/fee")
    lane.write(sealed_task.TASK, sealed_task.TEXT)
    lane.write(sealed_task.CHECK, "from src.fee.code import FEE\n\n\ndef test_flat():\n    assert FEE == 5\n")
    lane.commit("freeze(fee): a flat fee")
    sealed_task.build(lane)
    sealed_task.verify(lane)
    bob = teammate(home)
    bob.write("NOTES.md", "The trunk has moved.\n")
    bob.commit()
    bob.git("push", "-q")

    home.ok("land", "fee", "--pr", "--", *SUITE)
    assert_check_passes(home, "land/fee")
    forge = press(home, button, "land/fee")
    home.ok("lane", "--prune")

    assert lane_names(home) == []
    assert forge.errors("--history") == []


@pytest.mark.rotated
@pytest.mark.parametrize("button", ["merge", "squash"])
def test_the_lane_of_a_ticket_has_landed_once_its_pull_request_is_merged(empty, button):
    empty.write(".adlc/tickets.json", '{"tickets": [{"id": "T1", "title": "x", "scope": ["src/**"]}]}\n')
    empty.commit()
    empty.with_origin()
    lane = open_lane(empty, "T1")
    lane.write("src/a.js", "")
    lane.commit()
    bob = teammate(empty)
    bob.git("commit", "-q", "--allow-empty", "-m", "The trunk has moved")
    bob.git("push", "-q")

    empty.ok("land", "T1", "--pr", "--", "true")
    press(empty, button, "land/T1")
    empty.ok("lane", "--prune")

    assert not lane.path.exists()
