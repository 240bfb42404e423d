"""Finishing the bundle's part of a merge that has stopped, with or without the driver."""

from collections.abc import Mapping
from typing import NamedTuple

from add_git import disk
from add_git.bundle import layout
from add_git.git import operation, staging
from add_git.git.operation import Joined, Stages
from add_git.git.repository import Repository
from add_git.git.snapshot import SUBMODULE, SYMLINK, Committed
from add_git.git.uncommitted import staged_tree
from add_git.load import discovery
from add_git.load.bundle import Bundle
from add_git.merge.merge_file import Merged, merge_file
from add_git.resolve import pending, stage_compiled, stashed
from add_git.resolve.renumbering import Join, Renumbering, renumbered, theirs_is_upstream
from add_git.resolve.untouched import is_untouched
from add_git.text import decode, plain, styled_like
from add_git.threeway import Clash, Sides
from add_git.work import detect
from add_git.work.store import Store

_ONE_SIDED = "one side deleted or moved it, and the other changed it; git add it, or git rm it"
_EDITED = "you have edited it; git add it when it is right"


class Resolution(NamedTuple):
    settled: dict[str, str]
    """What was done, by full path."""
    left: dict[str, str]
    """Why a person must see to it, by full path."""


def resolve(repo: Repository) -> Resolution:
    repo.need_work_tree()
    stages = operation.unmerged(repo)
    commits = operation.joined(repo, stages)
    snapshot = staged_tree(repo, ours_for_unmerged=True)
    stores = detect.stores(snapshot)
    present = discovery.present(snapshot) or discovery.required(snapshot, unless=bool(stores))
    if (
        present
        and (not commits or commits.theirs == repo.commit("refs/stash"))
        and (popped := stashed.surface(present))
    ):
        stages, commits = operation.unmerged(repo), popped
    done = Resolution({}, dict.fromkeys(stages, "it is outside the bundle"))
    if not stages and not commits:
        return done
    for bundle in present:
        own = {path: stages[bundle.full(path)] for path in bundle.own(stages)}
        _Resolver(bundle, own, Join(bundle, commits) if commits else None, done).run()
    for store in stores:
        for path in filter(store.owns, stages):
            _resolve_store_file(store, path, stages[path], commits, done)
    for bundle in stage_compiled.due(staged_tree(repo, ours_for_unmerged=True)):
        # While a node waits for a person, the merged rows stand in for a compile.
        if not bundle.own(done.left) and (synced := stage_compiled.behind(bundle)):
            stage_compiled.stage(synced)
            done.settled.update(dict.fromkeys(map(bundle.full, synced.compiled.behind), "recompiled"))
    return done


def _texts_of(repo: Repository, stages: Stages) -> Sides[str]:
    return Sides(*(decode(repo.objects.read([each.id])[0]) if each else "" for each in stages))


def _settle(repo: Repository, done: Resolution, path: str, text: str, mode: str, how: str) -> None:
    staging.put(repo.git, path, text, mode)
    repo.git.text("checkout-index", "--force", "--index", "--ignore-skip-worktree-bits", "--", path)
    done.left.pop(path, None)
    done.settled[path] = how


def _resolve_store_file(store: Store, path: str, stages: Stages, commits: Joined | None, done: Resolution) -> None:
    repo, (_, ours, theirs) = store.snapshot.repo, stages
    if not (ours and theirs):
        done.left[path] = _ONE_SIDED
        return
    texts = _texts_of(repo, stages)
    if not is_untouched(repo, path, texts, [texts.ours, merge_file(path, texts).text]):
        done.left[path] = _EDITED
        return
    merged = merge_in_store(store, path, texts, commits)
    if merged.reasons:
        done.left[path] = "; ".join(merged.reasons)
    else:
        _settle(repo, done, path, merged.text, ours.mode, "merged")


def merge_in_store(store: Store, path: str, texts: Sides[str], commits: Joined | None) -> Merged:
    """The store's own merge, which may need to know the upstream; else the driver's."""
    swapped = commits and theirs_is_upstream(store.snapshot.repo, commits)
    try:
        settled = store.settle(path, Sides(texts.base, texts.theirs, texts.ours) if swapped else texts)
    except Clash as clash:
        return Merged(texts.ours, [str(clash)])
    return merge_file(path, texts) if settled is None else Merged(settled, [])


