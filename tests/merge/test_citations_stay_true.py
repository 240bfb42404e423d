"""Each way of joining keeps the citations of lessons and receipts true, or says that it could not."""

import pytest
from support.branches import (
    RUNS,
    SPEC,
    TASK,
    cite_a_new_lesson,
    cited,
    diverge,
    go_on,
    learn,
    lesson_ids,
    rename_task,
    run_as,
)


@pytest.fixture
def rival_lessons(installed):
    diverge(installed, lambda: cite_a_new_lesson(installed), lambda: learn(installed, "trunks"))
    return installed


@pytest.fixture
def frozen(installed):
    installed.task("price")
    installed.freeze("price")
    return installed


def assert_citation_followed(repo):
    assert lesson_ids(repo.show(SPEC)) == {"trunks": "D1", "mine": "D2"}
    assert "domain.md#D2" in repo.show(TASK)
    assert repo.dirty == ""


@pytest.mark.parametrize(("on", "join"), [("main", "--squash work"), ("work", "--no-commit main")])
def test_a_merge_that_a_person_commits(rival_lessons, on, join):
    rival_lessons.switch(on)
    rival_lessons.git("merge", *join.split())
    rival_lessons.git("commit", "-m", "Join")
    assert_citation_followed(rival_lessons)


def test_a_merge_of_an_annotated_tag_keeps_its_note(rival_lessons):
    rival_lessons.git("tag", "-m", "Release", "v1", "main")
    rival_lessons.script(".git/hooks.before-add-git/post-merge", "git notes --ref=review add -m seen")

    rival_lessons.git("merge", "v1")

    assert_citation_followed(rival_lessons)
    assert rival_lessons.git("notes", "--ref=review", "show").stdout == "seen\n"


def test_a_squash_with_an_edit_is_refused_until_the_citation_is_right(rival_lessons):
    rival_lessons.switch("main")
    rival_lessons.git("merge", "--squash", "work")
    rival_lessons.append(TASK, "My own words.\n")

    assert "fix: cite D2 here" in rival_lessons.commit(check=False).stderr

    rival_lessons.edit(TASK, "#D1", "#D2")
    rival_lessons.commit()
    assert_citation_followed(rival_lessons)


def test_a_pick_that_does_not_stop_says_what_to_cite(rival_lessons):
    rival_lessons.switch("main")
    assert "cites D1 of this file, cite D2" in rival_lessons.git("cherry-pick", "work").stderr


def test_resolve_says_what_the_commits_to_come_should_cite(repo):
    diverge(repo, lambda: learn(repo, "mine"), lambda: learn(repo, "trunks"))
    repo.task("price", relates_to="[ /specs/domain.md#D1 ]")
    repo.commit()
    repo.git("rebase", "main", check=False)
    assert "still to come cite D1, cite D2" in repo.ok("resolve").stderr


def test_a_branch_that_cites_its_lesson_after_the_trunk_renumbered_it(installed):
    diverge(installed, lambda: learn(installed, "mine"), lambda: learn(installed, "trunks"))
    installed.switch("main")
    installed.git("merge", "work")
    installed.switch("work")
    installed.task("price", relates_to="[ /specs/domain.md#D1 ]")
    installed.commit()

    installed.git("merge", "main")

    assert_citation_followed(installed)


@pytest.mark.rotated
@pytest.mark.parametrize(("verb", "trunk_runs"), [("merge", True), ("merge", False), ("rebase", True)])
def test_receipts_follow_a_renamed_task(frozen, verb, trunk_runs):
    def rename():
        rename_task(frozen, "price", "cost")
        if trunk_runs:
            run_as(frozen, "trunk", "cost")

    run_as(frozen, "trunk_first")
    diverge(frozen, lambda: run_as(frozen, "ours"), rename)
    run_as(frozen, "ours_again")
    frozen.gate("price")
    frozen.commit("gate")
    frozen.git(verb, "main", check=False)

    go_on(frozen, verb)

    ours = [("gate", "ours"), ("run", "ours"), ("run", "ours")]
    assert cited(frozen, ".add/tasks/cost.md") == ours + [("run", "trunk")] * (1 + trunk_runs)
    assert "price.d" not in frozen.git("ls-files").stdout
    assert frozen.errors("--base", "main") == []


