"""What a change may not do to the files that the base has under `.adlc/`."""

from collections.abc import Collection, Iterator

from add_git.bundle.scope import within
from add_git.findings.finding import Finding
from add_git.git.restore import undo
from add_git.git.snapshot import Snapshot
from add_git.work import tickets
from add_git.work.adlc import ledger, names
from add_git.work.adlc.store_layout import read_text
from add_git.work.adlc.ticket_files import ARCHIVE_KEY, TicketFiles
from add_git.work.tickets import Ticket

_TRUST_ROOT = (names.CONFIG, *(f"{folder}/{names.MARKER}" for folder in names.FORMATS))


def file_problems(base: Snapshot, tip: Snapshot, path: str) -> Iterator[Finding]:
    """`path` is a file that the base has, and that the change touches."""
    if path in _TRUST_ROOT:
        yield Finding("trust_root_changed", path, 1, "it differs from the base's", undo(base, path))
    elif within(path, names.ARCHIVE):
        yield Finding("ticket_changed", path, 1, "an archived ticket never changes", undo(base, path))
    elif names.is_ledger(path) or path == names.FINDINGS:
        yield from _rewritten(base, tip, path)


def _rewritten(base: Snapshot, tip: Snapshot, path: str) -> Iterator[Finding]:
    old = read_text(base, path)
    new = read_text(tip, path)
    line = _first_lost_line(path, old, new)
    if line:
        yield Finding(
            "ledger_rewritten", path, line, "the base's lines were edited, moved or dropped", undo(base, path)
        )
    elif path == names.LEDGER and new.strip() != old.strip() and _root_is_frozen(base):
        message = "the root is frozen, so new entries belong in a segment"
        yield Finding("ledger_rewritten", path, old.count("\n") + 1, message, undo(base, path))


def _first_lost_line(path: str, old: str, new: str) -> int | None:
    if not old:
        return None
    new_lines = dict(enumerate(new.split("\n"), 1))
    anywhere = set(new_lines.values())
    for number, line in enumerate(old.rstrip("\n").split("\n"), 1):
        # Findings have no chain, so a merge may put other lines between them.
        has_only_moved = path == names.FINDINGS and line in anywhere
        if new_lines.get(number) != line and not has_only_moved:
            return number
    return None


def _root_is_frozen(snapshot: Snapshot) -> bool:
    if snapshot.exists(names.SEGMENTS_MARKER):
        return True
    last_line = read_text(snapshot, names.LEDGER).rstrip().rpartition("\n")[2]
    return any(entry.get("gate") == "manifest-cutover" for entry in ledger.entries(last_line))


def changed_tickets(base: Snapshot, before: TicketFiles, now: TicketFiles, paths: Collection[str]) -> Iterator[Finding]:
    for old in before.by_id.values():
        if old.path not in paths:
            continue
        # A ticket that is invalid in the base may be corrected.
        if any(tickets.faults(old, before.by_id)):
            continue
        new = now.by_id.get(old.id)
        if new is None:
            yield from _no_longer_active(base, old, now.archived_by_id.get(old.id))
        elif not _is_same_or_completed(old, new):
            yield _ticket_changed(base, old, new.path, new.line(), "changed")


def _no_longer_active(base: Snapshot, old: Ticket, archived: Ticket | None) -> Iterator[Finding]:
    """Archiving a ticket lifts its rails, as completing it does, so it is allowed only where none hold."""
    if archived is None:
        yield _ticket_changed(base, old, old.path, 1, "removed")
        return
    fields = {key: value for key, value in archived.value.items() if key != ARCHIVE_KEY}
    if old.words("rails") and old.get("completed") is not True:
        how = "archived, which lifts its rails"
    elif not _is_same_or_completed(old, archived._replace(value=fields)):
        how = "changed as it was archived"
    else:
        return
    finding = _ticket_changed(base, old, old.path, 1, how)
    yield finding._replace(fix=f"{finding.fix}, then move {archived.path} out of this change")


def _is_same_or_completed(old: Ticket, new: Ticket) -> bool:
    """Completing a ticket lifts its rails, so only one that has none may be completed."""
    allowed = [names.ticket_hash(old.value)]
    if not old.words("rails"):
        allowed.append(names.ticket_hash({**old.value, "completed": True}))
    return names.ticket_hash(new.value) in allowed


def _ticket_changed(base: Snapshot, old: Ticket, path: str, line: int, how: str) -> Finding:
    message = f"the base's ticket {old.id} was {how}"
    return Finding("ticket_changed", path, line, message, undo(base, old.path), subject=old.id)
