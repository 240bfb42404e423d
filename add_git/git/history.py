"""The commits that changed a folder."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from add_git.git.repository import Repository
from add_git.git.snapshot import can_exist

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
    merges = ["--first-parent", "--diff-merges=first-parent"] if first_parent else ["-c"]
    return _commits(repo, *_CHANGES, *merges, *revisions, "--", folder)


def with_subject(repo: Repository, revisions: Sequence[str], pattern: str) -> Iterator[Commit]:
    """The commits whose message has a line that matches, children before their parents."""
    return _commits(repo, "--topo-order", "--extended-regexp", f"--grep={pattern}", *revisions, "--")


def _commits(repo: Repository, *options: str) -> Iterator[Commit]:
    records = repo.git.stream(*_LOG, "--format=%H %P%x09%s", *options)
    commit = None
    for record in records:
        record = record.lstrip("\n")
        if record.startswith(":") and commit:
            words = record.split()
            *before, after = (blob if blob.strip("0") else None for blob in words[len(words) // 2 : -1])
            commit.edits[next(records)] = Edit(tuple(before), after)
        elif record:
            if commit:
                yield commit
            ids, _, subject = record.partition("\t")
            commit = Commit(ids.split()[0], ids.split()[1:], subject, {})
    if commit:
        yield commit


def descendants(repo: Repository, start: str, revisions: Sequence[str], folders: Sequence[str]) -> list[str]:
    """The commits after `start` that changed one of these folders."""
    paths = [folder for folder in folders if can_exist(folder)] if all(folders) else []
    return repo.git.text(
        "rev-list", "--full-history", f"--ancestry-path={start}", *revisions, f"^{start}", "--", *paths
    ).split()


def first_commit(repo: Repository, tips: Sequence[str], folder: str) -> str | None:
    """The oldest commit that has the folder."""
    commits = repo.git.text("rev-list", "--topo-order", *tips, "--", folder).split() if tips else []
    return commits[-1] if commits else None
