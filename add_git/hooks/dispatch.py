"""From a hook's name to its function. Only that hook's module is imported, since git starts one on every commit."""

import os
from contextlib import suppress
from importlib import import_module

from add_git.errors import Failure
from add_git.git.repository import Repository

# The module and the function of each hook.
HOOKS = {
    "pre-commit": ("pre_commit", "pre_commit"),
    "pre-merge-commit": ("pre_commit", "pre_merge_commit"),
    "post-merge": ("post_merge", "post_merge"),
    "pre-push": ("pre_push", "pre_push"),
    "post-rewrite": ("post_rewrite", "post_rewrite"),
    "pre-receive": ("pre_receive", "pre_receive"),
    # The hook ids of the pre-commit framework.
    "add-git-commit": ("framework_commit", "framework_commit"),
    "add-git-verify": ("framework_verify", "framework_verify"),
    "add-git-sync": ("framework_sync", "framework_sync"),
    "add-git-push": ("framework_push", "framework_push"),
    "add-git-post-merge": ("post_merge", "post_merge"),
    "add-git-drivers": ("register_driver", "framework_drivers"),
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
    hook = getattr(import_module(f"add_git.hooks.{module}"), function)
    return int(hook(Repository(), args))


def _run_agent_hook() -> int:
    """Any failure is silence. Exit code 2 would block the agent, and git's hooks still judge its commit."""
    if os.environ.get("ADD_GIT") != "0":
        with suppress(Exception):
            import_module("add_git.hooks.agent").agent()
    return 0
