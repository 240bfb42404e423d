"""ADE's cards as work items."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from add_git import disk
from add_git.bundle.globs import FNMATCH
from add_git.bundle.values import Unreadable
from add_git.git.snapshot import Committed, Snapshot
from add_git.stores import jsontext
from add_git.stores.ade import codemap
from add_git.stores.detect import ADE_RECORDS
from add_git.stores.store import DONE, DROPPED, OPEN, Item, Pattern, Problem, Store
from add_git.text import count, decode, plain

SETTINGS, RECORDS = "ade.toml", ".ade/records.jsonl"
_PROTECTED = [
    SETTINGS,
    "AGENTS.md",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/agents/*",
    ".ade/*",
]
_STATES = {"landed": DONE, "closed": DROPPED}


def find(snapshot: Snapshot) -> "Ade | None":
    store = Ade(snapshot)
    return store if store.records[1] is not None or snapshot.exists(SETTINGS) else None


def _patterns(globs: Any) -> list[Pattern]:
    return [Pattern(glob, FNMATCH) for glob in (globs if isinstance(globs, list) else ()) if isinstance(glob, str)]


class Ade(Store):
    name = "ade"
    branch_prefix = "ade/"
    widening = "add the path to the card {id}"

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._unread: list[Problem] = []
        try:
            self._settings = tomllib.loads(plain(decode(snapshot.read(SETTINGS) or b"")))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            self._settings, line = {}, re.search(r"line (\d+)", str(error))
            self._malformed(SETTINGS, int(line[1]) if line else 1, f"not valid TOML: {error}")
        self.trunk = self._setting("git", "main", "")
        self._map: str = self._setting("graph", "out", "graph.json")
        self._protected = _patterns(self._setting("protected", "paths", _PROTECTED))

    def _malformed(self, path: str, line: int, message: str) -> None:
        self._unread.append(Problem("record_malformed", path, line, message, "mend it", f"{line} {message}"))

    def _setting(self, table: str, key: str, default: Any) -> Any:
        values = self._settings.get(table, {})
        value = values.get(key, default) if isinstance(values, dict) else None
        if not isinstance(value, type(default)):
            self._malformed(
                SETTINGS, 1, f"`{table}.{key}` must be {'a list' if isinstance(default, list) else 'a string'}"
            )
        return value if isinstance(value, type(default)) else default

    @cached_property
    def records(self) -> tuple[str, str | None]:
        """Where they are, and their text: the main worktree's file, else the local branch's, else origin's."""
        repo = self.snapshot.repo
        if (
            text := disk.read(os.path.join(os.path.dirname(repo.common_dir), RECORDS))
        ) is not None and not repo.is_bare:
            return RECORDS, text
        for ref in ADE_RECORDS:
            if found := repo.objects.find(ref, "records.jsonl"):
                return f"{ref.split('/', 2)[2]}:records.jsonl", decode(repo.objects.read([found])[0])
        return RECORDS, None

    @cached_property
    def _rows(self) -> dict[tuple[str, str], tuple[int, dict[str, Any]]]:
        """Each card's and each decision's first line, and its rows merged."""
        path, text = self.records
        if text is None:
            self.notes.append(
                "ADE's records are not in this clone, so no card was checked: git fetch origin ade-records"
            )
        merged: dict[tuple[str, str], tuple[int, dict[str, Any]]] = {}
        for number, _, row in jsontext.rows(text or ""):
            if isinstance(row, Unreadable):
                self._malformed(path, number, row.reason)
            elif not isinstance(row.get("type"), str):
                self._malformed(path, number, "a row needs a `type`")
            elif row["type"] in ("card", "decision"):
                if not isinstance(row.get("id"), str) or len(_patterns(paths := row.get("paths", []))) != len(
                    paths if isinstance(paths, list) else "?"
                ):
                    self._malformed(path, number, f"a {row['type']} needs a string `id`, and `paths` that are strings")
                else:
                    merged.setdefault((row["type"], row["id"]), (number, {}))[1].update(row)
        return merged

    def at(self, commit: str) -> "Ade":
        return Ade(Committed(self.snapshot.repo, commit))

    def owns(self, path: str) -> bool:
        return path == self._map

    def bears_on(self, path: str) -> bool:
        return path in (self._map, SETTINGS)

    @cached_property
    def items(self) -> list[Item]:
        return [
            Item(
                self.name,
                name,
                str(row.get("title", "")),
                self.records[0],
                line,
                _STATES.get(str(row.get("status")), OPEN),
                _patterns(row.get("paths")),
                self._protected,
                [],
                f"{self.branch_prefix}{name}",
            )
            for (kind, name), (line, row) in self._rows.items()
            if kind == "card"
        ]

    def baseline(self, item: Item) -> str | None:
        probed = self._rows["card", item.id][1].get("probed_at")
        commit = (
            self.snapshot.repo.commit(probed)
            if isinstance(probed, str) and re.fullmatch(r"[0-9a-f]{4,64}", probed)
            else None
        )
        if probed and not commit:
            self.notes.append(f"the drift of {item.id} was not checked, since this clone lacks its `probed_at` commit")
        return commit

    def decisions(self, paths: Collection[str]) -> dict[str, str]:
        rows = ((name, row) for (kind, name), (_, row) in self._rows.items() if kind == "decision")
        return {
            name: str(row.get("text", ""))
            for name, row in rows
            if any(glob.holds(path) for glob in _patterns(row.get("paths")) for path in paths)
        }

    def unreadable(self) -> list[Problem]:
        return self._unread if self._rows is not None else []

    def problems(self) -> Iterator[Problem]:
        yield from self.unreadable()
        text = decode(self.snapshot.read(self._map) or b"")
        try:
            graph = jsontext.read(text) if "ade graph" in text else {}
        except Unreadable as problem:
            yield Problem("record_malformed", self._map, problem.line, problem.reason, "ade graph")
            return
        named = dict.fromkeys(codemap.named_paths(graph))
        self.snapshot.prepare(named)
        if lacking := [path for path in named if not self.snapshot.exists(path)]:
            more = f" and {count(len(lacking) - 1, 'more file')}" * (len(lacking) > 1)
            message = f"it names {lacking[0]}{more}, which the tree lacks"
            yield Problem(
                "code_map_stale",
                self._map,
                jsontext.line_of(text, lacking[0]),
                message,
                "ade graph, then commit it",
                message,
            )

    def active_problems(self, item: Item, trunk: str) -> Iterator[Problem]:
        yield from self.unreadable()
        if drift := self.drift(item, trunk):
            message = (
                f"since {item.id} was written the trunk has changed {', '.join(drift[:5])}{', …' * (len(drift) > 5)}"
            )
            yield Problem(
                "card_drift", item.path, item.line, message, "read those changes, and probe the card again", item.id
            )

    def attributes(self) -> dict[str, list[str]]:
        return {"": [f"/{self._map} merge=add-git"]} if re.fullmatch(r"[\w./-]+", self._map) else {}
