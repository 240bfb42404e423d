"""Checks of what a change takes back: contracts, done tasks and their tests."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from add_git.base import shell
from add_git.base.finding import Finding
from add_git.bundle import contract, lifecycle, pins, seals
from add_git.bundle.contract import KINDS_WITHOUT_RED, is_quick
from add_git.bundle.node import Node, per_node
from add_git.bundle.scope import Coverage
from add_git.git import history
from add_git.git.restore import restore
from add_git.source import file_kinds
from add_git.work.change import Change, Version
from add_git.work.task import Task
from add_git.work.view import BundleView

RULE, CHECK, GIVES, RAIL, KIND, DEPTH = "rule", "check", "gives", "rail", "kind", "depth"

_BULLET = re.compile(r"\s*[-*+]\s+")
# A heading, or a line that is one tag or comment, such as the engine's `</must>`.
_MARKUP = re.compile(r"\s*(?:#+ .*|</?\w+>|<!--.*-->|[-*_]{3,})\s*")
_ID = re.compile(r"[A-Z]\d+\b|R:[A-Z0-9_]+")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?|__?)([^\s*_](?:[^*]{0,200}?[^\s*])?)\1(?![\w*])")
_COVERS = re.compile(r"\bcovers:([^·]*)", re.I)

_SEALED_STATUSES = ("build", "verify", "done")

_AGREE = "have a reviewer agree to it"


class Clause(NamedTuple):
    """A single rule, check or `gives` entry, which can be compared whatever its layout."""

    kind: str
    text: str
    """As it is written, on one line and without its bullet."""
    line: int

    @property
    def name(self) -> str:
        """Its id, such as `M1`, or else its text up to the first `·`, which for a check is the test."""
        if self.kind == RAIL:
            return self.text
        words = _without_layout(self.text)
        own_id = _ID.match(words)
        if own_id:
            return own_id[0]
        return self.text.partition("·")[0].strip()

    @property
    def has_id(self) -> bool:
        return bool(_ID.match(_without_layout(self.text)))

    @property
    def wording(self) -> str:
        """What it says, apart from its layout and from what a check covers."""
        words = _without_layout(self.text)
        if self.kind == CHECK:
            return _COVERS.sub("", words).replace("`", "")
        return words

    @property
    def covers(self) -> set[str]:
        covering = _COVERS.search(_without_layout(self.text))
        if self.kind != CHECK or not covering:
            return set()
        return set(covering[1].replace(",", " ").split())


class ClauseChange(NamedTuple):
    old: Clause
    new: Clause | None
    """None if it is gone."""


class Freezer(NamedTuple):
    name: str
    """A stamp's `by`, or the author of a seal commit."""
    authority: str = ""
    """Empty for a seal commit."""
    commit: str = ""
    """Empty for a stamp."""

    def __str__(self) -> str:
        return f"{self.name or 'someone'} ({self.authority or self.commit[:10]})"


class ContractChange(NamedTuple):
    """What a change takes back of a contract that the base had. Additions and layout are no change."""

    old: Node
    """The task in the base."""
    new: Node | None
    """The task at the tip. None if it is gone."""
    clauses: list[ClauseChange]
    old_freezer: Freezer | None = None
    """None if no clause has changed, or a squash has erased the seal commit."""
    new_freezer: Freezer | None = None
    """None if no clause has changed, or nobody has frozen the new text."""
    was_only_planned: bool = False
    """Whether the base had not frozen it yet."""

    @property
    def task(self) -> Node:
        return self.new or self.old

    @property
    def is_no_longer_done(self) -> bool:
        return self.old.status == "done" and (self.new is None or self.new.status != "done")

    @property
    def is_given_up(self) -> bool:
        """Whether a task that was open is dropped or archived."""
        return self.old.is_open_task and self.new is not None and self.new.is_withdrawn

    def diff(self) -> list[str]:
        """Each old line after `- `, and what took its place after `+ `."""
        lines = []
        for old, new in self.clauses:
            lines.append(f"- {old.kind}: {old.text}")
            if new:
                lines.append(f"+ {new.kind}: {new.text}")
        return lines


def weakened_contracts(view: BundleView, change: Change) -> Iterator[Finding]:
    """Contracts that ask for less than the base had, and tasks that are given up or no longer done."""
    for each in contract_changes(view, change):
        if each.clauses:
            yield _clauses_finding(view, each)
        if each.is_no_longer_done:
            yield _undone_finding(view, each)
        if each.is_given_up:
            yield _given_up_finding(view, change, each.task)


def removed_checks(view: BundleView, change: Change) -> Iterator[Finding]:
    if not any(map(file_kinds.is_source_file, change.paths)):
        return
    # No hook runs this check, so none should wait for its imports.
    from add_git.work.done_checks import lost_checks

    for node, group in groupby(lost_checks(change), key=lambda check: check.task):
        task = Task(view, node)
        lost = list(group)
        files = sorted({check.path for check in lost})
        put_back = _put_back(change, files)
        message = f"{node.slug} stays done, but this change deletes tests that its checks name"
        if node.status == "archived":
            message = f"{node.slug} is archived, not dropped, but this change deletes tests that its checks name"
        fix = f"{put_back}; or, if its feature is being removed, {task.drop_cure()}"
        details = [f"{check.test}, which was in {check.path}" for check in lost]
        yield view.finding(
            "check_removed", node.path, lost[0].line, message, fix, *details, lenient=not task.records_runs
        )


