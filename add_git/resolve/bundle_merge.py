"""One bundle in the three commits of a merge, and what must take another number in it."""

from collections.abc import Collection, Mapping
from functools import cached_property
from posixpath import dirname

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.git import operation
from add_git.git.operation import Joined
from add_git.load.bundle import Bundle
from add_git.merge import lesson_ids
from add_git.resolve import upstream
from add_git.resolve.renumbering import Renumbering, renumbered
from add_git.threeway import Sides


def record_blobs(bundle: Bundle) -> dict[str, str]:
    """Return the blob of each receipt and interview, by path."""
    return {path: entry.id for path, entry in bundle.files.items() if layout.record_owner(path)}


def has_beside(bundle: Bundle, record: str, blob: str) -> bool:
    """Whether a record's folder has this blob, under any name."""
    files = bundle.snapshot.files(bundle.full(dirname(record)))
    return any(entry.id == blob for entry in files.values())


class BundleMerge:
    """Paths are relative to the bundle. Git is asked about a side only when the answer is needed."""

    def __init__(self, bundle: Bundle, commits: Joined) -> None:
        self.repo = bundle.repo
        self.commits = commits
        self.sides = Sides(bundle.at(commits.base), bundle.at(commits.ours), bundle.at(commits.theirs))

    @cached_property
    def _changed(self) -> Sides[set[str]]:
        """The paths that each side has changed, as that side names them."""
        return Sides(set(), self._changed_in(self.sides.ours), self._changed_in(self.sides.theirs))

    def _changed_in(self, side: Bundle) -> set[str]:
        return set(side.own(side.snapshot.changed_since(self.commits.base)))

    @property
    def changed_paths(self) -> set[str]:
        return self._changed.ours | self._changed.theirs

    @property
    def both_changed(self) -> bool:
        return bool(self._changed.ours and self._changed.theirs)

    @cached_property
    def renamed_by_us(self) -> dict[str, str]:
        return self._renamed_in(self.sides.ours, self.commits.ours, self._changed.ours)

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """The new path of each node that a side has renamed, by its old path."""
        return self._renamed_in(self.sides.theirs, self.commits.theirs, self._changed.theirs) | self.renamed_by_us

    def _renamed_in(self, side: Bundle, commit: str, changed: set[str]) -> dict[str, str]:
        if all(side.has(path) for path in changed):
            return {}
        start = len(side.full(""))
        found = operation.renames(self.repo, self.commits.base, commit, side.root)
        return {old[start:]: new[start:] for old, new in found.items() if not layout.record_owner(old)}

    def with_its_task(self, record: str) -> str:
        """Where a record goes if its folder takes its task's new name."""
        task = layout.record_owner(record) or ""
        new_task = self._renamed.get(task, task)
        # A task that went to another folder is cited in ways that are not followed.
        if dirname(new_task) != dirname(task):
            return record
        return new_task.removesuffix(".md") + record.removeprefix(task.removesuffix(".md"))

    def record_in(self, side: Bundle, path: str, blob: str) -> str | None:
        """The path at which a side has the record that the merge has put at `path`."""
        for own in [path, *self.changed_paths]:
            is_same_place = path in (own, self.with_its_task(own))
            if is_same_place and side.snapshot.blob(side.full(own)) == blob:
                return own
        return None

    def path_in(self, side: Bundle, path: str) -> str:
        """What a side calls a node of the merge."""
        if side.has(path):
            return path
        old_paths = {new: old for old, new in self._renamed.items()}
        return old_paths.get(path, path)

    @cached_property
    def theirs_is_upstream(self) -> bool:
        return upstream.theirs_is_upstream(self.repo, self.commits)

    def texts(self, path: str) -> Sides[str]:
        return self.sides.map(lambda side: side.text(self.path_in(side, path)) or "")

    def renumberings(self, final_records: Mapping[str, str]) -> Sides[Renumbering]:
        """Work out each side's renumbering from the blob that each record's path ends up with."""
        records = self.sides.map(lambda side: self._moved_records(side, final_records))
        lessons = self._moved_lessons()
        return Sides(
            Renumbering(records.base, lessons.base),
            Renumbering(records.ours, lessons.ours),
            Renumbering(records.theirs, lessons.theirs),
        )

    def _moved_records(self, side: Bundle, final_records: Mapping[str, str]) -> dict[str, str]:
        moved: dict[str, str] = {}
        for path in sorted(filter(layout.record_owner, self.changed_paths)):
            blob = side.snapshot.blob(side.full(path))
            if not blob or blob == final_records.get(path):
                continue
            new_path = self._new_path(side, path, final_records, taken=moved.values())
            if new_path:
                moved[path] = new_path
        return moved

    def _new_path(self, side: Bundle, path: str, final: Mapping[str, str], taken: Collection[str]) -> str | None:
        blob = side.snapshot.blob(side.full(path)) or ""
        renamed = self.with_its_task(path)
        if final.get(renamed) == blob:
            return renamed
        for other in self.renumbered_copies(side, dirname(renamed), blob, final):
            if other not in taken:
                return other
        # Whoever renames a task may also correct its name in the receipts.
        is_unchanged = all(each.entry(path) in (None, self.sides.base.entry(path)) for each in self.sides)
        if is_unchanged and path not in final and renamed in final:
            return renamed
        return None

    def renumbered_copies(self, side: Bundle, folder: str, blob: str, final: Mapping[str, str]) -> list[str]:
        """The paths in a folder of the merge that have this record, and at which the side did not have it.

        Two runs of one command on one day have the same text, and are still two runs.
        """
        copies = [path for path in final if final[path] == blob and dirname(path) == folder]
        return [path for path in sorted(copies) if not self.record_in(side, path, blob)]

    def _moved_lessons(self) -> Sides[dict[tuple[str, str], str]]:
        moved: Sides[dict[tuple[str, str], str]] = Sides({}, {}, {})
        # One side alone may have given a lesson another id, in an earlier merge.
        changed_specs = {path for path in self.changed_paths if path.startswith("specs/")}
        for path in changed_specs | (self._changed.ours & self._changed.theirs):
            specs = self._spec_versions(path)
            if specs is None:
                continue
            # The merge of lessons lets our side keep its ids, so the upstream takes that place.
            if self.theirs_is_upstream:
                moves = lesson_ids.moves(specs.swapped()).swapped()
            else:
                moves = lesson_ids.moves(specs)
            moved.base.update(moves.base)
            moved.ours.update(moves.ours)
            moved.theirs.update(moves.theirs)
        return moved

    def _spec_versions(self, path: str) -> Sides[Node] | None:
        """Return the three versions of a node, if it is a spec in all of them."""
        specs = []
        for side in self.sides:
            node = side.node(path)
            if node is None or node.type != "Spec":
                return None
            specs.append(node)
        return Sides(*specs)

    def nodes_to_renumber(self, renumberings: Sides[Renumbering]) -> list[str]:
        """List the changed nodes in which a number changes, except those that a side has deleted."""
        if all(renumbering.is_empty for renumbering in renumberings):
            return []
        paths = []
        for path in sorted(self.changed_paths - self._renamed.keys()):
            if not layout.is_node(path) or layout.record_owner(path):
                continue
            texts = self.texts(path)
            deleted = texts.base and not all(texts)
            if not deleted and renumbered(path, texts, renumberings) != texts:
                paths.append(path)
        return paths
