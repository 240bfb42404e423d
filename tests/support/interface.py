"""What scripts rely on, as lines of text: commands, flags, hooks, finding codes and JSON keys."""

import re
from enum import EnumType
from typing import get_args, get_type_hints

import yaml
from typer.main import get_command

from add_git.cli.app import build
from support import proved
from support.repo import Repo

ADE_DECISION = '{"type": "decision", "id": "d1", "text": "Use cents", "paths": ["src/*"], "at": "2026-01-01"}\n'


# Commands and flags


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


def traits_of(parameter):
    traits = ["flag" if getattr(parameter, "is_flag", False) else "value"]
    if parameter.multiple or parameter.nargs == -1:
        traits.append("repeated")
    if parameter.required:
        traits.append("required")
    return ", ".join(traits)


def command_lines():
    group = get_command(build())
    for command_name, command in {"add-git": group, **group.commands}.items():
        yield f"command {command_name}"
        annotations = get_type_hints(command.callback)
        for name, parameter in names_of(command).items():
            yield f"command {command_name} {name} ({traits_of(parameter)})"
            for choice in choices_in(annotations.get(parameter.name)):
                yield f"command {command_name} {name} = {choice}"


# Hooks, the action and findings


def hook_lines(repo, project):
    refusal = repo.add_git("hook", "unknown").stderr
    for name in re.search(r"use one of (.*)", refusal)[1].split(", "):
        yield f"hook {name}"
    for hook in yaml.safe_load((project / ".pre-commit-hooks.yaml").read_bytes()):
        for stage in hook["stages"]:
            yield f"hook-id {hook['id']} at {stage}"


def action_lines(project):
    for name, declared in yaml.safe_load((project / "action.yml").read_bytes())["inputs"].items():
        yield f"action-input {name} = {declared.get('default')!r}"


def finding_lines(repo):
    for kind in repo.ok("explain", "--format", "json").json["codes"]:
        yield f"finding {kind['code']} ({kind['severity']})"


# JSON keys


def key_paths(value, path=""):
    """Every key of a JSON value, nested ones too, as in `.findings[].code`."""
    if isinstance(value, dict):
        for key, member in value.items():
            # The keys of `graph --code` are the names of files.
            name = "*" if path == ".files" else key
            yield f"{path}.{name}"
            yield from key_paths(member, f"{path}.{name}")
    if isinstance(value, list):
        for member in value:
            yield from key_paths(member, f"{path}[]")


