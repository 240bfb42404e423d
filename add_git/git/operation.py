"""The merge, rebase, pick, revert or stash pop that has stopped: its unmerged paths and the commits being joined."""

import os
import re
from collections.abc import Iterator, Mapping
from glob import glob
from typing import NamedTuple

from add_git import disk
from add_git.git.command import nul_joined
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Entry

Stages = tuple[Entry | None, Entry | None, Entry | None]
"""Base, ours and theirs."""

_PICK = re.compile(r"^(?:p|pick|r|reword|e|edit|s|squash|f|fixup)(?: -[cC])? ([0-9a-f]{4,})\b", re.M)
_MAIL = re.compile(r"\AFrom ([0-9a-f]{40,})\b")


class Joined(NamedTuple):
    base: str
    ours: str
    theirs: str


def unmerged(repo: Repository) -> dict[str, Stages]:
    found: dict[str, dict[str, Entry]] = {}
    for record in repo.git.records("ls-files", "--unmerged", "-z"):
        about, _, path = record.partition("\t")
        mode, blob, stage = about.split(" ")
        found.setdefault(path, {})[stage] = Entry(mode, blob)
    return {path: (stages.get("1"), stages.get("2"), stages.get("3")) for path, stages in found.items()}


def would_conflict(repo: Repository, ours: str, theirs: str) -> set[str]:
    """By a merge in memory."""
    return set(
        repo.git.records("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs, allow=[1])[
            1:
        ]
    )


def mark_unmerged(repo: Repository, path: str, stages: Stages) -> None:
    rows = [f"{entry.mode} {entry.id} {stage}\t{path}" for stage, entry in enumerate(stages, 1) if entry]
    repo.git.text("update-index", "--force-remove", "--", path)
    repo.git.text("update-index", "-z", "--index-info", stdin=nul_joined(rows))


def joined(repo: Repository, stages: Mapping[str, Stages]) -> Joined | None:
    """None where git does not say, as after `cherry-pick -n` or `am -3`."""
    incoming = {theirs.id for _, _, theirs in stages.values() if theirs}
    for base, theirs in _candidates(repo, guessing=bool(incoming)) if repo.head else ():
        snapshot = Committed(repo, theirs)
        if repo.head and (not incoming or incoming & set(map(snapshot.blob, stages))):
            return Joined(base or repo.empty_tree, repo.head, theirs)
    return None


def _candidates(repo: Repository, *, guessing: bool) -> Iterator[tuple[str | None, str]]:
    squashed = re.findall(r"^commit (\w+)$", disk.read(os.path.join(repo.git_dir, "SQUASH_MSG")) or "", re.M)
    for commit in [*repo.merging, *squashed[:1]]:
        yield repo.merge_base(commit, "HEAD"), commit
    for name in ("CHERRY_PICK_HEAD", "REBASE_HEAD" if _in_rebase(repo) else ""):
        if name and (picked := repo.commit(name)):
            yield repo.commit(f"{picked}^"), picked
    if parent := repo.commit("REVERT_HEAD^"):
        yield repo.commit("REVERT_HEAD"), parent
    for stash in repo.git.text("stash", "list", "--format=%H").split() if guessing else ():
        yield repo.commit(f"{stash}^"), stash


def _in_rebase(repo: Repository) -> bool:
    # REBASE_HEAD can outlive its rebase.
    return any(os.path.isdir(os.path.join(repo.git_dir, f"rebase-{backend}")) for backend in ("merge", "apply"))


def _plans(repo: Repository) -> Iterator[tuple[str, re.Pattern[str]]]:
    """The files in which git keeps the commits that it has still to apply, and how each names them."""
    for name in ("rebase-merge/git-rebase-todo", "sequencer/todo"):
        yield os.path.join(repo.git_dir, name), _PICK
    folder = os.path.join(repo.git_dir, "rebase-apply")
    if os.path.exists(os.path.join(folder, "rebasing")):
        current = int(disk.read(os.path.join(folder, "next")) or 0)
        yield from (
            (os.path.join(folder, name), _MAIL) for name in glob("[0-9]*", root_dir=folder) if int(name) > current
        )


def pending(repo: Repository) -> list[str]:
    """The commits that a rebase or a pick has still to apply, as git has written them down."""
    return [name for path, pattern in _plans(repo) for name in pattern.findall(disk.read(path) or "")]


def replace_pending(repo: Repository, twins: Mapping[str, str]) -> None:
    def replaced(found: re.Match[str]) -> str:
        return found[0].removesuffix(found[1]) + twins.get(found[1], found[1])

    texts = ((path, disk.read(path) or "", pattern) for path, pattern in _plans(repo))
    disk.write_all({path: new for path, old, pattern in texts if (new := pattern.sub(replaced, old)) != old})
