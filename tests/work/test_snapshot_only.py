"""A commit or the index is judged by its own files, whatever lies on the disk."""

import json

import pytest

BASE = ("--base", "main")
RECORDS = ".ade/records.jsonl"


def plan(*ids, **keys):
    tickets = [{"id": name, "title": "x", "body": "do it", "scope": [f"{name}.js"]} for name in ids]
    return json.dumps({"repo": ".", "gate": {"test": "npm test"}, "tickets": tickets, **keys})


def card(*paths):
    return json.dumps({"type": "card", "id": "c1", "paths": paths}) + "\n"


FAULTY = {
    "plan.json": (plan("a", "a"), "plan_invalid"),
    RECORDS: ("{oops\n", "record_malformed"),
    "ade.toml": ("[git\n", "record_malformed"),
    ".adlc/tickets.json": ("{oops", "ticket_invalid"),
    ".adlc/manifest.jsonl": ("{oops\n", "ledger_malformed"),
}


@pytest.fixture
def work(empty):
    empty.ok("init")
    empty.commit()
    empty.switch("work", "main")
    return empty


@pytest.mark.parametrize("path", FAULTY)
def test_a_fault_that_the_branch_adds_is_not_the_bases(work, path):
    text, code = FAULTY[path]
    work.write(path, text)
    work.commit()

    assert work.errors(*BASE) == [code]


@pytest.mark.parametrize("committed", [True, False])
def test_a_named_plan_that_the_branch_adds_is_not_the_bases(work, committed):
    work.write("plans/one.json", plan("a", "a"))
    if committed:
        work.commit()

    assert work.errors(*BASE, "--plan", "plans/one.json") == ["plan_invalid"]


@pytest.mark.parametrize("snapshot", [["--staged"], ["--rev", "HEAD"]])
@pytest.mark.parametrize("path", ["plan.json", "ade.toml", ".adlc/tickets.json", ".adlc/manifest.jsonl"])
def test_a_file_that_is_only_on_the_disk_is_not_judged(work, path, snapshot):
    work.write(path, FAULTY[path][0])

    assert work.codes(*BASE, *snapshot) == []


def test_a_commit_from_before_the_named_plan_has_none(work):
    work.write("plan.json", plan("a"))
    work.commit()

    result = work.add_git("verify", "--rev", "main", "--plan", "plan.json")

    assert "there is no plan at plan.json" in result.stderr


@pytest.mark.parametrize("options", [[], ["--staged", "--plan", "plan.json"]])
def test_a_plan_that_git_ignores_holds_in_the_working_tree_or_when_named(work, options):
    work.write(".git/info/exclude", "plan.json\n")
    work.write("plan.json", plan("a"))
    work.switch("agb/a", "main")
    work.write("other.js", "")
    work.git("add", "--all")

    assert work.errors(*BASE, *options) == ["out_of_scope"]


def test_a_branch_cannot_name_itself_the_trunk_in_a_plan_that_it_adds(work):
    work.with_origin()
    work.write("plan.json", plan("a", base="work"))
    work.commit()

    assert "judged the change from origin/main" in work.ok("verify", "--plan", "plan.json").stdout


def test_a_branch_cannot_widen_a_committed_card(work):
    work.switch("main")
    work.write(RECORDS, card("src/*"))
    work.commit()
    work.switch("ade/c1", "main")
    work.write(RECORDS, card("src/*", "lib/*"))
    work.write("lib/x.py", "")
    work.commit()

    assert work.finding("out_of_scope", *BASE)["path"] == "lib/x.py"
