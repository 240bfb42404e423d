"""`install --ci`: the workflow that runs `verify` and `prove`, pinned to the commit that is installed here."""

import json
import os
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from add_git.base import disk, shell
from add_git.base.errors import Failure, Refusal
from add_git.base.text import decode, plain
from add_git.git.repository import Repository, remote_names
from add_git.git.uncommitted import has_uncommitted_changes

_PACKAGE = Path(__file__).absolute().parent.parent
_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# These serve a repository over HTTPS at the path that it has over SSH.
_PUBLIC_HOST_OVER_SSH = re.compile(
    r"(?:ssh://)?(?:[^@/]+@)?(?P<host>github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)[:/](?!\d+/)(?P<path>.+)"
)

_GITHUB_HEAD = """\
name: add-git
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
"""
_FORGEJO_HEAD = """\
name: add-git
on: [pull_request]
jobs:
  verify:
    runs-on: docker # One of your runner's labels.
"""
_STEPS = """\
    steps:
      - uses: actions/checkout@v7
        with: {{ fetch-depth: 0, persist-credentials: false }}
      - uses: actions/setup-python@v7
        with: {{ python-version: "3.12" }}
      - name: Install add-git
        shell: bash
        run: |
          python -m venv --without-pip "$RUNNER_TEMP/add-git"
          python -m pip --python "$RUNNER_TEMP/add-git" install --quiet {requirement}
      - name: Verify
        shell: bash
        run: |
          "$RUNNER_TEMP/add-git/bin/add-git" verify --rev HEAD --if-present --format github \\
            --summary "$GITHUB_STEP_SUMMARY"
      # Install what your tests need here, as in:
      # - run: pip install -e . pytest
      - name: Prove
        shell: bash
        run: |
          {change_folder}"$RUNNER_TEMP/add-git/bin/add-git" prove --format github \\
            --summary "$GITHUB_STEP_SUMMARY" -- {command}
"""
_GITLAB_JOB = """\
add-git:
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      venv=$(mktemp -d)
      python -m venv --without-pip "$venv"
      python -m pip --python "$venv" install --quiet {requirement}
    - |
      "$venv/bin/add-git" verify --rev HEAD --if-present
    # Install what your tests need here, as in:
    # - pip install -e . pytest
    - |
      summary=$PWD/proof.md
      {change_folder}"$venv/bin/add-git" prove --summary "$summary" -- {command}
  artifacts:
    when: always
    paths: [proof.md]
"""
_GITLAB_PIPELINE = ".gitlab-ci.yml"
_GITLAB_INCLUDED = ".gitlab/add-git.yml"
_GITLAB_JOB_NAME = re.compile(r"^add-git:", re.MULTILINE)


class _Host(NamedTuple):
    path: str
    template: str
    how_to_require: str


_HOSTS = {
    "github": _Host(".github/workflows/add-git.yml", _GITHUB_HEAD + _STEPS, "require the status check `verify`"),
    "forgejo": _Host(
        ".forgejo/workflows/add-git.yml", _FORGEJO_HEAD + _STEPS, "require the status check `add-git / verify*`"
    ),
    "gitlab": _Host(_GITLAB_PIPELINE, _GITLAB_JOB, 'turn on "Pipelines must succeed"'),
}


class Written(NamedTuple):
    changes: list[str]
    to_commit: list[str]
    notes: list[str]
    """What the user has yet to do."""


class _Pin(NamedTuple):
    url: str
    commit: str


class _UnknownSource(Exception):
    def __init__(self, why: str, commit: str = "COMMIT") -> None:
        self.why = why
        self.commit = commit


def write_workflow(repo: Repository, host_name: str, command: Sequence[str], source: str | None) -> Written:
    """`source` is what `--from` gave."""
    repo.need_work_tree()
    host = _HOSTS[host_name]
    try:
        pin = _given_pin(source) if source else _installed_pin()
    except _UnknownSource as unknown:
        again = shell.join(["add-git", "install", "--ci", host_name, "--from", f"URL@{unknown.commit}", "--", *command])
        fix = f"name a repository of add-git that the runner can fetch, and a commit's full id: {again}"
        raise Failure(f"the workflow has to install add-git, but {unknown.why}", fix) from None

    text = host.template.format(
        requirement=shell.quote(f"git+{pin.url}@{pin.commit}"),
        change_folder=_change_folder(repo),
        command=shell.join(command),
    )
    path = host.path
    notes = [f"it installs add-git from {pin.url} at {pin.commit[:10]}, which the runner must be allowed to fetch"]
    if path == _GITLAB_PIPELINE and _has_another_pipeline(repo):
        path = _GITLAB_INCLUDED
        notes.append(f"it does not run until {_GITLAB_PIPELINE} has this: include: [{{ local: {path} }}]")
        notes.append(f"if the `stages` of {_GITLAB_PIPELINE} lack `test`, add that, or give the job a `stage`")
    notes.append(f"add the step that installs what your tests need, where the comment in {path} shows")
    notes.append(f"to have it block a merge, {host.how_to_require} in the repository's settings")

    changes = _write_new_file(repo, path, text)
    to_commit = [path] if changes or has_uncommitted_changes(repo, path) else []
    return Written(changes, to_commit, notes)


