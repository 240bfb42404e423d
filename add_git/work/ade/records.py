"""ADE's records: where they are, and the cards and decisions in them."""

from typing import Any, NamedTuple

from add_git import disk, jsontext
from add_git.errors import Failure
from add_git.findings.finding import Finding
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot, is_in_head
from add_git.text import decode
from add_git.work.detect import ADE_RECORDS_FILE, ADE_RECORDS_REFS, ade_records_on_disk

FILE = ADE_RECORDS_FILE

_FILE_IN_BRANCH = "records.jsonl"


class Record(NamedTuple):
    line: int
    values: dict[str, Any]
    """All of its rows, merged."""

    @property
    def paths(self) -> list[str]:
        return list(self.values.get("paths", []))

    def text(self, key: str) -> str:
        return str(self.values.get(key) or "")


class Records(NamedTuple):
    path: str
    cards: dict[str, Record]
    decisions: dict[str, Record]
    problems: list[Finding]


def malformed(path: str, line: int, message: str) -> Finding:
    return Finding("record_malformed", path, line, message, "correct the line", subject=f"{line} {message}")


def is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def read(snapshot: Snapshot) -> Records | None:
    """ADE keeps its records apart from the code's history, so they are the clone's unless a team commits them."""
    committed = snapshot.read(FILE)
    if committed is not None:
        return parse(FILE, decode(committed))
    return _in_main_worktree(snapshot.repo) or _in_branch(snapshot.repo)


def _in_main_worktree(repo: Repository) -> Records | None:
    path = ade_records_on_disk(repo)
    # A committed file on the disk is one commit's version, and says nothing of another's.
    if path is None or is_in_head(repo, FILE):
        return None
    return parse(FILE, disk.read(path) or "")


def _in_branch(repo: Repository) -> Records | None:
    for ref in ADE_RECORDS_REFS:
        blob = repo.objects.find(ref, _FILE_IN_BRANCH)
        if blob:
            branch = ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
            text = decode(repo.objects.read([blob])[0])
            return parse(f"{branch}:{_FILE_IN_BRANCH}", text)
    return None


def parse(path: str, text: str) -> Records:
    """A later row with the same id updates the earlier one."""
    found = Records(path, {}, {}, [])
    by_type = {"card": found.cards, "decision": found.decisions}
    for line, _, row in jsontext.rows(text):
        if isinstance(row, Failure):
            found.problems.append(malformed(path, line, row.message))
            continue
        fault = _fault_of(row)
        if fault:
            found.problems.append(malformed(path, line, fault))
        elif row["type"] in by_type:
            record = by_type[row["type"]].setdefault(row["id"], Record(line, {}))
            record.values.update(row)
    return found


def _fault_of(row: dict[str, Any]) -> str | None:
    kind = row.get("type")
    if not isinstance(kind, str):
        return "a row needs a `type`"
    is_complete = isinstance(row.get("id"), str) and is_strings(row.get("paths", []))
    if kind in ("card", "decision") and not is_complete:
        return f"a {kind} needs a string `id`, and `paths` that are strings"
    return None
