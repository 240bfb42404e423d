"""What a receipt holds, and that it can always be read."""

import pytest
from support.samples import junit

from add_git.tasks import receipt_text

TASK = ".add/tasks/price.md"
RECEIPT = ".add/tasks/price.d/runs/1.md"
SMALL_LIMIT = 5_000


@pytest.fixture
def small_limit(monkeypatch):
    """The real limit takes tens of thousands of files to reach."""
    monkeypatch.setattr(receipt_text, "MAX_LENGTH", SMALL_LIMIT)
    monkeypatch.setattr(receipt_text, "_ROOM_FOR_RESULTS", 1_000)


def test_a_scope_that_no_receipt_can_hold_is_refused_before_the_tests_start(frozen, small_limit):
    for number in range(60):
        frozen.write(f"src/price/{number}.py", "")

    refusal = frozen.refused("run", "price", "--", "touch", "started")

    assert "61 files" in refusal
    assert not (frozen.path / "started").exists()


def test_results_that_do_not_fit_are_cut_to_those_that_decide_each_check(frozen, small_limit):
    cases = {f"test_rounds[{number}]": "pass" for number in range(300)}
    skipped = {f"test_other[{number}]": "skip" for number in range(300)}
    frozen.write("written", junit({**cases, **skipped, "test_rounds[last]": "skip", "test_negative": "pass"}))

    frozen.ok("run", "price", "--junit", "r.xml", "--", "cp", "written", "r.xml")

    assert len(frozen.read(RECEIPT)) <= SMALL_LIMIT
    shown = frozen.ok("status", "price").stdout
    assert "test_rounds: did not pass" in shown
    assert "test_negative: passed" in shown


def test_status_repeats_a_run_in_the_folder_that_it_ran_in(frozen):
    frozen.write("my tests/ready", "")
    frozen.write(".git/info/exclude", "ready\n")
    frozen.add_git("run", "price", "--", "sh", "-c", "cat ready; exit 1", cwd="my tests")
    frozen.write("my tests/ready", "found here\n")

    next_step = frozen.ok("status", "--format", "json").json["tasks"][0]["next"]

    assert "found here" in frozen.sh("sh", "-c", next_step, check=False).stdout


def test_a_misspelt_check_is_shown_the_nearest_name_and_a_cure_that_works(repo):
    repo.task("price")
    repo.edit(TASK, "test_rounds", "test_round")
    repo.ok("freeze", "price")
    repo.record_run("price")

    refusal = repo.refused("gate", "price", "PASS")

    assert "nearest: tests.t::test_rounds" in refusal
    assert "correct its name under CHECKS" in refusal
    repo.edit(TASK, "test_round", "test_rounds")
    repo.cure(refusal.partition("  fix: ")[2].strip())
    assert "status: done" in repo.show(TASK)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_overlooks_is_recorded_and_must_reach_the_commit(frozen, flag):
    frozen.commit()
    frozen.git("update-index", flag, "src/price/code.py")
    frozen.write("src/price/code.py", "PRICE = 2\n")

    frozen.record_run("price")

    assert frozen.git("hash-object", "src/price/code.py").stdout.strip() in frozen.read(RECEIPT)
    frozen.cure(frozen.refused("gate", "price", "PASS").partition("  fix: ")[2].strip())
    frozen.ok("gate", "price", "PASS")
    frozen.commit()
    assert frozen.show("src/price/code.py") == "PRICE = 2\n"


@pytest.mark.parametrize("is_older", [True, False])
@pytest.mark.parametrize(
    ("check", "reported"),
    [("- read by hand · covers: M1 · it holds\n", {}), ("", {"tax > test_rounds": "skip"})],
)
def test_reading_titles_asks_nothing_new_of_an_older_receipt(repo, check, reported, is_older):
    repo.task("price")
    repo.edit(TASK, "## CHECKS\n", f"## CHECKS\n{check}")
    repo.ok("freeze", "price")
    repo.record_run("price", **reported)
    if is_older:
        repo.drop_lines(RECEIPT, "cwd:")

    assert (repo.add_git("gate", "price", "PASS").code == 0) == is_older