def _change_folder(repo: Repository) -> str:
    """The command was given for the current folder, and a job starts at the root."""
    folder = repo.relative(os.path.realpath("."))
    if folder == ".":
        return ""
    return f"cd {shell.quote(f'./{folder}')}; "


def _has_another_pipeline(repo: Repository) -> bool:
    pipeline = disk.read(repo.path(_GITLAB_PIPELINE))
    return pipeline is not None and not _GITLAB_JOB_NAME.search(plain(pipeline))


def _write_new_file(repo: Repository, path: str, text: str) -> list[str]:
    place = os.path.normpath(repo.path(path))
    if os.path.realpath(place) != place:
        raise Refusal(f"{path} is a link, or lies behind one", "put a real folder in its place, or remove the link")
    existing = disk.read(place)
    if existing is None:
        disk.replace(place, None, text)
        return [f"wrote {path}"]
    if plain(existing) != text:
        raise Refusal(
            f"{path} is there already, and was not overwritten", "edit it, or move it away and run this again"
        )
    return []


# Where a runner gets add-git


def _given_pin(source: str) -> _Pin:
    url, _, commit = source.removeprefix("git+").rpartition("@")
    if not _COMMIT_ID.fullmatch(commit):
        raise _UnknownSource("--from does not end in `@` and a commit's full id")
    if not url.startswith(("https://", "http://", "ssh://", "file://")):
        raise _UnknownSource("--from does not start with https://, http://, ssh:// or file://", commit)
    return _Pin(_without_credentials(url), commit)


def _installed_pin() -> _Pin:
    origin = _recorded_origin()
    url = origin.get("url", "")
    commit = origin.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:") and "archive_info" not in origin:
        return _pin_of_clone(url2pathname(urlsplit(url).path), commit)
    if not commit:
        raise _UnknownSource("this copy was installed neither from a git URL nor from a clone")
    public_url = _public_url(url)
    if not public_url:
        raise _UnknownSource("this copy was installed from a URL for which a runner has no key", commit)
    return _Pin(public_url, commit)


def _recorded_origin() -> dict[str, Any]:
    """What pip or uv wrote down about where the package came from."""
    try:
        return dict(json.loads(metadata.distribution("add-git").read_text("direct_url.json") or "{}"))
    except (metadata.PackageNotFoundError, ValueError):
        return {}


def _pin_of_clone(folder: str, commit: str | None) -> _Pin:
    if not os.path.exists(os.path.join(folder, ".git")):
        raise _UnknownSource(f"this copy was installed from {folder}, where there is no clone")
    clone = Repository(folder)
    commit = commit or clone.head
    if not commit or not clone.commit(commit) or not _is_installed(clone, commit):
        raise _UnknownSource(f"this copy differs from what is committed in {folder}, from which it was installed")
    for remote in sorted(remote_names(clone), key=lambda name: name != "origin"):
        url = _public_url(clone.git.text("remote", "get-url", "--", remote))
        if url and clone.git.text("for-each-ref", "--count=1", "--contains", commit, f"refs/remotes/{remote}"):
            return _Pin(url, commit)
    raise _UnknownSource(f"{folder} has no remote that a runner could fetch and that holds {commit[:10]}", commit)


def _is_installed(clone: Repository, commit: str) -> bool:
    """The clone may have been edited or pulled since. No installer records which commit it had."""
    files = clone.objects.files(commit, (_PACKAGE.name,))
    blobs = clone.objects.read([entry.id for entry in files.values()])
    for path, blob in zip(files, blobs, strict=True):
        installed = disk.read(str(_PACKAGE.parent / path))
        if installed is None or plain(installed) != plain(decode(blob)):
            return False
    return bool(files)


def _public_url(url: str) -> str | None:
    """None for a folder, and for a server that is known only over SSH."""
    if url.startswith(("https://", "http://")):
        return _without_credentials(url)
    over_ssh = _PUBLIC_HOST_OVER_SSH.fullmatch(url)
    if over_ssh:
        return f"https://{over_ssh['host']}/{over_ssh['path'].lstrip('/')}"
    return None


def _without_credentials(url: str) -> str:
    """Over HTTP a token may stand as the user's name, or in the query."""
    scheme, _, rest = url.partition("://")
    login = ""
    if scheme != "file":
        login, _, rest = rest.rpartition("@")
    place = re.split(r"[?#]", rest)[0]
    if scheme == "ssh" and login:
        return f"ssh://{login.partition(':')[0]}@{place}"
    return f"{scheme}://{place}"
