"""The numbers that `run` and `learn` give to receipts and lessons."""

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