class Tour:
    """Takes an empty repository from sound to damaged to conflicted, and notes the keys that each command prints."""

    def __init__(self, repo):
        self.repo = repo
        self.lines = set()

    def ask(self, call, runner=(), inside=None):
        words = [*call.split(), "--format", "json"]
        if runner:
            words += ["--", *runner]
        document = (inside or self.repo).add_git(*words).json
        self.lines |= {f"json {words[0]} {path}" for path in key_paths(document)}
        return document

    def ask_each(self, *calls):
        for call in calls:
            self.ask(call)

    def json_lines(self):
        self.plan()
        self.look()
        self.build_and_land()
        self.start_and_finish()
        self.change_course()
        self.damage()
        self.conflict()
        self.ask("uninstall")
        return self.lines

    def plan(self):
        repo = self.repo
        self.ask_each("init", "install", "new milestone launch")
        repo.write(".gitignore", "__pycache__/\nreport.xml*\n")
        repo.write("conftest.py", "")
        repo.edit(".add/milestones/launch.md", "<what is true when it is reached> (← <task>)", "there is a fee (← fee)")
        repo.write("src/money.py", "CENT = 1\n")
        repo.write("src/fee/rate.py", "from src import money\n")
        repo.task("fee", rails="[ src/money.py ]", milestone="/milestones/launch.md")
        repo.task("tip", needs="[ /tasks/fee.md#gives ]", rails="[ src/money.py ]")
        repo.task("gift", depends_on="[ /tasks/price.md ]", rails="[ src/money.py ]")
        self.ask("freeze fee")
        self.ask("run fee", repo.test_command(1, test_rounds="fail"))
        self.ask("gate fee PASS")
        self.ask("run fee", repo.test_command())
        self.ask("gate fee PASS")
        repo.freeze_run_gate("tip")
        proved.plan(repo, "price", rails="[ src/money.py ]")
        self.ask("learn ddd Round --evidence /tasks/fee.md")
        repo.commit("Plan")

    def look(self):
        self.ask_each("verify --history", "fresh fee", "hash fee", "explain", "explain gate_stale", "lessons")
        self.ask_each("graph", "graph --code", "brief fee", "brief tip", "brief --file src/fee/code.py")

    def build_and_land(self):
        lane = Repo(self.ask("lane --next")["path"])
        self.ask_each("lane --next", "lane price")
        proved.build_price(lane, tests=proved.HOLLOW.format("pass"))
        runner = [*proved.SMALL_RUNNER, proved.REPORT]
        self.ask("prove", runner, inside=lane)
        self.ask("land --all", runner)
        lane.write("tests/test_price.py", proved.PRICE_TESTS)
        self.ask("renew price", runner, inside=lane)
        lane.commit("Assert the price")
        self.ask_each("lane --list", "status", "status price", "status launch", "brief", "brief price")
        self.ask("affected price.py src/money.py")
        self.ask("prove", runner, inside=lane)
        lane.append("price.py", "# The receipt is now stale.\n")
        self.ask("land price", runner)
        lane.commit("Explain the price")
        assert self.ask("land price", runner)["ok"]

    def start_and_finish(self):
        lane = Repo(self.ask("start net --scope net.py --scope tests --rule rounds=>test_net_rounds")["path"])
        runner = [*proved.SMALL_RUNNER, proved.REPORT]
        lane.write("net.py", proved.PRICE)
        lane.write("tests/test_net.py", proved.HOLLOW.format("pass").replace("price", "net"))
        self.ask("finish", runner, inside=lane)
        lane.write("tests/test_net.py", proved.PRICE_TESTS.replace("from price", "from net").replace("_price", "_net"))
        assert self.ask("finish", runner, inside=lane)["ok"]
        self.repo.git("merge", "task/net")
        self.ask("lane --prune")

        self.repo.edit("net.py", "int(", "round(")
        self.repo.edit("tests/test_net.py", "== 1", "== 2")
        assert self.ask("prove", runner)["old_tests"]
        self.repo.git("restore", ".")

    def change_course(self):
        self.ask_each("fold ddd D1", "new task wrap", "drop wrap --reason no", "reopen price --to build --reason more")
        self.ask_each("new persona buyer", "new prompt review", "reopen fee --to verify --reason more")
        self.ask_each("gate fee RISK-ACCEPTED --reason late", "status launch", "sync")
        self.repo.commit("Change course")

    def damage(self):
        repo = self.repo
        repo.edit(".add/tasks/fee.md", "returns cents", "returns euros")
        repo.task("box", scope="[ src/gift ]", source=False)
        repo.write(".add/tasks/broken.md", "No frontmatter.\n")
        repo.write("src/fee/rounding.py", "STEP = 5\n")
        repo.write(".ade/records.jsonl", ADE_DECISION)
        repo.remove(".git/hooks/pre-push")
        self.ask_each("check", "verify", "stale", "fresh fee", "sync --check", "preflight", "doctor", "doctor --fix")
        self.ask_each("affected src/fee/code.py src/money.py", "status", "status tip", "brief fee", "brief gift")
        repo.git("reset", "-q", "--hard")
        repo.git("clean", "-qfd")

    def conflict(self):
        """Both sides change one task's title, which only a person can settle."""
        repo = self.repo
        for branch in ("left", "right"):
            repo.switch(branch, "main")
            repo.edit(".add/tasks/gift.md", "title: The gift", f"title: The {branch} gift")
            repo.commit(branch, hooks=False)
        repo.git("merge", "left", check=False)
        self.ask("resolve")
        repo.git("checkout", "--ours", ".add/tasks/gift.md")
        repo.git("add", ".add/tasks/gift.md")
        self.ask("resolve")
