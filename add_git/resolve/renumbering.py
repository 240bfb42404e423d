"""Rewriting the citations of receipts, interviews and lessons that take another number in a merge."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.merge import lesson_ids
from add_git.threeway import Sides

_RECORD_CITATION = re.compile(r"(?:(?P<folder>[^\s/\"'(\[]++)/)?(?P<record>(?:runs|interviews)/\d+\.md)")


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
        new_names = {}
        for old, new in self.records.items():
            folder = _records_folder_name(layout.record_owner(old) or "")
            new_names[folder, _name_in_folder(old)] = _name_in_folder(new)

        def replace(citation: re.Match[str]) -> str:
            # A citation that names no folder means a record of the node itself.
            folder = citation["folder"] or _records_folder_name(path)
            name = citation["record"]
            return citation[0].removesuffix(name) + new_names.get((folder, name), name)

        return _RECORD_CITATION.sub(replace, text)


def renumbered(path: str, texts: Sides[str], renumberings: Sides[Renumbering]) -> Sides[str]:
    """Apply each side's renumbering to that side's text."""
    return Sides(
        renumberings.base.apply(path, texts.base),
        renumberings.ours.apply(path, texts.ours),
        renumberings.theirs.apply(path, texts.theirs),
    )


def _may_cite(path: str) -> bool:
    return layout.is_node(path) and path not in layout.COMPILED and not layout.record_owner(path)


def _records_folder_name(task_path: str) -> str:
    return f"{layout.slug(task_path)}.d"


def _name_in_folder(record: str) -> str:
    """Return `runs/2.md` for `tasks/price.d/runs/2.md`."""
    return record.rpartition(".d/")[2]
