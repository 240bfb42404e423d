"""Before work starts: what could collide, what would conflict, and what is ready."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from add_git.bundle import layout
from add_git.checks import structure
from add_git.checks.overlap import overlaps
from add_git.findings.finding import Finding
from add_git.git import operation
from add_git.git.operation import Joined
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.judge import store_checks, trunk
from add_git.judge.severity import apply_severity
from add_git.judge.verdict import Verdict
from add_git.lanes.lane import Lane, lanes
from add_git.load import config
from add_git.resolve.resolve import merge_in_store
from add_git.text import decode
from add_git.threeway import Sides
from add_git.work.bundle_store import BundleStore
from add_git.work.order import waves
from add_git.work.store import Store


def preflight(snapshot: Snapshot, plan: str | None) -> tuple[Verdict, list[list[str]]]:
    """The verdict, and the open items in their order of work. A plan that is named is looked at alone."""
    stores = store_checks.every_store(snapshot, plan)
    stores = stores[-1:] if plan else stores
    notes: list[str] = []
    findings: list[Finding] = []
    for store in stores:
        if isinstance(store, BundleStore):
            store_checks.need_readable([store])
            findings += structure.cycles(store.view)
        else:
            findings += map(store_checks.finding, store_checks.state(store))
    findings += map(
        store_checks.finding, [*overlaps(stores, snapshot, notes), *_lane_conflicts(snapshot.repo, stores, plan)]
    )
    settings = config.read(snapshot)
    weighed = (kept for found in findings if (kept := apply_severity(found, settings, settings)))
    order: list[list[str]] = []
    for store in stores:
        for at, wave in enumerate(waves(store.items)):
            order += [[]] if at == len(order) else []
            order[at] += wave
    return Verdict.of_findings(weighed, [*notes, *(note for store in stores for note in store.notes)]), order


def _lane_conflicts(repo: Repository, stores: Sequence[Store], plan: str | None) -> Iterator[Finding]:
    main = trunk.find(repo, plan=plan)
    tip = main.local or main.remote
    live = [lane for lane in lanes(repo, stores) if tip and not repo.holds(tip, lane.tip)]
    for one, other in combinations([*live, Lane(main.name, tip, "")], 2) if live and tip else ():
        for path, reason in _conflicts(repo, stores, one.tip, other.tip):
            message = f"{one.branch} and {other.branch} would conflict here: {reason}"
            yield Finding(
                "lane_conflict", path, 1, message, f"land one first, then merge {main.name} into the other", message
            )


def _conflicts(repo: Repository, stores: Sequence[Store], ours: str, theirs: str) -> Iterator[tuple[str, str]]:
    """Our own rules decide for the stores' files, with or without the driver, and git's for the rest."""
    base = repo.merge_base(ours, theirs)
    if not base:
        return
    sides = Sides(base, ours, theirs).map(lambda commit: Committed(repo, commit))
    conflicted = operation.would_conflict(repo, ours, theirs)
    for path in sorted(conflicted | (sides.ours.changed_since(base) & sides.theirs.changed_since(base))):
        store = next(
            (store for store in stores if store.owns(path) and path.endswith((".md", ".json", ".jsonl"))), None
        )
        if not store or not (sides.ours.exists(path) and sides.theirs.exists(path)):
            reasons = ["both change it"] if path in conflicted else []
        elif layout.record_owner(path) and not sides.base.exists(path):
            reasons = []
        else:
            texts = Sides(*(decode(side.read(path) or b"") for side in sides))
            reasons = merge_in_store(store, path, texts, Joined(base, ours, theirs)).reasons
        if reasons:
            yield path, reasons[0]
