"""`new` writes no node that `verify` would reject."""


def test_a_task_that_would_close_a_cycle_is_refused(repo):
    repo.task("price", depends_on="[ /tasks/tax.md ]")

    assert "dependency_cycle" in repo.refused("new", "task", "tax", "--depends-on", "price")


def test_a_scaffold_does_not_take_the_place_of_a_stamped_task(frozen):
    frozen.land()
    frozen.remove(".add/tasks/price.md")

    assert "stamp_removed" in frozen.refused("new", "task", "price")


def test_a_task_that_a_sparse_checkout_hides_is_there_already(repo):
    repo.task("price")
    repo.commit()
    repo.git("sparse-checkout", "set", "--no-cone", "/*", "!/.add/tasks/price.md")

    assert "is there already" in repo.refused("new", "task", "price")


def test_an_error_in_another_node_does_not_stop_it(repo):
    repo.write(".add/tasks/broken.md", "no frontmatter\n")

    repo.ok("new", "task", "price")


def test_it_works_before_the_first_commit(empty):
    empty.ok("init")

    empty.ok("new", "task", "price")
