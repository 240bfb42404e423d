"""ADE's cards as work items."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from add_git import jsontext
from add_git.bundle.globs import FNMATCH
from add_git.bundle.scope import held
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.snapshot import Committed, Snapshot
from add_git.merge import ade_code_map
from add_git.text import count, decode
from add_git.work.ade import ade_toml, records
from add_git.work.ade.records import Record, Records, malformed
from add_git.work.store import DONE, DROPPED, OPEN, Item, Pattern, Store

_STATES = {"landed": DONE, "closed": DROPPED}
_COMMIT_ID = re.compile(r"[0-9a-f]{4,64}")
_NEEDS_NO_QUOTING = re.compile(r"[\w./-]+")
_MAX_NAMED_PATHS = 5
_MAX_DIFFERENCES = 20
_REMAP = "ade graph, then commit it"


def find(snapshot: Snapshot) -> "Ade | None":
    found = records.read(snapshot)
    if found is None and not snapshot.exists(ade_toml.FILE):
        return None
    return Ade(snapshot, found)


class Ade(Store):
    name = "ade"
    branch_prefix = "ade/"
    widening = "add the path to the card {id}"

    def __init__(self, snapshot: Snapshot, found: Records | None) -> None:
        super().__init__(snapshot)
        self._found = found
        self._records = found or Records(records.FILE, {}, {}, [])
        self._settings = ade_toml.Settings(snapshot)
        self._protected = _patterns(self._settings.protected)
        self.trunk = self._settings.trunk
        if found is None:
            self.notes.append("ADE's records are not in this clone, so no card was checked")

    def at(self, commit: str) -> "Ade":
        snapshot = Committed(self.snapshot.repo, commit)
        if snapshot.exists(records.FILE):
            return Ade(snapshot, records.read(snapshot))
        return Ade(snapshot, self._found)

    def owns(self, path: str) -> bool:
        return path == self._settings.code_map

    def bears_on(self, path: str) -> bool:
        return path in (self._settings.code_map, ade_toml.FILE, records.FILE)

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
        return Finding("record_malformed", ade_toml.FILE, 1, message, fix)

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


def _code_map_text(snapshot: Snapshot, path: str) -> str:
    """It is empty unless ADE wrote the file."""
    text = decode(snapshot.read(path) or b"")
    if "ade graph" not in text:
        return ""
    return text


def _code_map_problems(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    text = _code_map_text(snapshot, path)
    if not text:
        return
    try:
        code_map = jsontext.read(text)
    except Failure as problem:
        yield malformed(path, problem.line, problem.message)._replace(fix="ade graph")
        return
    named = dict.fromkeys(ade_code_map.named_paths(code_map))
    snapshot.prepare(named)
    lacking = [name for name in named if not snapshot.exists(name)]
    if lacking:
        message = f"it names {count(len(lacking), 'file')} that the tree lacks: {_first_few(lacking)}"
        line = jsontext.line_of(text, lacking[0])
        yield Finding("code_map_stale", path, line, message, _REMAP, subject=message)


def _code_map_differences(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    """ADE has readers of its own, so a difference is only advice."""
    # The readers would slow the start of every hook.
    from add_git.work.ade.code_map_imports import differences

    text = _code_map_text(snapshot, path)
    try:
        mapped = ade_code_map.imports_by_file(jsontext.read(text or "{}"))
    except Failure:
        # `problems` reports a map that cannot be read.
        return
    if not mapped:
        return
    by_file = differences(snapshot, mapped)
    if by_file:
        message = f"its imports differ from the code's in {count(len(by_file), 'file')}: {_first_few(list(by_file))}"
        details = tuple(line for lines in by_file.values() for line in lines)[:_MAX_DIFFERENCES]
        yield Finding("code_map_stale", path, 1, message, _REMAP, "imports", details, is_advice=True)


def _patterns(globs: list[str]) -> list[Pattern]:
    return [Pattern(glob, FNMATCH) for glob in globs]


def _first_few(paths: list[str]) -> str:
    named = paths[:_MAX_NAMED_PATHS]
    if len(paths) > len(named):
        named.append("…")
    return ", ".join(named)
