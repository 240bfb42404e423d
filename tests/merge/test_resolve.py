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
    run_as,
    two_branches,
)

CODE = "src/price/code.py"


@pytest.fixture(params=["driver", "no driver"])
def team(request, repo):
    if request.param == "driver":
        repo.add_git("install")
    repo.task("price")
    repo.freeze("price")
    return repo


def test_a_clone_without_the_driver_is_finished_by_resolve(installed):
    two_branches(installed)
    clone = installed.clone("plain")
    assert clone.git("merge", "origin/price", check=False).code == 1

    go_on(clone, "merge")

    clone.assert_compiled_exactly()
    assert all(f"- note from {slug}" in clone.show(".add/log.md") for slug in ("price", "tax"))


@pytest.mark.rotated
@pytest.mark.parametrize("join", ["merge main", "rebase main", "rebase --apply main", "cherry-pick main"])
def test_colliding_receipts_are_both_kept_and_later_commits_follow(team, join):
    diverge(team, lambda: run_as(team, "ours"), lambda: run_as(team, "trunk"))
    team.gate("price")
    team.commit("gate")
    run_as(team, "ours_again")
    team.commit("again")
    assert team.git(*join.split(), check=False).code

    go_on(team, join.split()[0])

    assert team.show(f"{RUNS}/1.md") == team.show(f"{RUNS}/1.md", "main")
    assert cited(team) == [("gate", "ours"), ("run", "ours"), ("run", "ours"), ("run", "trunk")]
    assert team.errors("--base", "main") == []
    assert team.dirty == ""


def test_a_pick_of_several_commits_follows_too(team):
    diverge(team, lambda: run_as(team, "ours"), lambda: run_as(team, "trunk"))
    team.gate("price")
    team.commit("gate")
    team.switch("main")
    team.git("cherry-pick", "main..work", check=False)
    go_on(team, "cherry-pick")
    assert cited(team) == [("gate", "ours"), ("run", "ours"), ("run", "trunk")]


@pytest.mark.rotated
@pytest.mark.parametrize("join", ["stash", "squash"])
def test_a_stash_pop_and_a_squash_are_resolved(team, join):
    diverge(team, lambda: run_as(team, "ours"), lambda: run_as(team, "trunk"))
    if join == "stash":
        team.git("reset", "-q", "--soft", "HEAD~")
        team.git("stash")
    team.switch("main")
    assert team.git(*(["stash", "pop"] if join == "stash" else ["merge", "--squash", "work"]), check=False).code

    assert team.add_git("resolve").code == 0

    team.git("commit", "-qm", "joined")
    assert cited(team) == [("run", "ours"), ("run", "trunk")]
    team.assert_compiled_exactly()


def test_a_revert_is_resolved(repo):
    for text in ("first", "second"):
        learn(repo, text)
        repo.add_git("sync")
        repo.commit()
    assert repo.git("revert", "HEAD~", check=False).code
    go_on(repo, "revert")
    assert lesson_ids(repo.show(SPEC)) == {"second": "D2"}
    repo.assert_compiled_exactly()


def test_a_branch_that_goes_on_after_its_receipt_was_renumbered_on_the_trunk(installed):
    installed.task("price")
    installed.freeze("price")
    diverge(installed, lambda: run_as(installed, "ours"), lambda: run_as(installed, "trunk"))
    installed.switch("main")
    installed.git("merge", "work", check=False)
    go_on(installed, "merge")
    installed.switch("work")
    installed.gate("price")
    installed.commit()

    installed.git("merge", "main")

    assert cited(installed) == [("gate", "ours"), ("run", "ours"), ("run", "trunk")]
    installed.assert_compiled_exactly()


def test_the_trunks_lesson_keeps_its_id(repo):
    diverge(repo, lambda: cite_a_new_lesson(repo), lambda: learn(repo, "trunks"))
    repo.git("merge", "main", check=False)
    go_on(repo, "merge")
    assert lesson_ids(repo.show(SPEC)) == {"trunks": "D1", "mine": "D2"}
    assert "#D2" in repo.show(TASK)


