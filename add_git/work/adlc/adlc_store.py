"""ADLC as a store of work items."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from add_git import disk
from add_git.bundle.scope import within
from add_git.findings.finding import Finding
from add_git.git.restore import undo
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree
from add_git.threeway import Sides
from add_git.work import tickets
from add_git.work.adlc import ledger, ledger_merge, names, pointer, protected_files
from add_git.work.adlc.store_layout import marker_problems, read_text, stray_files
from add_git.work.adlc.ticket_files import TicketFiles
from add_git.work.store import OPEN, Claim, Item, Store, rail_touched

_ATTRIBUTES = [
    "tickets.json merge=add-git",
    "tickets/*.json merge=add-git",
    "findings.jsonl merge=add-git",
    # A union would break a chain unseen, and so would a change of line ends.
    "manifest.jsonl merge=binary -text",
    "manifest.d/*.jsonl merge=binary -text",
]


def find(snapshot: Snapshot) -> "Adlc | None":
    if not snapshot.is_folder(names.ROOT):
        return None
    return Adlc(snapshot)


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
        return names.is_ledger(path) or path in (names.FINDINGS, item.path)

    @cached_property
    def _ticket_files(self) -> TicketFiles:
        return TicketFiles(self.snapshot)

    @cached_property
    def items(self) -> list[Item]:
        by_id = self._ticket_files.by_id
        after = tickets.predecessors(by_id.values())
        branch_names = names.branch_names(by_id)
        items = []
        for name in sorted(by_id):
            branch = self.branch_prefix + branch_names[name]
            items.append(tickets.item(self.name, by_id[name], after[name], branch))
        return items

    def unreadable(self) -> list[Finding]:
        return self._ticket_files.unreadable

    def claims(self) -> Iterable[Claim | Finding]:
        return pointer.claims(self.snapshot.repo, self._ticket_files.by_id)

    @cached_property
    def _ledgers(self) -> dict[str, list[ledger.Entry]]:
        """The root and the segments that have entries, by path."""
        ledgers = {}
        for path in self._ledger_paths():
            chain = ledger.entries(read_text(self.snapshot, path))
            if chain:
                ledgers[path] = chain
        return ledgers

    def _ledger_paths(self) -> list[str]:
        paths = {names.LEDGER, *self.snapshot.files(names.SEGMENTS)}
        # A working tree also has the segments that git ignores.
        if isinstance(self.snapshot, WorkingTree):
            folder = self.snapshot.repo.path(names.SEGMENTS)
            paths.update(f"{names.SEGMENTS}/{name}" for name in disk.names(folder))
        return sorted(path for path in paths if names.is_ledger(path))

    def problems(self) -> Iterator[Finding]:
        yield from self._ticket_files.problems()
        yield from stray_files(self.snapshot)
        if self.snapshot.exists(names.SEGMENTS_MARKER):
            yield from marker_problems(self.snapshot, names.SEGMENTS)
        yield from self._ledger_problems()
        findings = ledger.entries(read_text(self.snapshot, names.FINDINGS))
        yield from ledger.malformed(names.FINDINGS, findings)

    def _ledger_problems(self) -> Iterator[Finding]:
        key = os.environ.get("ADLC_MANIFEST_KEY", "")
        if self._ledgers and not key:
            self.notes.append("ledger signatures were not checked, since ADLC_MANIFEST_KEY is not set")
        for path, chain in self._ledgers.items():
            yield from ledger.chain_problems(path, chain)
            if key:
                yield from ledger.signature_problems(path, chain, key)
        yield from ledger.anchor_problems(self._ledgers)

    def change_problems(self, base: Store, paths: Collection[str]) -> Iterator[Finding]:
        assert isinstance(base, Adlc)
        base.snapshot.prepare(paths)
        in_base = sorted(path for path in paths if base.snapshot.exists(path))
        if not in_base:
            return
        yield from base._rails_over(in_base)
        own = [path for path in in_base if self.owns(path)]
        for path in own:
            yield from protected_files.file_problems(base.snapshot, self.snapshot, path)
        if own and not self.unreadable():
            yield from protected_files.changed_tickets(base.snapshot, base._ticket_files, self._ticket_files, set(own))

    def _rails_over(self, sorted_paths: list[str]) -> Iterator[Finding]:
        """An open ticket's rails hold for every change, whichever ticket is active."""
        for item in self.items:
            if item.state != OPEN:
                continue
            for rail in item.rails:
                for path in rail.among(sorted_paths):
                    if not self.is_record(item, path):
                        yield rail_touched(item, rail.written, path, undo(self.snapshot, path))

    def attributes(self) -> dict[str, list[str]]:
        return {names.ROOT: list(_ATTRIBUTES)}

    def settle(self, path: str, texts: Sides[str]) -> str | None:
        if not names.is_ledger(path):
            return None
        return ledger_merge.rechained(path, texts, self._ledgers)
