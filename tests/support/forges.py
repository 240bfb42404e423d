"""A real Gitea, and a stand-in for the APIs of GitHub and GitLab. Nothing here is reachable from another machine."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

USER = "ann"
_GITEA_SETTINGS = """\
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
LOCAL_ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""
# The variables by which a forge's program would find the user's own login or server.
_OF_THE_USER = ("GH_", "GLAB_", "GL_", "GITEA_", "OAUTH_TOKEN")


def program(name):
    found = shutil.which(name)
    if not found:
        pytest.skip(f"{name} is not installed; .ci/run installs it")
    return os.path.realpath(found)


def only_programs(monkeypatch, folder, *names):
    """Of the forges' programs, only these are on PATH. They have no login, and report to no one."""
    links = folder / "bin"
    links.mkdir()
    for name in names:
        (links / name).symlink_to(program(name))
    path = [str(links)]
    for number, place in enumerate(map(Path, os.environ["PATH"].split(os.pathsep))):
        path.append(str(_without_forge_programs(place, folder / f"bin-{number}")))
    monkeypatch.setenv("PATH", os.pathsep.join(path))
    for name in list(os.environ):
        if name.startswith(_OF_THE_USER):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    monkeypatch.setenv("GH_TELEMETRY", "false")
    monkeypatch.setenv("GH_NO_UPDATE_NOTIFIER", "1")
    monkeypatch.setenv("GLAB_SEND_TELEMETRY", "false")
    monkeypatch.setenv("GLAB_CHECK_UPDATE", "false")


def _without_forge_programs(place, copy):
    names = ("gh", "glab", "tea")
    if not any((place / name).exists() for name in names):
        return place
    copy.mkdir()
    for each in place.iterdir():
        if each.name not in names:
            (copy / each.name).symlink_to(each.resolve())
    return copy


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (answer := condition()):
        assert time.monotonic() < deadline, "the server never got there"
        time.sleep(0.2)
    return answer


class Gitea:
    def __init__(self, port, token):
        self.url = f"http://127.0.0.1:{port}"
        self.token = token

    def call(self, method, path, **body):
        """The status and the answer."""
        headers = {"Authorization": f"token {self.token}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", data, headers, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(request, timeout=120)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, json.loads(response.read() or "null")

    def ok(self, method, path, **body):
        status, answer = self.call(method, path, **body)
        assert status < 300, answer
        return answer

    def answers(self):
        with contextlib.suppress(OSError):
            return self.ok("GET", "version")


@contextlib.contextmanager
def running_gitea():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        settings = Path(folder, "app.ini")
        settings.write_text(_GITEA_SETTINGS.format(port=port, folder=folder))
        executable = program("gitea")
        how = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": folder, "GITEA_CUSTOM": folder}}
        # Gitea does not run as root.
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            shutil.chown(settings, "nobody")
            how["user"] = "nobody"
            # Only root may be able to read the checkout.
            executable = shutil.copy(executable, folder)
        command = [executable, "--config", settings, "--work-path", folder]

        def gitea(*args):
            done = subprocess.run([*command, *args], capture_output=True, text=True, check=False, **how)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        gitea("migrate")
        account = ("--email", "ann@example.invalid", "--password", secrets.token_hex(), "--must-change-password=false")
        gitea("admin", "user", "create", "--username", USER, *account)
        token = gitea("admin", "user", "generate-access-token", "--username", USER, "--scopes", "all", "--raw")
        server = Gitea(port, token.split()[-1])
        with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **how) as process:
            try:
                wait_for(server.answers)
                yield server
            finally:
                process.kill()


class _StandIn(BaseHTTPRequestHandler):
    """It has what both forges' manuals say of listing, opening and editing a pull request, and nothing more."""

    def _answer(self):
        server = self.server
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        status, answer = 200, {"username": USER, "data": {"viewer": {"login": USER}}}
        if "/pulls" in self.path or "/merge_requests" in self.path:
            server.requests.append((self.command, self.path, sent))
            status, answer = self._of_pull_requests(sent)
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _of_pull_requests(self, sent):
        server = self.server
        if self.command == "GET":
            return 200, server.pulls if "page=1" in self.path else []
        if server.refuses:
            return 403, {"message": "This token may only read"}
        if self.command != "POST":
            return 200, server.pulls[0]
        link = "http://forge.invalid/7"
        if "head" in sent:
            sides = {side: {"ref": sent[side], "repo": {"id": 1}} for side in ("head", "base")}
            server.pulls.append({"number": 7, "html_url": link, **sides})
        else:
            server.pulls.append({"iid": 7, "web_url": link, "source_project_id": 1, "target_project_id": 1, **sent})
        return 201, server.pulls[0]

    do_GET = do_POST = do_PUT = do_PATCH = _answer

    def log_message(self, *args):
        pass


@contextlib.contextmanager
def stand_in(address):
    """`address` is the path of a socket, or else the loopback address and a port."""
    kind = socketserver.UnixStreamServer if isinstance(address, str) else socketserver.TCPServer

    class Server(socketserver.ThreadingMixIn, kind):
        daemon_threads = True

    with Server(address, _StandIn) as server:
        server.requests = []
        server.pulls = []
        server.refuses = False
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.shutdown()
