"""Reading the object store, through `git cat-file`, which knows every kind of repository."""

import re
import subprocess
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import IO

from add_git import disk
from add_git.errors import Failure
from add_git.git.command import Git, nul_joined
from add_git.text import encode

# Importing pygit2 costs as much as reading thousands of blobs through git, so only this many repay it.
BULK = 20_000
# So many requests fit in the smallest pipe, so neither process waits for the other to read.
_BATCH = 50
_REPAIR = "git fsck, then git fetch --refetch"


class Objects:
    def __init__(self, git: Git, git_dir: str) -> None:
        self._git = git
        self._git_dir = git_dir
        self._process: subprocess.Popen[bytes] | None = None
        self.tree = lru_cache(64)(self._tree)

    def read(self, ids: Sequence[str]) -> list[bytes]:
        return list(self.each(ids))

    def each(self, ids: Sequence[str], names: Sequence[str] = ()) -> Iterator[bytes]:
        """`names` are the blobs' paths, for messages."""
        done = 0
        for data in self._in_process(ids) if len(ids) >= BULK else ():
            done += 1
            yield data
        for start in range(done, len(ids), _BATCH):
            answers = self._ask(*(f"contents {blob}" for blob in ids[start : start + _BATCH]))
            labels = (
                f"{names[at]} ({ids[at]})" if names else ids[at] for at in range(start, min(start + _BATCH, len(ids)))
            )
            yield from [self._contents(answers, label)[1] for label in labels]

    def _in_process(self, ids: Sequence[str]) -> Iterator[bytes]:
        """As many as libgit2 can read. It opens no SHA-256 or reftable repository, and fetches for no partial clone."""
        with suppress(Exception):
            import pygit2

            store = pygit2.Repository(self._git_dir).odb
            yield from takewhile(lambda data: len(data) <= disk.MAX_BYTES, (store.read(blob)[1] for blob in ids))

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

    def _ask(self, *commands: str) -> IO[bytes]:
        if self._process is None:
            self._process = self._git.start("cat-file", "--batch-command", "-z")
            weakref.finalize(self, self._process.communicate)
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(encode(nul_joined(commands)))
        self._process.stdin.flush()
        return self._process.stdout

    def _contents(self, answers: IO[bytes], name: str) -> tuple[bytes, bytes]:
        header = answers.readline().split()
        size = int(header[2]) if len(header) == 3 else -1
        if 0 <= size <= disk.MAX_BYTES and len(data := answers.read(size)) == size and answers.read(1):
            return header[0], data
        # What git has still to say belongs to this request, so the next one needs a new process.
        if self._process:
            self._process.kill()
        self._process = None
        raise (
            disk.too_large(name)
            if size > disk.MAX_BYTES
            else Failure(f"the object {name} is missing or damaged", _REPAIR)
        )
