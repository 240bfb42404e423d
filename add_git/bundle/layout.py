"""Which file of a bundle is what. Paths are relative to the bundle."""

import posixpath
import re
from collections.abc import Iterable

INDEX = "index.md"
LOG = "log.md"
PROJECT = "PROJECT.md"
GRAPH = "graph.json"
PRETTIER_SETTINGS = ".prettierrc"
COMPILED = (INDEX, LOG, GRAPH)
COMPILED_MARK = "COMPILED BODY"
ATTRIBUTES = ".gitattributes"
OLD_STATE = "state.json"
VENDORED = ("tooling/", "personas-teacher/", "personas-index/")

# A record is a receipt or an interview, such as `tasks/price.d/runs/2.md`.
_RECORD = re.compile(r"(?P<owner>.+)\.d/(?:runs|interviews)/(?P<number>\d{1,9})\.md", re.S)


def is_node(path: str) -> bool:
    """index.md and log.md count: they may have frontmatter, though they need none."""
    return path.endswith(".md") and not path.startswith(VENDORED)


def slug(path: str) -> str:
    return posixpath.basename(path).removesuffix(".md")


def record_owner(path: str) -> str | None:
    """The node that a receipt or an interview lies under."""
    record = _RECORD.fullmatch(path)
    if record is None:
        return None
    return f"{record['owner']}.md"


def record_number(path: str) -> int:
    """The number of a receipt or an interview, or 0 for any other file."""
    record = _RECORD.fullmatch(path)
    if record is None:
        return 0
    return int(record["number"])


def runs_folder(task: str) -> str:
    return f"{task.removesuffix('.md')}.d/runs"


def next_record(folder: str, used: Iterable[str]) -> str:
    """The path after the highest of those that lie in the folder."""
    prefix = f"{folder}/"
    numbers = [record_number(path) for path in used if path.startswith(prefix)]
    highest = max(numbers, default=0)
    return f"{prefix}{highest + 1}.md"
