"""`import_broken`: an import that resolves on its own side, and not once two sides are merged."""

from collections.abc import Callable, Iterator
from functools import cache

from add_git import shell
from add_git.code import file_kinds
from add_git.code.broken_imports import BrokenImport, broken_imports
from add_git.code.code_version import CodeVersion, Need
from add_git.findings.finding import Finding
from add_git.lanes.side import Side

Merge = Callable[[], CodeVersion]
"""It is called only if an import is at risk."""


def between_lanes(one: Side, other: Side, trunk_name: str, merge: Merge) -> Iterator[Finding]:
    for own, taker in ((one, other), (other, one)):
        first_steps = f"land one first, then merge {trunk_name} into the other"
        yield from _findings(own, taker, _new_needs_at_risk(own, taker), merge, first_steps)


def with_trunk(lane: Side, trunk: Side, merge: Merge) -> Iterator[Finding]:
    """Every import of the trunk counts, so merging the trunk into the lane hides nothing."""
    merge = cache(merge)
    first_steps = f"in {lane.name}"
    if trunk.base.snapshot.tree != trunk.commit:
        first_steps += f", {shell.join(['git', 'merge', trunk.name])}"
    yield from _findings(lane, trunk, _new_needs_at_risk(lane, trunk), merge, first_steps)
    yield from _findings(trunk, lane, _all_needs_at_risk(trunk, lane), merge, first_steps)


def _new_needs_at_risk(own: Side, taker: Side) -> set[Need]:
    return {need for file, needs in own.new_needs.items() if taker.takes_from(file) for need in needs}


def _all_needs_at_risk(own: Side, taker: Side) -> set[Need]:
    reduced = set(filter(taker.takes_from, taker.paths))
    # A deleted receipt or page is no reason to read all the source.
    if all(map(file_kinds.is_prose, reduced)):
        return set()
    importers = {importer for file in reduced for importer in own.tip.importers.get(file, [])}
    needs = (need for importer in importers for need in own.tip.needs(importer))
    return {need for need in needs if not reduced.isdisjoint(own.tip.files_for(need))}


def _findings(own: Side, taker: Side, needs: set[Need], merge: Merge, first_steps: str) -> Iterator[Finding]:
    if not needs:
        return
    found = {}
    for broken in broken_imports(own.tip, merge(), sorted(needs)):
        finding = _finding(broken, own.name, taker.name, first_steps)
        found[finding.identity] = finding
    yield from found.values()


def _finding(broken: BrokenImport, own: str, taker: str, first_steps: str) -> Finding:
    need = broken.need
    if broken.is_file_gone:
        message = f"{own} imports {broken.provider}, which {taker} moves or deletes"
        keep = f"keep {broken.provider}"
    else:
        message = f"{own} imports `{need.name}`, which {taker} takes out of {broken.provider}"
        keep = f"keep `{need.name}` in {broken.provider}"
    fix = f"{first_steps}, then change this import or {keep}, then commit"
    return Finding("import_broken", need.importer, broken.line, message, fix, subject=message)
