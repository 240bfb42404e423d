"""One bundle in the three commits of a merge, and what must take another number in it."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from posixpath import dirname
from typing import NamedTuple

from add_git.base.threeway import Sides
from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.git import operation
from add_git.git.operation import Joined
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree
from add_git.git.uncommitted import staged_tree
from add_git.merge import lesson_ids
from add_git.merge.driver import merge_file
from add_git.merge.sync import NewTree, Recompiled, stage_compiled, tree_with
from add_git.stores.project import Project
from add_git.work import discovery
from add_git.work.bundle import Bundle

# After `tasks/` a folder's name may hold any character. Elsewhere it ends at a space, a quote or a bracket.
_FOLDER = r"(?:(?<=tasks/)[^/\n]+?\.d|[^\s/\"'`(\[]++)"
_RECORD_CITATION = re.compile(rf"(?:{_FOLDER}/)?(?:runs|interviews)/\d+\.md")


class Renumbering(NamedTuple):
    """What takes another number, as one side of the merge names it."""

    records: Mapping[str, str]
    """The new path of each record, by its old path."""
    lessons: lesson_ids.Moves

    @property
    def is_empty(self) -> bool:
        return not self.records and not self.lessons

    def apply(self, path: str, text: str) -> str:
        """Return a node's text with the new numbers in it."""
        if not text or self.is_empty or not _may_cite(path):
            return text
        text = self._with_new_record_names(path, text)
        return lesson_ids.moved(Node(path, text), self.lessons).source

    def _with_new_record_names(self, path: str, text: str) -> str:
        new_citations: dict[str, str] = {}
        for old, new in self.records.items():
            new_citations.update(zip(_spellings(old), _spellings(new), strict=True))
            # A citation that names no folder means a record of the node itself.
            if path in (layout.record_owner(old), layout.record_owner(new)):
                new_citations[_name_in_folder(old)] = _name_in_folder(new)

        def replace(citation: re.Match[str]) -> str:
            return new_citations.get(citation[0], citation[0])

        return _RECORD_CITATION.sub(replace, text)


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
        return theirs_is_upstream(self.repo, self.commits)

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


# What a merge still needs after the driver, which sees one file and cannot tell which side is the trunk.


def fix_up_merge(merged: Tree, parents: Sequence[str], compiling: Collection[str] = ()) -> NewTree:
    """Give the trunk's lessons their ids back, update citations, and recompile the bundles at these roots."""
    commits = _commits_of_merge(merged.repo, parents)
    tree = merged
    recompiled = []
    for bundle in discovery.present(merged):
        texts = {}
        if commits:
            texts = _renumbered_nodes(bundle, BundleMerge(bundle, commits))
        current = bundle
        if tree is not merged:
            current = Bundle(tree, bundle.root, bundle.ignore)
        new = tree_with(current, texts, compiling=bundle.root in compiling)
        tree = new.tree
        recompiled += new.recompiled
    return NewTree(tree, recompiled)


def stage_citations(repo: Repository) -> list[str]:
    """Renumber in the index, for a merge, squash or pick that a person commits. Return the paths that changed."""
    commits = operation.joined(repo, {})
    if not commits:
        return []
    changed: list[str] = []
    for bundle in discovery.present(staged_tree(repo)):
        texts = _renumbered_nodes(bundle, BundleMerge(bundle, commits))
        stage_compiled(Recompiled(bundle, texts))
        changed += map(bundle.full, texts)
    if changed:
        operation.refresh_index(repo)
    return changed


def _commits_of_merge(repo: Repository, parents: Sequence[str]) -> Joined | None:
    """Return None unless there are two parents that share a history."""
    if len(parents) != 2:
        return None
    ours, theirs = parents
    base = repo.merge_base(ours, theirs)
    if not base:
        return None
    return Joined(base, ours, theirs)


def _renumbered_nodes(bundle: Bundle, merge: BundleMerge) -> dict[str, str]:
    """Merge nodes again with the new numbers in them. If one would conflict, none is changed."""
    if not merge.both_changed:
        return {}
    renumberings = merge.renumberings(record_blobs(bundle))
    new_texts = {}
    for path in merge.nodes_to_renumber(renumberings):
        texts = merge.texts(path)
        merged = merge_file(path, renumbered(path, texts, renumberings))
        if bundle.text(path) == merged.text:
            continue
        if bundle.text(path) != merge_file(path, texts).text:
            # What a person or a strategy has chosen stands. In a spec, that may be other ids than these.
            if moves_lessons_of(path, renumberings):
                return {}
            continue
        if merged.reasons:
            return {}
        new_texts[path] = merged.text
    return new_texts


# Which side is the upstream. That side keeps its numbers.


def theirs_is_upstream(repo: Repository, commits: Joined) -> bool:
    """Say whether the incoming side has more of the trunk, or of the branch's own upstream, than ours has."""
    asked = set()
    for tip in _upstream_tips(repo):
        if not tip or tip in asked:
            continue
        asked.add(tip)
        our_base = repo.merge_base(tip, commits.ours)
        their_base = repo.merge_base(tip, commits.theirs)
        if _is_ahead(repo, their_base, our_base):
            return True
        if _is_ahead(repo, our_base, their_base):
            return False
    return False


def _upstream_tips(repo: Repository) -> Iterator[str | None]:
    found = Project(repo).trunk
    yield found.remote
    yield found.local
    yield repo.commit("@{upstream}")


def _is_ahead(repo: Repository, commit: str | None, other: str | None) -> bool:
    if not commit or commit == other:
        return False
    return not other or repo.holds(commit, other)


# Records and lessons, and their citations.


def renumbered(path: str, texts: Sides[str], renumberings: Sides[Renumbering]) -> Sides[str]:
    """Apply each side's renumbering to that side's text."""
    return Sides(
        renumberings.base.apply(path, texts.base),
        renumberings.ours.apply(path, texts.ours),
        renumberings.theirs.apply(path, texts.theirs),
    )


def without_lessons(renumberings: Sides[Renumbering]) -> Sides[Renumbering]:
    return renumberings.map(lambda side: Renumbering(side.records, {}))


def moves_lessons_of(path: str, renumberings: Sides[Renumbering]) -> bool:
    return any(spec == path for side in renumberings for spec, _ in side.lessons)


def _may_cite(path: str) -> bool:
    return layout.is_node(path) and path not in layout.COMPILED and not layout.record_owner(path)


def _spellings(record: str) -> list[str]:
    """A record with its task's folder: as it is, and as it stands in each kind of YAML quotes."""
    task = layout.slug(layout.record_owner(record) or "")
    citation = f"{task}.d/{_name_in_folder(record)}"
    in_double_quotes = json.dumps(citation, ensure_ascii=False)[1:-1]
    return [in_double_quotes, citation.replace("'", "''"), citation]


def _name_in_folder(record: str) -> str:
    """Return `runs/2.md` for `tasks/price.d/runs/2.md`."""
    return record.rpartition(".d/")[2]


def record_blobs(bundle: Bundle) -> dict[str, str]:
    """Return the blob of each receipt and interview, by path."""
    return {path: entry.id for path, entry in bundle.files.items() if layout.record_owner(path)}


def has_beside(bundle: Bundle, record: str, blob: str) -> bool:
    """Whether a record's folder has this blob, under any name."""
    files = bundle.snapshot.files(bundle.full(dirname(record)))
    return any(entry.id == blob for entry in files.values())
