"""`drop`."""


def test_a_provider_that_a_done_task_needs_is_not_dropped(frozen):
    frozen.task("tax", needs="[ /tasks/price.md ]")
    frozen.freeze_run_gate("tax")
    frozen.land()
    assert "dependent_unverified" in frozen.refused("drop", "price", "--reason", "unwanted")
