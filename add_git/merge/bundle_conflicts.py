"""Merging the conflicted files of one bundle."""

from collections.abc import Mapping
from posixpath import basename, dirname
from typing import NamedTuple

from add_git.base import disk
from add_git.base.text import plain
from add_git.base.threeway import Sides
from add_git.bundle import layout
from add_git.git import operation, rewrite
from add_git.git.listing import Entry
from add_git.git.operation import Joined, Stages
from add_git.git.restore import conflict_again
from add_git.git.snapshot import SUBMODULE, SYMLINK, Committed
from add_git.merge import journal
from add_git.merge.bundle_merge import (
    BundleMerge,
    Renumbering,
    has_beside,
    moves_lessons_of,
    record_blobs,
    renumbered,
    without_lessons,
)
from add_git.merge.driver import Merged, merge_file
from add_git.merge.journal import EDITED, ONE_SIDED, Resolution, Writes
from add_git.merge.lesson_ids import Moves
from add_git.merge.sync import NewTree, Recompiled, file_mode, tree_with
from add_git.work.bundle import Bundle

_RecordMoves = Mapping[tuple[str, str], str]
"""A record's new path, by its old path and its blob."""

_NOTHING_MOVES = Sides(Renumbering({}, {}), Renumbering({}, {}), Renumbering({}, {}))


class _Placed(NamedTuple):
    records: dict[str, str]
    """The blob that each record's path is to hold."""
    new_paths: dict[str, str]
    """Where the displaced record of each collision goes."""


class _Plan(NamedTuple):
    placed: _Placed
    renumberings: Sides[Renumbering]
    merges: dict[str, Merged]
    """The new text of each node and compiled file."""
    edited: list[str]
    """The files that need a new text, and that a person has edited."""


