"""Which file of a bundle is what. Paths are relative to the bundle."""

import posixpath
import re
from collections.abc import Iterable

INDEX, LOG, GRAPH = "index.md", "log.md", "graph.json"
COMPILED = (INDEX, LOG, GRAPH)
COMPILED_MARK = "COMPILED BODY"
ATTRIBUTES = ".gitattributes"
OLD_STATE = "state.json"
VENDORED = ("tooling/", "personas-teacher/", "personas-index/")

_RECORD = re.compile(r"(.+)\.d/(runs|interviews)/(\d{1,9})\.md", re.S)


def is_node(path: str) -> bool:
    """index.md and log.md count: they may have frontmatter, though they need none."""
    return path.endswith(".md") and not path.startswith(VENDORED)


def slug(path: str) -> str:
    return posixpath.basename(path).removesuffix(".md")


def record_owner(path: str) -> str | None:
    """The node that a receipt or an interview lies under."""
    record = _RECORD.fullmatch(path)
    return f"{record[1]}.md" if record else None


def record_number(path: str) -> int:
    record = _RECORD.fullmatch(path)
    return int(record[3]) if record else 0


def runs_folder(task: str) -> str:
    return f"{task.removesuffix('.md')}.d/runs"


def next_record(folder: str, used: Iterable[str]) -> str:
    """The path after the highest of those that lie in the folder."""
    return f"{folder}/{max((record_number(path) for path in used if path.startswith(f'{folder}/')), default=0) + 1}.md"
