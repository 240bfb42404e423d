"""Checks that the record only grows: stamps, receipts, criteria and citations."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from add_git.base.finding import Finding
from add_git.bundle import contract, layout, lessons, lifecycle
from add_git.bundle.lifecycle import PROCESS, rank
from add_git.bundle.milestones import NAMED_TASKS, criteria
from add_git.bundle.node import HARD_STOP, SEALS, Node, Stamp, latest, per_node
from add_git.bundle.receipts import cited
from add_git.bundle.refs import Citation, citations
from add_git.bundle.scope import held
from add_git.git.restore import restore, stage
from add_git.work import remedies
from add_git.work.bundle import Bundle
from add_git.work.change import Change, Version, align, reads_alike, record_content
from add_git.work.floor import floor, sensitive_paths
from add_git.work.needs import need_edges
from add_git.work.view import BundleView


class Revert(NamedTuple):
    """A change that takes back a landing, record and all, and the one command that mends the record."""

    paths: frozenset[str] = frozenset()
    """The nodes that have lost stamps and gained none."""
    fix: str = ""


class _Loss(NamedTuple):
    old: Version
    stamps: list[Stamp]
    successor: Node | None
    """What the node is now. None if it is gone."""


# Stamps that are edited, reordered or deleted


def removed_stamps(view: BundleView, change: Change) -> Iterator[Finding]:
    losses = [*_lost_since_base(view, change), *_lost_hard_stops(change)]
    if not losses:
        return
    revert = reverted_landing(view, change)
    reported = set()
    for loss in losses:
        path = loss.old.node.path
        if path in reported:
            continue
        reported.add(path)
        finding = _loss_finding(view, loss)
        if path in revert.paths:
            message = "this change reverts a landing, and has taken stamps with it; the record only grows"
            finding = finding._replace(message=message, fix=revert.fix)
        yield finding


def _lost_since_base(view: BundleView, change: Change) -> Iterator[_Loss]:
    needed_in = cache(partial(_needed_paths, view))
    # An audit sees every version, newest first, and it is the last that must have been dropped.
    last_versions: dict[str, Node] = {}
    for old in change.earlier():
        last = last_versions.setdefault(old.node.path, old.node)
        if not old.node.stamps:
            continue
        successor = change.successor(old)
        # A task may go once it has been dropped or archived, and no other needs it.
        if not successor and last.is_withdrawn and last.path not in needed_in(old.bundle):
            continue
        kept = _kept_positions(view, old, successor)
        lost = [stamp for stamp in old.node.stamps if stamp.position not in kept]
        if lost:
            yield _Loss(old, lost, successor)


def _needed_paths(view: BundleView, earlier: Bundle) -> set[str]:
    """The nodes of an earlier version that today's tasks need."""
    return {edge.target(earlier.has) for task in view.bundle.tasks for edge in need_edges(task)}


def _kept_positions(view: BundleView, old: Version, successor: Node | None) -> set[int]:
    if successor is None:
        return set()
    # A task that became another type of node would keep its stamps and escape every check.
    is_no_longer_a_task = old.node.type == "Task" and successor.type != "Task" and not successor.problem
    if is_no_longer_a_task:
        return set()
    return set(align(old, Version(view.bundle, successor)))


def _lost_hard_stops(change: Change) -> Iterator[_Loss]:
    """A HARD-STOP that any commit of the range had must still be there, though the base never had it."""
    if change.commit_range.audit:
        return
    for old in change.on_the_way():
        stops = [stamp for stamp in old.node.stamps if stamp.outcome == HARD_STOP]
        if not stops:
            continue
        successor = change.successor(old)
        if not successor and _is_withdrawn_in_base(change, old.node):
            continue
        lost = _missing_from(successor, stops)
        if lost:
            yield _Loss(old, lost, successor)


def _is_withdrawn_in_base(change: Change, node: Node) -> bool:
    if change.base is None:
        return False
    in_base = change.base.node(node.path)
    return in_base is not None and in_base.is_withdrawn


