import datetime

import pytest
from support import sealed_task


def status(repo, name="pay"):
    return repo.ok("status", name, "--format", "json").json


def test_a_milestone_shows_its_criteria_tasks_and_risks(planned_shop):
    shown = planned_shop.ok("status", "pay").stdout

    assert "progress   2 of 3 tasks done" in shown
    assert "dropped    tip" in shown
    assert "[x] prices are exact (← price)" in shown
    assert "[ ] fees are charged" in shown
    assert "[-] tips are taken" in shown
    assert f"tax: one rate is unconfirmed (bob, {datetime.date.today()})" in shown
    assert "next: add-git finish fee -- " in shown
    assert "parcel" not in shown


def test_the_json_has_each_task_with_its_owner(planned_shop):
    found = status(planned_shop)

    beats = {task["task"]: task["beat"] for task in found["tasks"]}
    assert beats == {"price": "done", "tax": "done", "fee": "build", "tip": "dropped"}
    assert [task["owner"] for task in found["tasks"] if task["task"] == "fee"] == ["cy"]
    assert [criterion["ticked"] for criterion in found["criteria"]] == [True, False, False]
    assert [risk["name"] for risk in found["risks"]] == ["tax"]


def test_a_task_with_no_stamp_is_as_old_as_its_last_commit(planned_shop, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-02-03T12:00:00Z")
    planned_shop.task("größe", milestone="ship")
    planned_shop.commit()
    planned_shop.task("uncommitted", milestone="ship")

    days = {task["task"]: task["last_activity"] for task in status(planned_shop, "ship")["tasks"]}

    assert days["größe"] == "2020-02-03"
    assert days["label"] == str(datetime.date.today())
    assert days["uncommitted"] == ""


def test_a_risk_is_gone_once_its_task_is_reopened(planned_shop):
    planned_shop.ok("reopen", "tax", "--to", "build", "--reason", "the rate has come")

    assert status(planned_shop)["risks"] == []


def test_a_commit_sealed_tasks_risk_has_its_reason(planned_shop):
    planned_shop.remove(".add/tasks/fee.d")
    planned_shop.write(sealed_task.TASK, sealed_task.TEXT.replace("sensitivity:", "milestone: ship\nsensitivity:"))
    planned_shop.append(sealed_task.TASK, "verdict: RISK-ACCEPTED — no load test\n")

    [risk] = status(planned_shop, "ship")["risks"]

    assert risk["reason"] == "no load test"


def test_a_task_that_is_only_typed_done_does_not_count(planned_shop):
    planned_shop.type_done("label")

    assert "0 of 2 tasks done" in planned_shop.ok("status", "ship").stdout


def test_a_task_wins_over_a_milestone_of_its_slug(planned_shop):
    planned_shop.task("pay")

    assert status(planned_shop)["task"] == "pay"
    assert status(planned_shop, "milestones/pay")["title"] == "Paying"


@pytest.mark.parametrize("saved", [lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip])
def test_how_a_milestone_was_saved_makes_no_difference(planned_shop, saved):
    clean = status(planned_shop)
    planned_shop.write(".add/milestones/pay.md", saved(planned_shop.read(".add/milestones/pay.md")))

    assert status(planned_shop) == clean


def test_the_page_of_one_task_is_refused(planned_shop):
    assert "fix: add-git status --format html" in planned_shop.refused("status", "price", "--format", "html")


def test_a_milestone_whose_tasks_are_done_says_how_to_close_it(planned_shop):
    assert status(planned_shop)["next"] == ""
    planned_shop.record_run("fee")
    planned_shop.ok("gate", "fee", "PASS")
    assert "next       tick each criterion that is met" in planned_shop.ok("status", "pay").stdout
    planned_shop.edit(".add/milestones/pay.md", "[ ] fees", "[x] fees")

    planned_shop.cure(status(planned_shop)["next"])

    assert status(planned_shop)["status"] == "done"
    assert status(planned_shop)["next"] == ""


def test_a_stop_is_shown_and_a_template_line_is_no_criterion(planned_shop):
    planned_shop.ok("gate", "ship", "HARD-STOP", "--reason", "no carrier will sign")

    shown = planned_shop.ok("status", "ship").stdout

    assert "stopped    no carrier will sign" in shown
    assert "Criteria" not in shown
