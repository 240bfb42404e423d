"""`freeze`."""

import pytest

TASK = ".add/tasks/price.md"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("rounds down", "<what must hold>", "<what must hold> is still a placeholder"),
        ("covers: R:NEGATIVE", "covers: M1", "R:NEGATIVE is in no check"),
        ("covers: M1", "covers: M1, goal", "`goal`, which is no referent"),
        ("- test_negative", "- test_more covers: M1 · x\n- test_negative", "this check cannot be read"),
        ("scope:", "sensitivity: data\nscope:", "its floor is plan"),
    ],
)
def test_freeze_refuses(repo, old, new, said):
    repo.task("price")
    repo.edit(TASK, old, new)
    assert said in repo.refused("freeze", "price")


def test_a_scaffold_cannot_be_frozen(repo):
    repo.ok("new", "task", "fee")
    assert ".add/tasks/fee.md:" in repo.refused("freeze", "fee")


def test_a_refreeze_that_moves_gives_reopens_the_task_and_names_its_dependents(frozen):
    frozen.freeze_run_gate("price")
    frozen.task("tax", needs="[ /tasks/price.md ]")
    frozen.freeze_run_gate("tax")
    frozen.commit()
    frozen.edit(TASK, "returns cents", "returns euros")

    said = frozen.ok("freeze", "price").stdout

    assert "reopened" in said
    assert "stale: tax needs tasks/price.md#gives" in said
    assert frozen.add_git("stale", "--format", "json").json["dependents"][0]["old"] == "S1 price(x) returns cents"
