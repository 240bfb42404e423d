"""A branch that was cut before the trunk had a bundle or a ticket store."""

import json

import pytest

TICKETS = [{"id": "a", "title": "x", "body": "b", "scope": ["src/**"]}]
PLAN = {"repo": ".", "gate": {"test": "npm test"}, "tickets": TICKETS}
ADOPTIONS = {
    "bundle": ("task/a", lambda repo: (repo.ok("init"), repo.task("a", scope="[ src ]", source=False))),
    "adlc": ("task/a", lambda repo: repo.write(".adlc/tickets.json", json.dumps({"tickets": TICKETS}))),
    "agb": ("agb/a", lambda repo: repo.write("plan.json", json.dumps(PLAN))),
}


@pytest.fixture
def older(empty):
    empty.commit()
    empty.switch("older", "main")
    empty.write("lib/a.js", "")
    empty.commit()
    empty.switch("main")
    return empty


@pytest.mark.parametrize(("lane", "adopt"), ADOPTIONS.values(), ids=ADOPTIONS)
def test_it_passes_with_a_note_and_is_held_to_the_item_that_it_names(older, lane, adopt):
    adopt(older)
    older.commit(hooks=False)
    older.switch("older")
    assert "this branch is older than" in older.ok("verify", "--base", "main").stdout
    assert older.errors("--base", "main", "--branch", lane) == ["out_of_scope"]


def test_it_is_no_pass_if_the_target_has_no_store_either(older):
    older.switch("older")
    assert older.add_git("verify", "--base", "main").code == 2