@pytest.mark.rotated
def test_a_rebase_that_renumbers_a_run_and_then_renames_its_task(frozen):
    run_as(frozen, "trunk_first")
    diverge(frozen, lambda: run_as(frozen, "ours"), lambda: run_as(frozen, "trunk"))
    rename_task(frozen, "price", "cost")
    frozen.commit("rename")
    frozen.gate("cost")
    run_as(frozen, "ours_again", "cost")
    frozen.commit("gate")
    frozen.git("rebase", "main", check=False)

    go_on(frozen, "rebase")

    trunks = [("run", "trunk")] * 2
    assert cited(frozen, ".add/tasks/cost.md") == [("gate", "ours"), ("run", "ours"), ("run", "ours"), *trunks]
    assert frozen.git("grep", "-l", "test_ours_again", "--", ".add/tasks/cost.d").stdout.count("\n") == 1


@pytest.mark.rotated
def test_two_branches_that_gave_the_same_runs_opposite_numbers(frozen):
    frozen.land()
    for side in ("ours", "trunk"):
        frozen.switch(side, "main")
        run_as(frozen, side)
        frozen.commit(side)
    for own, other in (("trunk", "ours"), ("ours", "trunk^")):
        frozen.switch(own)
        frozen.git("merge", other, check=False)
        go_on(frozen, "merge")
    frozen.switch("trunk")
    frozen.gate("price")
    frozen.commit("gate")
    expected = cited(frozen)
    frozen.switch("ours")
    frozen.git("merge", "trunk", check=False)

    go_on(frozen, "merge")

    assert cited(frozen) == expected
    assert frozen.errors("--base", "HEAD^1") == []
    assert frozen.errors("--base", "HEAD^2") == []


def test_a_rebase_names_a_receipt_that_a_rename_left_behind(frozen):
    run_as(frozen, "ours")
    diverge(frozen, lambda: frozen.gate("price"), lambda: rename_task(frozen, "price", "cost"))
    assert "[receipt_missing]" in frozen.git("rebase", "main").stderr


def test_two_equal_runs_of_a_task_with_an_odd_name_stay_two(installed):
    slug = "net price (é)"
    installed.task("price")
    installed.freeze("price")
    installed.commit()
    rename_task(installed, "price", slug)

    def run_twice(side):
        for _ in range(2):
            run_as(installed, side, slug)

    diverge(installed, lambda: run_twice("ours"), lambda: run_twice("trunk"))
    installed.git("merge", "main", check=False)

    go_on(installed, "merge")

    assert cited(installed, f".add/tasks/{slug}.md") == [("run", "ours")] * 2 + [("run", "trunk")] * 2


def test_verify_accepts_a_renumbered_receipt_against_either_parent(frozen):
    def run_and_gate():
        run_as(frozen, "ours")
        frozen.gate("price")

    diverge(frozen, run_and_gate, lambda: run_as(frozen, "trunk"))
    frozen.git("merge", "main", check=False)
    go_on(frozen, "merge")

    assert frozen.errors("--base", "HEAD^1") == []
    assert frozen.errors("--base", "HEAD^2") == []


def test_a_receipt_that_moves_without_its_stamp_is_still_edited(frozen):
    run_as(frozen, "trunk")
    frozen.land()
    frozen.write(f"{RUNS}/2.md", frozen.read(f"{RUNS}/1.md"))
    frozen.edit(f"{RUNS}/1.md", "test_trunk", "test_ours")
    frozen.commit(hooks=False)
    assert "receipt_edited" in frozen.errors("--base", "main")


@pytest.mark.parametrize("commits", [True, False])
def test_a_stash_that_was_not_popped_is_left_alone(frozen, commits):
    frozen.land()
    run_as(frozen, "ours")
    frozen.git("stash", "--include-untracked")
    run_as(frozen, "trunk")
    frozen.git("add", "--all")
    if commits:
        frozen.commit()
    before = frozen.dirty

    assert frozen.ok("resolve").stdout == "nothing to resolve\n"
    assert frozen.dirty == before
