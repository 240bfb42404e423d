"""`start`."""

import pytest
from support import sealed_task
from support.daily import RULE, SCOPE, TASK, never_seen, start, subjects


@pytest.fixture
def shop(empty):
    return never_seen(empty)


def has_no_lane(repo):
    return (
        repo.git("branch", "--list", "task/*").stdout == ""
        and len(repo.git("worktree", "list").stdout.splitlines()) == 1
    )


def test_it_sets_up_a_repository_in_the_lane_and_leaves_the_trunk_alone(shop):
    trunk = shop.rev()

    lane = start(shop, *SCOPE, *RULE)

    assert subjects(lane) == ["Plan price"]
    assert "act: freeze" in lane.show(TASK)
    assert "title: empty" in lane.show(".add/PROJECT.md")
    assert (shop.rev(), shop.dirty, lane.dirty) == (trunk, "", "")
    assert lane.add_git("doctor").code == 0
    assert "price" in lane.engine("status").output


def test_it_names_the_uncommitted_edits_that_stay_behind(shop):
    shop.append("README.md", "It has prices.\n")

    assert "uncommitted edits are not in the lane: README.md" in shop.ok("start", "price", *SCOPE, *RULE).stdout


def test_the_same_command_again_changes_nothing(shop):
    lane = start(shop, *SCOPE, *RULE)
    tip = lane.rev()

    assert start(shop, *SCOPE, *RULE).rev() == start(shop).rev() == start(lane).rev() == tip


def test_a_plan_that_the_trunk_has_is_the_contract(repo):
    repo.ok("new", "task", "price", *SCOPE, *RULE)
    repo.commit()

    refusal = repo.refused("start", "price", "--rule", "anything goes => test_anything")
    assert "it is the contract" in refusal
    assert has_no_lane(repo)

    assert "it rounds down" in start(repo).show(TASK)


def test_a_plan_and_a_bundle_that_were_never_committed_move_into_the_lane(shop):
    shop.ok("init")
    shop.ok("new", "task", "price", *SCOPE, *RULE)
    shop.append(TASK, "My own words.\n")
    shop.ok("new", "task", "tax", "--rule", "a tenth => test_tenth", "--scope", "tax.py")

    lane = start(shop)

    assert "My own words." in lane.show(TASK)
    assert shop.git("status", "--porcelain", "-uall").stdout == "?? .add/tasks/tax.md\n"
    assert "a tenth" in start(shop, slug="tax").show(".add/tasks/tax.md")


def test_an_edit_to_the_trunks_plan_is_not_left_behind(repo):
    repo.ok("new", "task", "price", *SCOPE, *RULE)
    repo.commit()
    repo.edit(TASK, "rounds down", "rounds up")

    assert "uncommitted edits" in repo.refused("start", "price")
    assert "rounds up" in start(repo, "--here").show(TASK)


@pytest.mark.parametrize("options", [[], [*SCOPE], ["--rule", "no test"], [*RULE, "--milestone", "none"]])
@pytest.mark.parametrize("where", [[], ["--here"]], ids=["lane", "here"])
def test_a_plan_that_cannot_be_frozen_leaves_no_lane(shop, options, where):
    result = shop.add_git("start", "price", *options, *where)

    assert result.code
    assert "  fix: " in result.stderr
    assert has_no_lane(shop)
    assert not (shop.path / TASK).exists()


def test_above_the_process_floor_a_person_starts_it(shop):
    result = shop.add_git("start", "price", *SCOPE, *RULE, "--sensitivity", "security", "--format", "json")

    assert result.json["fix"].startswith("a person must run: add-git start price")
    shop.cure(result.json["fix"])
    assert "authority: human" in shop.show(TASK, "task/price")


def test_here_it_commits_the_plan_and_none_of_the_work(shop):
    shop.write("price.py", "draft\n")
    shop.git("add", "price.py")

    start(shop, *SCOPE, *RULE, "--here")

    assert shop.git("branch", "--show-current").stdout == "task/price\n"
    assert shop.dirty == "A  price.py\n"


def test_after_a_hook_refuses_the_plan_the_same_command_commits_it(shop, monkeypatch):
    shop.script(".git/hooks/commit-msg", '[ -z "$REFUSE" ]')
    monkeypatch.setenv("REFUSE", "1")
    assert shop.add_git("start", "price", *SCOPE, *RULE).code == 1

    monkeypatch.delenv("REFUSE")

    assert subjects(start(shop, *SCOPE, *RULE)) == ["Plan price"]


def test_a_commit_seals_a_task_of_add_4_once_its_test_is_there(repo):
    repo.write(sealed_task.TASK, sealed_task.TEXT.replace("status: build", "status: direction"))
    repo.commit()
    lane = start(repo, slug="fee")
    assert subjects(lane) == []

    lane.write(sealed_task.CHECK, "def test_flat(): ...\n")
    start(lane, slug="fee")

    assert subjects(lane) == ["freeze(fee): The fee"]
    assert lane.dirty == ""


def test_here_on_a_branch_that_is_older_than_the_plan_it_writes_no_second_one(repo):
    repo.git("branch", "old")
    repo.ok("new", "task", "price", *SCOPE, *RULE)
    repo.commit()
    repo.switch("old")

    fix = repo.add_git("start", "price", "--here", *SCOPE, *RULE, "--format", "json").json["fix"]

    assert fix.startswith("git merge main")
    repo.cure(fix)
    assert subjects(repo) == ["Plan price"]


def test_here_it_installs_the_hooks(shop):
    result = shop.ok("start", "price", *SCOPE, *RULE, "--here")

    assert "warning" not in result.output
    assert (shop.path / ".git/hooks/pre-push").exists()


def test_a_link_and_a_script_move_into_the_lane_as_they_are(shop):
    shop.ok("init")
    shop.script(".add/check.sh", "true")
    (shop.path / ".add/about.txt").symlink_to("../README.md")

    lane = start(shop, *SCOPE, *RULE)

    staged = lane.git("ls-files", "--stage", ".add/about.txt", ".add/check.sh").stdout
    assert [line.split()[0] for line in staged.splitlines()] == ["120000", "100755"]


def test_a_draft_moves_into_the_lane_that_a_killed_call_left(shop):
    shop.ok("init")
    shop.ok("new", "task", "price", *SCOPE, *RULE)
    shop.git("worktree", "add", "-b", "task/price", f"{shop.path}.lanes/price")

    lane = start(shop)

    assert subjects(lane) == ["Plan price"]
    assert shop.dirty == ""
    assert start(lane).dirty == ""