def _missing_from(node: Node | None, stamps: list[Stamp]) -> list[Stamp]:
    if node is None:
        return stamps
    return [wanted for wanted in stamps if not any(reads_alike(wanted, stamp) for stamp in node.stamps)]


def _loss_finding(view: BundleView, loss: _Loss) -> Finding:
    old_bundle, old_node = loss.old
    successor = loss.successor
    commit = old_bundle.snapshot.commit or "HEAD"
    lines = [old_node.lines[stamp.line - 1].strip() for stamp in loss.stamps]
    subject = "".join(lines)

    if successor is None:
        paths = _record_paths(loss.old)
        message = "the node is gone, and its stamps with it; drop a task first, and delete it in a later change"
        return view.finding(
            "stamp_removed",
            old_node.path,
            1,
            message,
            restore(view.bundle.repo, commit, *paths),
            *lines,
            subject=subject,
        )

    # Restoring the file would lose any stamp that it has gained.
    gained_none = len(successor.stamps) + len(loss.stamps) == len(old_node.stamps)
    undo = "put them back as they were"
    if gained_none and successor.path == old_node.path:
        undo = restore(view.bundle.repo, commit, old_bundle.full(old_node.path))
    message = f"stamps that it had in {commit[:10]} were edited, moved or deleted"
    fix = f"{undo}; then to take the claim back, {remedies.reopen(successor)}"
    line = successor.line("verified")
    return view.finding("stamp_removed", successor.path, line, message, fix, *lines, subject=subject)


def _record_paths(version: Version) -> list[str]:
    """A node's file, and the folder of its receipts if it has one."""
    file = version.bundle.full(version.node.path)
    folder = f"{file.removesuffix('.md')}.d"
    return [path for path in (file, folder) if version.bundle.snapshot.exists(path)]


# Receipts and interviews that are edited or deleted


def edited_receipts(view: BundleView, change: Change) -> Iterator[Finding]:
    reported = set()
    revert = cache(partial(reverted_landing, view, change))
    for old in change.earlier():
        path = old.node.path
        owner = layout.record_owner(path)
        if not owner or path in reported or _is_kept(change, old):
            continue
        if _was_renumbered(change, old, owner):
            continue
        if view.bundle.node(path):
            what_happened = "edited"
        elif _may_be_absent(view, change, old, owner):
            continue
        else:
            what_happened = "deleted"
        reported.add(path)
        message = f"a receipt records one run, and this one was {what_happened}"
        fix = restore(view.bundle.repo, old.bundle.snapshot.commit or "HEAD", view.bundle.full(path))
        if owner in revert().paths:
            fix = revert().fix
        yield view.finding("receipt_edited", path, 1, message, fix)


def _is_kept(change: Change, old: Version) -> bool:
    """Whether the tip has the same record, at its path or, if that is gone, at another."""
    now = change.tip.node(old.node.path)
    if now is old.node:
        return True
    content = record_content(old.node)
    if now:
        return record_content(now) == content
    return content in change.record_contents


def _was_renumbered(change: Change, old: Version, owner: str) -> bool:
    """Whether the record gave its number to another run, and every stamp that cited it has followed."""
    content = record_content(old.node)
    old_task = old.bundle.node(owner)
    if old_task is None or content not in change.record_contents:
        return False
    task = change.successor(Version(old.bundle, old_task))
    if task is None:
        return False
    return _stamps_follow(Version(old.bundle, old_task), Version(change.tip, task), old.node)


def _stamps_follow(old: Version, new: Version, record: Node) -> bool:
    kept = align(old, new)
    for stamp in old.node.stamps:
        if cited(old.node, stamp) != record.path:
            continue
        if stamp.position not in kept:
            return False
        receipt = new.bundle.receipt(new.node, new.node.stamps[kept[stamp.position]])
        if receipt is None or record_content(receipt.node) != record_content(record):
            return False
    return True


