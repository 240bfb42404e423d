"""The commits that changed a folder."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from add_git.git.listing import can_exist
from add_git.git.repository import Repository

_LOG = ("-c", "log.follow=false", "log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8")
_CHANGES = ("--full-history", "--root", "--raw", "--no-abbrev", "--no-renames", "--no-relative")


class Edit(NamedTuple):
    before: tuple[str | None, ...]
    """The blob in each parent."""
    after: str | None


class Commit(NamedTuple):
    id: str
    parents: list[str]
    subject: str
    edits: dict[str, Edit]
    """By path. In a merge, only what is in no parent."""


def log(repo: Repository, revisions: Sequence[str], folder: str, *, first_parent: bool = False) -> Iterator[Commit]:
    """Newest first, and read only as far as the caller goes."""
    merges = ["-c"]
    if first_parent:
        merges = ["--first-parent", "--diff-merges=first-parent"]
    return _commits(repo, *_CHANGES, *merges, *revisions, "--", folder)


def in_order_added(repo: Repository, tip: str, folders: Sequence[str]) -> list[str]:
    """The paths that commits have added in these folders, oldest first."""
    if not folders:
        return []
    commits = _commits(repo, *_CHANGES, "--diff-filter=A", "--date-order", "--reverse", tip, "--", *folders)
    return [path for commit in commits for path in commit.edits]


def last_edited(repo: Repository, paths: Collection[str]) -> dict[str, str]:
    """The day on which a commit last changed each of these files. Git stops once all are found."""
    days: dict[str, str] = {}
    if not paths or not repo.head:
        return days
    options = ("--format=/%cs", "--name-only", "--no-renames", "--no-relative")
    folders = {posixpath.dirname(path) or path for path in paths if can_exist(path)}
    day = ""
    for record in repo.git.stream(*_LOG, *options, repo.head, "--", *folders):
        # No path starts with a slash.
        text = record.lstrip("\n")
        if text.startswith("/"):
            day = text.removeprefix("/")
        elif text in paths:
            days.setdefault(text, day)
        if len(days) == len(paths):
            break
    return days


def with_subject(repo: Repository, revisions: Sequence[str], pattern: str) -> Iterator[Commit]:
    """The commits whose message has a line that matches, children before their parents."""
    return _commits(repo, "--topo-order", "--extended-regexp", f"--grep={pattern}", *revisions, "--")


def _commits(repo: Repository, *options: str) -> Iterator[Commit]:
    records = repo.git.stream(*_LOG, "--format=%H %P%x09%s", *options)
    commit = None
    for record in records:
        record = record.lstrip("\n")
        if record.startswith(":") and commit:
            path = next(records)
            commit.edits[path] = _parse_edit(record)
        elif record:
            if commit:
                yield commit
            commit = _parse_commit(record)
    if commit:
        yield commit


def _parse_commit(record: str) -> Commit:
    ids, _, subject = record.partition("\t")
    commit, *parents = ids.split()
    return Commit(commit, parents, subject, {})


def _parse_edit(record: str) -> Edit:
    """A raw diff line has a mode for each parent and for the commit, then as many ids, then a status."""
    words = record.split()
    ids = words[len(words) // 2 : -1]
    *before, after = map(_blob_or_none, ids)
    return Edit(tuple(before), after)


def _blob_or_none(blob: str) -> str | None:
    """Git writes an id of zeros for a file that is not there."""
    if not blob.strip("0"):
        return None
    return blob


def descendants(repo: Repository, start: str, revisions: Sequence[str], folders: Sequence[str]) -> list[str]:
    """The commits after `start` that changed one of these folders."""
    paths = []
    # The root is the empty string, which is no pathspec. With no pathspec git looks at every path.
    if "" not in folders:
        paths = [folder for folder in folders if can_exist(folder)]
    options = ("--full-history", f"--ancestry-path={start}")
    return repo.git.text("rev-list", *options, *revisions, f"^{start}", "--", *paths).split()


def first_commit(repo: Repository, tips: Sequence[str], folder: str) -> str | None:
    """The oldest commit that has the folder."""
    if not tips:
        return None
    commits = repo.git.text("rev-list", "--topo-order", *tips, "--", folder).split()
    if not commits:
        return None
    return commits[-1]


def author(repo: Repository, commit: str) -> str:
    [name] = repo.git.records(*_LOG, "-1", "--format=%an", commit, "--") or [""]
    return name
