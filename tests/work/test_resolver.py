"""Every command takes the same names for a task."""

import pytest

COMMANDS = [["hash"], ["status"], ["fresh"], ["freeze"], ["verify", "--task"]]


@pytest.mark.parametrize(
    "name", ["PRICE", "price.md", "tasks/price", "/tasks/price.md", ".add/tasks/price.md", "../.add/tasks/price.md"]
)
def test_a_name_means_the_same_task_to_every_command(frozen, name):
    frozen.record_run("price")
    frozen.commit()

    codes = {command[0]: frozen.add_git(*command, name, cwd="src").code for command in COMMANDS}

    assert set(codes.values()) == {0}, codes


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_every_command_suggests_the_nearest_name(frozen, command):
    assert "did you mean `price`?" in frozen.refused(*command, "prise")


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_no_command_picks_one_of_two_tasks_with_one_name(repo, command):
    repo.task("price")
    for folder in ("east", "west"):
        repo.write(f".add/{folder}/price.md", repo.read(".add/tasks/price.md"))
    repo.remove(".add/tasks/price.md")

    assert "names more than one" in repo.refused(*command, "price")