def _may_be_absent(view: BundleView, change: Change, old: Version, owner: str) -> bool:
    # A deleted task is `stamp_removed`, and a stamp that cites what is gone is `receipt_missing`.
    old_task = old.bundle.node(owner)
    if old_task is None:
        return True
    task = change.successor(Version(old.bundle, old_task))
    if task is None or any(cited(task, stamp) == old.node.path for stamp in task.stamps):
        return True
    return bool(view.target.snapshot.ignored([view.bundle.full(old.node.path)]))


# Reverts


def reverted_landing(view: BundleView, change: Change) -> Revert:
    """It is told by what it does, since a squash loses git's message: a done task loses its gate and its code."""
    base = change.base
    if base is None or change.commit_range.audit:
        return Revert()
    set_back = [old.node for old in change.earlier() if _is_set_back(change, old)]
    undone = [node for node in set_back if _is_undone(change, base, node)]
    if not undone:
        return Revert()

    # A task that is still done must not need one that is dropped.
    needed = {edge.target(base.has) for task in undone for edge in need_edges(task)}
    undone.sort(key=lambda task: task.path in needed)
    records = [path for node in set_back for path in _record_paths(Version(base, node))]
    steps = [_taking_back(view, change, task) for task in undone]
    line = remedies.at_once(
        restore(base.repo, base.snapshot.commit or "HEAD", *records),
        *(command for command, _ in steps),
        stage(*(base.full(task.path) for task in undone)),
    )
    highest = max((authority for _, authority in steps), key=rank)
    return Revert(frozenset(node.path for node in set_back), remedies.for_whom(highest, line))


def _is_set_back(change: Change, old: Version) -> bool:
    if not old.node.stamps:
        return False
    now = change.successor(old)
    if now is None:
        return not old.node.is_withdrawn
    gained_none = len(align(old, Version(change.tip, now))) == len(now.stamps)
    return now.path == old.node.path and gained_none and len(now.stamps) < len(old.node.stamps)


def _is_undone(change: Change, base: Bundle, old: Node) -> bool:
    if old.type != "Task" or old.status != "done":
        return False
    # A revert of a renewal leaves the task done by its earlier gate.
    now = change.tip.node(old.path)
    if now and now.status == "done" and lifecycle.closing_stamp(now):
        return False
    return bool(held(base.scope(old.texts("scope")), change.paths))


def _taking_back(view: BundleView, change: Change, task: Node) -> tuple[str, str]:
    """The command and its authority. A task is reopened, unless it could not then be merged while it is open."""
    altered = held(view.bundle.scope(task.texts("scope")), change.paths)
    is_sensitive = bool(held(sensitive_paths(view.target), altered))
    is_active = change.active_task is not None and change.active_task.path == task.path
    if is_sensitive or is_active:
        authority = floor(view, task)
        return remedies.drop_command(task, authority), authority
    return remedies.reopen(task), PROCESS


# Criteria of milestones


def removed_criteria(view: BundleView, change: Change) -> Iterator[Finding]:
    """EXIT criteria that a change takes out of a milestone, instead of striking them through."""
    reported = set()
    for old in change.earlier():
        if not _is_agreed_milestone(old.node):
            continue
        successor = change.successor(old)
        remaining = _exit_text(successor)
        for criterion in criteria(old.node):
            # Its task may have been renamed.
            words = NAMED_TASKS.sub("", criterion.text)
            if words in remaining or words in reported or contract.bracketed(words):
                continue
            reported.add(words)
            yield _criteria_finding(view, successor or old.node, criterion.text, words)


def _is_agreed_milestone(node: Node) -> bool:
    if node.type != "Milestone":
        return False
    return latest(node.stamps, *SEALS) is not None or bool(node.values.get("ratified"))


def _exit_text(milestone: Node | None) -> str:
    """The EXIT section on one line, without the marks that strike text through."""
    if milestone is None:
        return ""
    words = " ".join(milestone.section("EXIT").lines).replace("~~", "").split()
    return " ".join(words)