class BundleResolver:
    """Paths are relative to the bundle. It adds to `writes`, and changes no file itself."""

    def __init__(
        self,
        bundle: Bundle,
        conflicts: Mapping[str, Stages],
        commits: Joined | None,
        resolution: Resolution,
        writes: Writes,
    ) -> None:
        self.bundle = bundle
        self.repo = bundle.repo
        self.conflicts = {path: conflicts[bundle.full(path)] for path in bundle.own(conflicts)}
        self.resolution = resolution
        self.writes = writes
        self.merge: BundleMerge | None = None
        if commits:
            self.merge = BundleMerge(bundle, commits)

    def resolve(self) -> None:
        collisions = []
        nodes = []
        for path in self.conflicts:
            if self._follows_renamed_task(path):
                self._settle_record(path, self.bundle.files[path].id, "moved with its task")
                continue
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

    def _follows_renamed_task(self, path: str) -> bool:
        """Git moves a new file along with a renamed folder, and stops to ask whether that is right."""
        stages = self.conflicts[path]
        entries = list(filter(None, stages))
        if not self.merge or stages.base or len(entries) != 1 or not layout.record_owner(path):
            return False
        origins = {self.merge.record_in(side, path, entries[0].id) for side in self.merge.sides}
        if not origins - {path, None}:
            return False
        return self.writes.is_untouched(self.bundle.full(path), self._texts(path), [self.bundle.text(path) or ""])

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
        if self.conflicts[record].base and not self._differs_only_in_numbers(record):
            return "both sides changed this record, and records are never blended"
        if not self.merge:
            return "two runs have this name, and git does not say which commits are being joined"
        stages = self.conflicts[record]
        for side, entry in ((self.merge.sides.ours, stages.ours), (self.merge.sides.theirs, stages.theirs)):
            if entry and not self.merge.record_in(side, record, entry.id):
                return "two runs have this name, and one has come from a folder whose task could not be followed"
        texts = self._texts(record)
        known = [texts.ours, merge_file(record, texts).text]
        if not self.writes.is_untouched(self.bundle.full(record), texts, known):
            return EDITED
        return None

    def _differs_only_in_numbers(self, record: str) -> bool:
        """Two branches that merged each other both have both runs, and each kept the number for its own."""
        _, ours, theirs = self.conflicts[record]
        if not self.merge or not ours or not theirs:
            return False
        sides = self.merge.sides
        return has_beside(sides.theirs, record, ours.id) and has_beside(sides.ours, record, theirs.id)

    def _plan(self, collisions: list[str], nodes: list[str]) -> _Plan:
        if not self.merge:
            return self._merge_nodes(nodes, _Placed({}, {}), _NOTHING_MOVES)
        placed = _place_records(self.bundle, self.merge, {path: self.conflicts[path] for path in collisions})
        renumberings = self.merge.renumberings(placed.records)
        paths = list(nodes)
        for path in self.merge.nodes_to_renumber(renumberings):
            if path not in self.conflicts and self.bundle.has(path):
                paths.append(path)
        plan = self._merge_nodes(paths, placed, renumberings)
        # In a spec that a person has edited, the lessons may have other ids than those worked out here.
        if any(moves_lessons_of(path, renumberings) for path in plan.edited):
            return self._merge_nodes(paths, placed, without_lessons(renumberings))._replace(edited=plan.edited)
        return plan

    def _merge_nodes(self, paths: list[str], placed: _Placed, renumberings: Sides[Renumbering]) -> _Plan:
        merges = {}
        edited = []
        for path in paths:
            texts = self._texts(path)
            merged = merge_file(path, renumbered(path, texts, renumberings))
            if self._is_untouched(path, texts, [merged.text, merge_file(path, texts).text]):
                merges[path] = merged
            else:
                edited.append(path)
        return _Plan(placed, renumberings, merges, edited)

    def _is_untouched(self, path: str, texts: Sides[str], known: list[str]) -> bool:
        full_path = self.bundle.full(path)
        if not self.writes.is_untouched(full_path, texts, known):
            return False
        # An edit may be staged and no longer on the disk.
        unedited = [*known, texts.ours, self.writes.as_read(full_path)]
        return path in self.conflicts or plain(self.bundle.text(path) or "") in map(plain, unedited)

    def _texts(self, path: str) -> Sides[str]:
        if self.merge and path not in self.conflicts:
            return self.merge.texts(path)
        return operation.read_stages(self.repo, self.conflicts[path])

    def _cites_moved_record(self, path: str, plan: _Plan) -> bool:
        texts = self._texts(path)
        return renumbered(path, texts, without_lessons(plan.renumberings)) != texts

    def _leave_collisions(self, collisions: list[str], edited: str) -> None:
        fix = f"{conflict_again(self.repo, self.bundle.full(edited))}, then add-git resolve"
        reason = f"two runs have this name, and you have edited what cites them; to start over, {fix}"
        for path in collisions:
            self._leave(path, reason)

    def _carry_out(self, plan: _Plan) -> None:
        for path, new_path in plan.placed.new_paths.items():
            # The new path is written first, so that a run is always on the disk under one of its names.
            if not self.bundle.has(new_path):
                self._settle_record(new_path, plan.placed.records[new_path], f"renumbered from {basename(path)}")
            self._settle_record(path, plan.placed.records[path], "kept the upstream's run")
        for path, merged in plan.merges.items():
            self._write_merge(path, merged)
        for path in plan.edited:
            self._leave_edited(path)
        if self.conflicts:
            self._follow_in_pending_commits(plan.renumberings.theirs)

    def _follow_in_pending_commits(self, incoming: Renumbering) -> None:
        if not self.merge:
            return
        replacements = self.writes.replaced_commits
        self.resolution.recompiled.extend(
            _renumber_pending_commits(self.bundle, self.merge, incoming.records, replacements)
        )
        self.resolution.warnings.extend(_lessons_not_followed(self.bundle, self.merge, incoming.lessons))

    def _settle_record(self, path: str, blob: str, how: str) -> None:
        self.writes.settle_blob(self.bundle.full(path), Entry(file_mode(self.bundle, path), blob))
        self._settle(path, how)

    def _write_merge(self, path: str, merged: Merged) -> None:
        full_path = self.bundle.full(path)
        if merged.reasons:
            self.writes.leave_conflict(full_path, self._stages(path), merged.text)
            self._leave(path, "; ".join(merged.reasons))
            return
        if path in self.conflicts:
            self._settle(path, "merged")
        elif merged.text != self.bundle.text(path):
            self._settle(path, "its citations follow")
        else:
            return
        self.writes.settle(full_path, file_mode(self.bundle, path), merged.text)

    def _stages(self, path: str) -> Stages:
        merge = self.merge
        if merge and path not in self.conflicts:
            return merge.sides.map(lambda side: side.entry(merge.path_in(side, path)))
        return self.conflicts[path]

    def _leave_edited(self, path: str) -> None:
        if path in self.conflicts:
            self._leave(path, EDITED)
            return
        warning = "you have edited it, so check that it cites runs and lessons by the numbers that they have now"
        self.resolution.warnings.append(f"{self.bundle.full(path)}: {warning}")

    def _settle(self, path: str, how: str) -> None:
        self.resolution.settle(self.bundle.full(path), how)

    def _leave(self, path: str, reason: str) -> None:
        self.resolution.leave(self.bundle.full(path), reason)


# Records that both sides added under the same name.


def _place_records(bundle: Bundle, merge: BundleMerge, collisions: Mapping[str, Stages]) -> _Placed:
    """The upstream's record keeps its number, and the other takes one that is free."""
    final = record_blobs(bundle)
    displaced_side = merge.sides.theirs
    if merge.theirs_is_upstream:
        displaced_side = merge.sides.ours
        collisions = {path: stages.swapped() for path, stages in collisions.items()}
    final |= {path: stages.ours.id for path, stages in collisions.items() if stages.ours}

    new_paths: dict[str, str] = {}
    for path in sorted(collisions, key=layout.record_number):
        displaced = collisions[path].theirs
        assert displaced
        folder = dirname(path)
        # An earlier merge may have given it another number already.
        copies = merge.renumbered_copies(displaced_side, folder, displaced.id, final)
        free = [copy for copy in copies if copy not in new_paths.values()]
        if not free:
            free = [layout.next_record(folder, [*final, *_paths_used_elsewhere(bundle, merge, folder)])]
        new_paths[path] = free[0]
        final[free[0]] = displaced.id
    return _Placed(final, new_paths)


