"""Reading blobs from the object store."""

import io
import subprocess
import weakref
from collections.abc import Sequence
from typing import IO, Protocol

from add_git.errors import Failure
from add_git.git.command import Git
from add_git.text import encode

# Importing pygit2 costs as much as reading thousands of blobs through git, so only this many repay it.
BULK = 20_000


class BlobReader(Protocol):
    def read(self, ids: Sequence[str]) -> list[bytes]: ...


class CatFile:
    """Reads through `git cat-file`, which knows every kind of repository."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, ids: Sequence[str]) -> list[bytes]:
        if len(ids) < 20:
            return [self._contents(self._ask(f"contents {blob}"), blob) for blob in ids]
        answers = io.BytesIO(self._git.call("cat-file", "--batch", "--buffer", stdin="\n".join(ids))[1])
        return [self._contents(answers, blob) for blob in ids]

    def find(self, tree: str, path: str) -> tuple[str, str] | None:
        """The id and the type of what a tree holds at a path."""
        answers = self._ask(f"info {tree}:{path}")
        first = answers.readline()
        if not first:
            raise Failure(f"git cannot read the tree {tree}", "git fsck, then git fetch --refetch")
        if not first.startswith(f"{tree}:".encode()):
            found, kind, *_ = first.decode().split()
            return found, kind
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
    def _contents(answers: IO[bytes], blob: str) -> bytes:
        header = answers.readline().split()
        if len(header) != 3 or len(data := answers.read(int(header[2]) + 1)) <= int(header[2]):
            raise Failure(f"the object {blob} is missing or damaged", "git fsck, then git fetch --refetch")
        return data[:-1]


class Libgit2:
    """Reads in this process. It cannot open SHA-256 or reftable repositories, or fetch for a partial clone."""

    def __init__(self, git_dir: str) -> None:
        import pygit2

        self._store = pygit2.Repository(git_dir).odb

    def read(self, ids: Sequence[str]) -> list[bytes]:
        return [self._store.read(blob)[1] for blob in ids]


class Objects:
    def __init__(self, git: Git, git_dir: str) -> None:
        self._git_dir = git_dir
        self._cat_file = CatFile(git)
        self.find = self._cat_file.find

    def read(self, ids: Sequence[str]) -> list[bytes]:
        if len(ids) >= BULK:
            import pygit2

            try:
                return Libgit2(self._git_dir).read(ids)
            except (pygit2.GitError, KeyError, ValueError):
                pass
        return self._cat_file.read(ids)
