"""The settings that add-git reads from `ade.toml`."""

import re
import tomllib
from typing import Any

from add_git.findings.finding import Finding
from add_git.git.snapshot import Snapshot
from add_git.text import decode, plain
from add_git.work.ade.records import is_strings, malformed

FILE = "ade.toml"

_PROTECTED_BY_DEFAULT = [
    FILE,
    "AGENTS.md",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/agents/*",
    ".ade/*",
]


class Settings:
    """A setting that cannot be read is a problem, and has its default."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.problems: list[Finding] = []
        self._tables = self._parse(plain(decode(snapshot.read(FILE) or b"")))
        self.trunk = self._string("git", "main", "")
        self.code_map = self._string("graph", "out", "graph.json")
        self.protected = self._strings("protected", "paths", _PROTECTED_BY_DEFAULT)

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            self.problems.append(malformed(FILE, _line_of(error), f"not valid TOML: {error}"))
            return {}

    def _value(self, table: str, key: str, default: object) -> Any:
        values = self._tables.get(table, {})
        if not isinstance(values, dict):
            return None
        return values.get(key, default)

    def _string(self, table: str, key: str, default: str) -> str:
        value = self._value(table, key, default)
        if isinstance(value, str):
            return value
        self.problems.append(malformed(FILE, 1, f"`{table}.{key}` must be a string"))
        return default

    def _strings(self, table: str, key: str, default: list[str]) -> list[str]:
        value = self._value(table, key, default)
        if is_strings(value):
            return list(value)
        self.problems.append(malformed(FILE, 1, f"`{table}.{key}` must be a list of strings"))
        return default


def _line_of(error: Exception) -> int:
    """Before Python 3.14, the line is only in the error's text."""
    named = re.search(r"line (\d+)", str(error))
    if named is None:
        return 1
    return int(named[1])
