"""Single honest acts that the team's weeks do not play. Neither the installed hooks nor verify may block one."""

import pytest

TASK = ".add/tasks/price.md"
CODE = "src/price/code.py"


@pytest.fixture
def team(installed):
    installed.with_origin()
    installed.switch("work", "main")
    return installed


def accepted(repo):
    repo.git("push", "-q", "origin", "HEAD")
    assert repo.errors("--base", "origin/main") == []


def gated(repo, slug="price", **keys):
    for step in (lambda slug: repo.task(slug, **keys), repo.freeze, repo.run, repo.gate):
        step(slug)
        repo.commit(slug)


def trunk_moves(repo, work):
    branch = repo.git("branch", "--show-current").stdout.strip()
    repo.switch("main")
    work()
    repo.commit("On the trunk")
    repo.git("push", "-q")
    repo.switch(branch)


def test_the_first_commit(empty):
    empty.engine("init", "shop")
    empty.add_git("install")
    empty.done_task("price")
    empty.commit()
    empty.git("init", "-q", "--bare", "../origin.git")
    empty.git("push", "-q", "../origin.git", "main")
    assert empty.errors() == empty.errors("--history") == []


def test_adopting_add_git_in_a_repository_with_old_faults(repo):
    repo.task("price")
    repo.type_done("price")
    repo.write(".add/notes.md", "No frontmatter.\n")
    repo.commit()
    repo.with_origin()
    repo.switch("work", "main")
    repo.add_git("install")
    repo.edit(TASK, "one function", "one small function")
    repo.commit()
    accepted(repo)


def test_scaffolds_and_red_runs(team):
    team.engine("new", "Milestone", "launch")
    team.engine("new", "Task", "fee", "--milestone", "launch")
    team.commit()
    team.task("price")
    team.freeze("price")
    team.run("price", 1, test_rounds="fail")
    team.commit()
    accepted(team)


def test_amend(team):
    gated(team)
    team.append(CODE, "MORE = 1\n")
    team.run("price")
    team.gate("price")
    team.git("add", "--all")
    team.git("commit", "-q", "--amend", "--no-edit")
    accepted(team)


def test_reverting_a_gate_that_never_landed(team):
    gated(team)
    team.git("revert", "--no-edit", "HEAD")
    accepted(team)


def test_a_refreeze(team):
    gated(team)
    team.engine("reopen", "price", "--to", "direction", "--reason", "rethink")
    team.edit(TASK, "rounds down", "rounds up")
    team.commit()
    team.finish("price")
    team.commit()
    accepted(team)


def test_risk_accepted(team):
    team.task("price")
    team.freeze("price")
    team.run("price", test_negative="skip")
    team.gate("price", "RISK-ACCEPTED")
    team.engine("done", "price")
    assert "warn[risk_accepted]" in team.commit().stderr
    accepted(team)


@pytest.mark.rotated
@pytest.mark.parametrize("rewrite_refs", [True, False])
def test_renaming_a_task(team, rewrite_refs):
    trunk_moves(team, lambda: (team.done_task("price"), team.done_task("tax", needs="[ /tasks/price.md#gives ]")))
    team.git("merge", "-q", "main")
    team.git("mv", TASK, ".add/tasks/cost.md")
    team.edit(".add/tasks/tax.md", "/price.md", "/cost.md")
    if rewrite_refs:
        team.git("mv", ".add/tasks/price.d", ".add/tasks/cost.d")
        team.edit(".add/tasks/cost.md", "/price.d/", "/cost.d/")
        team.edit(".add/tasks/cost.d/runs/1.md", "/price.md", "/cost.md")
    assert team.commit().output == ""
    accepted(team)
    assert team.errors("--history") == []


def test_later_work_on_a_done_tasks_files(team):
    trunk_moves(team, lambda: team.done_task("price"))
    team.git("merge", "-q", "main")
    team.append(CODE, "LATER = 1\n")
    assert team.commit().output == ""
    accepted(team)
    assert team.errors("--history") == []


def test_merging_a_trunk_that_touched_the_scope(team):
    gated(team)
    trunk_moves(team, lambda: team.write("src/price/other.py", "X = 1\n"))
    team.git("merge", "main")
    accepted(team)
    assert "changed_after_gate" in team.codes()


@pytest.mark.rotated
def test_stacked_branches(team):
    gated(team)
    accepted(team)
    team.switch("upper", "work")
    gated(team, "tax", needs="[ /tasks/price.md#gives ]", scope="[ src ]")
    accepted(team)
    assert team.errors("--base", "work") == []


def test_a_pull_requests_merge_commit_as_head(team, monkeypatch):
    gated(team)
    trunk_moves(team, lambda: (team.done_task("tax"), team.write("src/price/other.py", "X = 1\n")))
    team.git("switch", "-q", "--detach", "main")
    team.git("merge", "--no-ff", "work")
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert team.errors() == []
    assert "judged the change from main" in team.add_git("verify").stdout


def test_a_commit_that_mends_an_earlier_one_is_not_blocked(team):
    team.task("price")
    team.task("tax")
    team.type_done("price")
    team.type_done("tax")
    team.commit(hooks=False)
    for slug in ("price", "tax"):
        team.edit(f".add/tasks/{slug}.md", "status: done", "status: direction")
        assert team.commit().output == ""
    accepted(team)
