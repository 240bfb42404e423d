"""What a check is given to look at."""

from collections.abc import Callable, Iterable
from functools import cached_property

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.checks.catalog import CATALOG
from add_git.checks.finding import Finding
from add_git.load.bundle import Bundle
from add_git.load.lineage import Lineage


class Case:
    """One version of a bundle. With `changed`, only the nodes that those paths bear on are looked at."""

    def __init__(self, bundle: Bundle, changed: Iterable[str] | None = None) -> None:
        self.bundle = bundle
        self.focus = None if changed is None else {*changed}
        if self.focus:
            self.focus |= {owner for path in self.focus if (owner := layout.record_owner(path))}
            # A new link can lead any node's ref out of the bundle.
            if self.focus & bundle.links.keys():
                self.focus = None

    def looks_at(self, path: str) -> bool:
        return self.focus is None or path in self.focus

    @cached_property
    def nodes(self) -> list[Node]:
        return self.bundle.nodes(self.focus) if self.focus != set() else []

    @cached_property
    def tasks(self) -> list[Node]:
        return [node for node in self.nodes if node.type == "Task"]

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.bundle)

    def finding(
        self,
        code: str,
        path: str,
        line: int,
        message: str,
        fix: str,
        *details: str,
        subject: str = "",
        lenient: bool = False,
    ) -> Finding:
        severity = CATALOG[code].severity
        return Finding(code, severity, self.bundle.full(path), line, message, fix, details, subject, lenient)


Check = Callable[[Case], Iterable[Finding]]
