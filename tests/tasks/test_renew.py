import pytest
from support.policy import BASE, PERSON, finish, plan

CODE = "src/price/code.py"


def renew(repo, *args, exit=0):
    """Renew with a command that counts its runs."""
    program, option, script, report = repo.test_command(exit)
    return repo.add_git("renew", *args, "--", program, option, f"echo run >> ../runs; {script}", report)


def runs(repo):
    counter = repo.path.with_name("runs")
    return len(counter.read_text().split()) if counter.exists() else 0


def receipts(repo, slug):
    return len(list(repo.path.glob(f".add/tasks/{slug}.d/runs/*.md")))


@pytest.fixture
def gated(repo):
    plan(repo, price={}, tax={}, fee={})
    for slug in ("price", "tax", "fee"):
        finish(repo, slug)
    return repo


def test_one_run_renews_each_task_that_a_formatter_touched(gated):
    gated.append(CODE, "\n")
    gated.append("src/tax/code.py", "\n")

    assert renew(gated).code == 0

    assert runs(gated) == 1
    assert [receipts(gated, slug) for slug in ("price", "tax", "fee")] == [2, 2, 1]
    assert gated.errors(*BASE) == []


def test_nothing_runs_where_nothing_is_stale(gated):
    assert renew(gated).code == 0
    assert renew(gated, "price").code == 0
    assert runs(gated) == 0


def test_only_the_named_task_is_renewed(gated):
    gated.append(CODE, "\n")
    gated.append("src/tax/code.py", "\n")

    assert renew(gated, "tax").code == 0

    assert [receipts(gated, slug) for slug in ("price", "tax")] == [1, 2]


def test_a_task_that_the_trunk_has_as_done_is_left_when_its_files_move_on(gated):
    gated.switch("main")
    gated.git("merge", "-q", "work")
    gated.switch("hotfix", "main")
    gated.append(CODE, "\n")

    renew(gated)

    assert receipts(gated, "price") == 1


def test_a_done_task_whose_need_changed_is_renewed(repo):
    plan(repo, price={}, tax={"needs": "[ /tasks/price.md#gives ]"})
    finish(repo, "tax")
    repo.switch("main")
    repo.git("merge", "-q", "work")
    repo.switch("work")
    repo.edit(".add/tasks/price.md", "returns cents", "returns euros")
    repo.ok("freeze", "price")
    assert repo.errors(*BASE) == ["dependent_unverified"]

    assert renew(repo).code == 0

    assert repo.errors(*BASE) == []


def test_a_red_run_is_recorded_and_gates_nothing(gated):
    gated.append(CODE, "broken\n")

    assert renew(gated, exit=3).code == 1

    assert receipts(gated, "price") == 2
    assert gated.errors(*BASE) == ["changed_after_gate"]


def test_a_floor_is_never_assumed_and_holds_up_no_other_task(repo):
    plan(repo, price={"sensitivity": "security"}, tax={})
    finish(repo, "price", *PERSON)
    finish(repo, "tax")
    repo.append(CODE, "\n")
    repo.append("src/tax/code.py", "\n")

    result = renew(repo)

    assert result.code == 1
    assert [found["path"] for found in repo.findings(*BASE) if found["severity"] == "error"] == [".add/tasks/price.md"]
    assert renew(repo, *PERSON).code == 0
    assert repo.errors(*BASE) == []


@pytest.mark.parametrize(("verdict", "code"), [("RISK-ACCEPTED", 0), ("HARD-STOP", 1)])
def test_a_persons_verdict_is_not_replaced(repo, verdict, code):
    plan(repo, price={})
    repo.record_run("price")
    repo.ok("gate", "price", verdict, "--reason", "in doubt", "--by", "ann", "--authority", "human")
    repo.append(CODE, "\n")

    assert renew(repo, "price").code == code

    assert receipts(repo, "price") == 2
    assert repo.read(".add/tasks/price.md").count("act: gate") == 1


@pytest.mark.rotated
@pytest.mark.parametrize("args", [("price",), ("price", "true"), ("--",)])
def test_only_what_follows_the_dashes_is_run(gated, args):
    result = gated.add_git("renew", *args)

    assert result.code == 2
    assert "must follow `--`" in result.stderr
