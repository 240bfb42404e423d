"""Receipts and lessons that must take another number when two histories join, and the citations that follow them."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.git.operation import Joined
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.judge import trunk
from add_git.load.bundle import Bundle
from add_git.merge import lesson_ids
from add_git.threeway import Sides

_RECORD = re.compile(r"(?:([^\s/\"'(\[]++)/)?((?:runs|interviews)/\d+\.md)")


class Renumbering(NamedTuple):
    """What moves, as one side names it."""

    records: Mapping[str, str]
    lessons: lesson_ids.Moves

    def applied(self, path: str, text: str) -> str:
        if (
            not text
            or not any(self)
            or not layout.is_node(path)
            or path in layout.COMPILED
            or layout.record_owner(path)
        ):
            return text
        names = {
            (layout.slug(layout.record_owner(old) or "") + ".d", _short(old)): _short(new)
            for old, new in self.records.items()
        }

        def follow(found: re.Match[str]) -> str:
            new = names.get((found[1] or f"{layout.slug(path)}.d", found[2]), found[2])
            return found[0].removesuffix(found[2]) + new

        return lesson_ids.moved(Node(path, _RECORD.sub(follow, text)), self.lessons).source


def _short(record: str) -> str:
    return record.rpartition(".d/")[2]


def theirs_is_upstream(repo: Repository, commits: Joined) -> bool:
    """Whether the incoming side has more of the trunk, or of the branch's own upstream, than ours has."""
    main = trunk.find(repo)
    for tip in filter(None, (main.remote, main.local, repo.commit("@{upstream}"))):
        ours, theirs = (repo.merge_base(tip, commit) for commit in commits[1:])
        if ours != theirs and theirs and (not ours or repo.holds(theirs, ours)):
            return True
        if ours != theirs and ours and (not theirs or repo.holds(ours, theirs)):
            return False
    return False


class Join:
    """One bundle in the three commits of a merge."""

    def __init__(self, bundle: Bundle, commits: Joined) -> None:
        self.commits = commits
        self.sides = Sides(*(Bundle(Committed(bundle.repo, commit), bundle.root, bundle.ignore) for commit in commits))
        self.changed = [set(bundle.own(side.snapshot.changed_since(commits.base))) for side in self.sides[1:]]

    @cached_property
    def theirs_is_upstream(self) -> bool:
        return theirs_is_upstream(self.sides.ours.repo, self.commits)

    def renumberings(self, result: Mapping[str, str]) -> Sides[Renumbering]:
        """`result` gives the blob that each record's path ends up with."""
        places = {(blob, path.rpartition("/")[0]): path for path, blob in result.items()}
        touched = {path for paths in self.changed for path in paths if layout.record_owner(path)}

        def records(side: Bundle) -> dict[str, str]:
            blobs = ((path, side.snapshot.blob(side.full(path))) for path in touched if path in result)
            moved = ((path, blob) for path, blob in blobs if blob and result[path] != blob)
            return {path: new for path, blob in moved if (new := places.get((blob, path.rpartition("/")[0])))}

        return Sides(*map(Renumbering, self.sides.map(records), self._lesson_moves()))

    def _lesson_moves(self) -> Sides[lesson_ids.Moves]:
        base, ours, theirs = found = Sides[dict[tuple[str, str], str]]({}, {}, {})
        for path in self.changed[0] & self.changed[1]:
            specs = [node for side in self.sides if (node := side.node(path)) and node.type == "Spec"]
            if len(specs) == len(self.sides):
                order = (0, 2, 1) if self.theirs_is_upstream else (0, 1, 2)
                for side, moves in zip(order, lesson_ids.moves(Sides(*(specs[side] for side in order))), strict=True):
                    found[side].update(moves)
        return Sides(base, ours, theirs)

    def texts(self, path: str) -> Sides[str]:
        return self.sides.map(lambda side: side.text(path) or "")

    def affected(self, renumberings: Sides[Renumbering]) -> list[str]:
        """The nodes that both sides still have, or that one added, and in which something moves."""
        paths = sorted(self.changed[0] | self.changed[1]) if any(map(any, renumberings)) else []
        versions = (
            (path, self.texts(path)) for path in paths if layout.is_node(path) and not layout.record_owner(path)
        )
        return [
            path
            for path, texts in versions
            if (not texts.base or all(texts)) and renumbered(path, texts, renumberings) != texts
        ]


def renumbered(path: str, texts: Sides[str], renumberings: Sides[Renumbering]) -> Sides[str]:
    return Sides(*(renumbering.applied(path, text) for renumbering, text in zip(renumberings, texts, strict=True)))
