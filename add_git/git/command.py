"""Running the git executable."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping

from add_git.errors import Failure
from add_git.text import decode, encode

# A path is never a pattern, and a replace ref never stands in for the object that others will see.
_ENVIRONMENT = {"GIT_LITERAL_PATHSPECS": "1", "GIT_NO_REPLACE_OBJECTS": "1"}
_CHUNK_BYTES = 65_536


class GitFailed(Failure):
    def __init__(self, args: Iterable[str], stderr: bytes) -> None:
        self.said = decode(stderr).strip()
        super().__init__(f"git {_subcommand(args)} failed", "", *self.said.splitlines())


def _subcommand(args: Iterable[str]) -> str:
    for arg in args:
        is_option_or_setting = arg.startswith("-") or "=" in arg
        if not is_option_or_setting:
            return arg
    return ""


def nul_joined(items: Iterable[str]) -> str:
    return "".join(f"{item}\0" for item in items)


class Git:
    def __init__(self, cwd: str | None = None, env: Mapping[str, str] | None = None) -> None:
        self.cwd = cwd
        self.env = {**os.environ, **_ENVIRONMENT, **(env or {})}

    def with_env(self, **env: str) -> "Git":
        return Git(self.cwd, {**self.env, **env})

    def start(self, *args: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(["git", *args], cwd=self.cwd, env=self.env, stdin=pipe, stdout=pipe, stderr=pipe)
        except ValueError:
            raise Failure(f"a name holds a NUL character: {args!r}", "take it out") from None
        except FileNotFoundError:
            raise Failure("git is not on PATH", "install git 2.39 or later") from None

    def call(self, *args: str, stdin: str = "", allow: Iterable[int] = ()) -> tuple[int, bytes]:
        """The exit code and the output. An exit code other than 0 or those allowed is a failure."""
        process = self.start(*args)
        out, err = process.communicate(encode(stdin))
        if process.returncode and process.returncode not in allow:
            raise GitFailed(args, err)
        return process.returncode, out

    def text(self, *args: str, stdin: str = "") -> str:
        _, out = self.call(*args, stdin=stdin)
        return decode(out).removesuffix("\n")

    def maybe(self, *args: str) -> str | None:
        """The answer to a question that git answers with exit 1 for "none"."""
        code, out = self.call(*args, allow=[1])
        if code:
            return None
        return decode(out).removesuffix("\n")

    def records(self, *args: str, stdin: str = "", allow: Iterable[int] = ()) -> list[str]:
        """The output of a command that ends each record with NUL."""
        _, out = self.call(*args, stdin=stdin, allow=allow)
        return decode(out).split("\0")[:-1]

    def stream(self, *args: str) -> Iterator[str]:
        """Like `records`, but git stops when the reader does."""
        with self.start(*args) as process:
            assert process.stdout and process.stderr
            try:
                rest = b""
                while chunk := os.read(process.stdout.fileno(), _CHUNK_BYTES):
                    *whole, rest = (rest + chunk).split(b"\0")
                    yield from map(decode, whole)
                stderr = process.stderr.read()
                if process.wait():
                    raise GitFailed(args, stderr)
            finally:
                process.kill()
