"""A task is shown as its lane has it, wherever the question is asked."""

import json

import pytest
from support.lanes import build
from support.repo import Repo


def open_lane(shop, slug):
    return Repo(json.loads(shop.ok("lane", slug, "--format", "json").stdout)["path"])


def listed(repo):
    return {task["task"]: task for task in json.loads(repo.ok("status", "--format", "json").stdout)["tasks"]}


def test_a_gated_lane_shows_its_pass_until_its_code_changes(shop):
    lane = build(shop, "price")

    price = listed(shop)["price"]
    assert (price["beat"], price["freshness"], price["gate"]["verdict"]) == ("done", "fresh", "PASS")
    assert price["next"].startswith("add-git land price ")
    assert " -- " in price["next"]
    for view in (["status", "price"], ["brief", "price"], ["brief"], ["lane", "--list"]):
        assert price["next"] in shop.ok(*view).stdout

    lane.append("src/price/code.py", "LATER = 1\n")

    price = listed(shop)["price"]
    assert price["blockers"] == ["its PASS no longer speaks for the code"]
    assert price["lane"]["state"] == "in-progress"
    assert price["next"].startswith(f"cd {lane.path} && add-git ")


def test_an_uncommitted_red_run_and_a_stop_show_on_the_trunk(shop):
    lane = open_lane(shop, "price")
    lane.ok("freeze", "price", "--by", "ann")
    lane.add_git("run", "price", "--", "false")
    lane.ok("gate", "price", "HARD-STOP", "--by", "ann", "--reason", "leaks a key")

    price = listed(shop)["price"]

    assert price["freshness"] == "red"
    assert "HARD-STOP: leaks a key" in price["blockers"]
    assert str(lane.path) in price["next"]
    assert str(lane.path) not in shop.ok("status", "--format", "html").stdout


@pytest.mark.rotated
def test_a_pushed_lane_shows_its_accepted_risk_in_another_clone(shop):
    shop.with_origin()
    lane = open_lane(shop, "price")
    lane.ok("freeze", "price", "--by", "ann")
    lane.add_git("run", "price", "--", "false")
    lane.ok("gate", "price", "RISK-ACCEPTED", "--by", "ann", "--authority", "human", "--reason", "flaky host")
    lane.commit(hooks=False)
    lane.git("push", "-q", "--no-verify", "origin", "task/price")
    bob = Repo(shop.path.with_name(f"{shop.path.name}-origin.git")).clone("bob")

    assert "gate: RISK-ACCEPTED: flaky host" in bob.ok("status").stdout
    assert "flaky host" in bob.ok("status", "--format", "html").stdout


def test_a_task_is_listed_although_only_its_lane_has_a_bundle(shop):
    shop.git("checkout", "-q", "--orphan", "empty")
    shop.git("rm", "-rqf", ".")
    shop.write("README.md", "A shop\n")
    shop.commit(hooks=False)
    shop.git("branch", "-M", "main")
    assert "no bundle" in shop.add_git("status").stderr
    lane = shop.worktree("first")
    lane.git("branch", "-m", "task/first")
    lane.ok("init")
    lane.ok("new", "task", "first", "--title", "The first step")
    lane.commit(hooks=False)

    assert list(listed(shop)) == ["first"]
    for view in (["status", "first"], ["brief", "first"], ["brief"], ["status", "--format", "html"]):
        assert "The first step" in shop.ok(*view).stdout


@pytest.mark.rotated
def test_a_lane_does_not_offer_a_task_that_has_landed_since(shop):
    tax = open_lane(shop, "tax")
    build(shop, "price")
    shop.ok("land", "price")

    assert "price" not in listed(tax)
    assert "fee" in listed(tax)


@pytest.mark.rotated
def test_the_trunk_tells_of_a_task_that_it_has_dropped(shop):
    build(shop, "price")
    shop.ok("drop", "price", "--reason", "not needed")
    shop.commit()

    assert "price" not in listed(shop)


@pytest.mark.rotated
def test_a_broken_lane_hides_no_other_task(shop):
    open_lane(shop, "price").write(".add/tasks/price.md", "---\ntype: Task\ntitle: [\n---\n")

    tasks = listed(shop)

    assert "its lane cannot be read" in tasks["price"]["blockers"][0]
    assert "tax" in tasks


@pytest.mark.rotated
def test_a_task_that_only_its_lane_has_dropped_stays_listed(shop):
    lane = open_lane(shop, "price")
    lane.ok("drop", "price", "--reason", "not needed")
    lane.commit()

    shop.cure(listed(shop)["price"]["next"])

    assert "price" not in listed(shop)


def test_only_the_list_overlooks_an_uncommitted_file_outside_the_scope(shop):
    build(shop, "price").write("notes.txt", "later\n")

    assert listed(shop)["price"]["lane"]["state"] == "awaits-merge"
    assert shop.ok("status", "price", "--format", "json").json["lane"]["state"] == "in-progress"
    assert "awaits merging" not in shop.ok("brief").stdout
