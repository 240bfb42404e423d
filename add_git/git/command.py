"""Running the git executable."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping

from add_git.base.errors import Failure
from add_git.base.text import decode, encode

_OLDEST_VERSION = (2, 39)
_INSTALL_GIT = "install git 2.39 or later"

_ENVIRONMENT = {
    # A path is never a pattern.
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_NOGLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
    # A replace ref never stands in for the object that others will see.
    "GIT_NO_REPLACE_OBJECTS": "1",
    # Some failures can be told apart only by their words. Unlike LC_ALL, this leaves a filter its character set.
    "LANGUAGE": "en",
}
# These preferences would change what git prints, or reach into submodules.
_SETTINGS = (
    "color.ui=never",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showSignature=false",
    "submodule.recurse=false",
)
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
    """Git with the user's preferences turned off, so that it gives everyone the same answer."""

    def __init__(self, cwd: str | None = None, env: Mapping[str, str] | None = None, *, neutral: bool = True) -> None:
        self.cwd = cwd
        self._variables = dict(env or {})
        self._neutral = neutral
        self._program = ["git"]
        self.env = dict(os.environ)
        if neutral:
            for setting in _SETTINGS:
                self._program += ["-c", setting]
            self.env.update(_ENVIRONMENT)
            # It makes `git config`, alone of git's commands, use another file.
            self.env.pop("GIT_CONFIG", None)
        self.env.update(self._variables)

    def with_env(self, **env: str) -> "Git":
        return Git(self.cwd, {**self._variables, **env}, neutral=self._neutral)

    def as_user(self) -> "Git":
        """Git in the user's own environment, for a command that may run their hooks.

        Give it no pathspec, which would be read as a pattern, and do not parse its messages.
        """
        return Git(self.cwd, self._variables, neutral=False)

    def need_supported_version(self) -> None:
        """This costs a process, so most commands ask only after git has failed."""
        said, _ = self.start("--version").communicate()
        version = re.search(r"(\d+)\.(\d+)\S*", decode(said))
        if version and (int(version[1]), int(version[2])) < _OLDEST_VERSION:
            raise Failure(f"git {version[0]} is too old for add-git", _INSTALL_GIT)

    def start(self, *args: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        command = [*self._program, *args]
        try:
            return subprocess.Popen(command, cwd=self.cwd, env=self.env, stdin=pipe, stdout=pipe, stderr=pipe)
        except ValueError:
            raise Failure(f"a name holds a NUL character: {args!r}", "take it out") from None
        except FileNotFoundError:
            raise Failure("git is not on PATH", _INSTALL_GIT) from None

    def call(self, *args: str, stdin: str = "", allow: Iterable[int] = ()) -> tuple[int, bytes]:
        """The exit code and the output. An exit code other than 0 or those allowed is a failure."""
        process = self.start(*args)
        out, err = process.communicate(encode(stdin))
        if process.returncode and process.returncode not in allow:
            self.need_supported_version()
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
                    self.need_supported_version()
                    raise GitFailed(args, stderr)
            finally:
                process.kill()
