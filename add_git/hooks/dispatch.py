"""From a hook's name to its function, importing no other."""

import os
from importlib import import_module

from add_git.errors import Failure
from add_git.git.repository import Repository

HOOKS = {
    "pre-commit": "hooks.pre_commit.pre_commit",
    "pre-merge-commit": "hooks.pre_commit.pre_merge_commit",
    "post-merge": "hooks.post_merge.post_merge",
    "pre-push": "hooks.pre_push.pre_push",
    "post-rewrite": "hooks.post_rewrite.post_rewrite",
    "pre-receive": "hooks.pre_push.pre_receive",
    # The hook ids of the pre-commit framework.
    "add-git-verify": "hooks.pre_commit.framework_verify",
    "add-git-sync": "hooks.pre_commit.framework_sync",
    "add-git-push": "hooks.pre_push.framework_push",
    "add-git-post-merge": "hooks.post_merge.post_merge",
    "add-git-drivers": "install.install.framework_drivers",
}


def run_hook(name: str, args: list[str]) -> int:
    if name not in HOOKS:
        raise Failure(f"there is no hook `{name}`", f"use one of {', '.join(HOOKS)}")
    # A push to a local path passes its environment to the server's hook, which is not the pusher's to turn off.
    if os.environ.get("ADD_GIT") == "0" and name != "pre-receive":
        return 0
    module, function = HOOKS[name].rsplit(".", 1)
    return int(getattr(import_module(f"add_git.{module}"), function)(Repository(), args))
