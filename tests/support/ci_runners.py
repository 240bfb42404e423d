"""Running a workflow under act or gitlab-ci-local, with no Docker and no network."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

from support.paths import PROJECT
from support.repo import Repo

ACTION = "OWNER/add-git@main"
WORKFLOWS = {
    "github": ".github/workflows/add-git.yml",
    "forgejo": ".forgejo/workflows/add-git.yml",
    "gitlab": ".gitlab-ci.yml",
}
# It stands in for actions/setup-python. In the place of actions/checkout, act itself copies the clone.
_SETUP_PYTHON = f"""\
name: setup-python
inputs: {{ python-version: {{}}, update-environment: {{}} }}
outputs:
  python-path: {{ value: {json.dumps(sys.executable)} }}
runs: {{ using: composite, steps: [{{ shell: bash, run: "true" }}] }}
"""
_ON_THIS_MACHINE = [
    *("--platform", "ubuntu-latest=-self-hosted", "--platform", "docker=-self-hosted"),
    *("--container-daemon-socket", "-", "--action-offline-mode", "--no-cache-server"),
    *("--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
]


def copy_of_add_git(path):
    source = Repo(path)
    for name in ("add_git", "hooks", "merge_drivers"):
        shutil.copytree(PROJECT / name, source.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml", "action.yml"):
        shutil.copy(PROJECT / name, source.path)
    source.git("init", "-q")
    source.commit()
    return source


def install_workflow(repo, host, source, *command):
    """`source` is the fixture of that name."""
    return repo.ok("install", "--ci", host, "--from", f"{source.path.as_uri()}@{source.rev()}", "--", *command)


def run_action_step(repo, name, **variables):
    """One script of action.yml, with no runner. It finds add-git, and writes `summary`, beside the repository."""
    temp = repo.path.parent
    if not (temp / "add-git").exists():
        (temp / "add-git").symlink_to(sys.prefix)
    steps = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
    [script] = [step["run"] for step in steps if step.get("name") == name]
    variables |= {"RUNNER_TEMP": str(temp), "GITHUB_STEP_SUMMARY": str(temp / "summary")}
    return repo.sh("bash", "-e", "-o", "pipefail", "-c", script, env=os.environ | variables, check=False)


def run_workflow(clone, host, branch, target="main", *, action=None):
    """Runs the job of a pull request. The clone has `branch` checked out, and has origin/`target`.

    `action` is the repository that `ACTION` stands for.
    """
    with tempfile.TemporaryDirectory() as folder:
        home = Repo(folder)
        if host == "gitlab":
            return _under_gitlab_ci_local(clone, home, branch, target)
        return _under_act(clone, home, WORKFLOWS[host], branch, target, action)


def _under_act(clone, home, workflow, branch, target, action):
    act = _program("act")
    base = {"ref": target, "sha": clone.rev(f"origin/{target}")}
    pull_request = {"number": 1, "base": base, "head": {"ref": branch, "sha": clone.rev()}}
    event = home.write(
        "event.json", json.dumps({"pull_request": pull_request, "repository": {"default_branch": target}})
    )
    setup_python = home.write("setup-python/action.yml", _SETUP_PYTHON).parent
    options = ["--workflows", workflow, "--eventpath", event, *_ON_THIS_MACHINE]
    options += ["--local-repository", f"actions/setup-python@v7={setup_python}"]
    if action:
        options += ["--local-repository", f"{ACTION}={action.path}"]
    variables = _variables(home) | {"ACT_DISABLE_VERSION_CHECK": "1"}
    return clone.sh(act, "pull_request", *options, env=variables, check=False)


def _under_gitlab_ci_local(clone, home, branch, target):
    program = _program("gitlab-ci-local")
    merge_request = {
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_DEFAULT_BRANCH": target,
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": branch,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": target,
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": clone.git("merge-base", "HEAD", f"origin/{target}").stdout.strip(),
    }
    options = [f"--variable={name}={value}" for name, value in merge_request.items()]
    variables = _variables(home)
    # Its own Node and rsync lie beside the link that npm made.
    beside = program.parent / program.readlink().parent if program.is_symlink() else program.parent
    variables["PATH"] = os.pathsep.join([str(beside), variables["PATH"]])
    return clone.sh(program, "--force-shell-executor", "--shell-isolation", *options, env=variables, check=False)


def _program(name):
    found = shutil.which(name)
    if not found:
        pytest.skip(f"{name} is not installed; .ci/run installs it")
    return Path(found)


def _variables(home):
    wheels = os.environ.get("WHEELS")
    if not wheels:
        pytest.skip("WHEELS does not name a folder with the wheels that add-git needs; .ci/run fetches them")
    kept = {name: os.environ[name] for name in ("PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")}
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheels, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    # Compiling every dependency would take longer than the job's own work.
    return kept | offline | {"PIP_COMPILE": "0", "HOME": str(home.path), "TMPDIR": str(home.path)}
