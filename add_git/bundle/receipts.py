"""A run's receipt, as the engine writes it or as people do."""

import re
import shlex
from collections.abc import Iterator
from functools import cached_property

from add_git.base.text import decode, encode
from add_git.bundle import pins, values
from add_git.bundle.node import Node, Stamp, per_node
from add_git.bundle.refs import ref_path
from add_git.bundle.values import DigestRows, Value, Values, as_list, as_map, as_text, as_texts
from add_git.source.test_ids import Reported

_PASSING = ("pass", "passed", "ok")
_FAILING = ("fail", "failed", "error")
# By the length of an object id.
_ALGORITHMS = {40: "sha1", 64: "sha256"}


def cited(task: Node, stamp: Stamp) -> str | None:
    """The path of the receipt or interview that a stamp cites."""
    ref = stamp.text("receipt")
    if not ref:
        return None
    if ref.startswith(("runs/", "interviews/")):
        return f"{task.path.removesuffix('.md')}.d/{ref}"
    if ref.startswith("tasks/"):
        return ref_path("", ref)
    return ref_path(task.path, ref)


def ref_to(receipt_path: str) -> str:
    """How a stamp cites a receipt. The short form serves for a task whose name no ref can hold."""
    if "#" in receipt_path or not values.is_exact(receipt_path):
        return receipt_path.rpartition(".d/")[2]
    return f"/{receipt_path}"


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
        return not self.why_not_green

    @property
    def why_not_green(self) -> str:
        """What `Run.why_not_green` said of the run, as far as the receipt tells. It is empty for a green one."""
        if self.exit not in ("", "0"):
            return f"its command exited with {self.exit}"
        if self._has_failed_test:
            return "its report has a failed test"
        changed = pins.unpacked(as_text(self.values.get("changed")))
        if changed:
            return f"its command changed {', '.join(changed)}"
        if not self.exit and not (self.outcomes and all(self.outcomes.values())):
            return "it has no exit code, and not every test passed"
        return ""

    @property
    def _has_failed_test(self) -> bool:
        """A receipt that does not count its failures lists the skipped tests under `failed` too."""
        failed = self.values.get("failed")
        if as_text(failed).isdecimal():
            return bool(as_text(failed).strip("0"))
        if "failures" in self.values:
            return as_text(self.values["failures"]) != "0" or bool(as_texts(failed))
        rows = map(as_map, as_list(self.values.get("checks")))
        return any(as_text(row.get("outcome")).lower() in _FAILING for row in rows)

    @property
    def reports_ids(self) -> bool:
        return bool(self.outcomes) or as_text(self.values.get("kind")) == "test-ids"

    @property
    def _generator(self) -> str:
        return as_text(as_map(self.node.values.get("generated")).get("by"))

    @property
    def is_from_a_tool(self) -> bool:
        """Whether add-git or the engine wrote it, and so stamped the run too."""
        return self._generator.startswith(("add-git/", "process:run"))

    @property
    def reports(self) -> list[str]:
        """What `--junit` named."""
        return list(pins.unpacked(as_text(self.values.get("junit"))))

    @property
    def command(self) -> list[str]:
        """It is empty if that is not known. Other tools do not keep a command's quoting."""
        if not self._generator.startswith("add-git/"):
            return []
        try:
            return list(pins.unpacked(as_text(self.values.get("argv"))) or shlex.split(self.node.text("computation")))
        except ValueError:
            return []

    @property
    def arguments(self) -> list[str]:
        """What followed the task's name in `add-git run`, if that is known."""
        if not self.command:
            return []
        options = []
        for path in self.reports:
            options += ["--junit", path]
        return [*options, "--", *self.command]

    @cached_property
    def outcomes(self) -> dict[str, bool]:
        """Whether each reported test id passed."""
        outcomes: dict[str, bool] = {}
        for test, passed in self._reports():
            outcomes[test] = outcomes.get(test, True) and passed
        return outcomes

    def _reports(self) -> Iterator[tuple[str, bool]]:
        for row in map(as_map, as_list(self.values.get("checks"))):
            test = as_text(row.get("id"))
            if test:
                yield test, as_text(row.get("outcome")).lower() in _PASSING
        for key in ("passed", "failed", "skipped"):
            # Hand-written receipts give these as counts.
            if not as_text(self.values.get(key)).isdigit():
                for test in as_texts(self.values.get(key)):
                    yield test, key == "passed"

    @cached_property
    def reported(self) -> Reported:
        known_titles = pins.unpacked(as_text(self.values.get("titles")))
        return Reported(self.outcomes, known_titles, whole_names_first=self.predates_titles)

    @property
    def predates_titles(self) -> bool:
        """For add-git 0.1.0 and the engine, a check is one word and a test's whole name. Neither records a folder."""
        return not self.folder

    @property
    def folder(self) -> str:
        """Where the command ran, from the repository's root. It is empty if the receipt does not say."""
        return "".join(pins.unpacked(as_text(self.values.get("cwd"))))

    def nearest(self, test: str) -> list[str]:
        """The ids most like a name that matches none, among those that the run kept for that purpose."""
        kept = as_texts(self.values.get("nearest"))
        return Reported(dict.fromkeys([*kept, *self.outcomes], True)).nearest(test)

    @property
    def base(self) -> str:
        """The run's merge base with the trunk. It is empty if the receipt does not say."""
        return self._commit("base")

    @property
    def head(self) -> str:
        """What HEAD was during the run. The files may have differed from it."""
        return self._commit("head")

    def _commit(self, key: str) -> str:
        commit = as_text(self.values.get(key)).lower()
        if len(commit) in _ALGORITHMS and re.fullmatch("[0-9a-f]+", commit):
            return commit
        return ""

    @property
    def digest(self) -> dict[str, str] | None:
        """Blob ids by path, relative to the bundle's parent. None if the run hashed nothing."""
        rows = self.values.get("scope_digest")
        if rows is None:
            return None
        if isinstance(rows, DigestRows):
            return {path: _without_algorithm(blob) for path, blob in rows.pairs()}
        return {_path(row): _without_algorithm(as_text(row.get("blob"))).lower() for row in map(as_map, as_list(rows))}


receipt_of = per_node(Receipt)


def _without_algorithm(blob: str) -> str:
    return blob.rpartition(":")[2]


def _path(row: Values) -> str:
    exact_bytes = as_text(row.get("hex"))
    if re.fullmatch("(?:[0-9a-f]{2})+", exact_bytes):
        return decode(bytes.fromhex(exact_bytes))
    return as_text(row.get("path"))


def stored_rows(digest: dict[str, str]) -> list[Value]:
    """A name that no scalar can hold, such as one with a line break, has its bytes beside it."""
    rows: list[Value] = []
    for row in digest_rows(digest):
        stored: Values = {**row}
        if not values.is_exact(row["path"]):
            stored["hex"] = encode(row["path"]).hex()
        rows.append(stored)
    return rows


def digest_rows(digest: dict[str, str]) -> list[dict[str, str]]:
    return [{"path": path, "blob": f"{_ALGORITHMS[len(blob)]}:{blob}"} for path, blob in sorted(digest.items())]
