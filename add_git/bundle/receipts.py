"""A run's receipt, as the engine writes it or as people do."""

import re
import shlex
from functools import cached_property

from add_git.bundle import pins
from add_git.bundle.edges import ref_path
from add_git.bundle.node import Node, per_node
from add_git.bundle.outcomes import Reported
from add_git.bundle.stamps import Stamp
from add_git.frontmatter import spelling
from add_git.frontmatter.values import DigestRows, Value, Values, as_list, as_map, as_text, as_texts
from add_git.text import decode, encode

_PASSING = ("pass", "passed", "ok")


def cited(task: Node, stamp: Stamp) -> str | None:
    """The path of the receipt or interview that a stamp cites."""
    ref = stamp.text("receipt")
    if not ref:
        return None
    if ref.startswith(("runs/", "interviews/")):
        return f"{task.path.removesuffix('.md')}.d/{ref}"
    return ref_path("" if ref.startswith("tasks/") else task.path, ref)


class Receipt:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.path = node.path
        self.values = {key.lower(): value for key, value in as_map(node.values.get("receipt")).items()}

    @property
    def name(self) -> str:
        """How people refer to it: `runs/2.md`."""
        return self.path.rpartition(".d/")[2]

    @property
    def exit(self) -> str:
        return as_text(self.values.get("exit"))

    @property
    def is_green(self) -> bool:
        if self.exit:
            return self.exit == "0"
        return bool(self.outcomes) and all(self.outcomes.values())

    @property
    def reports_ids(self) -> bool:
        return bool(self.outcomes) or as_text(self.values.get("kind")) == "test-ids"

    @property
    def arguments(self) -> list[str]:
        """What followed the task's name in `add-git run`. Other tools do not keep a command's quoting."""
        if not as_text(as_map(self.node.values.get("generated")).get("by")).startswith("add-git/"):
            return []
        reports = [word for path in pins.unpacked(as_text(self.values.get("junit"))) for word in ("--junit", path)]
        try:
            exact = pins.unpacked(as_text(self.values.get("argv")))
            return [*reports, "--", *(exact or shlex.split(self.node.text("computation")))]
        except ValueError:
            return []

    @cached_property
    def outcomes(self) -> dict[str, bool]:
        """Whether each reported test id passed. Hand-written receipts give `passed` and `failed` as counts."""
        outcomes: dict[str, bool] = {}
        for row in map(as_map, as_list(self.values.get("checks"))):
            if test := as_text(row.get("id")):
                outcomes[test] = outcomes.get(test, True) and as_text(row.get("outcome")).lower() in _PASSING
        for key in ("passed", "failed"):
            if not as_text(self.values.get(key)).isdigit():
                for test in as_texts(self.values.get(key)):
                    outcomes[test] = outcomes.get(test, True) and key == "passed"
        return outcomes

    @property
    def reported(self) -> Reported:
        return Reported(self.outcomes)

    @property
    def digest(self) -> dict[str, str] | None:
        """Blob ids by path, relative to the bundle's parent; None if the run hashed nothing."""
        rows = self.values.get("scope_digest")
        if rows is None:
            return None
        if isinstance(rows, DigestRows):
            return {path: blob.rpartition(":")[2] for path, blob in rows.pairs()}
        return {_path(row): as_text(row.get("blob")).rpartition(":")[2].lower() for row in map(as_map, as_list(rows))}


def _path(row: Values) -> str:
    return (
        decode(bytes.fromhex(exact))
        if re.fullmatch("(?:[0-9a-f]{2})+", exact := as_text(row.get("hex")))
        else as_text(row.get("path"))
    )


def stored_rows(digest: dict[str, str]) -> list[Value]:
    """A name that no scalar can hold, such as one with a line break, has its bytes beside it."""
    return [
        {**row} if spelling.is_exact(row["path"]) else {**row, "hex": encode(row["path"]).hex()}
        for row in digest_rows(digest)
    ]


receipt_of = per_node(Receipt)


def digest_rows(digest: dict[str, str]) -> list[dict[str, str]]:
    return [
        {"path": path, "blob": f"{'sha1' if len(blob) == 40 else 'sha256'}:{blob}"}
        for path, blob in sorted(digest.items())
    ]