def _criteria_finding(view: BundleView, milestone: Node, text: str, words: str) -> Finding:
    line = 1
    if view.bundle.has(milestone.path):
        line = milestone.section("EXIT").start + 1
    message = f"the EXIT criterion `{words}` is gone"
    fix = f"put it back, struck through and dated: - [ ] ~~{text}~~ <date>"
    return view.finding("criterion_removed", milestone.path, line, message, fix, subject=words)


# Citations of a lesson whose id has gone to another lesson


def moved_citations(view: BundleView, change: Change) -> Iterator[Finding]:
    yield from _in_commit_being_copied(view)
    given_up = _ids_given_up(view, change)
    if not given_up:
        return
    for node in view.bundle.main_nodes:
        for citation in citations(node):
            if (citation.spec, citation.id) in given_up:
                yield from citation_moved_since(view, _version_that_wrote(change, node, citation), node, citation)


def citation_moved_since(view: BundleView, then: Bundle, node: Node, citation: Citation) -> Iterator[Finding]:
    """The finding, if the lesson that had the cited id in an earlier version now has another."""
    old_spec = then.node(citation.spec)
    if old_spec is None:
        return
    meant = lessons.named(old_spec, citation.id)
    if meant is None:
        return
    new_id = _ids_by_text(view.bundle.node(citation.spec)).get(meant.text, citation.id)
    if new_id != citation.id:
        message = f"when this was written, {citation.id} was the lesson that is now {new_id}"
        fix = f"cite {new_id} here"
        yield view.finding("citation_moved", node.path, citation.line, message, fix, meant.text, subject=citation.id)


def _in_commit_being_copied(view: BundleView) -> Iterator[Finding]:
    """A squash or a pick keeps no parent that shows what its citations meant, so this is the last chance to see."""
    repo = view.bundle.repo
    if view.bundle.snapshot.commit or not repo.head or not repo.copying:
        return
    incoming = view.bundle.at(repo.copying)
    ours = view.bundle.at(repo.head)
    for node in view.bundle.nodes(view.bundle.own(view.bundle.snapshot.changed_since(repo.head))):
        for citation in citations(node):
            line = node.lines[citation.line - 1].strip()
            if _has_line(incoming.node(node.path), line) and not _has_line(ours.node(node.path), line):
                yield from citation_moved_since(view, incoming, node, citation)


def _has_line(node: Node | None, wanted: str) -> bool:
    return node is not None and wanted in _stripped_lines(node)


@per_node
def _stripped_lines(node: Node) -> set[str]:
    return {line.strip() for line in node.lines}


def _ids_given_up(view: BundleView, change: Change) -> set[tuple[str, str]]:
    """The spec's path and the id, for each id that a lesson had earlier in the range and has no longer."""
    given_up = set()
    for old in [*change.earlier(), *change.on_the_way()]:
        if old.node.type != "Spec":
            continue
        current_ids = _ids_by_text(view.bundle.node(old.node.path))
        for text, old_id in _ids_by_text(old.node).items():
            if current_ids.get(text, old_id) != old_id:
                given_up.add((old.node.path, old_id))
    return given_up


def _ids_by_text(spec: Node | None) -> dict[str, str]:
    if spec is None:
        return {}
    return _delta_ids(spec)


@per_node
def _delta_ids(spec: Node) -> dict[str, str]:
    return {lesson.text: lesson.id for lesson in lessons.deltas(spec)}


def _version_that_wrote(change: Change, node: Node, citation: Citation) -> Bundle:
    """The oldest version in the range that has the citing line as it now stands."""
    citing_line = node.lines[citation.line - 1].strip()
    before = change.before(node)
    if before and citing_line in _stripped_lines(before.node):
        return before.bundle
    oldest = change.tip
    for version in change.on_the_way(node.path):
        if citing_line in _stripped_lines(version.node):
            oldest = version.bundle
    return oldest
