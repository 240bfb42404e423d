"""Opening or updating a pull request through the forge's own program, which holds the token."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from add_git.base import disk, shell
from add_git.base.errors import Failure
from add_git.base.text import decode

_TIMEOUT = 120
"""In seconds."""
_SCP_LIKE = re.compile(r"(?P<host>[^/:]{2,}):(?!//)/?(?P<path>.*)")


class Forge(NamedTuple):
    program: str
    host_words: tuple[str, ...]
    """A host with one of these in its name is taken for this forge."""
    log_in: str
    new_page: str
    """Where a person opens a pull request, below the repository's page."""
    pulls: str
    """The API's path for the repository's pull requests."""
    open_ones: str
    """The query that lists the open ones."""
    update_method: str = "PATCH"
    # What the API calls these parts of a pull request.
    head: str = "head"
    base: str = "base"
    body: str = "body"
    number: str = "number"
    link: str = "html_url"


FORGES = (
    Forge(
        program="gh",
        host_words=("github",),
        log_in="gh auth login --hostname {host}",
        new_page="compare/{base}...{head}?expand=1",
        pulls="repos/{path}/pulls",
        open_ones="state=open&head={owner}:{head}",
    ),
    Forge(
        program="glab",
        host_words=("gitlab",),
        log_in="glab auth login --hostname {host}",
        new_page="-/merge_requests/new?merge_request%5Bsource_branch%5D={head}&merge_request%5Btarget_branch%5D={base}",
        pulls="projects/{id}/merge_requests",
        open_ones="state=opened&source_branch={head}",
        update_method="PUT",
        head="source_branch",
        base="target_branch",
        body="description",
        number="iid",
        link="web_url",
    ),
    Forge(
        program="tea",
        host_words=("gitea", "forgejo", "codeberg"),
        log_in="tea login add --url {site}",
        new_page="compare/{base}...{head}",
        pulls="repos/{path}/pulls",
        open_ones="state=open",
    ),
)


class Address(NamedTuple):
    """A repository on a forge. It never has the user name or password of the remote's URL."""

    host: str
    site: str
    """Such as `https://example.com`."""
    path: str
    """Such as `ann/shop`."""
    is_ssh: bool


