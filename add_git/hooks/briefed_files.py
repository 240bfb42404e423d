"""Which files an agent has been briefed on in its session. If this is lost, a briefing is only given again."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from zlib import crc32

from add_git import disk
from add_git.git.repository import Repository

_KEPT_SECONDS = 7 * 24 * 3600


class BriefedFiles:
    def __init__(self, repo: Repository, session: str) -> None:
        self._repo = repo
        self._folder = os.path.join(repo.cache_folder, "briefed")
        self._file = os.path.join(self._folder, f"{crc32(json.dumps(session).encode()):08x}")

    def not_yet(self, paths: Sequence[str]) -> list[str]:
        known = (disk.read(self._file) or "").split("\n")
        return [path for path in paths if self._line(path) not in known]

    def add(self, paths: Sequence[str]) -> None:
        """It appends, because an agent may make several edits at once."""
        os.makedirs(self._folder, exist_ok=True)
        with open(self._file, "a", encoding="ascii") as file:
            file.write("".join(f"{self._line(path)}\n" for path in paths))

    def forget(self) -> None:
        """Forget this session's files, and those of sessions that have long been idle."""
        with suppress(OSError):
            disk.remove(self._file)
            for name in disk.names(self._folder):
                file = os.path.join(self._folder, name)
                if os.path.getmtime(file) < time.time() - _KEPT_SECONDS:
                    disk.remove(file)

    def _line(self, path: str) -> str:
        return json.dumps(self._repo.path(path))
