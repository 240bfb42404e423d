"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated, NoReturn

import typer

from add_git.errors import Failure
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.git.uncommitted import WorkingTree, staged


class Output(StrEnum):
    text = "text"
    json = "json"


Format = Annotated[Output, typer.Option("--format", help="For people or for programs.")]
Staged = Annotated[bool, typer.Option("--staged", help="Read the index, not the working tree.")]
Rev = Annotated[str | None, typer.Option("--rev", metavar="REV", help="Read a commit, not the working tree.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List the infos too.")]
Task = Annotated[str, typer.Argument(metavar="TASK", help="A slug, a concept id or a path.")]


def snapshot(from_index: bool = False, rev: str | None = None) -> Snapshot:
    if from_index and rev is not None:
        raise Failure("--staged and --rev name different things to read", "give one of them")
    repo = Repository()
    if rev is not None:
        return Committed(repo, repo.need_commit(rev))
    return staged(repo) if from_index else WorkingTree(repo)


def finish(ok: bool) -> NoReturn:
    raise typer.Exit(0 if ok else 1)
