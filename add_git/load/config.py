"""`.add-git.yaml`."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from add_git.bundle.edges import leaves
from add_git.bundle.layout import INDEX, OLD_STATE
from add_git.errors import Failure
from add_git.findings.catalog import CATALOG
from add_git.findings.finding import ERROR, INFO, OFF, WARN
from add_git.git.snapshot import Snapshot
from add_git.text import decode, suggestion

FILE = ".add-git.yaml"
MAX_BYTES = 1_000_000
STORE_SIGNS = (".adlc", "plan.json", "ade.toml", ".ade")


class Waiver(NamedTuple):
    code: str
    path: str
    reason: str


class Config(NamedTuple):
    bundles: tuple[str, ...] = (".add",)
    trunk: str = ""
    compiled: str = "always"
    draft_branches: tuple[str, ...] = ("wip/*", "draft/*")
    ignore: tuple[str, ...] = ()
    severity: tuple[tuple[str, str], ...] = ()
    waivers: tuple[Waiver, ...] = ()
    problems: tuple[Failure, ...] = ()
    """What could not be read. The rest still holds, so that a change can mend a broken file in its base."""

    def checked(self) -> "Config":
        if self.problems:
            first, *more = self.problems
            raise Failure(first.message, first.fix, *(problem.message for problem in more))
        return self

    def compiles(self, *, on_trunk: bool) -> bool:
        return on_trunk or self.compiled == "always"

    def is_draft(self, branch: str) -> bool:
        return any(fnmatchcase(branch, pattern) for pattern in self.draft_branches)

    def waiver(self, code: str, path: str) -> Waiver | None:
        return next((waiver for waiver in self.waivers if waiver[:2] == (code, path)), None)


def read(snapshot: Snapshot) -> Config:
    # Listing the working tree costs a git process, so the usual places are listed together.
    snapshot.prepare_to_probe([FILE, *STORE_SIGNS, *(f".add/{name}" for name in (OLD_STATE, INDEX))])
    data = snapshot.read(FILE)
    if data is None:
        return Config()
    import yaml

    if len(data) > MAX_BYTES:
        return Config(problems=(Failure(f"{FILE}:1: it is larger than {MAX_BYTES:,} bytes", "shorten it"),))
    try:
        document = yaml.compose(decode(data), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "save it as UTF-8"
        return Config(
            problems=(Failure(f"{FILE}:{mark.line + 1 if mark else 1}: not valid YAML: {problem}", "mend it"),)
        )
    return _Reader().config(document) if document else Config()


class _Reader:
    """Walks PyYAML's nodes, which know their lines."""

    def __init__(self) -> None:
        self.problems: list[Failure] = []

    def config(self, document: Any) -> Config:
        readers: dict[str, Callable[[Any], Any]] = {
            "bundles": lambda node: tuple(dict.fromkeys(filter(None, map(self._path, self._items(node))))),
            "trunk": self._text,
            "compiled": lambda node: self._choice(node, "value", ["always", "trunk"]),
            "draft_branches": self._texts,
            "ignore": self._texts,
            "severity": self._severities,
            "waivers": lambda node: tuple(filter(None, map(self._waiver, self._items(node)))),
        }
        given = {key: readers[key](node) for key, node in self._pairs(document, "key", list(readers)).items()}
        settings: dict[str, Any] = {key: value for key, value in given.items() if value or key == "draft_branches"}
        return Config(**settings, problems=tuple(self.problems))

    def _wrong(self, node: Any, message: str, fix: str) -> None:
        self.problems.append(Failure(f"{FILE}:{node.start_mark.line + 1}: {message}", fix))

    def _text(self, node: Any) -> str:
        if node.id != "scalar":
            self._wrong(node, "this must be one value, not a list or a map", "write a single value")
        return str(node.value).strip() if node.id == "scalar" else ""

    def _choice(self, node: Any, what: str, known: list[str]) -> str:
        word = self._text(node).lower()
        if word not in known:
            fix = "add-git explain lists the codes" if what == "code" else f"use one of {', '.join(known)}"
            self._wrong(node, f"unknown {what} `{word}`{suggestion(word, known)}", fix)
        return word if word in known else ""

    def _items(self, node: Any) -> list[Any]:
        return list(node.value) if node.id == "sequence" else [node] if node.value else []

    def _texts(self, node: Any) -> tuple[str, ...]:
        return tuple(filter(None, map(self._text, self._items(node))))

    def _pairs(self, node: Any, what: str, known: list[str]) -> dict[str, Any]:
        if node.id != "mapping" and node.value:
            self._wrong(node, "this must be a map", "write it as `key: value` lines")
        pairs: dict[str, Any] = {}
        for key, value in node.value if node.id == "mapping" else ():
            if (name := self._choice(key, what, known)) in pairs:
                self._wrong(key, f"`{name}` is given twice", "keep one")
            elif name:
                pairs[name] = value
        return pairs

    def _path(self, node: Any) -> str:
        path = posixpath.normpath(self._text(node).replace("\\", "/"))
        if path == "." or leaves(path):
            self._wrong(node, f"`{path}` is not a path below the repository's root", "write it as git shows it")
            return ""
        return path

    def _severities(self, node: Any) -> tuple[tuple[str, str], ...]:
        pairs = self._pairs(node, "code", list(CATALOG)).items()
        return tuple(
            (code, level)
            for code, value in pairs
            if (level := self._choice(value, "severity", [ERROR, WARN, INFO, OFF]))
        )

    def _waiver(self, node: Any) -> Waiver | None:
        pairs = self._pairs(node, "key", list(Waiver._fields))
        if lacking := [key for key in Waiver._fields if key not in pairs or not self._text(pairs[key])]:
            self._wrong(
                node, f"this waiver has no {' and no '.join(lacking)}", "give it a code, one exact path and a reason"
            )
            return None
        return Waiver(
            self._choice(pairs["code"], "code", list(CATALOG)), self._path(pairs["path"]), self._text(pairs["reason"])
        )
