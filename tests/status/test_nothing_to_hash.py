"""`hash` and `fresh` where there is no digest to make or to compare."""


def test_a_run_that_hashed_nothing_is_not_fresh(repo):
    repo.done_task("price")
    repo.drop_lines(".add/tasks/price.d/runs/1.md", "path:")
    repo.drop_lines(".add/tasks/price.d/runs/1.md", "scope_digest")
    result = repo.add_git("fresh", "price")
    assert result.code == 1
    assert "no digest" in result.stdout


def test_a_task_with_no_receipt_fails_only_when_it_is_asked_for(repo):
    repo.task("price")
    assert repo.add_git("fresh").code == 0
    assert repo.add_git("fresh", ".add/tasks/price.md").code == 1


def test_a_mistyped_task_suggests_the_nearest(repo):
    repo.task("price")
    result = repo.add_git("hash", "prise")
    assert result.code == 2
    assert "did you mean `price`?" in result.stderr
