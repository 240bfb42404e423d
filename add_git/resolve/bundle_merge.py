"""One bundle in the three commits of a merge, and what must take another number in it."""

from collections.abc import Mapping
from functools import cached_property
from posixpath import dirname

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.git.operation import Joined
from add_git.load.bundle import Bundle
from add_git.merge import lesson_ids
from add_git.resolve import upstream
from add_git.resolve.renumbering import Renumbering, renumbered
from add_git.threeway import Sides


def record_blobs(bundle: Bundle) -> dict[str, str]:
    """Return the blob of each receipt and interview, by path."""
    return {path: entry.id for path, entry in bundle.files.items() if layout.record_owner(path)}


class BundleMerge:
    """Paths are relative to the bundle. Git is asked about a side only when the answer is needed."""

    def __init__(self, bundle: Bundle, commits: Joined) -> None:
        self.repo = bundle.repo
        self.commits = commits
        self.sides = Sides(bundle.at(commits.base), bundle.at(commits.ours), bundle.at(commits.theirs))

    @cached_property
    def changed_by_us(self) -> set[str]:
        return self._changed_in(self.sides.ours)

    @cached_property
    def changed_by_them(self) -> set[str]:
        return self._changed_in(self.sides.theirs)

    def _changed_in(self, side: Bundle) -> set[str]:
        return set(side.own(side.snapshot.changed_since(self.commits.base)))

    @cached_property
    def theirs_is_upstream(self) -> bool:
        return upstream.theirs_is_upstream(self.repo, self.commits)

    def texts(self, path: str) -> Sides[str]:
        return self.sides.map(lambda side: side.text(path) or "")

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
        final_paths = {(dirname(path), blob): path for path, blob in final_records.items()}
        moved = {}
        for path in self.changed_by_us | self.changed_by_them:
            if path not in final_records:
                continue
            blob = side.snapshot.blob(side.full(path))
            if not blob or blob == final_records[path]:
                continue
            new_path = final_paths.get((dirname(path), blob))
            if new_path:
                moved[path] = new_path
        return moved

    def _moved_lessons(self) -> Sides[dict[tuple[str, str], str]]:
        moved: Sides[dict[tuple[str, str], str]] = Sides({}, {}, {})
        for path in self.changed_by_us & self.changed_by_them:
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
        for path in sorted(self.changed_by_us | self.changed_by_them):
            if not layout.is_node(path) or layout.record_owner(path):
                continue
            texts = self.texts(path)
            deleted = texts.base and not all(texts)
            if not deleted and renumbered(path, texts, renumberings) != texts:
                paths.append(path)
        return paths
