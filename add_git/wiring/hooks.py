"""From a hook's name to its function. Only that hook's module is imported, since git starts one on every commit."""

import os
from contextlib import suppress
from importlib import import_module

from add_git.base.errors import Failure
from add_git.git.repository import Repository

# The module and the function of each hook.
HOOKS = {
    "pre-commit": ("commit_hook", "pre_commit"),
    "pre-merge-commit": ("commit_hook", "pre_merge_commit"),
    "post-merge": ("merge_hooks", "post_merge"),
    "pre-push": ("push_hooks", "pre_push"),
    "post-rewrite": ("merge_hooks", "post_rewrite"),
    "pre-receive": ("push_hooks", "pre_receive"),
    # The hook ids of the pre-commit framework.
    "add-git-commit": ("framework_hooks", "framework_commit"),
    "add-git-verify": ("framework_hooks", "framework_verify"),
    "add-git-sync": ("framework_hooks", "framework_sync"),
    "add-git-push": ("framework_hooks", "framework_push"),
    "add-git-prove": ("framework_hooks", "framework_prove"),
    "add-git-post-merge": ("merge_hooks", "post_merge"),
    "add-git-drivers": ("framework_hooks", "framework_drivers"),
}
AGENT = "agent"


def run_hook(name: str, args: list[str]) -> int:
    if name == AGENT:
        return _run_agent_hook()
    if name not in HOOKS:
        raise Failure(f"there is no hook `{name}`", f"use one of {', '.join([*HOOKS, AGENT])}")
    # A push to a local path passes its environment to the server's hook, which is not the pusher's to turn off.
    if os.environ.get("ADD_GIT") == "0" and name != "pre-receive":
        return 0
    module, function = HOOKS[name]
    hook = getattr(import_module(f"add_git.wiring.{module}"), function)
    return int(hook(Repository(), args))


def _run_agent_hook() -> int:
    """Any failure is silence. Exit code 2 would block the agent, and git's hooks still judge its commit."""
    if os.environ.get("ADD_GIT") != "0":
        with suppress(Exception):
            import_module("add_git.wiring.agent_hook").agent()
    return 0