def _clauses_finding(view: BundleView, each: ContractChange) -> Finding:
    agreed = "planned" if each.was_only_planned else "sealed"
    message = f"the contract of {each.task.slug} has lost or reworded what the base had {agreed}"
    if each.old_freezer:
        message += f"; {each.old_freezer} froze that"
    if each.new_freezer:
        message += f"; {each.new_freezer} froze this"
    lines = [clause.new.line for clause in each.clauses if clause.new]
    fix = f"{_AGREE}; or put the text back, and freeze it again"
    line = min(lines, default=1)
    return view.finding("contract_changed", each.task.path, line, message, fix, *each.diff(), subject="clauses")


def _undone_finding(view: BundleView, each: ContractChange) -> Finding:
    now = "gone"
    line = 1
    if each.new:
        now = f"`{each.new.status}`"
        line = each.new.line("status")
    message = f"{each.task.slug} is done in the base, and is now {now}"
    return view.finding("contract_changed", each.task.path, line, message, _AGREE, subject="status")


def _given_up_finding(view: BundleView, change: Change, task: Node) -> Finding:
    """A drop is on record with its reason, so it is only advice unless a new task may be taking its place."""
    written = [other.slug for other in change.tasks if change.before(other) is None]
    message = f"{task.slug} is open in the base, and is now `{task.status}`"
    if written:
        message += f"; the change writes {', '.join(written)}"
    finding = view.finding("contract_changed", task.path, task.line("status"), message, _AGREE, subject="status")
    return finding._replace(is_advice=not written)


def _put_back(change: Change, files: list[str]) -> str:
    """To restore a file that stays would lose its other edits."""
    base = change.commit_range.base or "HEAD"
    if not any(map(change.tip.snapshot.entry, files)):
        return restore(change.tip.repo, base, *files)
    show = shell.join(["git", "diff", base[:12], "--", *(f":/{path}" for path in files)])
    return f"put them back, as `{show}` shows them"


# Comparing a contract with the base's


def contract_changes(view: BundleView, change: Change) -> list[ContractChange]:
    """One for each task that has lost a clause, is given up, or is no longer done. Only edited tasks are read."""
    if change.base is None or change.commit_range.audit:
        return []
    base = BundleView(change.base, focus=())
    found = []
    for old in change.earlier():
        if old.node.type != "Task" or old.node.is_withdrawn:
            continue
        new = change.successor(old) or _renamed_without_stamps(change, old)
        if new and new.problem:
            continue
        each = _compared(base, view, old.node, new)
        if each.clauses or each.is_no_longer_done or each.is_given_up:
            found.append(each)
    return found


def _renamed_without_stamps(change: Change, old: Version) -> Node | None:
    if old.node.stamps:
        return None
    for task in change.tasks:
        if task.text("title") == old.node.text("title") and change.before(task) is None:
            return task
    return None


def _compared(base: BundleView, tip: BundleView, old: Node, new: Node | None) -> ContractChange:
    is_sealed = _is_sealed(base, old)
    if is_sealed:
        changed = list(_changed_clauses(_as_sealed(base, old), new))
    else:
        changed = list(_lost_from_plan(old, new))
    changed += [*_lifted_rails(tip, old, new), *_changed_kind(old, new), *_made_quick(old, new)]
    if not changed:
        return ContractChange(old, new, [])
    new_freezer = _new_freezer(base, tip, old, new)
    if not is_sealed:
        return ContractChange(old, new, changed, None, new_freezer, was_only_planned=True)
    return ContractChange(old, new, changed, _freezer(base, old), new_freezer)


def _is_sealed(view: BundleView, task: Node) -> bool:
    if task.stamps:
        return lifecycle.standing_seal(task) is not None
    # A squash erases the seal commit, and leaves the status.
    return view.is_commit_sealed(task) and (task.status in _SEALED_STATUSES or bool(view.freeze_commits(task)))


def _changed_clauses(old: Node, new: Node | None) -> Iterator[ClauseChange]:
    if new is None:
        yield from (ClauseChange(clause, None) for clause in _clauses(old))
        return
    covers_now: dict[tuple[str, str], set[str]] = {}
    for clause in _clauses(new):
        covers_now.setdefault((clause.kind, clause.wording), set()).update(clause.covers)
    old_texts = {clause.text for clause in _clauses(old)}
    rewritten = {(clause.kind, clause.name): clause for clause in _clauses(new) if clause.text not in old_texts}

    for clause in _clauses(old):
        covers = covers_now.get((clause.kind, clause.wording))
        if covers is None or not clause.covers <= covers:
            yield ClauseChange(clause, rewritten.get((clause.kind, clause.name)))


def _as_sealed(base: BundleView, task: Node) -> Node:
    """The base's own text may have drifted from its seal, and to put that right is no change."""
    seal = lifecycle.standing_seal(task)
    if seal and not seals.matches(task, seal):
        return base.lineage.origin(task, seal).node
    return task


