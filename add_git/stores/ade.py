"""ADE as a store of work items: its cards, its settings and its map of the code."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from add_git.base import disk, jsontext
from add_git.base.errors import Failure
from add_git.base.finding import Finding
from add_git.base.text import count, decode, plain
from add_git.bundle.globs import FNMATCH
from add_git.bundle.scope import held
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot, is_in_head
from add_git.source import import_graph
from add_git.source.import_graph import ImportGraph
from add_git.stores import json_files
from add_git.stores.registry import ADE_RECORDS_FILE, ADE_RECORDS_REFS, ade_records_on_disk
from add_git.work.store import DONE, DROPPED, OPEN, Item, Pattern, Store

_FILE_IN_BRANCH = "records.jsonl"

_SETTINGS_FILE = "ade.toml"

_PROTECTED_BY_DEFAULT = [
    _SETTINGS_FILE,
    "AGENTS.md",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/agents/*",
    ".ade/*",
]

_STATES = {"landed": DONE, "closed": DROPPED}
_COMMIT_ID = re.compile(r"[0-9a-f]{4,64}")
_NEEDS_NO_QUOTING = re.compile(r"[\w./-]+")
_MAX_NAMED_PATHS = 5
_MAX_DIFFERENCES = 20
_REMAP = "ade graph, then commit it"


class Record(NamedTuple):
    line: int
    values: dict[str, Any]
    """All of its rows, merged."""

    @property
    def paths(self) -> list[str]:
        return list(self.values.get("paths", []))

    def text(self, key: str) -> str:
        return str(self.values.get(key) or "")


class Records(NamedTuple):
    path: str
    cards: dict[str, Record]
    decisions: dict[str, Record]
    problems: list[Finding]


def find(snapshot: Snapshot) -> "Ade | None":
    found = _read_records(snapshot)
    if found is None and not snapshot.exists(_SETTINGS_FILE):
        return None
    return Ade(snapshot, found)


class Ade(Store):
    name = "ade"
    branch_prefix = "ade/"
    widening = "add the path to the card {id}"

    def __init__(self, snapshot: Snapshot, found: Records | None) -> None:
        super().__init__(snapshot)
        self._found = found
        self._records = found or Records(ADE_RECORDS_FILE, {}, {}, [])
        self._settings = Settings(snapshot)
        self._protected = _patterns(self._settings.protected)
        self.trunk = self._settings.trunk
        if found is None:
            self.notes.append("ADE's records are not in this clone, so no card was checked")

    def at(self, commit: str) -> "Ade":
        snapshot = Committed(self.snapshot.repo, commit)
        if snapshot.exists(ADE_RECORDS_FILE):
            return Ade(snapshot, _read_records(snapshot))
        return Ade(snapshot, self._found)

    def owns(self, path: str) -> bool:
        return path == self._settings.code_map

    def bears_on(self, path: str) -> bool:
        return path in (self._settings.code_map, _SETTINGS_FILE, ADE_RECORDS_FILE)

    @cached_property
    def items(self) -> list[Item]:
        return [self._item(name, card) for name, card in self._records.cards.items()]

    def _item(self, name: str, card: Record) -> Item:
        return Item(
            store=self.name,
            id=name,
            title=card.text("title"),
            path=self._records.path,
            line=card.line,
            state=_STATES.get(card.text("status"), OPEN),
            scope=_patterns(card.paths),
            rails=self._protected,
            after=[],
            branch=self.branch_prefix + name,
            text=card.text("done"),
        )

    def baseline(self, item: Item) -> str | None:
        probed_at = self._records.cards[item.id].text("probed_at")
        if not probed_at:
            return None
        commit = None
        if _COMMIT_ID.fullmatch(probed_at):
            commit = self.snapshot.repo.commit(probed_at)
        if not commit:
            self.notes.append(f"the drift of {item.id} was not checked, since this clone lacks its `probed_at` commit")
        return commit

    def decisions(self, paths: Collection[str]) -> dict[str, str]:
        governing = {}
        for name, decision in self._records.decisions.items():
            patterns = _patterns(decision.paths)
            if held(patterns, paths):
                governing[name] = decision.text("text")
        return governing

    def unreadable(self) -> list[Finding]:
        return self._settings.problems + self._records.problems

    def absence(self, name: str) -> Finding | None:
        if self._found:
            return super().absence(name)
        message = f"ADE's records, which hold {name}, are not in this clone"
        fix = "git fetch origin +refs/heads/ade-records:refs/remotes/origin/ade-records"
        return Finding("record_malformed", _SETTINGS_FILE, 1, message, fix)

    def problems(self) -> Iterator[Finding]:
        yield from self.unreadable()
        yield from _code_map_problems(self.snapshot, self._settings.code_map)

    def source_problems(self) -> Iterator[Finding]:
        yield from _code_map_differences(self.snapshot, self._settings.code_map)

    def active_problems(self, item: Item, trunk: str) -> Iterator[Finding]:
        yield from self.unreadable()
        drift = self.drift(item, trunk)
        if drift:
            message = f"since {item.id} was written the trunk has changed {_first_few(drift)}"
            fix = "read that, and probe the card again"
            yield Finding("card_drift", item.path, item.line, message, fix, subject=item.id)

    def attributes(self) -> dict[str, list[str]]:
        code_map = self._settings.code_map
        if not _NEEDS_NO_QUOTING.fullmatch(code_map):
            return {}
        return {"": [f"/{code_map} merge=add-git"]}


def _patterns(globs: list[str]) -> list[Pattern]:
    return [Pattern(glob, FNMATCH) for glob in globs]


def _first_few(paths: list[str]) -> str:
    named = paths[:_MAX_NAMED_PATHS]
    if len(paths) > len(named):
        named.append("…")
    return ", ".join(named)


# The records: where they are, and the cards and decisions in them


def _read_records(snapshot: Snapshot) -> Records | None:
    """ADE keeps its records apart from the code's history, so they are the clone's unless a team commits them."""
    committed = snapshot.read(ADE_RECORDS_FILE)
    if committed is not None:
        return parse_records(ADE_RECORDS_FILE, decode(committed))
    return _in_main_worktree(snapshot.repo) or _in_branch(snapshot.repo)


def _in_main_worktree(repo: Repository) -> Records | None:
    path = ade_records_on_disk(repo)
    # A committed file on the disk is one commit's version, and says nothing of another's.
    if path is None or is_in_head(repo, ADE_RECORDS_FILE):
        return None
    return parse_records(ADE_RECORDS_FILE, disk.read(path) or "")


def _in_branch(repo: Repository) -> Records | None:
    for ref in ADE_RECORDS_REFS:
        blob = repo.objects.find(ref, _FILE_IN_BRANCH)
        if blob:
            branch = ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
            text = decode(repo.objects.read([blob])[0])
            return parse_records(f"{branch}:{_FILE_IN_BRANCH}", text)
    return None


def parse_records(path: str, text: str) -> Records:
    """A later row with the same id updates the earlier one."""
    found = Records(path, {}, {}, [])
    by_type = {"card": found.cards, "decision": found.decisions}
    for line, _, row in jsontext.rows(text):
        if isinstance(row, Failure):
            found.problems.append(_malformed(path, line, row.message))
            continue
        fault = _fault_of(row)
        if fault:
            found.problems.append(_malformed(path, line, fault))
        elif row["type"] in by_type:
            record = by_type[row["type"]].setdefault(row["id"], Record(line, {}))
            record.values.update(row)
    return found


def _fault_of(row: dict[str, Any]) -> str | None:
    kind = row.get("type")
    if not isinstance(kind, str):
        return "a row needs a `type`"
    is_complete = isinstance(row.get("id"), str) and _is_strings(row.get("paths", []))
    if kind in ("card", "decision") and not is_complete:
        return f"a {kind} needs a string `id`, and `paths` that are strings"
    return None


def _malformed(path: str, line: int, message: str) -> Finding:
    return Finding("record_malformed", path, line, message, "correct the line", subject=f"{line} {message}")


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


# The settings in `ade.toml`


class Settings:
    """A setting that cannot be read is a problem, and has its default."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.problems: list[Finding] = []
        self._tables = self._parse(plain(decode(snapshot.read(_SETTINGS_FILE) or b"")))
        self.trunk = self._string("git", "main", "")
        self.code_map = self._string("graph", "out", "graph.json")
        self.protected = self._strings("protected", "paths", _PROTECTED_BY_DEFAULT)

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            self.problems.append(_malformed(_SETTINGS_FILE, _line_of(error), f"not valid TOML: {error}"))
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
        self.problems.append(_malformed(_SETTINGS_FILE, 1, f"`{table}.{key}` must be a string"))
        return default

    def _strings(self, table: str, key: str, default: list[str]) -> list[str]:
        value = self._value(table, key, default)
        if _is_strings(value):
            return list(value)
        self.problems.append(_malformed(_SETTINGS_FILE, 1, f"`{table}.{key}` must be a list of strings"))
        return default


