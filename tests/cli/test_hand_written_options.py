"""The option parser in cli/verdicts.py."""

import pytest
import typer.main

from add_git.cli import verdicts
from add_git.cli.app import build


@pytest.mark.parametrize("command", verdicts.OPTIONS)
def test_the_options_that_bypass_typer_are_typers_own(command):
    declared = typer.main.get_command(build(command)).commands[command].params
    assert {
        name + "=" * (not option.is_flag): option.name for option in declared for name in option.opts
    } == verdicts.OPTIONS[command]
