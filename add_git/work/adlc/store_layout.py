"""Which files may lie under `.adlc/`, and the markers that its folders must have."""

from collections.abc import Iterator

from add_git import jsontext, shell
from add_git.bundle.scope import within
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.restore import spec
from add_git.git.snapshot import Snapshot
from add_git.text import decode
from add_git.work.adlc import names


def read_text(snapshot: Snapshot, path: str) -> str:
    """Many teams have git ignore some of these files. A working tree has them all the same."""
    return decode(snapshot.read(path) or snapshot.read_ignored(path) or b"")


def misplaced(path: str, message: str, fix: str) -> Finding:
    return Finding("ticket_store_invalid", path, 1, message, fix, subject=message)


def stray_files(snapshot: Snapshot) -> Iterator[Finding]:
    for path in snapshot.files(names.ROOT):
        belongs_among_segments = path == names.SEGMENTS_MARKER or names.is_ledger(path)
        if names.NEVER_COMMITTED.fullmatch(path):
            untrack = shell.join(["git", "rm", "--cached", spec(path)])
            yield misplaced(path, "this file is never committed", f"have git ignore it, then {untrack}")
        elif within(path, names.SEGMENTS) and not belongs_among_segments:
            yield misplaced(path, "this is not the name of a segment", "move it elsewhere")


def marker_problems(snapshot: Snapshot, folder: str) -> Iterator[Finding]:
    path = f"{folder}/{names.MARKER}"
    wanted = jsontext.compact({"format": names.FORMATS[folder], "version": 1})
    try:
        marker = jsontext.read(read_text(snapshot, path))
    except Failure:
        marker = None
    # The segments' marker may have any version, and more keys.
    if folder == names.SEGMENTS and isinstance(marker, dict):
        marker = {"format": marker.get("format"), "version": 1}
    if jsontext.compact(marker) != wanted:
        yield misplaced(path, "the store's marker is missing or wrong", f"make it {wanted}")
