"""The environment that every test runs in."""

import contextlib
import os
import signal
import sysconfig
import tempfile

import pytest

from support.warm_start import warm_start

CONFIG = """\
[user]
    name = Ann
    email = ann@example.invalid
[init]
    defaultBranch = main
[core]
    fsync = none
[gc]
    auto = 0
[maintenance]
    auto = false
[advice]
    detachedHead = false
"""
CLEARED_NAMES = ("CI", "TF_BUILD", "TAG_NAME", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID", "VIRTUAL_ENV")
CLEARED_PREFIXES = (
    *("GIT_", "PRE_COMMIT", "ADD_", "ADLC_", "SSH_"),
    *("GITHUB_", "GITLAB_", "CI_", "BUILDKITE", "BITBUCKET_"),
    *("SYSTEM_PULLREQUEST_", "BUILD_SOURCE", "JENKINS_", "CHANGE_", "BRANCH_"),
)


@contextlib.contextmanager
def isolated_environment(home):
    """No test sees the user's git configuration or ssh-agent, or the pull request that CI is running for."""
    (home / "gitconfig").write_text(CONFIG)
    # A shell's background job ignores SIGINT, and so would the programs that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            is_cleared = name in CLEARED_NAMES or name.startswith(CLEARED_PREFIXES)
            if is_cleared and "SSL" not in name:
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("ADD_GIT_DEBUG", "1")
        patch.setenv("GIT_EDITOR", "true")
        patch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
        # The scratch copies go where pytest clears them away.
        (home / "tmp").mkdir()
        patch.setenv("TMPDIR", str(home / "tmp"))
        patch.setattr(tempfile, "tempdir", None)
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        with warm_start():
            yield
