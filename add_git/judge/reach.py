"""The nodes in which a change can bring an error. `verify --new` judges no others.

An error counts only if the base lacks it. So it lies in a node that the change touches, or in one that refers to a
touched file. Wherever that does not hold, every node is judged.
"""

from add_git.bundle import layout, lifecycle
from add_git.bundle.edges import edges
from add_git.findings.catalog import CATALOG, CONFORMANCE, STATE
from add_git.findings.finding import ERROR
from add_git.judge.severity import may_block
from add_git.load import referrers
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.load.config import Config

# Git reads every file once for each name, so past this many it is quicker to judge them all.
_MAX_NAMES = 100
# The first depends only on a task and its receipts, and the second has a check that reads what it needs.
_SAFE_TO_RAISE = ("check_unreported", "compiled_stale")


def nodes_reached(change: Change, settings: Config) -> set[str] | None:
    """Their paths. None stands for every node."""
    if _raises_a_finding_of_any_node(settings):
        return None
    base = change.base
    if base is None or not _is_comparable(change.tip, base):
        return None
    touched = list(filter(change.tip.is_node, change.touched))
    names = referrers.names_of(touched)
    if len(names) > _MAX_NAMES:
        return None
    # A node that the change leaves alone reads the same in the base, which git can search whatever the tip is.
    referring = referrers.mentioning(base, names)
    # Whose receipt a stamp cites depends on whether the task that the receipt names is there.
    names_of_receipts = referrers.names_of(filter(layout.record_owner, referring))
    referring |= referrers.mentioning(base, names_of_receipts - names)
    reached = {*change.touched, *referring, *_beside_receipts(change.tip, touched)}
    return reached | _former_predecessors(base, reached)


def _raises_a_finding_of_any_node(settings: Config) -> bool:
    """Such a finding blocks although the base had it too, or comes with no change to the bundle."""
    for kind in CATALOG.values():
        is_of_any_node = kind.family in (CONFORMANCE, STATE) and kind.code not in _SAFE_TO_RAISE
        if is_of_any_node and kind.severity != ERROR and may_block(kind.code, settings):
            return True
    return False


def _is_comparable(tip: Bundle, base: Bundle) -> bool:
    """Whether a node and the files that it names tell all that could differ from the base."""
    snapshot = tip.snapshot
    # Through a link, a node or a ref stands for a file of another name.
    if not base.is_abf or tip.has_links:
        return False
    # A working tree may have receipts that git ignores, and the base has none of them.
    if snapshot.commit is None and tip.ignored_records():
        return False
    # A forced push can take away the commits that seal a task.
    assert base.snapshot.commit
    return any(tip.repo.holds(commit, base.snapshot.commit) for commit in snapshot.tips)


def _beside_receipts(tip: Bundle, touched: list[str]) -> list[str]:
    """A node in a task's own folder can cite a receipt by its number alone."""
    owners = set(filter(None, map(layout.record_owner, touched)))
    folders = [tip.full(f"{owner.removesuffix('.md')}.d") for owner in owners]
    return tip.own(path for folder in folders for path in tip.snapshot.files(folder))


def _former_predecessors(base: Bundle, paths: set[str]) -> set[str]:
    """Where the change breaks one of several cycles, what is left of them is found from here."""
    found: set[str] = set()
    for node in base.nodes(paths):
        found.update(edge.target(base.has) for edge in edges(node.path, node.values, lifecycle.WAITS_FOR))
    return found