def _line_of(error: Exception) -> int:
    """Before Python 3.14, the line is only in the error's text."""
    named = re.search(r"line (\d+)", str(error))
    if named is None:
        return 1
    return int(named[1])


# The code map


def _code_map_problems(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    text = _code_map_text(snapshot, path)
    if not text:
        return
    try:
        code_map = jsontext.read(text)
    except Failure as problem:
        yield _malformed(path, problem.line, problem.message)._replace(fix="ade graph")
        return
    named = dict.fromkeys(json_files.named_paths(code_map))
    snapshot.prepare(named)
    lacking = [name for name in named if not snapshot.exists(name)]
    if lacking:
        message = f"it names {count(len(lacking), 'file')} that the tree lacks: {_first_few(lacking)}"
        line = jsontext.line_of(text, lacking[0])
        yield Finding("code_map_stale", path, line, message, _REMAP, subject=message)


def _code_map_differences(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    """ADE has readers of its own, so a difference is only advice."""
    text = _code_map_text(snapshot, path)
    try:
        mapped = json_files.imports_by_file(jsontext.read(text or "{}"))
    except Failure:
        # `problems` reports a map that cannot be read.
        return
    if not mapped:
        return
    by_file = _import_differences(snapshot, mapped)
    if by_file:
        message = f"its imports differ from the code's in {count(len(by_file), 'file')}: {_first_few(list(by_file))}"
        details = tuple(line for lines in by_file.values() for line in lines)[:_MAX_DIFFERENCES]
        yield Finding("code_map_stale", path, 1, message, _REMAP, "imports", details, is_advice=True)


def _code_map_text(snapshot: Snapshot, path: str) -> str:
    """It is empty unless ADE wrote the file."""
    text = decode(snapshot.read(path) or b"")
    if "ade graph" not in text:
        return ""
    return text


def _import_differences(snapshot: Snapshot, mapped: Mapping[str, Collection[str]]) -> dict[str, list[str]]:
    """By importer. Only files that the map lists and a reader can read are compared."""
    graph = import_graph.build(snapshot)
    found = {}
    for path, listed in sorted(mapped.items()):
        if path in graph.links and path not in graph.unreadable:
            lines = [*_unlisted(graph, path, listed, mapped), *_not_imported(graph, path, listed)]
            if lines:
                found[path] = list(dict.fromkeys(lines))
    return found


def _unlisted(graph: ImportGraph, path: str, listed: Collection[str], mapped: Collection[str]) -> Iterator[str]:
    for found in graph.links[path].imports:
        files = [file for file in graph.imported(path, found) if file in mapped and file != path]
        if files and not found.is_type_only and not any(file in listed for file in files):
            yield f"{path}:{found.line} imports {files[0]}, which the map does not say"


def _not_imported(graph: ImportGraph, path: str, listed: Collection[str]) -> Iterator[str]:
    imported = set(graph.imports_of(path))
    # The map may count the packages above a module as imported with it.
    for modules in graph.modules_for(path):
        imported.update([package for file in imported for package in modules.loaded_with(file)])
    for file in listed:
        if file in graph.tree.paths and file not in imported:
            yield f"{path} does not import {file}, though the map says so"
