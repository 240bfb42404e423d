"""The numbers that `run` and `learn` give to receipts and lessons."""

import pytest

TASK = ".add/tasks/price.md"
SPEC = ".add/specs/domain.md"


def test_numbers_are_unused_in_every_worktree_and_branch(frozen):
    frozen.commit()
    for place in (frozen.worktree("committed"), frozen.worktree("uncommitted"), frozen):
        place.record_run("price")
        place.ok("learn", "domain", place.path.name, "--evidence", "/PROJECT.md")
        if place.path.name == "committed":
            place.commit()
            frozen.git("worktree", "remove", place.path)
    assert "runs/3.md" in frozen.read(TASK)
    assert "· D3 ·" in frozen.read(SPEC)
    assert "<what" not in frozen.read(SPEC)


@pytest.mark.parametrize(
    "text",
    [
        "## Decisions that bind\n- D1 prices are in cents\n",
        "## Deltas\n* [DDD · D1 · open] prices are in cents\n",
        "## Deltas\n-\u00a0[DDD\u00a0·\u00a0D1\u00a0·\u00a0open] prices are in cents\n",
        "## Archive\n- [DDD · D1 · folded] prices are in cents\n",
    ],
)
def test_learn_gives_no_id_that_the_spec_already_uses(repo, text):
    repo.write(".add/specs/domain.md", f"---\ntype: Spec\ntitle: Domain\nlens: domain\n---\n{text}")

    assert "#D2" in repo.ok("learn", "ddd", "tax is due", "--evidence", "the till").stdout
