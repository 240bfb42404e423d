"""The manual's reference tables, written from the code."""

import ast
import inspect
import re
from itertools import pairwise

import yaml
from typer.main import get_command

from add_git.base import disk, errors
from add_git.bundle import globs, inline, node
from add_git.cli.app import build
from add_git.source import reader
from add_git.tasks import new
from add_git.work import config_yaml
from add_git.work.config import Config
from support.paths import PROJECT, TESTS

_MARKED_TABLE = re.compile(r"(<!-- From the code: (.+?) -->\n).*?(<!-- End -->)", re.S)

# These objects have the same keys in every command, so each has one row.
_SHARED_OBJECTS = ("findings", "faults", "gate", "lane")
# The keys of a stamp are the format's, and a step has those of its own command.
_UNLISTED_OBJECTS = ("stamp", "stamps", "steps")
_KEYS_OF_EVERY_COMMAND = ("version", "error", "fix", "details")


def with_current_tables(page):
    return _MARKED_TABLE.sub(lambda match: f"{match[1]}{_TABLES[match[2]]()}{match[3]}", page)


def _table(head, rows):
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in [head, *rows]]
    first, *rest = (f"| {line} |\n" for line in lines)
    return "".join([first, "|---" * len(head), "|\n", *rest])


def _as_code(words):
    return ", ".join(f"`{word}`" for word in words)


def _commands():
    rows = []
    for name, command in get_command(build()).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        usage = " ".join([name, *map(_argument_name, arguments)])
        options = [each.opts[0] for each in command.params if each not in arguments]
        rows.append([f"`{usage}`", command.help.splitlines()[0], _as_code(options)])
    return _table(["Command", "Does", "Options"], rows)


def _argument_name(argument):
    if argument.metavar:
        return argument.metavar
    if argument.required:
        return argument.name.upper()
    return f"[{argument.name.upper()}]"


def _json_keys():
    """From interface.txt, which a test holds equal to what the commands print."""
    commands = {}
    shared = {name: {} for name in _SHARED_OBJECTS}
    for line in (TESTS / "cli/interface.txt").read_text("utf-8").splitlines():
        if line.startswith("json "):
            _, command, path = line.split()
            members = commands.setdefault(command, {})
            for key in path.replace("[]", "").split(".")[1:]:
                members = members.setdefault(key, {})
                if key in _UNLISTED_OBJECTS:
                    break
                members = shared.get(key, members)

    commands_by_keys = {}
    for command, members in commands.items():
        own = {key: inner for key, inner in members.items() if key not in _KEYS_OF_EVERY_COMMAND}
        commands_by_keys.setdefault(_nested_keys(own), []).append(command)
    rows = [[_as_code(names), keys] for keys, names in commands_by_keys.items()]
    rows += [[f"Within `{name}`", _nested_keys(members)] for name, members in shared.items()]
    return _table(["Command", "Keys"], rows)


def _nested_keys(members):
    return ", ".join(f"`{key}` ({_nested_keys(inner)})" if inner else f"`{key}`" for key, inner in members.items())


def _settings():
    """Each field of `Config`, with the text that follows it."""
    [definition] = ast.parse(inspect.getsource(Config)).body
    rows = []
    for field, following in pairwise(definition.body):
        if isinstance(field, ast.AnnAssign) and field.target.id != "problems":
            default = Config._field_defaults[field.target.id]
            words = [default] if default and isinstance(default, str) else default
            rows.append([f"`{field.target.id}`", _as_code(words), following.value.value])
    return _table(["Key", "Default", "Meaning"], rows)


def _hook_ids():
    rows = []
    for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes()):
        # prek would print this hook's description at each commit, so it has none.
        does = hook.get("description", "`add-git-verify`, `add-git-sync` and `add-git-drivers` in one.")
        rows.append([f"`{hook['id']}`", does])
    return _table(["Id", "Does"], rows)


def _action_inputs():
    inputs = yaml.safe_load((PROJECT / "action.yml").read_bytes())["inputs"]
    return _table(["Input", "Is"], [[f"`{name}`", each["description"]] for name, each in inputs.items()])


def _sizes():
    limits = {
        "Bytes in a file that add-git reads": disk.MAX_BYTES,
        "Bytes in `.add-git.yaml`": config_yaml.MAX_BYTES,
        "Bytes in a source file, for its imports and faults": reader.MAX_BYTES,
        "Characters in a task or a receipt, which is a scope of about 80,000 files": node.MAX_LENGTH,
        "Characters in a glob": globs.MAX_LENGTH,
        "Characters in a new slug": new._MAX_SLUG,
        "Levels of nesting in YAML or JSON": errors.MAX_DEPTH,
        "Values that YAML aliases expand to": inline._MAX_EXPANDED_VALUES,
        "Steps to compare an edited glob with a frozen one; past them, freeze again": globs.MAX_WORK,
    }
    return _table(["What", "At most"], [[what, f"{most:,}"] for what, most in limits.items()])


_TABLES = {
    "commands": _commands,
    "JSON keys": _json_keys,
    "settings": _settings,
    "hook ids": _hook_ids,
    "action inputs": _action_inputs,
    "sizes": _sizes,
}