def _paths_used_elsewhere(bundle: Bundle, merge: BundleMerge, folder: str) -> list[str]:
    """List a folder's files on the disk, in the commits being joined, and in those that git has still to apply."""
    full_folder = bundle.full(folder)
    paths = [f"{folder}/{name}" for name in disk.names(bundle.repo.path(full_folder))]
    for commit in [*merge.commits, *journal.pending_commits(bundle.repo)]:
        paths += map(merge.with_its_task, record_blobs(bundle.at(commit)))
    return paths


# The commits that a rebase has still to apply.


def _renumber_pending_commits(
    bundle: Bundle, merge: BundleMerge, moved: Mapping[str, str], replacements: dict[str, str]
) -> list[Recompiled]:
    """Put a copy of each commit that needs one into `replacements`, and return what was recompiled for them.

    A later commit that gates on `runs/2.md` would apply cleanly, and point at the other side's run. No driver can
    tell, so git is given corrected copies to apply instead. `moved` maps the records' old paths to new.
    """
    if not moved:
        return []
    repo = bundle.repo
    moves = _record_moves(bundle, merge, moved, replacements)
    recompiled = []
    for name in journal.pending_commits(repo):
        # Another bundle may have needed a copy of this commit too.
        newest = replacements.get(name, name)
        commit = repo.commit(newest)
        parent = repo.commit(f"{newest}^")
        if not commit or not parent or commit == merge.commits.theirs:
            continue
        changed = bundle.own(Committed(repo, commit).changed_since(parent))
        if not changed:
            continue
        before = _renumbered_tree(bundle.at(parent), merge, moves, changed)
        after = _renumbered_tree(bundle.at(commit), merge, moves, changed)
        recompiled += before.recompiled + after.recompiled
        if after.tree.tree == commit:
            continue
        # Git applies the difference between a commit and its parent, so the parent needs the new numbers too.
        parent_copy = rewrite.copy_commit(repo, parent, before.tree, [])
        replacements[name] = rewrite.copy_commit(repo, commit, after.tree, [parent_copy])
    return recompiled


def _renumbered_tree(version: Bundle, merge: BundleMerge, moves: _RecordMoves, changed: list[str]) -> NewTree:
    """Move the records that this version has, and update its citations in their tasks and in the changed files."""
    present = _moves_in(version, merge, moves)
    if not present:
        return tree_with(version, {}, compiling=False)

    texts: dict[str, str | None] = dict.fromkeys(present)
    citing = set(changed)
    for old, new in present.items():
        texts[new] = version.text(old)
        task = layout.record_owner(old)
        if task:
            citing.add(task)

    renumbering = Renumbering(present, {})
    for path in citing:
        text = version.text(path) or ""
        new_text = renumbering.apply(path, text)
        if new_text != text:
            texts[path] = new_text

    changes_compiled_files = any(path in layout.COMPILED for path in changed)
    return tree_with(version, texts, compiling=changes_compiled_files)


def _record_moves(
    bundle: Bundle, merge: BundleMerge, moved: Mapping[str, str], replacements: Mapping[str, str]
) -> _RecordMoves:
    """Besides the incoming commit's records, a later one moves if it has the number that one of those now has."""
    incoming = record_blobs(merge.sides.theirs)
    moves = {(old, incoming[old]): new for old, new in moved.items()}
    blob_by_new_path = {new: incoming[old] for old, new in moved.items()}
    later: set[tuple[str, str]] = set()
    for name in journal.pending_commits(bundle.repo):
        later.update(record_blobs(bundle.at(replacements.get(name, name))).items())

    used = [*record_blobs(bundle), *moved.values(), *(merge.with_its_task(path) for path, _ in later)]
    for path, blob in sorted(later - moves.keys()):
        wanted = merge.with_its_task(path)
        if blob_by_new_path.get(wanted, blob) != blob:
            moves[path, blob] = layout.next_record(dirname(wanted), used)
            used.append(moves[path, blob])
    return moves


def _moves_in(version: Bundle, merge: BundleMerge, moves: _RecordMoves) -> dict[str, str]:
    present = {}
    for path, blob in record_blobs(version).items():
        if (path, blob) in moves:
            present[path] = moves[path, blob]
        # A later run of a task that our side has renamed goes with the earlier ones.
        elif layout.record_owner(path) in merge.renamed_by_us and not version.has(merge.with_its_task(path)):
            present[path] = merge.with_its_task(path)
    return present


def _lessons_not_followed(bundle: Bundle, merge: BundleMerge, moves: Moves) -> list[str]:
    """A warning for each lesson with a new id that the commits still to come may cite by its old one."""
    if not moves:
        return []
    pending = {bundle.repo.commit(name) for name in journal.pending_commits(bundle.repo)}
    if not pending - {merge.commits.theirs}:
        return []
    return [
        f"{bundle.full(spec)}: {old_id} is now {new_id}; where the commits still to come cite {old_id}, cite {new_id}"
        for (spec, old_id), new_id in sorted(moves.items())
    ]
