"""`drop`."""

import pytest
from support.policy import BASE, PERSON, REQUIRED, finish, plan


def test_a_provider_that_a_done_task_needs_is_not_dropped(frozen):
    frozen.task("tax", needs="[ /tasks/price.md ]")
    frozen.freeze_run_gate("tax")
    frozen.land()
    assert "dependent_unverified" in frozen.refused("drop", "price", "--reason", "unwanted")


def land_at_human_floor(repo, settings):
    plan(repo, settings, price={"sensitivity": "security"})
    finish(repo, "price", *PERSON)
    repo.git("branch", "-f", "main")


def test_a_done_task_is_dropped_with_the_authority_of_its_floor(repo):
    land_at_human_floor(repo, REQUIRED)
    assert "a person must run" in repo.refused("drop", "price", "--reason", "removed")

    repo.ok("drop", "price", "--reason", "removed", *PERSON)

    assert repo.codes(*BASE) == ["compiled_stale", "contract_changed"]


@pytest.mark.parametrize(("settings", "severity"), [("", "info"), (REQUIRED, "error")])
def test_a_typed_drop_is_held_to_the_floor(repo, settings, severity):
    land_at_human_floor(repo, settings)
    repo.edit(".add/tasks/price.md", "status: done", "status: dropped")
    found = repo.finding("drop_below_floor", *BASE, "-v")
    assert found["severity"] == severity

    repo.cure(found["fix"])

    assert repo.lacks("drop_below_floor", *BASE, "-v")


def test_reopening_first_is_no_way_round_the_floor(repo):
    land_at_human_floor(repo, REQUIRED)
    repo.ok("reopen", "price", "--to", "build", "--reason", "unwanted")
    repo.ok("drop", "price", "--reason", "unwanted")

    assert repo.errors(*BASE) == ["drop_below_floor"]
