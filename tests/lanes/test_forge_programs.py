"""`land --pr` with the real gh and glab, and a stand-in for their servers."""

import re
import tempfile

import pytest
from support import queued
from support.forges import only_programs, stand_in
from support.queued import JSON, SUITE, finish, open_lane
from support.repo import Repo

from add_git.lanes.forges import Address, address_of

HOSTS = {"gh": "github.localhost", "glab": "gitlab.localhost"}
UNRULY = "closes #1, fixes !2 @bob <b>bold</b> [x](http://x.invalid)"


@pytest.fixture
def home(empty, tmp_path, monkeypatch):
    """Its lane `a` is gated. Git reaches the origin under any host's name, and with no network."""
    queued.start(empty)
    empty.task("a", source=False, scope="[ src/a.py, tests/test_a.py ]")
    empty.edit(".add/tasks/a.md", "- test_", "- test_a_")
    empty.edit(".add/tasks/a.md", "title: The a", f'title: "/close {UNRULY}"')
    empty.ok("freeze", "a")
    empty.commit("Plan", hooks=False)
    finish(open_lane(empty, "a"), "a")
    origin = empty.with_origin()
    Repo(tmp_path).script("ssh", f'exec "${{2%% *}}" {origin.path}')
    monkeypatch.setenv("GIT_SSH", str(tmp_path / "ssh"))
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    return empty


@pytest.fixture(params=HOSTS)
def name(request, home):
    home.git("remote", "set-url", "origin", f"git@{HOSTS[request.param]}:ann/shop.git")
    return request.param


@pytest.fixture
def server(name, tmp_path, monkeypatch):
    """The program is logged in to it. gh takes no port, so it gets a socket."""
    only_programs(monkeypatch, tmp_path, name)
    config = Repo(tmp_path / "config")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        address = f"{folder}/socket" if name == "gh" else ("127.0.0.1", 0)
        with stand_in(address) as started:
            if name == "gh":
                config.write("gh/config.yml", f"version: 1\nhttp_unix_socket: {address}\n")
                login = "user: ann, oauth_token: made-up, users: { ann: { oauth_token: made-up } }"
                config.write("gh/hosts.yml", f"{HOSTS[name]}: {{ {login} }}\n")
            else:
                login = f"token: made-up, api_protocol: http, api_host: '127.0.0.1:{started.server_address[1]}'"
                text = f"host: {HOSTS[name]}\nhosts:\n  {HOSTS[name]}: {{ {login} }}\n"
                config.write("glab-cli/config.yml", text).chmod(0o600)
            yield started


def propose(home):
    return home.add_git("land", "a", "--pr", *JSON, "--", *SUITE)


def assert_pushed(home):
    assert home.git("ls-remote", "origin", "land/a").stdout


def test_it_opens_a_pull_request_and_then_updates_it(home, name, server):
    first = propose(home)
    second = propose(home)

    assert first.json["pull_request"] == second.json["pull_request"] == "http://forge.invalid/7", first.output
    opened, updated = (request for request in server.requests if request[0] != "GET")
    body = opened[2].get("body") or opened[2]["description"]
    if name == "gh":
        fields = {"title": "Land a", "body": body, "head": "land/a", "base": "main"}
        assert opened == ("POST", "/repos/ann/shop/pulls", fields)
        assert updated[:2] == ("PATCH", "/repos/ann/shop/pulls/7")
    else:
        fields = {"title": "Land a", "description": body, "source_branch": "land/a", "target_branch": "main"}
        assert opened == ("POST", "/api/v4/projects/ann%2Fshop/merge_requests", fields)
        assert updated[:2] == ("PUT", "/api/v4/projects/ann%2Fshop/merge_requests/7")
    assert "/close closes" in body
    assert not re.search(r"^\s*/|(?<!&)[#!]\d", body, re.MULTILINE)
    assert not re.search(r"@bob|<b>|\[x\]|http:", re.sub("`.*?`", "", body))


@pytest.mark.rotated
def test_a_refusal_is_told_in_the_servers_words(home, name, server):
    server.refuses = True

    result = propose(home)

    assert (result.code, result.json["branch"], result.json["pull_request"]) == (1, "land/a", None)
    assert f"{name} was refused" in result.stdout
    assert "This token may only read" in result.stdout
    assert_pushed(home)


@pytest.mark.rotated
def test_without_a_login_the_cure_is_one_that_the_program_has(home, name, tmp_path, monkeypatch):
    only_programs(monkeypatch, tmp_path, name)

    result = propose(home)

    assert result.code == 1
    assert f"{name} auth login --hostname {HOSTS[name]}, then add-git land a --pr" in result.stdout
    assert "--hostname" in home.sh(name, "auth", "login", "--help").stdout
    assert_pushed(home)


def test_a_missing_program_is_named_with_the_link(home, name, tmp_path, monkeypatch):
    only_programs(monkeypatch, tmp_path)

    result = propose(home)

    assert result.code == 1
    assert f"{name} is not installed" in result.stdout
    assert re.search(rf"open it at https://{HOSTS[name]}/ann/shop/\S*land/a", result.stdout)
    assert_pushed(home)


@pytest.mark.rotated
def test_an_unknown_forge_with_no_program_gets_the_link(home, tmp_path, monkeypatch):
    only_programs(monkeypatch, tmp_path)
    home.git("remote", "set-url", "origin", "git@code.localhost:ann/shop.git")

    assert "open it at https://code.localhost/ann/shop" in home.ok("land", "a", "--pr", "--", *SUITE).output


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://ann:secret@x.invalid:8443/a/b.git", Address("x.invalid", "https://x.invalid:8443", "a/b", False)),
        ("ssh://git@x.invalid:2222/a/b/c.git/", Address("x.invalid", "https://x.invalid", "a/b/c", True)),
        ("git@x.invalid:a/b", Address("x.invalid", "https://x.invalid", "a/b", True)),
        ("file:///srv/b.git", None),
        ("../b:c.git", None),
        ("C:\\srv\\b.git", None),
    ],
)
def test_the_address_of_a_remote(url, expected):
    assert address_of(url) == expected
