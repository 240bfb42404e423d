"""Rewriting the citations of receipts, interviews and lessons that take another number in a merge."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.merge import lesson_ids
from add_git.threeway import Sides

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
