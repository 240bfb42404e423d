"""Landing a lane of which the remote has another version."""

import pytest
from support.lanes import build, stopped
from support.repo import Repo


@pytest.fixture
def lane(shop):
    shop.with_origin()
    lane = build(shop, "price")
    lane.git("push", "-q", "--no-verify", "origin", "task/price")
    return lane


def teammate_pushes(shop):
    bob = Repo(shop.path.with_name(f"{shop.path.name}-origin.git")).clone("bob", "--branch", "task/price")
    bob.git("commit", "-q", "--allow-empty", "-m", "Review fix")
    bob.git("push", "-q")
    shop.git("fetch", "-q")
    return bob.rev()


@pytest.mark.parametrize("has_own_commit", [False, True])
def test_a_teammates_commit_is_never_left_out(shop, lane, has_own_commit):
    review_fix = teammate_pushes(shop)
    if has_own_commit:
        lane.git("commit", "-q", "--no-verify", "--allow-empty", "-m", "Mine")

    refusal = stopped(shop, "price")
    queue = shop.add_git("land", "--all", "--", "true")

    assert "origin/task/price has commits that task/price lacks" in refusal
    assert "held price: origin/task/price has commits" in queue.stdout
    lane.cure(refusal.partition("fix: in the lane, ")[2].strip())
    assert shop.git("branch", "--contains", review_fix, "main").stdout


def test_ones_own_amended_commit_does_not_keep_the_lane_back(shop, lane):
    lane.git("commit", "-q", "--no-verify", "--amend", "-m", "Better words")

    assert "landed on main" in shop.ok("land", "price").stdout


def test_the_branch_of_an_earlier_squash_does_not_keep_the_lane_back(shop, lane):
    shop.git("merge", "-q", "--squash", "task/price")
    shop.commit(hooks=False)
    shop.ok("lane", "--prune")
    shop.ok("reopen", "price", "--to", "build", "--reason", "more")
    shop.commit(hooks=False)
    again = shop.worktree("again")
    again.git("branch", "-m", "task/price")
    again.append("src/price/code.py", "MORE = 1\n")
    again.freeze_run_gate("price")
    again.commit()

    assert "landed on main" in shop.ok("land", "price").stdout
