"""Whether the compiled files are what the nodes compile to."""

from collections.abc import Iterator

from add_git.compile.recompile import held, recompile
from add_git.errors import Refusal
from add_git.findings.finding import Finding
from add_git.work.view import BundleView


def stale(view: BundleView) -> Iterator[Finding]:
    current = held(view.bundle)
    try:
        behind = recompile(view.bundle, current).behind
    except Refusal as refusal:
        message = "it cannot be compared with its nodes, since one cannot be read"
        yield view.finding("compiled_stale", next(iter(current)), 1, message, refusal.fix, *refusal.details)
        return
    for name in behind:
        yield view.finding("compiled_stale", name, 1, "it differs from a fresh compile", "add-git sync")
