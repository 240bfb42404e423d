"""Commit-sealed tasks: nothing that the seal commit holds may change before the verify commit."""

from collections.abc import Iterator

from add_git.bundle import commit_sealed, contract
from add_git.bundle.node import Node
from add_git.bundle.stamps import RISK_ACCEPTED
from add_git.checks import remedies
from add_git.checks.case import Case
from add_git.checks.finding import Finding
from add_git.load.change import Change
from add_git.load.hasher import compare_versions
from add_git.load.marks import marks
from add_git.load.versions import Version


def _cure(task: Node) -> str:
    return "with its checks passing, " + remedies.steps(remedies.mark(task, "refreeze"), remedies.mark(task, "verify"))


def closed(case: Case, change: Change) -> Iterator[Finding]:
    done = [task for task in change.tasks if task.status == "done" and not task.stamps and case.is_commit_sealed(task)]
    in_range = marks(case.bundle.repo, change.revisions) if done else {}
    for task in done:
        old = change.before(task) or _renamed_from(change, task)
        if old and old.node.status == "done" and not in_range.get(task.slug):
            if parts := contract.changed_terms(old.node, task):
                yield _broken(case, task, "the task was done already", parts)
        else:
            yield from _judge_closing(case, change, task)


def _renamed_from(change: Change, task: Node) -> Version | None:
    """With no stamps to follow, it is the contract and the evidence that reappear."""
    gone = (old for old in change.earlier() if not change.tip.has(old.node.path))
    same = (old for old in gone if not contract.changed_terms(old.node, task))
    return next((old for old in same if old.node.section("EVIDENCE").lines == task.section("EVIDENCE").lines), None)


def _judge_closing(case: Case, change: Change, task: Node) -> Iterator[Finding]:
    verified = verified_at(case, task) or _made_done(change, task)
    seal = _seal_before(case, task, verified)
    landed = change.is_published(verified.bundle.snapshot.commit)
    if not seal:
        message = f"the task is done, but no freeze({task.slug}) commit holds it"
        # A squash merge erases the subjects, after its pull request was judged.
        yield case.finding(
            "seal_broken",
            task.path,
            task.line("status"),
            message,
            _cure(task),
            lenient=landed and not change.span.audit,
        )
    elif parts := _changed(seal, verified) or contract.changed_terms(verified.node, task):
        yield _broken(case, task, f"it was sealed in {(seal.bundle.snapshot.commit or '')[:10]}", parts)
    elif blanks := contract.placeholders(task):
        message = f"it was sealed and verified with {blanks[0][1]} still a placeholder"
        yield case.finding(
            "seal_broken", task.path, blanks[0][0], message, f"write it out; then {_cure(task)}", lenient=True
        )
    line = task.section("EVIDENCE").start + 1
    if commit_sealed.verdict(task) == RISK_ACCEPTED:
        yield case.finding(
            "risk_accepted",
            task.path,
            line,
            "its verdict is RISK-ACCEPTED",
            "agree to it in review, or verify it again",
        )
    named = commit_sealed.tested_commit(task)
    if named and (tested := case.bundle.repo.commit(named)):
        difference = compare_versions(case.bundle.at(tested), verified.bundle, verified.node)
        if not difference.is_fresh:
            message = f"the verdict rests on {named}, which is not the code that was verified"
            fix = f"run its checks again, record the new head in EVIDENCE, and commit as verify({task.slug})"
            yield case.finding("gate_stale", task.path, line, message, fix, *difference.lines(), lenient=landed)


def verified_at(case: Case, task: Node) -> Version | None:
    """The task in its newest verify commit, if that closed it."""
    mark = next((mark for mark in case.marks.get(task.slug, []) if not mark.is_seal), None)
    node = mark and case.bundle.at(mark.commit).node(task.path)
    return Version(case.bundle.at(mark.commit), node) if mark and node and node.status == "done" else None


def _made_done(change: Change, task: Node) -> Version:
    version = Version(change.tip, task)
    for earlier in change.on_the_way(task.path):
        if earlier.node.status != "done":
            break
        version = earlier
    return version


def _seal_before(case: Case, task: Node, verified: Version) -> Version | None:
    repo, commit = case.bundle.repo, verified.bundle.snapshot.commit
    for mark in case.marks.get(task.slug, []):
        if mark.is_seal and (not commit or (mark.commit != commit and repo.holds(commit, mark.commit))):
            node = case.bundle.at(mark.commit).node(task.path)
            return Version(case.bundle.at(mark.commit), node) if node else None
    return None


def _changed(seal: Version, later: Version) -> list[str]:
    files = [entry.pattern for entry in seal.bundle.scope(commit_sealed.check_files(seal.node))]
    edited = [path for path in files if seal.bundle.snapshot.blob(path) != later.bundle.snapshot.blob(path)]
    return commit_sealed.changed_terms(seal.node, later.node) + edited


def _broken(case: Case, task: Node, since: str, parts: list[str]) -> Finding:
    message = f"{', '.join(parts)} changed, but {since}"
    return case.finding("seal_broken", task.path, task.line("status"), message, _cure(task), subject=message)


def in_progress(case: Case, change: Change) -> Iterator[Finding]:
    """An early warning, for open tasks that the range sealed or edits."""
    sealed_here = (case.bundle.node(f"tasks/{slug}.md") for slug in marks(case.bundle.repo, change.revisions))
    edited = (task for task in change.tasks if task.status == "build" and commit_sealed.has_shape(task))
    for task in {
        task.path: task for task in (*sealed_here, *edited) if task and task.is_open_task and not task.stamps
    }.values():
        now = Version(case.bundle, task)
        newest = next((mark for mark in case.marks.get(task.slug, []) if mark.is_seal), None)
        node = newest and case.bundle.at(newest.commit).node(task.path)
        if newest and node and (parts := _changed(Version(case.bundle.at(newest.commit), node), now)):
            fix = f"undo that, or commit it as refreeze({task.slug})"
            yield _broken(case, task, f"it was sealed in {newest.commit[:10]}", parts)._replace(fix=fix, lenient=True)