def test_what_a_person_must_decide_is_listed_and_the_rest_is_staged(team):
    def work(side, verdict):
        team.write(CODE, f"{side} = 1\n")
        run_as(team, side)
        team.gate("price", verdict)

    diverge(team, lambda: work("ours", "PASS"), lambda: work("trunk", "HARD-STOP"))
    team.git("merge", "main", check=False)
    code = team.read(CODE)

    for _ in range(2):
        result = team.add_git("resolve", "--format", "json")
        left = {each["path"]: each["reason"] for each in result.json["left"]}
        assert result.code == 1
        assert left.keys() == {TASK, CODE}
        assert "PASS against gate HARD-STOP" in left[TASK]
        assert left[CODE] == "it is outside the bundle"

    assert team.read(CODE) == code
    assert cited(team) == [("gate", "ours"), ("gate", "trunk"), ("run", "ours"), ("run", "trunk")]


@pytest.mark.parametrize("path", [TASK, f"{RUNS}/1.md"])
def test_a_file_that_a_person_has_edited_is_never_overwritten(team, path):
    diverge(team, lambda: run_as(team, "ours"), lambda: run_as(team, "trunk"))
    team.git("merge", "main", check=False)
    team.append(path, "My own words.\n")
    edited = team.read(path)

    result = team.add_git("resolve")

    assert result.code == 1
    assert "you have edited" in result.stdout
    assert team.read(path) == edited
    assert not (team.path / RUNS / "2.md").exists()


def test_the_cure_that_starts_over_keeps_a_copy_of_the_edit(team):
    diverge(team, lambda: run_as(team, "ours"), lambda: run_as(team, "trunk"))
    team.git("merge", "main", check=False)
    team.append(TASK, "My own words.\n")
    team.write(f"{TASK}.orig", "An earlier copy.\n")
    cure = team.add_git("resolve").stdout.partition("to start over, ")[2].partition(", then")[0]

    team.sh("sh", "-c", cure, cwd=".add")

    team.ok("resolve")
    assert team.read(f"{TASK}.orig.orig").endswith("My own words.\n")
    assert team.read(f"{TASK}.orig") == "An earlier copy.\n"


def test_a_deletion_against_an_edit_is_left(team):
    diverge(team, lambda: team.edit(".add/PROJECT.md", "shop", "store"), lambda: team.remove(".add/PROJECT.md"))
    team.git("merge", "main", check=False)
    assert "left     .add/PROJECT.md: one side deleted" in team.add_git("resolve").stdout


def test_resolve_keeps_the_line_ends_of_an_autocrlf_clone(installed):
    two_branches(installed)
    clone = installed.clone("windows", "-c", "core.autocrlf=true")
    clone.git("merge", "origin/price", check=False)
    go_on(clone, "merge")
    assert clone.git("ls-files", "--eol", ".add/log.md").stdout.split()[:2] == ["i/lf", "w/crlf"]
    assert clone.dirty == ""


def test_with_nothing_stopped_it_does_nothing(repo):
    repo.task("price")
    assert repo.add_git("resolve")[:2] == (0, "nothing to resolve\n")


@pytest.mark.rotated
@pytest.mark.parametrize("trunks_exit", [0, 1])
def test_an_untracked_receipt_that_a_stash_could_not_put_back(team, trunks_exit):
    team.land()
    team.switch("main")
    team.run("price", trunks_exit, test_trunk="fail")
    team.commit()
    team.switch("work")
    team.run("price", test_ours="fail")
    team.git("stash", "--include-untracked")
    team.git("merge", "main")
    assert team.git("stash", "pop", check=False).code

    # Where both runs wrote the same stamp, nothing may show that the stash was popped.
    if "add-git resolve --stash" in team.ok("resolve").stderr:
        assert cited(team) == [("run", "trunk")]
        team.ok("resolve", "--stash")

    assert cited(team) == [("run", "ours"), ("run", "trunk")]
    assert team.errors() == []
    assert team.ok("resolve").stdout == "nothing to resolve\n"


def test_a_node_saved_as_utf_16_is_left_with_the_cause(repo):
    path = ".add/PROJECT.md"
    diverge(repo, lambda: repo.write(path, repo.read(path).encode("utf-16")), lambda: repo.append(path, "More.\n"))
    repo.git("merge", "main", check=False)
    assert "UTF-16" in repo.add_git("resolve").stdout
