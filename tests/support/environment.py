"""The environment that every test runs in."""

import contextlib
import os
import sysconfig

import pytest

CONFIG = """\
[user]
    name = Ann
    email = ann@example.invalid
[init]
    defaultBranch = main
[gc]
    auto = 0
[maintenance]
    auto = false
[advice]
    detachedHead = false
"""


@contextlib.contextmanager
def isolated_environment(home):
    """No test sees the user's git configuration, or the pull request that CI is running for."""
    (home / "gitconfig").write_text(CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith(("GIT_", "GITHUB_", "GITLAB_", "CI_", "PRE_COMMIT", "ADD_", "ADLC_"))
                and "SSL" not in name
            ):
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("ADD_GIT_DEBUG", "1")
        patch.setenv("GIT_EDITOR", "true")
        patch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield
