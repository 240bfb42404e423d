"""lane and land."""

import subprocess

import pytest
from support import sealed_task
from support.lanes import SLUGS, assert_landed, build, stopped, trunk_changes
from support.repo import Repo


@pytest.mark.rotated
def test_four_lanes_are_opened_built_gated_and_landed(shop):
    lanes = [build(shop, slug) for slug in SLUGS]
    rows = shop.ok("lane", "--list", "--format", "json").json["lanes"]
    assert {(row["ahead"], row["freshness"], row["next"]) for row in rows} == {
        (1, "fresh", f"add-git land {slug} -- <test command>") for slug in SLUGS
    }

    for slug, lane in zip(SLUGS, lanes, strict=True):
        assert shop.path not in lane.path.parents
        said = lane.ok("land", slug, "--", *shop.test_command()).stdout
        assert "land: landed on main\n" in said
        assert said.endswith(f"  next: cd {shop.path}\n")

    assert_landed(shop, *SLUGS)
    assert "open_deltas: 4" in shop.read(".add/specs/domain.md")


def test_hooks_work_in_a_new_lane_at_once_and_it_warns_of_drift_and_predecessors(repo):
    repo.task("tax")
    repo.task("price", depends_on="[ /tasks/tax.md ]")
    repo.ok("freeze", "price")
    assert "add-git start price" in repo.refused("lane", "price")
    repo.commit()
    trunk_changes(repo, "src/price/new.py")
    assert "inside a checkout" in repo.refused("lane", "price", "--path", "inner")

    said = repo.ok("lane", "price", "--path", "../lane").stdout

    assert "waits for tax" in said
    assert "    src/price/new.py" in said
    lane = Repo(repo.path.with_name("lane"))
    lane.write("elsewhere.py", "")
    assert "out_of_scope" in lane.commit(check=False).stderr


def test_a_lane_whose_scope_the_trunk_changed_lands_only_with_the_command(shop):
    build(shop, "price")
    trunk_changes(shop, "src/price/other.py")
    said = stopped(shop, "price")
    assert "added    src/price/other.py" in said
    shop.cure(said.partition("fix: ")[2])
    assert_landed(shop, "price")
    assert shop.add_git("fresh", "price").code == 0


def test_the_command_runs_on_the_merged_tree_and_its_failure_is_a_stop(shop):
    lane = build(shop, "price")
    trunk_changes(shop, "src/price/other.py")
    tip = lane.rev()
    command = ["sh", "-c", "! grep -q BUILT src/price/code.py || test ! -f src/price/other.py"]

    assert "merged with main, the command exited with 1" in stopped(shop, "price", "--", *command)
    assert lane.rev() == tip
    assert lane.dirty == ""


def test_an_authority_above_process_still_needs_its_person(shop):
    build(shop, "tip")
    trunk_changes(shop, "src/tip/other.py")
    said = stopped(shop, "tip", "--", *shop.test_command())
    assert "its floor is plan" in said

    shop.cure(said.partition("fix: ")[2].strip())
    assert_landed(shop, "tip")


def test_a_hard_stop_is_never_gated_over(shop):
    lane = build(shop, "price")
    lane.ok("gate", "price", "HARD-STOP", "--reason", "wrong")
    lane.commit()
    assert "has a HARD-STOP" in stopped(shop, "price", "--", *shop.test_command())


@pytest.mark.rotated
@pytest.mark.parametrize("where", ["lane", "untracked in the lane", "trunk"])
def test_uncommitted_work_is_a_stop_and_is_kept(shop, where):
    lane = build(shop, "price")
    file = (shop if where == "trunk" else lane).write(
        "new.txt" if "untracked" in where else "src/tax/code.py", "mine\n"
    )
    assert "uncommitted work" in stopped(shop, "price")
    assert file.read_text() == "mine\n"


def test_a_conflict_is_a_stop_that_leaves_the_lane_as_it_was(shop):
    lane = build(shop, "price")
    tip = lane.rev()
    trunk_changes(shop, "src/price/code.py")
    assert "conflicts with main\n    src/price/code.py" in stopped(shop, "price")
    assert lane.rev() == tip
    assert lane.dirty == ""


def test_a_merged_tree_that_does_not_verify_does_not_land(shop):
    lane = build(shop, "price")
    lane.write("elsewhere.py", "")
    lane.commit(hooks=False)
    assert "error[out_of_scope]" in stopped(shop, "price")