def address_of(url: str) -> Address | None:
    """None for a folder."""
    scp_like = _SCP_LIKE.fullmatch(url)
    if scp_like:
        url = f"ssh://{scp_like['host']}/{scp_like['path']}"
    parts = urlsplit(url)
    if not parts.hostname:
        return None
    path = parts.path.strip("/").removesuffix(".git")
    if parts.scheme in ("http", "https"):
        return Address(parts.hostname, f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", path, is_ssh=False)
    return Address(parts.hostname, f"https://{parts.hostname}", path, is_ssh=True)


class PullRequest(NamedTuple):
    head: str
    base: str
    title: str
    body: str


class NoProgram(Failure):
    """The forge is not known, and no forge's program is installed."""


def open_or_update(address: Address, pull: PullRequest) -> str:
    """Returns the link to the pull request."""
    named = _named_by_host(address)
    forges = [named] if named else list(FORGES)
    installed = [forge for forge in forges if shutil.which(forge.program)]
    if named and not installed:
        raise Failure(f"{named.program} is not installed", f"install {named.program}")
    if not installed:
        raise NoProgram(f"none of {', '.join(forge.program for forge in FORGES)} is installed")

    # The programs run in an empty folder, so that they guess nothing from the clone's other remotes.
    with tempfile.TemporaryDirectory(prefix="add-git-forge-") as folder:
        for forge in installed:
            client = _Client(forge, address, folder)
            if client.find_login():
                return client.open_or_update(pull)
    programs = " or ".join(forge.program for forge in installed)
    cures = [forge.log_in.format(host=shell.quote(address.host), site=shell.quote(address.site)) for forge in installed]
    raise Failure(f"there is no login to {address.host} that works in {programs}", ", or ".join(cures))


def new_page(address: Address, pull: PullRequest) -> str:
    """Where a person opens the pull request. For a forge that is not known, that is the repository's page."""
    home = f"{address.site}/{address.path}"
    forge = _named_by_host(address)
    if not forge:
        return home
    return f"{home}/{forge.new_page.format(head=quote(pull.head), base=quote(pull.base))}"


def _named_by_host(address: Address) -> Forge | None:
    words = re.split(r"[.-]", address.host)
    return next((forge for forge in FORGES if not set(forge.host_words).isdisjoint(words)), None)


class _Client:
    """Each program's `api` command, since tea has no other that edits a pull request."""

    def __init__(self, forge: Forge, address: Address, folder: str) -> None:
        self._forge = forge
        self._address = address
        self._folder = folder
        self._path = address.path
        self._login = f"--hostname={address.host}"

    def find_login(self) -> bool:
        if self._forge.program == "tea":
            return self._find_login_of_tea()
        return self._run("auth", "status", self._login).returncode == 0

    def _find_login_of_tea(self) -> bool:
        """Left to itself, tea would take its default login, which may be for another server."""
        address = self._address
        for login in _parsed(self._run("login", "list", "--output", "json").stdout) or []:
            site = f"{login['url'].rstrip('/')}/"
            is_for_ssh = address.is_ssh and address.host in (login["ssh_host"].split(":")[0], urlsplit(site).hostname)
            if is_for_ssh or f"{address.site}/{address.path}".startswith(site):
                self._login = f"--login={login['name']}"
                # The server may lie below a path of its own.
                self._path = "/".join(address.path.split("/")[-2:])
                return True
        return False

    def open_or_update(self, pull: PullRequest) -> str:
        forge = self._forge
        pulls = forge.pulls.format(path=self._path, id=quote(self._path, safe=""))
        fields = {"title": pull.title, forge.body: pull.body}
        existing = next((each for each in self._open_ones(pulls, pull) if _is_for(each, pull)), None)
        if existing:
            answer = self._api(forge.update_method, f"{pulls}/{existing[forge.number]}", fields)
        else:
            answer = self._api("POST", pulls, {**fields, forge.head: pull.head, forge.base: pull.base})
        return str(answer[forge.link])

    def _open_ones(self, pulls: str, pull: PullRequest) -> Iterator[Any]:
        query = self._forge.open_ones.format(owner=self._path.partition("/")[0], head=quote(pull.head, safe=""))
        earlier_page = None
        for number in count(1):
            page = self._api("GET", f"{pulls}?{query}&page={number}", {})
            if page in ([], earlier_page):
                return
            yield from page
            earlier_page = page

    def _api(self, method: str, endpoint: str, fields: Mapping[str, str]) -> Any:
        """A list for GET, and otherwise a pull request."""
        options = []
        for name, value in fields.items():
            # A value that comes from a file is always text, and can be of any length.
            disk.write(os.path.join(self._folder, name), value)
            options += ["-F", f"{name}=@{name}"]
        done = self._run("api", self._login, "--method", method, *options, endpoint)

        # tea exits with 0 whatever the server answers.
        answer = _parsed(done.stdout)
        is_expected = isinstance(answer, dict) and self._forge.link in answer
        if method == "GET":
            is_expected = isinstance(answer, list)
        if done.returncode or not is_expected:
            said = decode(done.stdout + b"\n" + done.stderr).splitlines()
            program = self._forge.program
            fix = f"see that the login of {program} is valid, and may write pull requests in {self._path}"
            raise Failure(f"{program} was refused", fix, *filter(None, map(str.strip, said)))
        return answer

    def _run(self, *args: str) -> "subprocess.CompletedProcess[bytes]":
        program = self._forge.program
        # Forced colours would spoil the JSON.
        env = {**os.environ, "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}
        command = [program, *args]
        try:
            return subprocess.run(
                command,
                cwd=self._folder,
                env=env,
                input=b"",
                capture_output=True,
                timeout=_TIMEOUT,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"{program} gave no answer", f"see that {self._address.host} can be reached") from None
        except OSError as error:
            raise Failure(f"{program} could not be started: {error.strerror}", f"install {program} again") from None


def _parsed(output: bytes) -> Any:
    try:
        return json.loads(output)
    except ValueError:
        return None


def _is_for(found: Any, pull: PullRequest) -> bool:
    """A fork may have a branch of the same name."""
    if "source_branch" in found:
        is_own = found["source_project_id"] == found["target_project_id"]
        return is_own and (found["source_branch"], found["target_branch"]) == (pull.head, pull.base)
    head = found["head"]
    base = found["base"]
    is_own = bool(head["repo"]) and head["repo"]["id"] == base["repo"]["id"]
    return is_own and (head["ref"], base["ref"]) == (pull.head, pull.base)