def _lost_from_plan(old: Node, new: Node | None) -> Iterator[ClauseChange]:
    """A plan's notes and `gives` may change. A reworded rule counts, since it may ask for less."""
    planned_names = {clause.name for clause in _clauses(old) if clause.kind == CHECK}
    checks_now = [clause for clause in _clauses(new) if clause.kind == CHECK] if new else []
    added_checks = [check for check in checks_now if check.name not in planned_names]
    for change in _changed_clauses(old, new):
        lost = change.old
        if lost.kind == RULE and lost.has_id:
            yield change
        if lost.kind != CHECK or not lost.covers:
            continue
        if any(check.name == lost.name and lost.covers <= check.covers for check in checks_now):
            continue
        # A planned test is not written yet, so it may get another name.
        renamed = next((check for check in added_checks if lost.covers <= check.covers), None)
        if renamed:
            added_checks.remove(renamed)
        else:
            yield change


def _lifted_rails(tip: BundleView, old: Node, new: Node | None) -> Iterator[ClauseChange]:
    """A rail that a wider one has replaced is still there."""
    sealed = old.texts(pins.RAILS)
    seal = lifecycle.standing_seal(old)
    if seal and pins.are_in(seal.values):
        sealed = pins.unpacked(seal.text(pins.RAILS))
    kept = []
    if new:
        kept = new.texts(pins.RAILS)
    if set(sealed) <= set(kept):
        return
    now = Coverage(tip.bundle.scope(kept), tip.bundle.snapshot.is_folder)
    for rail in tip.bundle.scope(sealed):
        if not now.covers(rail):
            yield ClauseChange(Clause(RAIL, rail.written, old.line(pins.RAILS)), None)


def _changed_kind(old: Node, new: Node | None) -> Iterator[ClauseChange]:
    """To give a kind to a task that had none takes nothing away, unless that kind is exempt from red first."""
    if new is None:
        return
    before = old.word("kind")
    now = new.word("kind")
    if before == now or (not before and now not in KINDS_WITHOUT_RED):
        return
    yield ClauseChange(Clause(KIND, before or "none", old.line("kind")), Clause(KIND, now or "none", new.line("kind")))


def _made_quick(old: Node, new: Node | None) -> Iterator[ClauseChange]:
    """At quick depth a PASS need not prove the rules."""
    if new and is_quick(new) and not is_quick(old):
        before = Clause(DEPTH, old.word("depth") or "standard", old.line("depth"))
        yield ClauseChange(before, Clause(DEPTH, "quick", new.line("depth")))


def _new_freezer(base: BundleView, tip: BundleView, old: Node, new: Node | None) -> Freezer | None:
    if new is None:
        return None
    if not new.stamps:
        is_sealed_anew = tip.freeze_commits(new)[:1] != base.freeze_commits(old)[:1]
    else:
        seal = lifecycle.seal_among(new.stamps)
        is_sealed_anew = bool(seal and tip.change and tip.change.is_new(new, seal) and seals.matches(new, seal))
    if not is_sealed_anew:
        return None
    return _freezer(tip, new)


def _freezer(view: BundleView, task: Node) -> Freezer | None:
    seal = lifecycle.seal_among(task.stamps)
    if seal:
        return Freezer(seal.text("by"), lifecycle.claimed(seal))
    if task.stamps or not view.freeze_commits(task):
        return None
    commit = view.freeze_commits(task)[0]
    return Freezer(history.author(view.bundle.repo, commit), commit=commit)


# Reading a contract as clauses


@per_node
def _clauses(task: Node) -> list[Clause]:
    probed_lines = {rule.line for rule in contract.probed_assumptions(task)}
    found = [
        *_items(task, "RULES", RULE),
        *(edge for edge in _items(task, "EDGES", RULE) if _ID.match(edge.text)),
        *(each for each in _items(task, "ASSUMPTIONS", RULE) if each.line in probed_lines),
        *_items(task, "CHECKS", CHECK),
        *(Clause(GIVES, " ".join(text.split()), task.line("gives")) for text in task.texts("gives")),
    ]
    return [clause for clause in found if not contract.placeholder(clause.text)]


def _items(task: Node, section: str, kind: str) -> Iterator[Clause]:
    """Each bullet or paragraph, with the lines that it wraps onto."""
    items: list[tuple[int, list[str]]] = []
    is_within_item = False
    for number, line in task.section(section).numbered():
        if not line.strip() or _MARKUP.fullmatch(line):
            is_within_item = False
            continue
        bullet = _BULLET.match(line)
        if bullet:
            items.append((number, line[bullet.end() :].split()))
        elif is_within_item:
            items[-1][1].extend(line.split())
        else:
            items.append((number, line.split()))
        is_within_item = True
    for number, words in items:
        yield Clause(kind, " ".join(words), number)


def _without_layout(text: str) -> str:
    """A formatter may escape a mark, or choose another one for emphasis."""
    return _EMPHASIS.sub(r"\2", _ESCAPE.sub("", text))
