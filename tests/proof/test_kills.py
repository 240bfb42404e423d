"""Whatever ends `prove`, no byte is lost and no sabotage is committed."""

import os
import select
import shlex
import signal
import sys
from itertools import count

import pytest
from support.killing import is_killed_before
from support.proved import PRICE, REPORT, SMALL_RUNNER, build_price, codes, land, noticed, prove, replan_price

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")

CODE = f"# Prices in €.\n\n\n{PRICE}\n\nSTEP = 1".replace("\n", "\r\n")
IN_A_SABOTAGE = "test -e price.py && ! grep -q max price.py"
ON_THE_BASE = "test ! -e price.py"


@pytest.fixture
def built(project):
    """The branch adds an executable CRLF file and deletes a folder. A red test makes `prove` run the base."""
    project.write("old/gone.py", "GONE = 1\n")
    project.write("tests/test_red.py", "def test_red():\n    assert int('1') == 2\n")
    land(project)
    project.remove("old")
    project.write("price.py", CODE).chmod(0o750)
    build_price(project, code=CODE)
    return project


def command_that(action, when):
    script = f"if {when}; then {action}; fi; exec {shlex.join([*SMALL_RUNNER, REPORT])}"
    return ["prove", "--base", "main", "--", "sh", "-c", script]


def kill(repo, when, name="KILL"):
    return repo.sh("add-git", *command_that(f"kill -{name} $PPID; exit", when), check=False)


def assert_as_built(repo):
    assert repo.read("price.py") == CODE
    assert (repo.path / "price.py").stat().st_mode & 0o777 == 0o750
    assert not (repo.path / "old").exists()
    assert {line[0] for line in repo.git("ls-files", "-t").stdout.splitlines()} == {"H"}
    assert repo.dirty == ""


@pytest.mark.sampled(every=2)
@pytest.mark.parametrize("when", [IN_A_SABOTAGE, ON_THE_BASE])
@pytest.mark.parametrize("name", ["TERM", "HUP"])
def test_asked_to_stop_it_puts_the_files_back_itself(built, when, name):
    assert kill(built, when, name).code == 130
    assert_as_built(built)


@pytest.mark.parametrize("when", [IN_A_SABOTAGE, ON_THE_BASE])
def test_after_a_kill_git_commits_none_of_it_and_the_next_command_mends(built, when):
    tree = built.rev("HEAD^{tree}")
    assert kill(built, when).code == -signal.SIGKILL

    built.commit(hooks=False)
    built.git("commit", "-qa", "--allow-empty", "--no-verify", "-m", "All")
    built.ok("status")

    assert built.rev("HEAD^{tree}") == tree
    assert_as_built(built)


def test_after_a_kill_the_hook_stops_a_commit_and_its_cure_works(built):
    built.ok("install")
    built.commit(hooks=False)
    kill(built, IN_A_SABOTAGE)

    refused = built.commit(check=False)
    built.ok("status")

    assert "add-git status, then commit again" in refused.stderr
    assert_as_built(built)
    assert built.commit(check=False).code == 0


def test_a_run_after_a_kill_tests_the_real_code(built):
    kill(built, IN_A_SABOTAGE)

    assert built.add_git("run", "price", "--", *SMALL_RUNNER, "tests/test_price.py", REPORT).code == 0


def test_no_receipt_is_earned_during_a_sabotage(built):
    built.add_git(*command_that("add-git run price -- true 2> ../said", IN_A_SABOTAGE))

    assert "is sabotaging" in built.read("../said")
    assert_as_built(built)


@pytest.mark.thorough
def test_killed_before_any_write_it_loses_nothing(built):
    for write in count(1):
        if not is_killed_before(built, write, command_that(":", "false"), ["update-index", "add"]):
            break
        built.ok("status")
        assert_as_built(built)
    assert write > 10


def test_an_edit_beside_the_sabotage_stays_in_the_file(built):
    kill(built, IN_A_SABOTAGE)
    built.edit("price.py", "STEP = 1", "STEP = 2")

    built.ok("status")

    assert built.read("price.py") == CODE.replace("STEP = 1", "STEP = 2")


def test_an_edit_of_the_sabotaged_lines_is_kept_aside(built):
    result = built.add_git(*command_that("echo mine > price.py", IN_A_SABOTAGE))

    assert result.code == 2
    assert ".git/add-git-kept/prove/price.py" in result.stderr
    assert built.read(".git/add-git-kept/prove/price.py") == "mine\n"
    assert_as_built(built)


def test_a_file_that_the_tests_wrote_from_a_sabotage_is_named(project):
    project.write("built.txt", PRICE)
    build_price(project)

    result = project.add_git(*command_that("cp price.py built.txt", "true"))

    assert "built.txt" in result.stdout


def test_a_hang_is_noticed_and_ended_with_its_children(project, monkeypatch):
    monkeypatch.setattr("add_git.proof.suite._SPARE_SECONDS", 1)
    build_price(project)
    os.mkfifo(project.path.with_name("held"))
    held = os.open(project.path.with_name("held"), os.O_RDONLY | os.O_NONBLOCK)

    result = project.add_git(*command_that("sleep 100 > ../held & wait", IN_A_SABOTAGE))

    assert "the run hung" in result.stdout
    assert select.select([held], [], [], 10)[0], "a child still has the pipe open"
    os.close(held)


def test_bytecode_of_a_file_of_equal_length_is_never_run(project):
    tests = "import price\n\n\ndef test_price_rounds():\n    assert price.STEP == 2\n\n\n"
    tests += "def test_price_negative():\n    assert price.STEP > 1\n"
    project.write("price.py", "STEP = 1\n")
    project.commit()
    replan_price(project, "rounds down", "has a step")
    build_price(project, code="STEP = 2\n", tests=tests)

    result = prove(project)

    assert noticed(result) == ["putting back price.py"] * 2
    assert codes(prove(project)) == []
