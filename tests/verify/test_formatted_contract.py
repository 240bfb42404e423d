"""Prettier leaves a bundle alone. Where a formatter does break a seal, the finding says so."""

import shutil

import pytest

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


def test_the_hint_names_init_for_a_bundle_that_prettier_may_format(repo):
    repo.task("price")
    repo.edit(TASK, "rounds down", "rounds *down*")
    repo.ok("freeze", "price")
    repo.commit()
    repo.edit(TASK, "*down*", "_down_")

    assert "for Prettier, run add-git init" in repo.add_git("verify").output
    assert ".add/.prettierrc" in repo.ok("init", "--format", "json").json["written"]


@pytest.mark.skipif(not shutil.which("prettier"), reason="Prettier is not installed")
def test_prettier_formats_the_project_and_leaves_the_bundle_alone(repo):
    repo.ok("init")
    repo.task("price")
    repo.edit(TASK, "rounds down", "rounds *down* in __init__")
    repo.ok("freeze", "price")
    repo.write(".prettierrc", "proseWrap: always\n")
    repo.write("notes.md", "*down*\n")
    repo.commit()

    repo.sh("prettier", "--write", ".")

    assert repo.read("notes.md") == "_down_\n"
    assert repo.git("status", "--porcelain", "--", ".add").stdout == ""
    assert repo.sh("prettier", "--check", ".").code == 0
