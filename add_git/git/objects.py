"""Reading the object store, through `git cat-file`, which knows every kind of repository."""

import re
import subprocess
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import IO

from add_git import disk
from add_git.errors import Failure
from add_git.git.command import Git, nul_joined
from add_git.git.listing import Entry
from add_git.text import encode

# So many requests fit in the smallest pipe, so neither process waits for the other to read.
_BATCH = 50
_REPAIR = "git fsck, then git fetch --refetch"


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: subprocess.Popen[bytes] | None = None
        self.tree = lru_cache(64)(self._read_tree)
        # One command often lists the bundle of one commit several times. Callers must not change the answer.
        self.files = lru_cache(4)(self._list_files)

    def read(self, ids: Sequence[str]) -> list[bytes]:
        return list(self.each(ids))

    def each(self, ids: Sequence[str], names: Sequence[str] = ()) -> Iterator[bytes]:
        """`names` are the blobs' paths, for messages."""
        labels = ids
        if names:
            labels = [f"{name} ({blob})" for name, blob in zip(names, ids, strict=True)]
        for start in range(0, len(ids), _BATCH):
            batch = slice(start, start + _BATCH)
            answers = self._ask(*(f"contents {blob}" for blob in ids[batch]))
            # All the answers are read before one is given out, since the caller may ask for another object meanwhile.
            yield from [self._read_answer(answers, label)[1] for label in labels[batch]]

    def _read_tree(self, name: str) -> dict[bytes, tuple[bytes, bytes]]:
        """The mode and the raw id of each entry of a tree, or of a commit's tree, by the entry's name.

        Every commit's hook comes here. It can afford neither pygit2's import nor a `git ls-tree` for each folder.
        """
        answers = self._ask(f"contents {name}^{{tree}}")
        tree_id, data = self._read_answer(answers, name)
        # An entry is a mode, a space, a name, a NUL and an id as bytes, two hex digits to the byte.
        id_bytes = len(tree_id) // 2
        rows = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % id_bytes, data)
        return {entry_name: (mode, raw_id) for mode, entry_name, raw_id in rows}

    def _list_files(self, tree: str, folders: tuple[str, ...]) -> dict[str, Entry]:
        entries = {}
        for record in self._git.records("ls-tree", "-r", "-z", "--full-tree", tree, "--", *folders):
            about, _, path = record.partition("\t")
            mode, _, object_id = about.split(" ")
            entries[path] = Entry(mode, object_id)
        return entries

    def find(self, revision: str, path: str) -> str | None:
        """The id of what a revision holds at a path. None also if there is no such revision."""
        answers = self._ask(f"info {revision}:{path}")
        first = answers.readline()
        if not first:
            self._git.need_supported_version()
            raise Failure(f"git cannot read {revision}", _REPAIR)
        if not first.startswith(encode(f"{revision}:")):
            return first.split()[0].decode()
        # Git repeats a name that it cannot find, line breaks and all.
        for _line in range(path.count("\n")):
            answers.readline()
        return None

    def ref_target(self, ref: str) -> str | None:
        """The id that HEAD or a full ref name has at this moment."""
        answer = self._ask(f"info {ref}").readline()
        if not answer:
            self._git.need_supported_version()
            raise Failure(f"git cannot read {ref}", _REPAIR)
        name, kind, *_ = answer.split()
        if kind == b"missing":
            return None
        return name.decode()

    def _ask(self, *commands: str) -> IO[bytes]:
        if self._process is None:
            self._process = self._git.start("cat-file", "--batch-command", "-z")
            weakref.finalize(self, self._process.communicate)
        assert self._process.stdin and self._process.stdout
        # If git has ended, the caller finds no answer and says why.
        with suppress(BrokenPipeError):
            self._process.stdin.write(encode(nul_joined(commands)))
            self._process.stdin.flush()
        return self._process.stdout

    def _read_answer(self, answers: IO[bytes], name: str) -> tuple[bytes, bytes]:
        """An object's id and its contents. Git answers with a line of id, type and size, the contents and a newline."""
        header = answers.readline().split()
        if len(header) == 3:
            object_id, _, size = header
            if int(size) > disk.MAX_BYTES:
                self._stop()
                raise disk.too_large(name)
            data = answers.read(int(size))
            if answers.read(1) == b"\n":
                return object_id, data
        self._stop()
        if not header:
            self._git.need_supported_version()
        raise Failure(f"the object {name} is missing or damaged", _REPAIR)

    def _stop(self) -> None:
        """What git has still to say belongs to a request that failed, so the next one needs a new process."""
        if self._process:
            self._process.kill()
        self._process = None
