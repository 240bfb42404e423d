"""Merging the conflicted files of one bundle."""

from collections.abc import Mapping
from posixpath import basename
from typing import NamedTuple

from add_git import disk
from add_git.bundle import layout
from add_git.compile.stage import file_mode
from add_git.git import operation
from add_git.git.operation import Joined, Stages
from add_git.git.restore import conflict_again
from add_git.git.snapshot import SUBMODULE, SYMLINK, Entry
from add_git.load.bundle import Bundle
from add_git.merge.merge_file import Merged, merge_file
from add_git.resolve.bundle_merge import BundleMerge
from add_git.resolve.pending_commits import renumber_pending_commits
from add_git.resolve.record_numbers import final_records
from add_git.resolve.renumbering import Renumbering, renumbered
from add_git.resolve.resolution import EDITED, ONE_SIDED, Resolution
from add_git.resolve.untouched import is_untouched
from add_git.text import plain, styled_like
from add_git.threeway import Sides

_NOTHING_MOVES = Sides(Renumbering({}, {}), Renumbering({}, {}), Renumbering({}, {}))


class _Plan(NamedTuple):
    collisions: list[str]
    """The names under which both sides added a record."""
    records: dict[str, str]
    """The blob that each record's path is to hold."""
    renumberings: Sides[Renumbering]
    merges: dict[str, Merged]
    """The new text of each node and compiled file."""
    edited: list[str]
    """The files that need a new text, and that a person has edited."""


class BundleResolver:
    """Paths are relative to the bundle. Nothing is written until all is planned."""

    def __init__(
        self, bundle: Bundle, conflicts: Mapping[str, Stages], commits: Joined | None, resolution: Resolution
    ) -> None:
        self.bundle = bundle
        self.repo = bundle.repo
        self.conflicts = {path: conflicts[bundle.full(path)] for path in bundle.own(conflicts)}
        self.resolution = resolution
        self.merge: BundleMerge | None = None
        if commits:
            self.merge = BundleMerge(bundle, commits)

    def resolve(self) -> None:
        collisions = []
        nodes = []
        for path in self.conflicts:
            reason = self._why_not_mergeable(path)
            if reason:
                self._leave(path, reason)
            elif layout.record_owner(path):
                collisions.append(path)
            else:
                nodes.append(path)

        plan = self._plan(collisions, nodes)
        # A receipt that moved while a stamp still cites its old number would point at the other side's run.
        blocking = [path for path in plan.edited if self._cites_moved_record(path, plan)]
        if blocking:
            self._leave_collisions(collisions, blocking[0])
            plan = self._plan([], nodes)
        self._carry_out(plan)

    def _why_not_mergeable(self, path: str) -> str | None:
        stages = self.conflicts[path]
        if not stages.ours or not stages.theirs:
            return ONE_SIDED
        is_link = stages.ours.mode in (SYMLINK, SUBMODULE) or stages.theirs.mode in (SYMLINK, SUBMODULE)
        is_known = layout.is_node(path) or path in layout.COMPILED
        if is_link or not is_known:
            return "both sides changed it, and it is no node"
        if layout.record_owner(path):
            return self._why_not_renumbered(path)
        return None

    def _why_not_renumbered(self, record: str) -> str | None:
        if self.conflicts[record].base:
            return "both sides changed this record, and records are never blended"
        if not self.merge:
            return "two runs have this name, and git does not say which commits are being joined"
        texts = self._texts(record)
        known = [texts.ours, merge_file(record, texts).text]
        if not is_untouched(self.repo, self.bundle.full(record), texts, known):
            return EDITED
        return None

    def _plan(self, collisions: list[str], nodes: list[str]) -> _Plan:
        records = {}
        renumberings = _NOTHING_MOVES
        paths = list(nodes)
        if self.merge:
            records = final_records(self.bundle, self.merge, {path: self.conflicts[path] for path in collisions})
            renumberings = self.merge.renumberings(records)
            for path in self.merge.nodes_to_renumber(renumberings):
                if path not in self.conflicts and self.bundle.has(path):
                    paths.append(path)

        merges = {}
        edited = []
        for path in paths:
            texts = self._texts(path)
            merged = merge_file(path, renumbered(path, texts, renumberings))
            known = [merged.text, merge_file(path, texts).text]
            if is_untouched(self.repo, self.bundle.full(path), texts, known):
                merges[path] = merged
            else:
                edited.append(path)
        return _Plan(collisions, records, renumberings, merges, edited)

    def _texts(self, path: str) -> Sides[str]:
        if self.merge and path not in self.conflicts:
            return self.merge.texts(path)
        return operation.read_stages(self.repo, self.conflicts[path])

    def _cites_moved_record(self, path: str, plan: _Plan) -> bool:
        records_only = plan.renumberings.map(lambda side: Renumbering(side.records, {}))
        texts = self._texts(path)
        return renumbered(path, texts, records_only) != texts

    def _leave_collisions(self, collisions: list[str], edited: str) -> None:
        fix = f"{conflict_again(self.repo, self.bundle.full(edited))}, then add-git resolve"
        for path in collisions:
            self._leave(path, f"two runs have this name, and you have edited what cites them; to start over, {fix}")

    def _carry_out(self, plan: _Plan) -> None:
        if self.merge and plan.collisions:
            moved = plan.renumberings.theirs.records
            self.resolution.recompiled.extend(renumber_pending_commits(self.bundle, self.merge, moved))

        blobs = self._settle_records(plan) | self._settle_clean_merges(plan)
        entries = {self.bundle.full(path): Entry(file_mode(self.bundle, path), blob) for path, blob in blobs.items()}
        operation.mark_resolved(self.repo, entries)

        for path, merged in plan.merges.items():
            if merged.reasons:
                self._write_conflict(path, merged)
        for path in plan.edited:
            if path in self.conflicts:
                self._leave(path, EDITED)

    def _settle_records(self, plan: _Plan) -> dict[str, str]:
        """Note the records as settled, and return the blob to write at each path."""
        blobs = {}
        for path in plan.collisions:
            new_path = plan.renumberings.ours.records.get(path) or plan.renumberings.theirs.records[path]
            # The new path is written first, so that a run is always on the disk under one of its names.
            blobs[new_path] = plan.records[new_path]
            blobs[path] = plan.records[path]
            self._settle(new_path, f"renumbered from {basename(path)}")
            self._settle(path, "kept the upstream's run")
        return blobs

    def _settle_clean_merges(self, plan: _Plan) -> dict[str, str]:
        """Note the files that merged without a conflict as settled, and return the blob to write at each path."""
        blobs = {}
        for path, merged in plan.merges.items():
            if merged.reasons:
                continue
            if path in self.conflicts:
                self._settle(path, "merged")
            elif merged.text != self.bundle.text(path):
                self._settle(path, "its citations follow")
            else:
                continue
            blobs[path] = operation.store_blob(self.repo, merged.text)
        return blobs

    def _write_conflict(self, path: str, merged: Merged) -> None:
        full_path = self.bundle.full(path)
        if self.merge and path not in self.conflicts:
            stages = self.merge.sides.map(lambda side: side.snapshot.entry(full_path))
            operation.mark_unmerged(self.repo, {full_path: stages})
        file = self.repo.path(full_path)
        working_copy = disk.read(file) or ""
        disk.write(file, styled_like(working_copy, plain(merged.text)))
        self._leave(path, "; ".join(merged.reasons))

    def _settle(self, path: str, how: str) -> None:
        self.resolution.settle(self.bundle.full(path), how)

    def _leave(self, path: str, reason: str) -> None:
        self.resolution.leave(self.bundle.full(path), reason)
