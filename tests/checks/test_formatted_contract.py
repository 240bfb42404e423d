"""A formatter breaks a seal, and the finding says so."""

TASK = ".add/tasks/price.md"


def test_a_change_of_layout_alone_is_named(repo):
    repo.task("price")
    repo.edit(TASK, "rounds down", "rounds *down*")
    repo.ok("freeze", "price")
    repo.commit()
    repo.edit(TASK, "*down*", "_down_")

    assert "only its layout differs" in repo.add_git("verify").output


def test_a_change_of_words_is_not_put_down_to_a_formatter(frozen):
    frozen.commit()
    frozen.edit(TASK, "rounds down", "rounds up")

    assert "formatter" not in frozen.add_git("verify").output
