"""Reading the object store, through `git cat-file`, which knows every kind of repository."""

import io
import re
import subprocess
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import IO

from add_git.errors import Failure
from add_git.git.command import Git
from add_git.text import encode

# Importing pygit2 costs as much as reading thousands of blobs through git, so only this many repay it.
BULK = 20_000
_BATCH = 4_000
_REPAIR = "git fsck, then git fetch --refetch"


class Objects:
    def __init__(self, git: Git, git_dir: str) -> None:
        self._git = git
        self._git_dir = git_dir
        self._process: subprocess.Popen[bytes] | None = None
        self.tree = lru_cache(64)(self._tree)

    def read(self, ids: Sequence[str]) -> list[bytes]:
        return list(self.each(ids))

    def each(self, ids: Sequence[str]) -> Iterator[bytes]:
        done = 0
        for data in self._in_process(ids) if len(ids) >= BULK else ():
            done += 1
            yield data
        if len(ids) - done < 20:
            yield from (self._contents(self._ask(f"contents {blob}"), blob)[1] for blob in ids[done:])
            return
        for start in range(done, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            answers = io.BytesIO(self._git.call("cat-file", "--batch", "--buffer", stdin="\n".join(batch))[1])
            yield from (self._contents(answers, blob)[1] for blob in batch)

    def _in_process(self, ids: Sequence[str]) -> Iterator[bytes]:
        """As many as libgit2 can read. It opens no SHA-256 or reftable repository, and fetches for no partial clone."""
        with suppress(Exception):
            import pygit2

            store = pygit2.Repository(self._git_dir).odb
            yield from (store.read(blob)[1] for blob in ids)

    def _tree(self, name: str) -> dict[bytes, tuple[bytes, bytes]]:
        """The mode and the raw id of each entry of a tree, or of a commit's."""
        found, data = self._contents(self._ask(f"contents {name}^{{tree}}"), name)
        rows = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(found) // 2), data)
        return {entry: (mode, raw) for mode, entry, raw in rows}

    def find(self, revision: str, path: str) -> str | None:
        """The id of what a revision holds at a path. None also if there is no such revision."""
        answers = self._ask(f"info {revision}:{path}")
        first = answers.readline()
        if not first:
            raise Failure(f"git cannot read {revision}", _REPAIR)
        if not first.startswith(encode(f"{revision}:")):
            return first.split()[0].decode()
        # Git repeats a name that it cannot find, line breaks and all.
        for _line in range(path.count("\n")):
            answers.readline()
        return None

    def _ask(self, command: str) -> IO[bytes]:
        if self._process is None:
            self._process = self._git.start("cat-file", "--batch-command", "-z")
            weakref.finalize(self, self._process.communicate)
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(encode(command) + b"\0")
        self._process.stdin.flush()
        return self._process.stdout

    @staticmethod
    def _contents(answers: IO[bytes], name: str) -> tuple[bytes, bytes]:
        header = answers.readline().split()
        if len(header) != 3 or len(data := answers.read(int(header[2]))) < int(header[2]) or not answers.read(1):
            raise Failure(f"the object {name} is missing or damaged", _REPAIR)
        return header[0], data
