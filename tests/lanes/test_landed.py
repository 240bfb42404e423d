"""Lanes that others have pushed, and lanes that reached the trunk by a squash or a rebase."""

import json

import pytest
from support.lanes import build, trunk_changes
from support.repo import Repo


def squash(shop, slug="price"):
    shop.git("merge", "-q", "--squash", f"task/{slug}")
    shop.commit("Squashed", hooks=False)


def rebase(shop, slug="price"):
    shop.git("cherry-pick", f"main..task/{slug}")


def landed_on(shop):
    return {row["branch"]: row["landed_on"] for row in shop.ok("lane", "--list", "--format", "json").json["lanes"]}


def lane_branches(shop):
    return shop.git("branch", "--list", "--format=%(refname:short)", "task/*").stdout.split()


@pytest.mark.parametrize("join", [squash, rebase])
def test_a_lane_has_landed_though_the_trunk_has_since_changed_its_files(shop, join):
    lane = build(shop, "price")
    lane.write("src/price/notes.md", "more\n")
    lane.commit()
    shop.ok("lane", "tax")
    trunk_changes(shop, "other.py")
    join(shop)
    trunk_changes(shop, "src/price/code.py")

    assert landed_on(shop) == {"task/price": "main", "task/tax": ""}
    assert "task/price, by " in shop.ok("status").stdout
    shop.cure(shop.ok("status").stdout.rpartition("next: ")[2])
    assert lane_branches(shop) == ["task/tax"]
    assert not lane.path.exists()


def test_a_squash_that_merged_two_lanes_lessons_has_landed(shop):
    build(shop, "price")
    build(shop, "tax")
    squash(shop, "price")
    squash(shop, "tax")

    assert "main has it already" in shop.ok("land", "tax").stdout
    assert lane_branches(shop) == ["task/price"]


def test_a_squash_on_the_remote_counts_before_it_is_pulled(shop):
    shop.with_origin()
    build(shop, "price")
    squash(shop)
    shop.git("push", "-q", "--no-verify", "origin", "main")
    shop.git("reset", "-q", "--hard", "HEAD^")

    assert shop.ok("status", "price", "--format", "json").json["next"] == "git merge origin/main"
    assert "origin/main has it already" in shop.ok("land", "price").stdout
    assert lane_branches(shop) == []


@pytest.mark.rotated
@pytest.mark.parametrize("later", ["edit", "deletion", "empty commit", "note in the log", "unsaved"])
def test_prune_keeps_a_lane_with_anything_that_the_squash_lacks(shop, later):
    lane = build(shop, "price")
    lane.write("src/price/notes.md", "one\n")
    lane.commit()
    squash(shop)

    if later == "deletion":
        lane.remove("src/price/notes.md")
    elif later == "note in the log":
        lane.append(".add/log.md", "\nA note.\n")
    elif later != "empty commit":
        lane.append("src/price/notes.md", "two\n")
    if later != "unsaved":
        lane.commit(hooks=False)
    if later not in ("unsaved", "empty commit"):
        # The host may squash what was pushed after this commit was made.
        shop.git("commit", "-q", "--amend", "--no-verify", "-m", "Squashed later")
    shop.ok("lane", "--prune")

    assert lane_branches(shop) == ["task/price"]
    assert lane.path.exists()


def test_another_clone_sees_who_has_a_task_and_takes_up_the_pushed_branch(shop):
    origin = shop.with_origin()
    build(shop, "price")
    tax = Repo(shop.ok("lane", "tax").stdout.partition("next: cd ")[2].strip())
    tax.write("src/tax/half.py", "")
    tax.git("add", "--all")
    tax.git("commit", "-qm", "Half", "--author", "Zoë <zoe@example.invalid>")
    shop.git("push", "-q", "--no-verify", "origin", "task/price", "task/tax")
    second = origin.clone("second")

    said = second.ok("status").stdout
    assert "awaits merging" in said
    assert "lane: origin/task/tax, by Zoë, in progress\n      next: add-git lane tax" in said
    assert "ready to start: fee, tip" in said

    assert "it continues origin/task/tax" in second.ok("lane", "tax").stdout
    assert second.rev("task/tax") == tax.rev()
    assert second.rev("task/tax@{upstream}") == tax.rev()


def test_the_printed_commands_work_for_a_ticket_whose_id_starts_with_a_dash(empty):
    empty.write(".adlc/tickets.json", json.dumps({"tickets": [{"id": "-7", "title": "x", "scope": ["src/**"]}]}))
    empty.commit()

    empty.cure(empty.ok("status", "--format", "json").json["tasks"][0]["next"])
    [row] = empty.ok("lane", "--list", "--format", "json").json["lanes"]
    Repo(row["path"]).write("src/a.js", "")
    Repo(row["path"]).commit()
    empty.cure(empty.add_git("land", "--", "-7").stderr.partition("fix: ")[2])

    assert empty.read("src/a.js") == ""
