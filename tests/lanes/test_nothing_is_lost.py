"""What lane and land must leave alone, and how a landing resumes."""

import os
import shutil

import pytest
from support.killing import is_killed_before
from support.lanes import assert_landed, build, stopped, trunk_changes
from support.repo import Repo


def stage_then_edit(worktree):
    worktree.write("notes.txt", "staged\n")
    worktree.git("add", "notes.txt")
    worktree.write("notes.txt", "edited later\n")


def test_a_worktree_that_is_away_survives_a_lane_and_its_landing(shop):
    other = Repo(shop.path.with_name("other"))
    shop.git("worktree", "add", "-q", "--detach", other.path)
    stage_then_edit(other)
    away = other.path.rename(other.path.with_name("away"))

    lane = build(shop, "price")
    shop.git("worktree", "remove", lane.path)
    shop.ok("land", "price")

    away.rename(other.path)
    assert other.git("show", ":notes.txt").stdout == "staged\n"


def test_a_lane_that_was_moved_keeps_its_staged_work(shop):
    lane = build(shop, "price")
    stage_then_edit(lane)
    moved = Repo(lane.path.rename(shop.path.with_name("moved")))

    assert "git worktree repair" in shop.refused("lane", "price")
    assert "the lane stays" in shop.ok("land", "price", "--", *shop.test_command()).stdout

    assert moved.git("show", ":notes.txt").stdout == "staged\n"


def test_a_lane_whose_folder_was_deleted_opens_again(shop):
    lane = build(shop, "price")
    shutil.rmtree(lane.path)

    shop.ok("lane", "price")

    assert "BUILT" in lane.read("src/price/code.py")


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_lane_with_an_edit_that_git_overlooks_stays(shop, flag):
    lane = build(shop, "price")
    lane.git("update-index", flag, "src/tax/code.py")
    lane.write("src/tax/code.py", "MINE = 1\n")

    assert "the lane stays" in shop.ok("land", "price").stdout
    assert lane.read("src/tax/code.py") == "MINE = 1\n"


def test_an_ignored_file_that_the_trunks_checkout_only_links_to_is_kept(shop):
    shop.write(".git/info/exclude", ".env\n")
    lane = build(shop, "price")
    lane.write(".env", "mine\n")
    (shop.path / ".env").symlink_to(lane.path / ".env")

    said = shop.ok("land", "price").stdout

    assert Repo(said.partition("are kept in ")[2].splitlines()[0]).read(".env") == "mine\n"


def test_ignored_files_are_kept_and_caches_are_not(shop):
    trunk_changes(shop, "README")
    shop.write(".git/info/exclude", ".env\nscratch/\nnode_modules/\nsame.txt\n")
    shop.write("same.txt", "in both\n")
    lane = build(shop, "price")
    for path in (".env", "scratch/idea.md", "node_modules/left-pad/index.js"):
        lane.write(path, "mine\n")
    for path in (".gitignore", "CACHEDIR.TAG", "v/cache/nodeids"):
        lane.write(f".pytest_cache/{path}", "*\n")
    lane.write("same.txt", "in both\n")

    said = shop.ok("land", "price").stdout

    kept = Repo(said.partition("are kept in ")[2].splitlines()[0])
    assert sorted(os.listdir(kept.path)) == [".env", "scratch"]
    assert kept.read("scratch/idea.md") == "mine\n"
    assert_landed(shop, "price")


@pytest.mark.rotated
@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("branch.main.mergeOptions", "--squash"),
        ("branch.main.mergeOptions", "--no-ff --no-commit -s ours"),
        ("branch.task/price.mergeOptions", "--squash"),
        ("pull.twohead", "ours"),
        ("merge.verifySignatures", "true"),
        ("merge.ff", "false"),
    ],
)
def test_the_users_merge_settings_change_no_landing(shop, key, value):
    build(shop, "price")
    trunk_changes(shop, "src/price/other.py")
    shop.git("config", key, value)

    shop.ok("land", "price", "--", *shop.test_command())

    assert_landed(shop, "price")
    assert shop.read("src/price/other.py") == "TRUNK = 1\n"


def test_hooks_from_the_configuration_do_not_run_in_a_landing(shop, current_git):
    build(shop, "price")
    trunk_changes(shop, "other.py")
    ran = shop.path.with_name("ran")
    for event in ("post-checkout", "post-merge"):
        shop.git("config", "--add", "hook.a=b.event", event)
    shop.git("config", "hook.a=b.command", f"touch '{ran}'; :")

    shop.ok("land", "price", "--", *shop.test_command())

    assert not ran.exists()
    shop.switch("other", "main")
    assert ran.exists()


def test_a_checkout_that_was_cut_short_is_resumed_and_a_later_edit_is_kept(shop):
    lane = build(shop, "price")
    for name in "abc":
        lane.write(f"src/price/{name}.txt", f"{name}\n")
    lane.commit()
    shop.write(".git/info/attributes", "src/price/c.txt filter=stop\n")
    shop.git("config", "filter.stop.smudge", f"[ \"$PWD\" != '{shop.path}' ] || kill -INT 0; cat")
    land = ["land", "price", "--", *shop.test_command()]
    shop.sh("env", "--default-signal=INT", "add-git", *land, check=False, start_new_session=True)
    shop.git("config", "--unset", "filter.stop.smudge")
    assert "src/price/a.txt" in shop.dirty

    shop.write("src/price/b.txt", "mine\n")
    assert "src/price/b.txt" in stopped(shop, "price")
    assert shop.read("src/price/b.txt") == "mine\n"

    shop.remove("src/price/b.txt")
    shop.ok(*land)
    assert_landed(shop, "price")


@pytest.mark.rotated
@pytest.mark.parametrize("first", [1, 2])
def test_a_landing_that_is_killed_before_any_write_resumes(shop, first):
    build(shop, "price")
    trunk_changes(shop, "src/price/other.py")
    folders = [shop.path, shop.path.with_name(f"{shop.path.name}.lanes")]
    for folder in folders:
        shutil.copytree(folder, f"{folder}.saved", symlinks=True)
    land = ["land", "price", "--", *shop.test_command()]

    git_writes = ["add", "merge", "commit-tree", "reset", "remove", "update-ref"]

    # The two cases share the write points, so that they can run side by side.
    write = first
    while is_killed_before(shop, write, land, git_writes):
        shop.ok(*land)
        assert_landed(shop, "price")
        assert (shop.path / "src/price/other.py").exists()
        shutil.rmtree(f"{shop.path}.queue")
        for folder in folders:
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}.saved", folder, symlinks=True)
        write += 2

    assert write > 20
    assert_landed(shop, "price")
