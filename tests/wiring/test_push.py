"""pre-push, pre-receive and post-rewrite."""

import os

import pytest
from support.repo import Repo


def false_done(repo, branch):
    repo.switch(branch, "main")
    repo.task("price")
    repo.type_done("price")
    repo.commit(hooks=False)
    repo.switch("main")


def test_every_pushed_ref_is_judged_though_it_is_not_checked_out(installed):
    installed.with_origin()
    installed.git("push", "-q", "origin", "main:refs/heads/a-old")
    installed.git("branch", "b-good")
    false_done(installed, "c-bad")

    result = installed.git("push", "origin", ":a-old", "b-good", "c-bad", check=False)

    assert result.code == 1
    assert "pushing c-bad" in result.stderr
    assert "done_without_gate" in result.stderr
    assert "add-git" not in installed.git("push", "origin", ":a-old", "b-good").stderr


def test_a_draft_branch_is_stopped_only_by_conformance(installed):
    installed.with_origin()
    false_done(installed, "wip/price")
    assert "warn[done_without_gate]" in installed.git("push", "origin", "wip/price").stderr
    assert installed.git("push", "origin", "wip/price:main", check=False).code == 1

    installed.switch("wip/price")
    installed.write(".add/tasks/bad.md", "no frontmatter\n")
    installed.commit(hooks=False)
    assert installed.git("push", "origin", "wip/price", check=False).code == 1


def test_a_force_push_to_the_trunk_is_judged_against_what_the_remote_has(installed):
    installed.done_task("price")
    installed.commit()
    installed.with_origin()
    installed.git("reset", "-q", "--hard", "HEAD~")
    assert "error[stamp_removed]" in installed.git("push", "--force", check=False).stderr


@pytest.mark.parametrize("branch", ["main", "feature"])
def test_pre_receive_refuses_a_false_claim_and_takes_honest_work(repo, branch):
    origin = repo.with_origin()
    assert origin.add_git("install", "--server").code == 0
    false_done(repo, "bad")

    refused = repo.git("push", "origin", f"bad:refs/heads/{branch}", check=False, env={**os.environ, "ADD_GIT": "0"})
    assert all(words in refused.stderr for words in ("error[done_without_gate]", "pre-receive hook declined"))

    repo.done_task("price")
    repo.commit()
    repo.git("push", "origin", f"main:refs/heads/{branch}")
    assert origin.rev(branch) == repo.rev()


def test_pre_receive_takes_the_first_push(repo):
    origin = Repo(repo.path.with_name("origin.git"))
    repo.git("init", "-q", "--bare", origin.path)
    origin.add_git("install", "--server")
    repo.git("push", origin.path, "main")
    assert origin.rev("main") == repo.rev()


def test_a_rebase_reports_the_receipts_and_dependents_that_it_made_stale(installed):
    installed.task("tax")
    installed.land()
    installed.done_task("price", needs="[ /tasks/tax.md#gives ]")
    installed.commit()
    installed.switch("main")
    installed.write("src/price/other.py", "X = 1\n")
    installed.edit(".add/tasks/tax.md", "returns cents", "returns euros")
    installed.commit()

    said = installed.git("rebase", "main", "work").stderr

    assert "warn[receipt_stale]" in said
    assert "warn[dependent_stale]" in said
    assert installed.dirty == ""


def test_a_push_from_behind_is_told_to_pull(installed):
    other = installed.with_origin().clone("other")
    other.commit("theirs")
    other.git("push", "-q")
    installed.commit("mine")
    assert "fix: git pull" in installed.git("push", check=False).stderr
