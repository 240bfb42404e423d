"""status and graph."""

import re
import shlex

import pytest
from support.repo import Repo


@pytest.fixture
def shop(repo):
    repo.ok("new", "milestone", "launch")
    repo.ok("new", "task", "a-task-with-a-very-long-name-that-goes-on", "--milestone", "launch")
    repo.task("price", milestone="launch")
    repo.ok("freeze", "price")
    repo.add_git("run", "price", "--", *repo.test_command(1, test_negative="fail"))
    repo.task("tax", depends_on="[ /tasks/price.md ]", sensitivity="data")
    repo.done_task("fee")
    return repo


def test_the_table_fits_80_columns_and_has_the_open_tasks_by_milestone(shop):
    lines = shop.ok("status").stdout.splitlines()
    assert max(len(line) for line in lines if "next: " not in line) <= 80
    assert re.search(
        r"(?s)launch\n.*price +build +red +runs/1.md did not pass.*no milestone\n  tax .*waits for price",
        "\n".join(lines),
    )
    assert "fee" not in "\n".join(lines)


def test_the_next_commands_take_a_planned_task_to_its_landing(installed):
    def follow(repo):
        next_step = repo.ok("status", "tax", "--format", "json").json["next"]
        repo.cure(next_step)
        return next_step.split()[1]

    installed.task("tax")
    installed.commit("Plan tax")

    assert follow(installed) == "start"
    lane = Repo(installed.ok("lane", "tax", "--format", "json").json["path"])
    lane.write("src/tax/code.py", "TAX = 2\n")
    assert follow(lane) == "finish"
    assert installed.ok("status", "tax", "--format", "json").json["next"].startswith("add-git land tax")


def test_work_that_has_begun_on_the_trunk_is_not_sent_to_a_lane(frozen):
    assert frozen.ok("status", "price", "--format", "json").json["next"] == "add-git finish price -- <test command>"


def test_one_task_shows_each_rule_its_checks_and_its_stamps(shop):
    shown = shop.ok("status", "price").stdout
    assert "M1 price rounds down\n      test_rounds: passed\n" in shown
    assert all(words in shown for words in ("test_negative: did not pass", "run FAIL", "finish price -- sh -c "))


def test_the_next_command_repeats_the_last_run_exactly(shop):
    words = shlex.split(shop.ok("status", "price", "--format", "json").json["next"])
    assert words == ["add-git", "finish", "price", "--", *shop.test_command(1, test_negative="fail")]


def test_a_task_that_was_typed_done_is_still_listed(shop):
    shop.type_done("tax")
    assert "tax" in shop.ok("status").stdout


def test_an_unreadable_task_is_never_left_out_in_silence(shop):
    shop.write(".add/tasks/broken.md", "---\ntype: Task\nscope: [a\n---\n")
    for command in ("status", "graph", "preflight", "affected"):
        result = shop.add_git(command)
        assert result.code == 2
        assert ".add/tasks/broken.md:3" in result.stderr


def test_the_graph_has_the_order_and_keeps_titles_as_text(shop):
    shop.edit(".add/tasks/tax.md", "The tax", "'a\"] --> x[\"<b>\\'")
    mermaid = shop.ok("graph").stdout
    dot = shop.ok("graph", "--format", "dot").stdout
    assert mermaid.count("-->") == 1
    assert "<b>" not in mermaid
    assert 'subgraph g1["launch"]' in mermaid
    assert '[label="tax: a\\"] --> x[\\"<b>\\\\"]' in dot
    assert shop.ok("graph", "--format", "json").json["edges"] == [{"from": "price", "to": "tax"}]
