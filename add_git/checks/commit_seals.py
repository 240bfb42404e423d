"""Commit-sealed tasks: nothing that the seal commit holds may change before the verify commit."""

from collections.abc import Iterator

from add_git.bundle import commit_sealed, contract
from add_git.bundle.node import Node
from add_git.bundle.stamps import RISK_ACCEPTED
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.load.seal_commits import seal_commits
from add_git.load.versions import Version
from add_git.work import remedies
from add_git.work.scope_digest import compare_versions
from add_git.work.view import BundleView


def _cure(task: Node) -> str:
    return "with its checks passing, " + remedies.steps(remedies.mark(task, "refreeze"), remedies.mark(task, "verify"))


def closed(view: BundleView, change: Change) -> Iterator[Finding]:
    done = [task for task in change.tasks if task.status == "done" and not task.stamps and view.is_commit_sealed(task)]
    in_range = seal_commits(view.bundle.repo, change.revisions) if done else {}
    for task in done:
        old = change.before(task) or _renamed_from(change, task)
        if old and old.node.status == "done" and not in_range.get(task.slug):
            if parts := contract.changed_terms(old.node, task):
                yield _broken(view, task, "the task was done already", parts)
        else:
            yield from _judge_closing(view, change, task)


def _renamed_from(change: Change, task: Node) -> Version | None:
    """With no stamps to follow, it is the contract and the evidence that reappear."""
    gone = (old for old in change.earlier() if not change.tip.has(old.node.path))
    same = (old for old in gone if not contract.changed_terms(old.node, task))
    return next((old for old in same if old.node.section("EVIDENCE").lines == task.section("EVIDENCE").lines), None)


def _judge_closing(view: BundleView, change: Change, task: Node) -> Iterator[Finding]:
    verified = verified_at(view, task) or _made_done(change, task)
    seal = _seal_before(view, task, verified)
    landed = change.is_published(verified.bundle.snapshot.commit)
    if not seal:
        message = f"the task is done, but no freeze({task.slug}) commit holds it"
        # A squash merge erases the subjects, after its pull request was judged.
        yield view.finding(
            "seal_broken",
            task.path,
            task.line("status"),
            message,
            _cure(task),
            lenient=landed and not change.commit_range.audit,
        )
    elif parts := _changed(seal, verified) or contract.changed_terms(verified.node, task):
        yield _broken(view, task, f"it was sealed in {(seal.bundle.snapshot.commit or '')[:10]}", parts)
    elif blanks := contract.placeholders(task):
        message = f"it was sealed and verified with {blanks[0][1]} still a placeholder"
        yield view.finding(
            "seal_broken", task.path, blanks[0][0], message, f"write it out; then {_cure(task)}", lenient=True
        )
    line = task.section("EVIDENCE").start + 1
    if commit_sealed.verdict(task) == RISK_ACCEPTED:
        yield view.finding(
            "risk_accepted",
            task.path,
            line,
            "its verdict is RISK-ACCEPTED",
            "agree to it in review, or verify it again",
        )
    named = commit_sealed.tested_commit(task)
    if named and (tested := view.bundle.repo.commit(named)):
        difference = compare_versions(view.bundle.at(tested), verified.bundle, verified.node)
        if not difference.is_fresh:
            message = f"the verdict rests on {named}, which is not the code that was verified"
            fix = f"run its checks again, record the new head in EVIDENCE, and commit as verify({task.slug})"
            yield view.finding("gate_stale", task.path, line, message, fix, *difference.lines(), lenient=landed)


def verified_at(view: BundleView, task: Node) -> Version | None:
    """The task in its newest verify commit, if that closed it."""
    mark = next((mark for mark in view.seal_commits.get(task.slug, []) if not mark.is_seal), None)
    node = mark and view.bundle.at(mark.commit).node(task.path)
    return Version(view.bundle.at(mark.commit), node) if mark and node and node.status == "done" else None


def _made_done(change: Change, task: Node) -> Version:
    version = Version(change.tip, task)
    for earlier in change.on_the_way(task.path):
        if earlier.node.status != "done":
            break
        version = earlier
    return version


def _seal_before(view: BundleView, task: Node, verified: Version) -> Version | None:
    repo, commit = view.bundle.repo, verified.bundle.snapshot.commit
    for mark in view.seal_commits.get(task.slug, []):
        if mark.is_seal and (not commit or (mark.commit != commit and repo.holds(commit, mark.commit))):
            node = view.bundle.at(mark.commit).node(task.path)
            return Version(view.bundle.at(mark.commit), node) if node else None
    return None


def _changed(seal: Version, later: Version) -> list[str]:
    files = [entry.pattern for entry in seal.bundle.scope(commit_sealed.check_files(seal.node))]
    edited = [path for path in files if seal.bundle.snapshot.blob(path) != later.bundle.snapshot.blob(path)]
    return commit_sealed.changed_terms(seal.node, later.node) + edited


def _broken(view: BundleView, task: Node, since: str, parts: list[str]) -> Finding:
    message = f"{', '.join(parts)} changed, but {since}"
    return view.finding("seal_broken", task.path, task.line("status"), message, _cure(task), subject=message)


def in_progress(view: BundleView, change: Change) -> Iterator[Finding]:
    """An early warning, for open tasks that the range sealed or edits."""
    sealed_here = (view.bundle.node(f"tasks/{slug}.md") for slug in seal_commits(view.bundle.repo, change.revisions))
    edited = (task for task in change.tasks if task.status == "build" and commit_sealed.has_shape(task))
    for task in {
        task.path: task for task in (*sealed_here, *edited) if task and task.is_open_task and not task.stamps
    }.values():
        now = Version(view.bundle, task)
        newest = next((mark for mark in view.seal_commits.get(task.slug, []) if mark.is_seal), None)
        node = newest and view.bundle.at(newest.commit).node(task.path)
        if newest and node and (parts := _changed(Version(view.bundle.at(newest.commit), node), now)):
            fix = f"undo that, or commit it as refreeze({task.slug})"
            yield _broken(view, task, f"it was sealed in {newest.commit[:10]}", parts)._replace(fix=fix, lenient=True)