class _Resolver:
    """Paths are relative to the bundle. Nothing is written until all is planned."""

    def __init__(self, bundle: Bundle, stages: Mapping[str, Stages], join: Join | None, done: Resolution) -> None:
        self.bundle = bundle
        self.repo = bundle.repo
        self.stages = stages
        self.join = join
        self.done = done
        self.records: dict[str, str] = {}
        """The blob that each contested or new record is to hold."""

    def _leave(self, path: str, reason: str) -> None:
        self.done.left[self.bundle.full(path)] = reason

    def _settle(self, path: str, text: str, how: str) -> None:
        entry = self.bundle.files.get(path)
        _settle(self.repo, self.done, self.bundle.full(path), text, entry.mode if entry else staging.REGULAR, how)

    def run(self) -> None:
        mergeable = [path for path in self.stages if self._is_mergeable(path)]
        collisions = [path for path in mergeable if layout.record_owner(path)]
        nodes = [path for path in mergeable if path not in collisions]
        moves, merges = self._plan(collisions, nodes)
        # A receipt that moved while a stamp still cites its old number would point at the other side's run.
        if blocked := [path for path, merged in merges.items() if not merged and self._cites_moved(path, moves)]:
            for path in collisions:
                fix = f"git checkout --merge -- {self.bundle.full(blocked[0])}, then add-git resolve"
                self._leave(path, f"two runs have this name, and you have edited what cites them; to start over, {fix}")
            collisions = []
            moves, merges = self._plan(collisions, nodes)
        if self.join and collisions:
            pending.follow(self.bundle, self.join, moves.theirs.records)
        self._write_records(collisions, moves)
        for path, merged in merges.items():
            self._write(path, merged)

    def _is_mergeable(self, path: str) -> bool:
        base, ours, theirs = self.stages[path]
        if not (ours and theirs):
            self._leave(path, _ONE_SIDED)
        elif {ours.mode, theirs.mode} & {SYMLINK, SUBMODULE} or not (layout.is_node(path) or path in layout.COMPILED):
            self._leave(path, "both sides changed it, and it is no node")
        elif not layout.record_owner(path):
            return True
        elif base:
            self._leave(path, "both sides changed this record, and records are never blended")
        elif not self.join:
            self._leave(path, "two runs have this name, and git does not say which commits are being joined")
        else:
            texts = _texts_of(self.repo, self.stages[path])
            if is_untouched(self.repo, self.bundle.full(path), texts, [texts.ours, merge_file(path, texts).text]):
                return True
            self._leave(path, _EDITED)
        return False

    def _plan(self, collisions: list[str], nodes: list[str]) -> tuple[Sides[Renumbering], dict[str, Merged | None]]:
        """What moves, and each file's new text: None where a person has edited it."""
        moves = Sides(*[Renumbering({}, {})] * 3)
        if self.join:
            self.records = self._final_records(self.join, collisions)
            moves = self.join.renumberings(self.records)
        more = [path for path in self.join.affected(moves) if path not in self.stages] if self.join else []
        return moves, {path: self._planned(path, moves) for path in [*nodes, *filter(self.bundle.has, more)]}

    def _final_records(self, join: Join, collisions: list[str]) -> dict[str, str]:
        final = {path: entry.id for path, entry in self.bundle.files.items() if layout.record_owner(path)}
        for path in sorted(collisions, key=layout.record_number):
            _, keeps, moves = self.stages[path]
            keeps, moves = (moves, keeps) if join.theirs_is_upstream else (keeps, moves)
            assert keeps and moves
            final[path] = keeps.id
            folder = path.rpartition("/")[0]
            # An earlier merge may have given it another number already.
            if not any(blob == moves.id and other.startswith(f"{folder}/") for other, blob in final.items()):
                commits = [*join.commits, *operation.pending(self.repo)]
                snapshots = (Committed(self.repo, commit).files(self.bundle.full(folder)) for commit in commits)
                on_disk = [f"{folder}/{name}" for name in disk.names(self.repo.path(self.bundle.full(folder)))]
                used = [*final, *on_disk, *(each for files in snapshots for each in self.bundle.own(files))]
                final[layout.next_record(folder, used)] = moves.id
        return final

    def _texts(self, path: str) -> Sides[str]:
        return (
            _texts_of(self.repo, self.stages[path]) if path in self.stages or not self.join else self.join.texts(path)
        )

    def _planned(self, path: str, moves: Sides[Renumbering]) -> Merged | None:
        texts = self._texts(path)
        merged = merge_file(path, renumbered(path, texts, moves))
        known = [merged.text, merge_file(path, texts).text]
        return merged if is_untouched(self.repo, self.bundle.full(path), texts, known) else None

    def _cites_moved(self, path: str, moves: Sides[Renumbering]) -> bool:
        texts = self._texts(path)
        return renumbered(path, texts, moves.map(lambda side: side._replace(lessons={}))) != texts

    def _write_records(self, collisions: list[str], moves: Sides[Renumbering]) -> None:
        for path in collisions:
            new = moves.ours.records.get(path) or moves.theirs.records[path]
            # The new place comes first, so that a run is never in neither.
            for place, how in ((new, f"renumbered from {path.rpartition('/')[2]}"), (path, "kept the upstream's run")):
                self._settle(place, decode(self.repo.objects.read([self.records[place]])[0]), how)

    def _write(self, path: str, merged: Merged | None) -> None:
        full = self.bundle.full(path)
        if merged is None:
            if path in self.stages:
                self._leave(path, _EDITED)
        elif not merged.reasons:
            if path in self.stages or merged.text != self.bundle.text(path):
                self._settle(path, merged.text, "merged" if path in self.stages else "its citations follow")
        else:
            if path not in self.stages and self.join:
                base, ours, theirs = (side.snapshot.entry(full) for side in self.join.sides)
                operation.mark_unmerged(self.repo, full, (base, ours, theirs))
            disk.write(self.repo.path(full), styled_like(disk.read(self.repo.path(full)) or "", plain(merged.text)))
            self._leave(path, "; ".join(merged.reasons))
