"""A file that an editor saves while a command is at work keeps what was saved."""

import pytest

from add_git.base import disk

TASK = ".add/tasks/price.md"
SAVED = "- saved just now\n"


@pytest.fixture
def save_at_the_last_moment(frozen, monkeypatch):
    """The save comes once the command has read and judged all, and is about to write."""
    write_all = disk.write_all

    def arrange(path):
        def save_then_write(files, **options):
            if str(frozen.path / path) in files:
                with open(frozen.path / path, "a") as file:
                    file.write(SAVED)
            write_all(files, **options)

        monkeypatch.setattr(disk, "write_all", save_then_write)

    return arrange


@pytest.mark.parametrize(
    ("path", "command"),
    [
        (TASK, "freeze price"),
        (TASK, "run price -- true"),
        (TASK, "gate price HARD-STOP --reason doubt"),
        (TASK, "reopen price --to direction --reason doubt"),
        (TASK, "drop price --reason later"),
        (".add/specs/domain.md", "learn ddd rounding --evidence till"),
        (".add/tasks/tax.md", "new task tax"),
        (".add/index.md", "sync"),
    ],
)
def test_a_command_refuses_to_overwrite_it(frozen, save_at_the_last_moment, path, command):
    save_at_the_last_moment(path)

    result = frozen.add_git(*command.split())

    assert result.code == 1
    assert "was changed while add-git was at work" in result.stderr
    assert frozen.read(path).endswith(SAVED)


def test_init_does_not_overwrite_a_starter_file_that_appears(frozen, save_at_the_last_moment):
    frozen.remove(".add/specs/domain.md")
    save_at_the_last_moment(".add/specs/domain.md")

    frozen.add_git("init")

    assert frozen.read(".add/specs/domain.md") == SAVED
