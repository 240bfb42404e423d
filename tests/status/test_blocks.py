"""`status` has whatever would block the next commit or push."""

import pytest


@pytest.fixture
def gated(shop):
    shop.with_origin()
    shop.switch("task/price", "main")
    shop.freeze_run_gate("price")
    return shop


def blocks(repo, *task):
    return repo.ok("status", *task, "--format", "json").json["blocks"]


def codes(repo, *task):
    return [(block["stops"], block["code"]) for block in blocks(repo, *task)]


def test_a_done_task_that_blocks_the_commit_is_listed_with_its_cure(gated):
    assert blocks(gated) == []
    gated.append("src/price/code.py", "FORMATTED = 1\n")

    assert codes(gated, "price") == [("commit", "gate_stale")]
    assert "the next commit would be blocked" in gated.ok("status").stdout
    [row] = [row for row in gated.ok("status", "--format", "json").json["tasks"] if row["task"] == "price"]
    gated.cure(row["next"])
    assert blocks(gated) == []
    assert gated.commit().code == 0


def test_what_blocks_the_push_is_listed_until_its_cure_is_committed(gated):
    gated.commit()
    gated.write("elsewhere.py", "")
    gated.commit(hooks=False)
    assert codes(gated) == [("push", "out_of_scope")]

    gated.remove("elsewhere.py")
    assert blocks(gated)[0]["fix"] == "git add --all, then git commit"
    gated.commit()
    assert blocks(gated) == []


def test_a_fault_that_is_only_in_the_index_is_cured_by_staging(gated):
    gated.append("src/price/code.py", "FORMATTED = 1\n")
    gated.git("add", "--all")
    gated.ok("renew", "--", *gated.test_command())

    [block] = blocks(gated)
    gated.cure(block["fix"])
    assert gated.git("commit", "-qm", "work").code == 0


def test_what_keeps_the_hook_from_judging_is_listed_too(gated, monkeypatch):
    monkeypatch.setenv("ADD_TASK", "nothing")

    assert "which ADD_TASK names" in gated.ok("status").stdout
