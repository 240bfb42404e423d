"""The active item, its scope and its rails."""

import pytest

TASK = ".add/tasks/price.md"
RAIL = "src/price/tests/test_price.py"
BASE = ("--base", "main")


@pytest.fixture
def lane(installed):
    installed.task("price", rails="[ src/price/tests ]")
    installed.task("tax", depends_on="[ /tasks/price.md ]")
    installed.write(RAIL, "def test_rounds(): pass\n")
    installed.ok("freeze", "price")
    installed.commit()
    installed.switch("task/price", "main")
    return installed


def test_work_within_the_scope_and_the_bundle_is_quiet(lane):
    lane.write("src/price/é new.py", "")
    lane.ok("learn", "ddd", "cents", "--evidence", "/tasks/price.md")
    assert lane.commit().output == ""
    assert lane.codes(*BASE) == []


def test_out_of_scope_stops_a_commit_a_push_and_verify_until_it_is_undone(lane):
    lane.with_origin()
    lane.append("src/tax/code.py", "X = 1\n")
    assert "error[out_of_scope]" in lane.commit(check=False).stderr
    lane.commit(hooks=False)
    lane.switch("main")
    assert "error[out_of_scope]" in lane.git("push", "origin", "task/price", check=False).stderr
    lane.switch("task/price")

    lane.cure(lane.finding("out_of_scope")["fix"].partition("; or ")[2])
    assert lane.commit().output == ""
    assert lane.errors() == []


def test_a_scope_is_widened_only_by_a_freeze(lane):
    lane.edit(TASK, "scope: [ src/price ]", "scope: [ src ]")
    lane.append("src/tax/code.py", "X = 1\n")
    lane.cure(lane.finding("out_of_scope", *BASE)["fix"].partition("; or ")[0])
    assert lane.errors(*BASE) == []


@pytest.mark.parametrize(
    "change", [["mv", RAIL, "src/price/moved.py"], ["rm", "-q", RAIL], ["update-index", "--chmod=+x", RAIL]]
)
def test_rail_touched(lane, change):
    lane.git(*change)
    assert "error[rail_touched]" in lane.git("commit", "-qm", "x", check=False).stderr
    lane.cure(lane.finding("rail_touched", "--staged", *BASE)["fix"])
    assert lane.errors("--staged", *BASE) == []


@pytest.mark.parametrize("trick", ["refreeze", "waiver", "deleted task"])
def test_a_change_cannot_lift_its_own_rail(lane, trick):
    lane.append(RAIL, "# weakened\n")
    if trick == "refreeze":
        lane.drop_lines(TASK, "rails: [")
        lane.ok("freeze", "price")
    elif trick == "waiver":
        lane.write(".add-git.yaml", f"waivers: [ {{ code: rail_touched, path: {RAIL}, reason: fine }} ]\n")
    else:
        lane.remove(TASK)
    assert "rail_touched" in lane.errors(*BASE)


@pytest.mark.parametrize("remote", [True, False])
def test_what_a_merge_brings_from_the_trunk_is_not_the_lanes(lane, remote):
    lane.append("src/price/code.py", "X = 1\n")
    lane.commit()
    lane.switch("main")
    if remote:
        lane.with_origin()
    lane.append(RAIL, "# the trunk's\n")
    lane.append("src/tax/code.py", "X = 1\n")
    lane.commit()
    lane.switch("task/price")
    lane.git("merge", "main")
    assert lane.errors() == []


def test_a_stacked_lane_may_hold_its_predecessors_commits_but_not_add_to_them(lane):
    lane.append("src/price/code.py", "X = 1\n")
    lane.commit()
    lane.switch("task/tax", "task/price")
    lane.append("src/tax/code.py", "X = 1\n")
    lane.commit()
    assert lane.errors(*BASE) == []
    lane.append("src/price/code.py", "Y = 1\n")
    assert lane.errors(*BASE) == ["out_of_scope"]


@pytest.mark.parametrize("source", ["--task", "ADD_TASK", "GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"])
def test_each_source_names_the_active_task(lane, monkeypatch, source):
    lane.git("switch", "-q", "--detach")
    lane.append("src/tax/code.py", "X = 1\n")
    assert lane.errors(*BASE) == []
    monkeypatch.setenv(source, "price" if source == "ADD_TASK" else "task/price")
    if source.startswith("GITHUB"):
        monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert lane.errors(*BASE, *["--task", "price"] * (source == "--task")) == ["out_of_scope"]


def test_active_conflict(lane, monkeypatch):
    monkeypatch.setenv("ADD_TASK", "tax")
    assert lane.finding("active_conflict")["message"] == "ADD_TASK names tax, but the branch task/price names price"
    assert lane.commit(check=False).code == 1
    monkeypatch.setenv("ADD_TASK", "price")
    assert lane.errors() == []


def test_a_mistyped_task_is_never_a_pass_and_a_branch_that_names_none_is_free(lane):
    assert "did you mean `price`" in lane.add_git("verify", "--task", "prise").stderr
    lane.switch("task/tidy-up", "main")
    lane.append("src/tax/code.py", "X = 1\n")
    assert lane.commit().output == ""
    assert "names no task" in lane.ok("verify").stdout


def test_a_task_that_was_asked_for_and_not_checked_exits_2(lane):
    assert lane.add_git("verify", "--history", "--task", "price").code == 2


def test_add_task_stops_no_commit_where_there_is_no_bundle(empty, monkeypatch):
    empty.ok("install")
    monkeypatch.setenv("ADD_TASK", "price")
    assert empty.commit().output == ""
