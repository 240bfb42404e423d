"""Hooks and the merge driver without the wait for Python's imports, which would be half of the suite's time.

Git still runs the installed scripts, and each call is still a process of its own, with git's files, folder and
environment. Only its start differs: it is forked from a server that has imported add-git already.
"""

import contextlib
import gc
import importlib
import marshal
import os
import pkgutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import pytest

import add_git
from add_git.cli.main import main
from add_git.wiring import pieces

_CLIENT = """\
#!{python} -IS
import marshal, os, socket, sys

# These change how Python starts, so a test that sets one gets a real start.
settings = {{name: value for name, value in os.environ.items() if name.startswith({prefixes!r})}}
if settings != {settings!r}:
    os.execv({program!r}, [{program!r}, *sys.argv[1:]])

server = socket.socket(socket.AF_UNIX)
server.connect({address!r})
socket.send_fds(server, [b"."], [0, 1, 2])
server.sendall(marshal.dumps((sys.argv[1:], os.getcwd(), dict(os.environ))))
sys.exit(server.recv(1)[0])
"""
_START_UP_PREFIXES = ("PYTHON", "LC_ALL", "LANG")


class _Call(socketserver.StreamRequestHandler):
    def handle(self):
        _, files, _, _ = socket.recv_fds(self.request, 1, 3)
        for standard, file in enumerate(files):
            os.dup2(file, standard)
        sys.stdin = os.fdopen(0, "r", errors="surrogateescape")
        sys.stdout = os.fdopen(1, "w")
        sys.stderr = os.fdopen(2, "w")
        args, folder, environment = marshal.load(self.rfile)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        try:
            code = main(args)
        except BaseException:
            traceback.print_exc()
            code = 1
        sys.stdout.flush()
        sys.stderr.flush()
        self.wfile.write(bytes([code]))


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    request_queue_size = 64


@contextlib.contextmanager
def warm_start():
    """Within this, `install` records the server's client as the program that hooks run."""
    with (
        tempfile.TemporaryDirectory() as folder,
        # The path of a socket may have only about 100 bytes, and TMPDIR may be longer.
        tempfile.TemporaryDirectory(dir="/tmp") as short_folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        address = f"{short_folder}/socket"
        settings = {name: value for name, value in os.environ.items() if name.startswith(_START_UP_PREFIXES)}
        client = Path(folder, "add-git")
        text = _CLIENT.format(
            python=sys.executable,
            prefixes=_START_UP_PREFIXES,
            settings=settings,
            program=pieces.executable(),
            address=address,
        )
        client.write_text(text)
        client.chmod(0o755)
        patch.setattr(pieces, "executable", lambda: str(client))
        with subprocess.Popen([sys.executable, "-P", __file__, address], stdout=subprocess.PIPE) as server:
            assert server.stdout.readline() == b"ready\n"
            try:
                yield
            finally:
                server.kill()


def _serve(address):
    for module in pkgutil.walk_packages(add_git.__path__, "add_git."):
        if not module.name.startswith(("add_git.__main__", "add_git.cli", "add_git.status.page", "add_git.prove")):
            importlib.import_module(module.name)
    gc.disable()
    with _Server(address, _Call) as server:
        print("ready", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    _serve(sys.argv[1])
