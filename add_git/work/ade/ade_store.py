"""ADE's cards as work items."""

import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from add_git import jsontext
from add_git.bundle.globs import FNMATCH
from add_git.bundle.scope import holds
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.snapshot import Committed, Snapshot
from add_git.merge import ade_code_map
from add_git.text import count, decode, plain
from add_git.work.ade import records
from add_git.work.ade.records import Record, Records, malformed
from add_git.work.store import DONE, DROPPED, OPEN, Item, Pattern, Store

SETTINGS = "ade.toml"
_PROTECTED = f"{SETTINGS} AGENTS.md .claude/settings.json .claude/settings.local.json .claude/agents/* .ade/*".split()
_STATES = {"landed": DONE, "closed": DROPPED}


def find(snapshot: Snapshot) -> "Ade | None":
    found = records.read(snapshot.repo)
    return Ade(snapshot, found) if found or snapshot.exists(SETTINGS) else None


def _patterns(globs: list[str]) -> list[Pattern]:
    return [Pattern(glob, FNMATCH) for glob in globs]


class Ade(Store):
    name = "ade"
    branch_prefix = "ade/"
    widening = "add the path to the card {id}"

    def __init__(self, snapshot: Snapshot, found: Records | None) -> None:
        super().__init__(snapshot)
        self._found = found
        self._records = found or Records(records.FILE, {}, {}, [])
        self._unread: list[Finding] = []
        try:
            self._settings = tomllib.loads(plain(decode(snapshot.read(SETTINGS) or b"")))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            self._settings, line = {}, re.search(r"line (\d+)", str(error))
            self._unread.append(malformed(SETTINGS, int(line[1]) if line else 1, f"not valid TOML: {error}"))
        self.trunk = self._setting("git", "main", "")
        self._map: str = self._setting("graph", "out", "graph.json")
        self._protected = _patterns(self._setting("protected", "paths", _PROTECTED))
        if not found:
            self.notes.append("ADE's records are not in this clone, so no card was checked")

    def _setting(self, table: str, key: str, default: Any) -> Any:
        values = self._settings.get(table, {})
        value = values.get(key, default) if isinstance(values, dict) else None
        if isinstance(value, str) if isinstance(default, str) else records.is_strings(value):
            return value
        kind = "a string" if isinstance(default, str) else "a list of strings"
        self._unread.append(malformed(SETTINGS, 1, f"`{table}.{key}` must be {kind}"))
        return default

    def at(self, commit: str) -> "Ade":
        return Ade(Committed(self.snapshot.repo, commit), self._found)

    def owns(self, path: str) -> bool:
        return path == self._map

    def bears_on(self, path: str) -> bool:
        return path in (self._map, SETTINGS)

    @cached_property
    def items(self) -> list[Item]:
        return [self._item(name, card) for name, card in self._records.cards.items()]

    def _item(self, name: str, card: Record) -> Item:
        title, state = str(card.values.get("title", "")), _STATES.get(str(card.values.get("status")), OPEN)
        scope, branch = _patterns(card.values.get("paths", [])), f"{self.branch_prefix}{name}"
        return Item(self.name, name, title, self._records.path, card.line, state, scope, self._protected, [], branch)

    def baseline(self, item: Item) -> str | None:
        probed = str(self._records.cards[item.id].values.get("probed_at") or "")
        commit = self.snapshot.repo.commit(probed) if re.fullmatch(r"[0-9a-f]{4,64}", probed) else None
        if probed and not commit:
            self.notes.append(f"the drift of {item.id} was not checked, since this clone lacks its `probed_at` commit")
        return commit

    def decisions(self, paths: Collection[str]) -> dict[str, str]:
        governed = {name: _patterns(each.values.get("paths", [])) for name, each in self._records.decisions.items()}
        names = (name for name, globs in governed.items() if any(holds(globs, path) for path in paths))
        return {name: str(self._records.decisions[name].values.get("text", "")) for name in names}

    def unreadable(self) -> list[Finding]:
        return self._unread + self._records.problems

    def absence(self, name: str) -> Finding | None:
        if self._found:
            return super().absence(name)
        fix = "git fetch origin +refs/heads/ade-records:refs/remotes/origin/ade-records"
        return Finding("record_malformed", SETTINGS, 1, f"ADE's records, which hold {name}, are not in this clone", fix)

    def problems(self) -> Iterator[Finding]:
        yield from self.unreadable()
        text = decode(self.snapshot.read(self._map) or b"")
        try:
            graph = jsontext.read(text) if "ade graph" in text else {}
        except Failure as problem:
            yield malformed(self._map, problem.line, problem.message)._replace(fix="ade graph")
            return
        named = dict.fromkeys(ade_code_map.named_paths(graph))
        self.snapshot.prepare(named)
        if lacking := [path for path in named if not self.snapshot.exists(path)]:
            message = f"it names {count(len(lacking), 'file')} that the tree lacks: {_some(lacking)}"
            line = jsontext.line_of(text, lacking[0])
            yield Finding("code_map_stale", self._map, line, message, "ade graph, then commit it", message)

    def active_problems(self, item: Item, trunk: str) -> Iterator[Finding]:
        yield from self.unreadable()
        if drift := self.drift(item, trunk):
            message = f"since {item.id} was written the trunk has changed {_some(drift)}"
            yield Finding("card_drift", item.path, item.line, message, "read that, and probe the card again", item.id)

    def attributes(self) -> dict[str, list[str]]:
        return {"": [f"/{self._map} merge=add-git"]} if re.fullmatch(r"[\w./-]+", self._map) else {}


def _some(paths: list[str]) -> str:
    return ", ".join([*paths[:5], "…"] if len(paths) > 5 else paths)
