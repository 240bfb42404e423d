"""A script that prints, as JSON, what the command line of the add-git in a given folder accepts and requires."""

import json
import sys
from enum import EnumType
from typing import get_args, get_type_hints


def names_of(command):
    """Each spelling of each parameter. A caller knows an argument by its position, so that is its name here."""
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    names = {f"argument {position}": argument for position, argument in enumerate(arguments, 1)}
    for parameter in command.params:
        if parameter not in arguments:
            names |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], parameter)
    return names


def choices_in(annotation):
    """They are read from the annotation, since each version of typer keeps them in another place."""
    if isinstance(annotation, EnumType):
        return [member.value for member in annotation]
    choices = []
    for part in get_args(annotation):
        choices += choices_in(part)
    return choices


def accepted_by(name, parameter, annotation):
    """One line for each way in which a caller may use the parameter."""
    uses = [name]
    if getattr(parameter, "is_flag", False):
        uses.append(f"{name} takes no value")
    else:
        uses.append(f"{name} takes a value")
    if parameter.multiple or parameter.nargs == -1:
        uses.append(f"{name} may be repeated")
    if not parameter.required:
        uses.append(f"{name} may be left out")
    for choice in choices_in(annotation):
        uses.append(f"{name} {choice}")
    return uses


def describe(group):
    accepted = []
    required = []
    for command_name, command in {"add-git": group, **group.commands}.items():
        accepted.append(command_name)
        annotations = get_type_hints(command.callback)
        for name, parameter in names_of(command).items():
            accepted += accepted_by(f"{command_name} {name}", parameter, annotations.get(parameter.name))
            if parameter.required:
                required.append(f"{command_name} {name}")
    return {"accepted": accepted, "required": required}


if __name__ == "__main__":
    # The folder decides which add-git is imported, so the imports come after it.
    sys.path[0] = sys.argv[1]
    from typer.main import get_command

    from add_git.cli.app import build

    print(json.dumps(describe(get_command(build()))))
