import pytest
from support.policy import BASE, LINES, REQUIRED, finish, join, plan, trunk_edits

CODE = "src/price/code.py"
WAYS = ["merge", "rebase", "squash"]


@pytest.fixture
def gated(repo):
    """`price` is gated on a branch. `tax`, which is open, has its code in scope too."""
    repo.task("price")
    repo.write(CODE, LINES)
    plan(repo, price={"source": False}, tax={"scope": "[ src/ ]"})
    repo.edit(CODE, "line 1\n", "built\n")
    finish(repo, "price")
    return repo


@pytest.mark.parametrize("how", WAYS)
def test_what_the_trunk_changed_gets_one_verdict(gated, how):
    trunk_edits(gated, CODE)
    join(gated, how)

    assert gated.errors(*BASE) == ["changed_after_gate"]
    assert gated.finding("changed_after_gate", *BASE)["fix"].startswith("git merge main, then add-git finish price")


@pytest.mark.rotated
@pytest.mark.parametrize("how", WAYS)
def test_its_cure_works_the_first_time(gated, how):
    trunk_edits(gated, CODE)
    join(gated, how)
    fix = gated.finding("changed_after_gate", *BASE)["fix"]

    gated.switch("work")
    gated.cure(fix)
    gated.commit("Renew")
    join(gated, how)

    assert gated.errors(*BASE) == []


@pytest.mark.parametrize("how", WAYS)
def test_the_trunk_may_move_outside_the_scope(gated, how):
    trunk_edits(gated, "src/tax/code.py")
    join(gated, how)

    assert gated.codes(*BASE) == []


def test_the_trunk_does_not_excuse_the_branchs_own_unseen_code(gated):
    gated.write("src/price/more.py", "UNTESTED = 1\n")
    gated.commit()
    trunk_edits(gated, CODE)
    join(gated, "squash")

    assert gated.errors(*BASE) == ["gate_stale"]


def test_a_squash_that_has_reached_the_trunk_is_no_stale_gate(gated):
    trunk_edits(gated, CODE)
    gated.switch("main")
    gated.git("merge", "-q", "--squash", "work")
    gated.commit()

    assert gated.codes("--history") == ["changed_after_gate"]


def test_a_hook_lets_the_trunk_be_merged(installed):
    installed.task("price")
    installed.write(CODE, LINES)
    plan(installed, REQUIRED + "severity: { changed_after_gate: error }\n", price={"source": False})
    finish(installed, "price")
    trunk_edits(installed, CODE)

    assert installed.git("merge", "main", check=False).code == 0


@pytest.mark.rotated
@pytest.mark.parametrize("how", WAYS)
def test_a_later_change_that_another_task_tested_is_its_business(gated, how):
    gated.append(CODE, "taxed\n")
    finish(gated, "tax")
    join(gated, how)

    assert gated.codes(*BASE) == []


def test_so_is_one_that_the_active_task_is_making(gated):
    gated.switch("task/tax", "work")
    gated.append(CODE, "taxed\n")

    assert gated.lacks("changed_after_gate", *BASE)


def test_an_earlier_task_does_not_excuse_a_run_of_code_that_was_never_committed(repo):
    plan(repo, price={}, tax={"scope": "[ src/ ]"})
    repo.append(CODE, "taxed\n")
    finish(repo, "tax")
    repo.append(CODE, "a hack\n")
    repo.ok("run", "price", "--", *repo.test_command())
    repo.ok("gate", "price", "PASS")
    repo.git("restore", CODE)
    repo.commit()

    assert repo.errors(*BASE) == ["gate_stale"]


def test_the_change_ahead_in_a_queue_counts_as_the_trunks(gated):
    gated.switch("ahead", "main")
    gated.append(CODE, "taxed\n")
    finish(gated, "tax")
    join(gated, "squash", "ahead")
    gated.git("merge", "-q", "--squash", "-Xours", "work")
    gated.commit("Squashed too")

    assert "gate_stale" not in gated.errors(*BASE)
    assert "changed_after_gate" in gated.errors(*BASE)
