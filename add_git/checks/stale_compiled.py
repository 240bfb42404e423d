"""Whether the compiled files are what the nodes compile to."""

from collections.abc import Iterator

from add_git.compile import changed_rows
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
        yield _differs(view, name)


def left_behind(view: BundleView) -> Iterator[Finding]:
    """Only whether the compiled files show what the change did to its nodes. No other node is read."""
    change = view.change
    if change is None or change.base is None or view.focus is None:
        yield from stale(view)
        return
    for name in changed_rows.behind(change.base, view.bundle, change.touched):
        yield _differs(view, name)


def _differs(view: BundleView, name: str) -> Finding:
    return view.finding("compiled_stale", name, 1, "it differs from a fresh compile", "add-git sync")
