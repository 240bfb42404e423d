"""ADE's records: where they are, and the cards and decisions in them."""

import os
from typing import Any, NamedTuple

from add_git import disk, jsontext
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.repository import Repository
from add_git.text import decode
from add_git.work.detect import ADE_RECORDS

FILE = ".ade/records.jsonl"


class Record(NamedTuple):
    line: int
    values: dict[str, Any]
    """All of its rows, merged."""


class Records(NamedTuple):
    path: str
    cards: dict[str, Record]
    decisions: dict[str, Record]
    problems: list[Finding]


def malformed(path: str, line: int, message: str) -> Finding:
    return Finding("record_malformed", path, line, message, "mend it", f"{line} {message}")


def is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def read(repo: Repository) -> Records | None:
    """From the main worktree's file, else the local branch, else origin's."""
    text = None if repo.is_bare else disk.read(os.path.join(os.path.dirname(repo.common_dir), FILE))
    if text is not None:
        return _parsed(FILE, text)
    for ref in ADE_RECORDS:
        if blob := repo.objects.find(ref, "records.jsonl"):
            return _parsed(f"{ref.split('/', 2)[2]}:records.jsonl", decode(repo.objects.read([blob])[0]))
    return None


def _parsed(path: str, text: str) -> Records:
    found = Records(path, {}, {}, [])
    kinds = {"card": found.cards, "decision": found.decisions}
    for number, _, row in jsontext.rows(text):
        if isinstance(row, Failure):
            found.problems.append(malformed(path, number, row.message))
        elif not isinstance(kind := row.get("type"), str):
            found.problems.append(malformed(path, number, "a row needs a `type`"))
        elif kind in kinds and not (isinstance(row.get("id"), str) and is_strings(row.get("paths", []))):
            found.problems.append(
                malformed(path, number, f"a {kind} needs a string `id`, and `paths` that are strings")
            )
        elif kind in kinds:
            kinds[kind].setdefault(row["id"], Record(number, {})).values.update(row)
    return found
