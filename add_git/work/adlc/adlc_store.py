"""ADLC as a store of work items."""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain, repeat

from add_git import disk
from add_git.bundle.scope import within
from add_git.findings.finding import Finding
from add_git.git.restore import undo
from add_git.git.snapshot import Committed, Snapshot
from add_git.text import decode
from add_git.threeway import Sides
from add_git.work import tickets
from add_git.work.adlc import ledger, names, pointer
from add_git.work.adlc.ticket_files import TicketFiles, marker_problems, misplaced
from add_git.work.store import OPEN, Claim, Item, Store, rail_touched
from add_git.work.tickets import Ticket

_TRUST_ROOT = (names.CONFIG, *(f"{folder}/{names.MARKER}" for folder in names.FORMATS))


def find(snapshot: Snapshot) -> "Adlc | None":
    return Adlc(snapshot) if snapshot.is_folder(names.ROOT) else None


def _is_chain(path: str) -> bool:
    folder, name = posixpath.split(path)
    return path == names.LEDGER or (folder == names.SEGMENTS and bool(names.SEGMENT.fullmatch(name)))


class Adlc(Store):
    name = "adlc"
    may_create_under_rails = True

    def at(self, commit: str) -> "Adlc | None":
        return find(Committed(self.snapshot.repo, commit))

    def emptied(self, snapshot: Snapshot) -> "Adlc":
        return Adlc(snapshot)

    def owns(self, path: str) -> bool:
        return within(path, names.ROOT)

    def is_record(self, item: Item, path: str) -> bool:
        return _is_chain(path) or path in (names.FINDINGS, item.path)

    @cached_property
    def _ticket_files(self) -> TicketFiles:
        return TicketFiles(self.snapshot)

    @cached_property
    def _tickets(self) -> dict[str, Ticket]:
        return {ticket.id: ticket for ticket in reversed(self._ticket_files.active) if ticket.id}

    @cached_property
    def items(self) -> list[Item]:
        after = tickets.predecessors(self._tickets.values())
        return [
            tickets.item(self.name, ticket, after[name], f"{self.branch_prefix}{names.slug(name)}")
            for name, ticket in sorted(self._tickets.items())
        ]

    def unreadable(self) -> list[Finding]:
        return self._ticket_files.unreadable

    def claims(self) -> Iterable[Claim | Finding]:
        return pointer.claims(self.snapshot.repo, self._tickets)

    def _text(self, path: str) -> str:
        """Many teams keep the ledger out of git."""
        return decode(self.snapshot.read(path) or self.snapshot.read_ignored(path) or b"")

    @cached_property
    def _ledgers(self) -> dict[str, list[ledger.Entry]]:
        on_disk = (f"{names.SEGMENTS}/{name}" for name in disk.names(self.snapshot.repo.path(names.SEGMENTS)))
        paths = filter(_is_chain, {names.LEDGER, *self.snapshot.files(names.SEGMENTS), *on_disk})
        return {path: found for path in sorted(paths) if (found := ledger.entries(self._text(path)))}

    def problems(self) -> Iterator[Finding]:
        yield from self._ticket_files.problems()
        yield from self._strays()
        key = os.environ.get("ADLC_MANIFEST_KEY", "")
        for path, entries in self._ledgers.items():
            yield from ledger.chain_problems(path, entries)
            yield from ledger.signature_problems(path, entries, key) if key else ()
        if self._ledgers and not key:
            self.notes.append("ledger signatures were not checked, since ADLC_MANIFEST_KEY is not set")
        yield from ledger.anchor_problems(self._ledgers)
        yield from ledger.malformed(names.FINDINGS, ledger.entries(self._text(names.FINDINGS)))

    def _strays(self) -> Iterator[Finding]:
        marker = f"{names.SEGMENTS}/{names.MARKER}"
        for path in self.snapshot.files(names.ROOT):
            if names.NEVER_COMMITTED.fullmatch(path):
                yield misplaced(path, "this file is never committed", "have git ignore it, and git rm --cached it")
            elif within(path, names.SEGMENTS) and path != marker and not _is_chain(path):
                yield misplaced(path, "this is not the name of a segment", "move it elsewhere")
        if self.snapshot.exists(marker):
            yield from marker_problems(self.snapshot, names.SEGMENTS)

    @property
    def _root_is_frozen(self) -> bool:
        last = ledger.entries(self._text(names.LEDGER).rstrip().rpartition("\n")[2])
        return self.snapshot.exists(f"{names.SEGMENTS}/{names.MARKER}") or any(
            each.get("gate") == "manifest-cutover" for each in last
        )

    def change_problems(self, base: Store, paths: Collection[str]) -> Iterator[Finding]:
        assert isinstance(base, Adlc)
        then = base.snapshot
        then.prepare(paths)
        old = sorted(path for path in paths if then.exists(path))
        for item in (item for item in base.items if item.state == OPEN) if old else ():
            for rail in item.rails:
                yield from (
                    rail_touched(item, rail.written, path, then)
                    for path in rail.among(old)
                    if not self.is_record(item, path)
                )
        own = [path for path in old if self.owns(path)]
        for path in own:
            if path in _TRUST_ROOT:
                yield Finding("trust_root_changed", path, 1, "it differs from the base's", undo(then, path))
            elif within(path, names.ARCHIVE):
                yield Finding("ticket_changed", path, 1, "an archived ticket never changes", undo(then, path))
            elif _is_chain(path) or path == names.FINDINGS:
                yield from self._growth(base, path)
        if own and not self.unreadable():
            yield from self._ticket_changes(base, own)

    def _growth(self, base: "Adlc", path: str) -> Iterator[Finding]:
        was, now = base._text(path), self._text(path)
        old, new = was.rstrip("\n").split("\n") if was else [], now.split("\n")
        # Findings have no chain, so a merge may put other lines between them.
        kept = {*new}.__contains__ if path == names.FINDINGS else None
        pairs = enumerate(zip(old, chain(new, repeat(None)), strict=False), 1)
        if line := next((number for number, (one, other) in pairs if not (kept(one) if kept else one == other)), 0):
            message = "the base's lines were edited, moved or dropped"
            yield Finding("ledger_rewritten", path, line, message, undo(base.snapshot, path))
        elif path == names.LEDGER and now.strip() != was.strip() and base._root_is_frozen:
            message = "the root is frozen, so new entries belong in a segment"
            yield Finding("ledger_rewritten", path, was.count("\n") + 1, message, undo(base.snapshot, path))

    def _ticket_changes(self, base: "Adlc", paths: Collection[str]) -> Iterator[Finding]:
        touched = {*paths}
        for name, old in base._tickets.items():
            # A ticket that is invalid in the base may be mended.
            if old.path in touched and not any(tickets.faults(old, base._tickets)):
                new = self._tickets.get(name)
                allowed = [old.value] if old.words("rails") else [old.value, {**old.value, "completed": True}]
                if not new or names.ticket_hash(new.value) not in map(names.ticket_hash, allowed):
                    message = f"the base's ticket {name} was {'changed' if new else 'removed'}"
                    yield Finding(
                        "ticket_changed",
                        (new or old).path,
                        new.line() if new else 1,
                        message,
                        undo(base.snapshot, old.path),
                        name,
                    )

    def attributes(self) -> dict[str, list[str]]:
        # A union would break a chain unseen, and so would a change of line ends.
        chains = [f"{pattern} merge=binary -text" for pattern in ("manifest.jsonl", "manifest.d/*.jsonl")]
        return {
            names.ROOT: [
                *(f"{pattern} merge=add-git" for pattern in ("tickets.json", "tickets/*.json", "findings.jsonl")),
                *chains,
            ]
        }

    def settle(self, path: str, texts: Sides[str]) -> str | None:
        return ledger.rechained(path, texts, self._ledgers) if _is_chain(path) else None
