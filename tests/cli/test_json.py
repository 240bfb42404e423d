import sys

import pytest
from support.lanes import build, trunk_changes

from add_git.cli import app

JSON = ("--format", "json")
NOISY = (sys.executable, "-c", "print('noise')")
CALLED_BY_GIT = ("hook", "merge-driver")
COMMANDS = [name for group in app._GROUPS.values() for name in group if name not in CALLED_BY_GIT]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_the_format_and_gives_a_usage_error_in_it(empty, command):
    result = empty.add_git(command, *JSON, "--nonsense")

    assert result.code == 2
    assert result.json["ok"] is False
    assert "--nonsense" in result.json["error"]
    assert result.json["fix"] == f"add-git {command} --help"
    assert "nonsense" in result.stderr


def test_refusal_is_one_document_with_the_same_exit_code_and_message(frozen):
    as_text = frozen.add_git("gate", "price", "PASS")

    result = frozen.add_git("gate", "price", "PASS", "--format=json")

    assert result.code == as_text.code == 1
    assert result.stderr == as_text.stderr
    assert result.json["ok"] is False
    assert f"add-git: {result.json['error']}\n" in as_text.stderr
    assert f"fix: {result.json['fix']}\n" in as_text.stderr


def test_format_after_the_dashes_belongs_to_the_command(repo):
    assert repo.add_git("run", "missing", "--", "true", *JSON).stdout == ""


def test_each_verb_of_a_life_gives_its_facts(empty):
    assert ".add/PROJECT.md" in empty.ok("init", *JSON).json["written"]
    assert empty.ok("new", "task", "tax", *JSON).json["path"] == ".add/tasks/tax.md"
    assert empty.ok("drop", "tax", "--reason", "no", *JSON).json["status"] == "dropped"
    empty.task("price")
    assert empty.ok("freeze", "price", *JSON).json["next"].startswith("add-git finish price")
    ran = empty.ok("run", "price", *JSON, "--", *empty.test_command()).json
    assert ran["receipt"] == ".add/tasks/price.d/runs/1.md"
    assert empty.ok("gate", "price", "PASS", *JSON).json["stamp"]["outcome"] == "PASS"
    assert empty.ok("reopen", "price", "--to", "build", "--reason", "more", *JSON).json["task"] == "price"
    assert empty.ok("learn", "ddd", "Round last", "--evidence", "a test", *JSON).json["id"] == "D1"
    assert ".add/.gitattributes" in empty.ok("install", *JSON).json["to_commit"]
    assert empty.ok("uninstall", *JSON).json["changes"]


def test_red_run_keeps_its_exit_code_and_its_output_off_stdout(frozen, capfd):
    result = frozen.add_git("run", "price", *JSON, "--", sys.executable, "-c", "print('noise'); exit(3)")

    assert result.code == result.json["exit"] == 3
    assert result.json["error"] == "the command exited with 3"
    assert capfd.readouterr() == ("", "noise\n")


def test_refused_renewal_lists_the_receipt_that_it_wrote(frozen):
    result = frozen.add_git("renew", "price", *JSON, "--", "false")

    assert result.json["ok"] is False
    assert result.json["steps"][0]["receipt"] == ".add/tasks/price.d/runs/1.md"


def test_lane_and_land(shop, capfd):
    lane = build(shop, "price")
    opened = shop.ok("lane", "price", *JSON).json
    assert opened["path"] == str(lane.path)
    assert opened["branch"] == "task/price"
    trunk_changes(shop, "src/price/more.py")

    stopped = shop.add_git("land", "price", *JSON, "--", *NOISY)
    assert stopped.json["error"].startswith("stopped")
    # A red tree is run once more before a lane is blamed.
    assert stopped.json["runs"] == 2
    assert capfd.readouterr() == ("", "noise\n" * 2)

    assert shop.ok("land", "price", *JSON, "--", *lane.test_command()).json["landed"] == ["price"]


@pytest.mark.parametrize(("authority", "prefix"), [("plan", ""), ("human", "a person must run: ")])
def test_resume_command_keeps_the_signer(shop, authority, prefix):
    shop.ok("lane", "price")
    signing = ("--by", "ann", "--authority", authority, "--key", "id")

    fix = shop.add_git("land", "price", *signing, *JSON).json["fix"]

    assert fix == f"commit the work, then {prefix}add-git land price {' '.join(signing)}"


@pytest.mark.parametrize("command", [(), ("verify",)])
def test_help_shows_no_value_beside_a_flag(repo, command):
    shown = repo.add_git(*command, "--help").stdout

    assert "--help" in shown
    assert "<bool>" not in shown
