"""A ticket that is in both plan.json and .adlc/."""

import json

import pytest


def ticket(name, *scope, then=(), **keys):
    return {"id": name, "title": "x", "body": "b", "scope": scope, "edges": [{"to": to} for to in then], **keys}


def write(repo, in_plan, in_adlc):
    repo.write("plan.json", json.dumps({"repo": ".", "gate": {"test": "npm test"}, "tickets": in_plan}))
    repo.write(".adlc/tickets.json", json.dumps({"tickets": in_adlc}))
    repo.commit()


@pytest.fixture
def both(empty):
    """Before is only ADLC's and After only the plan's. T1, between them, is in both."""
    write(
        empty,
        [ticket("T1", "src/", then=["After"]), ticket("After", "src/a.js")],
        [ticket("Before", "src/a.js", then=["T1"]), ticket("T1", "src/")],
    )
    return empty


def test_each_command_lists_it_once(both):
    rows = both.ok("status", "--format", "json").json["tasks"]
    assert [row["task"] for row in rows] == ["T1", "After", "Before"]
    assert both.ok("preflight", "--format", "json").json["order"] == [["Before"], ["T1"], ["After"]]
    edges = both.ok("graph", "--format", "json").json["edges"]
    assert edges == [{"from": "Before", "to": "T1"}, {"from": "T1", "to": "After"}]
    owners = both.ok("affected", "src/a.js", "--format", "json").json["owners"]
    assert [owner["task"] for owner in owners] == ["T1", "After", "Before"]


def test_it_is_done_once_adlc_has_completed_it(empty):
    write(empty, [ticket("T1", "a.js")], [ticket("T1", "a.js", completed=True)])
    assert empty.ok("status", "--format", "json").json["tasks"] == []


def test_a_scope_that_only_one_copy_has_still_overlaps(empty):
    write(empty, [ticket("T1", "a.js"), ticket("T2", "b.js")], [ticket("T1", "b.js")])
    assert empty.codes(command="preflight") == ["scope_overlap"]


@pytest.mark.parametrize(
    ("active", "path", "errors"),
    [("T1", "src/b.js", []), ("T1", "lib/b.js", ["out_of_scope"]), ("Before", "src/a.js", ["active_conflict"])],
)
def test_the_variable_and_the_branch_may_name_different_copies(both, monkeypatch, active, path, errors):
    both.switch("agb/t1", "main")
    both.write(path, "")
    monkeypatch.setenv("ADLC_TICKET", active)
    assert both.errors("--base", "main") == errors


@pytest.mark.parametrize("branch", ["agb/t1", "task/t1"])
def test_it_lands_from_the_branch_of_either_store(empty, branch):
    write(empty, [ticket("T1", "a.js")], [ticket("T1", "a.js")])
    empty.switch(branch, "main")
    empty.write("a.js", "work\n")
    empty.commit()
    empty.switch("main")
    assert "add-git land T1" in empty.ok("status").stdout

    empty.ok("land", "T1", "--", "true")

    assert empty.read("a.js") == "work\n"
