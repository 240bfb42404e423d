import pytest
from support import sealed_task
from support.policy import BASE, PERSON, REQUIRED, finish, plan

TASK = ".add/tasks/price.md"
RULE = "- M9 a *rounded* price is whole cents\n"
CHECK = "- test_cents · covers: M9 · no fractions\n"


def diff_of(repo):
    lines = repo.add_git("verify", *BASE, "-v").output.splitlines()
    return [line.strip() for line in lines if line.startswith(("    - ", "    + "))]


@pytest.fixture
def planned(repo):
    repo.write(".add-git.yaml", REQUIRED)
    repo.task("price", rails="[ spec/price ]")
    repo.edit(TASK, "## RULES\n", f"## RULES\n{RULE}")
    repo.edit(TASK, "## CHECKS\n", f"## CHECKS\n{CHECK}")
    repo.ok("freeze", "price", *PERSON)
    repo.land()
    return repo


def test_what_is_gone_or_reworded_is_shown_with_who_froze_it(planned):
    planned.edit(TASK, "is whole cents", "is near enough")
    planned.edit(TASK, "- test_cents ·", "- test_any ·")
    planned.edit(TASK, "returns cents", "returns a float")
    planned.drop_lines(TASK, "rails: [")
    planned.ok("freeze", "price", "--by", "bot")

    found = planned.finding("contract_changed", *BASE)

    assert found["severity"] == "warn"
    assert "ann (human) froze that; bot (process) froze this" in found["message"]
    assert diff_of(planned) == [
        "- rule: M9 a *rounded* price is whole cents",
        "+ rule: M9 a *rounded* price is near enough",
        "- check: test_cents · covers: M9 · no fractions",
        "- gives: S1 price(x) returns cents",
        "+ gives: S1 price(x) returns a float",
        "- rail: spec/price",
    ]


def test_additions_and_layout_are_no_change(planned):
    planned.edit(TASK, RULE, "- M10 it is never free\n\n- M9  a _rounded_ price\n  is whole cents \n")
    planned.edit(TASK, "covers: M9", "covers: M10, M9")
    planned.edit(TASK, "rails: [ spec/price ]", "rails: [ spec/, docs/ ]")
    planned.write(TASK, planned.read(TASK).replace("\n", "\r\n"))
    planned.ok("freeze", "price")

    assert planned.lacks("contract_changed", *BASE, "-v")


def test_putting_the_text_back_cures_it(planned):
    planned.edit(TASK, "whole cents", "near enough")
    planned.ok("freeze", "price")

    planned.edit(TASK, "near enough", "whole cents")
    planned.ok("freeze", "price")

    assert planned.lacks("contract_changed", *BASE, "-v")


def test_a_draft_may_change(repo):
    repo.task("price")
    repo.land()
    repo.edit(TASK, "returns cents", "returns a float")

    assert repo.lacks("contract_changed", *BASE, "-v")


def test_a_reopened_task_is_only_an_info_by_default(repo):
    plan(repo, "", price={})
    finish(repo, "price")
    repo.git("branch", "-f", "main")
    repo.ok("reopen", "price", "--to", "build", "--reason", "wrong")

    found = repo.finding("contract_changed", *BASE, "-v")

    assert found["severity"] == "info"
    assert found["message"] == "price is done in the base, and is now `build`"


def test_a_commit_sealed_task_is_compared_too(repo):
    sealed_task.seal(repo)
    repo.land()
    repo.edit(sealed_task.TASK, "is flat", "may grow")
    repo.git("commit", "-qam", "refreeze(fee): looser", "--author", "Bo <bo@example.invalid>")

    found = repo.finding("contract_changed", *BASE, "-v")

    assert diff_of(repo) == ["- rule: M1 the fee is flat", "+ rule: M1 the fee may grow"]
    assert f"Bo ({repo.rev()[:10]}) froze this" in found["message"]


def test_renaming_a_commit_sealed_task_is_no_change(repo):
    sealed_task.seal(repo)
    repo.land()
    repo.git("mv", sealed_task.TASK, ".add/tasks/charge.md")

    assert repo.lacks("contract_changed", *BASE, "-v")