def test_a_trunk_that_moves_meanwhile_is_a_stop_to_wait(shop):
    build(shop, "price")
    command = shop.test_command()
    command[2] = f"git -C '{shop.path}' commit -q --allow-empty -m meanwhile; {command[2]}"
    said = shop.add_git("land", "price", "--", *command).stderr
    assert "wait: main has moved" in said
    assert shop.git("log", "-1", "--format=%s").stdout == "meanwhile\n"
    shop.ok("land", "price")
    assert_landed(shop, "price")


def test_an_empty_lane_is_not_removed(shop):
    shop.ok("lane", "price")
    assert "has no commit" in stopped(shop, "price")


def test_it_pushes_only_when_asked_and_the_trunk_need_not_be_checked_out(shop):
    origin = shop.with_origin()
    for slug in ("price", "tax"):
        build(shop, slug)
    shop.switch("other", "main")
    shop.ok("land", "price")
    assert origin.rev("main") == shop.rev("other")
    shop.ok("land", "tax", "--push", "--", *shop.test_command())
    assert origin.rev("main") == shop.rev("main") != shop.rev("other")


@pytest.mark.rotated
def test_two_landings_at_once(shop):
    for slug in ("price", "tax"):
        build(shop, slug)
    commands = (
        ["add-git", "land", slug, "--", *Repo(shop.path / ".." / slug).test_command()] for slug in ("price", "tax")
    )
    started = [subprocess.Popen(command, cwd=shop.path, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait(120) for process in started] == [0, 0]
    assert_landed(shop, "price", "tax")


@pytest.mark.parametrize("where", ["lane", "trunk"])
def test_a_branch_in_the_middle_of_a_rebase_is_a_stop_to_wait(shop, where):
    lane = build(shop, "price")
    trunk_changes(shop, "other.py")
    (lane if where == "lane" else shop).git("rebase", "--exec", "false", "HEAD~", check=False)
    assert "wait: " in stopped(shop, "price")


def test_a_lane_that_git_would_not_remove_stays(shop):
    lane = build(shop, "price")
    shop.git("worktree", "lock", lane.path)
    assert "the lane stays" in shop.ok("land", "price").stdout
    shop.git("worktree", "unlock", lane.path)
    lane.write("src/price/__pycache__/code.pyc", "")
    shop.ok("land", "price")
    assert_landed(shop, "price")


def test_a_stacked_lane_does_not_land_its_predecessors_unfinished_work(shop):
    shop.task("tax", depends_on="[ /tasks/price.md ]")
    shop.commit()
    first = build(shop, "price")
    second = build(shop, "tax")
    first.ok("gate", "price", "HARD-STOP", "--reason", "wrong")
    first.commit()
    second.git("merge", "task/price")
    assert "holds commits of price" in stopped(shop, "tax")


def test_a_commit_sealed_task_lands_only_with_its_verdict_and_a_run(shop):
    shop.write(".add/tasks/fee.md", sealed_task.TEXT.replace("[ src/fee ]", "[ src/fee, tests ]"))
    shop.commit()
    lane = Repo(shop.ok("lane", "fee").stdout.partition("next: cd ")[2].strip())
    lane.write(sealed_task.CHECK, "")
    lane.commit("freeze(fee)")
    sealed_task.build(lane)
    assert "no closing verdict" in stopped(shop, "fee", "--", "true")
    sealed_task.verify(lane)
    assert "no receipts" in stopped(shop, "fee")
    assert "reported no test" in shop.refused("land", "fee", "--", "true")
    assert "check_refuted" in shop.add_git("land", "fee", "--", *shop.test_command()).output
    command = shop.test_command_needing(sealed_task.CODE, "FEE = 5", test_flat="pass")
    reporting_the_check = [word.replace("tests.t", "tests.test_fee") for word in command]
    shop.ok("land", "fee", "--", *reporting_the_check)


def test_receipts_that_git_ignores_come_along(shop):
    shop.write(".gitignore", "runs/\n")
    shop.commit()
    build(shop, "price")
    trunk_changes(shop, "src/price/other.py")
    shop.ok("land", "price", "--", *shop.test_command())
    assert sorted(path.name for path in shop.path.glob(".add/tasks/price.d/runs/*")) == ["1.md", "2.md"]
