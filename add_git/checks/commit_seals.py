"""Commit-sealed tasks: nothing that the seal commit holds may change before the verify commit."""

from collections.abc import Iterator

from add_git.bundle import commit_sealed, contract
from add_git.bundle.node import Node
from add_git.bundle.stamps import RISK_ACCEPTED
from add_git.findings.finding import Finding
from add_git.load.change import Change
from add_git.load.seal_commits import seal_commits
from add_git.load.versions import Version
from add_git.work import remedies, seal_rule
from add_git.work.view import BundleView


def closed(view: BundleView, change: Change) -> Iterator[Finding]:
    done = [task for task in change.tasks if task.status == "done" and view.is_commit_sealed(task)]
    if not done:
        return
    named_in_range = seal_commits(view.bundle.repo, change.revisions)
    for task in done:
        before = change.before(task) or _before_rename(change, task)
        if before and before.node.status == "done" and not named_in_range.get(task.slug):
            yield from _broken(view, task, contract.changed_terms(before.node, task), "the task was done already")
        else:
            yield from _newly_closed(view, change, task)


def in_progress(view: BundleView, change: Change) -> Iterator[Finding]:
    """An early warning, for open tasks that the range sealed or edits."""
    for task in _open_tasks_in_range(view, change):
        commits = view.freeze_commits(task)
        if not commits:
            continue
        seal = view.version_at(commits[0], task)
        if not seal:
            continue
        for finding in _blind_spots(view, task, seal):
            yield finding._replace(lenient=True)
        parts = seal_rule.changed_parts(seal, Version(view.bundle, task))
        for finding in _broken(view, task, parts, f"it was sealed in {commits[0][:10]}"):
            yield finding._replace(fix=f"undo that, or commit it as refreeze({task.slug})", lenient=True)


def _open_tasks_in_range(view: BundleView, change: Change) -> list[Node]:
    slugs = seal_commits(view.bundle.repo, change.revisions)
    sealed = view.bundle.nodes(f"tasks/{slug}.md" for slug in slugs)
    edited = [task for task in change.tasks if task.status == "build" and commit_sealed.has_shape(task)]
    by_path = {task.path: task for task in [*sealed, *edited]}
    return [task for task in by_path.values() if task.is_open_task and not task.stamps]


def _before_rename(change: Change, task: Node) -> Version | None:
    """With no stamps to follow, a rename shows by its contract and its evidence."""
    evidence = task.section("EVIDENCE").lines
    for old in change.earlier():
        is_gone = not change.tip.has(old.node.path)
        if is_gone and not contract.changed_terms(old.node, task) and old.node.section("EVIDENCE").lines == evidence:
            return old
    return None


def _newly_closed(view: BundleView, change: Change, task: Node) -> Iterator[Finding]:
    verified = view.verified_version(task) or _version_that_set_done(change, task)
    is_published = change.is_published(verified.bundle.snapshot.commit)
    seal = _seal_before(view, task, verified)
    if seal:
        yield from _against_seal(view, task, seal, verified)
        for finding in _blind_spots(view, task, seal):
            yield finding._replace(lenient=finding.lenient or is_published)
    else:
        message = f"the task is done, but no freeze({task.slug}) commit holds it"
        # A squash merge erases the subjects, after its pull request was judged.
        lenient = is_published and not change.commit_range.audit
        yield view.finding("seal_broken", task.path, task.line("status"), message, _cure(task), lenient=lenient)

    if commit_sealed.verdict(task) == RISK_ACCEPTED:
        fix = "agree to it in review, or verify it again"
        yield view.finding("risk_accepted", task.path, _evidence_line(task), "its verdict is RISK-ACCEPTED", fix)
    for finding in _untested_code(view, task, verified):
        yield finding._replace(lenient=is_published)


def _against_seal(view: BundleView, task: Node, seal: Version, verified: Version) -> Iterator[Finding]:
    parts = seal_rule.changed_parts(seal, verified) or contract.changed_terms(verified.node, task)
    if parts:
        seal_commit = seal.bundle.snapshot.commit or ""
        yield from _broken(view, task, parts, f"it was sealed in {seal_commit[:10]}")
        return
    placeholders = contract.placeholders(task)
    if placeholders:
        line, blank = placeholders[0]
        message = f"it was sealed and verified with {blank} still a placeholder"
        yield view.finding("seal_broken", task.path, line, message, f"write it out; then {_cure(task)}", lenient=True)


def _blind_spots(view: BundleView, task: Node, seal: Version) -> Iterator[Finding]:
    """A check that names no file at all is only a warning: a test may lie in the very file that is built."""
    fix = f"give the file's path from the root in CHECKS, and commit both as refreeze({task.slug})"
    if task.status == "done":
        fix += f"; then {remedies.seal_commit(task, 'verify')}"
    for spot in seal_rule.check_files(seal).blind_spots:
        message = f"its seal cannot show that a check is unchanged: {spot.message}"
        finding = view.finding("seal_broken", task.path, spot.line, message, fix, subject=spot.message)
        yield finding._replace(lenient=not spot.names_a_file)


def _untested_code(view: BundleView, task: Node, verified: Version) -> Iterator[Finding]:
    differences = seal_rule.untested_work(view, Version(verified.bundle, task))
    if differences:
        named = commit_sealed.tested_commit(task)
        message = f"the verdict rests on {named}, which is not the code that was verified"
        fix = f"run its checks again, record the new head in EVIDENCE, and commit as verify({task.slug})"
        yield view.finding("gate_stale", task.path, _evidence_line(task), message, fix, *differences)


def _version_that_set_done(change: Change, task: Node) -> Version:
    version = Version(change.tip, task)
    for earlier in change.on_the_way(task.path):
        if earlier.node.status != "done":
            break
        version = earlier
    return version


def _seal_before(view: BundleView, task: Node, verified: Version) -> Version | None:
    verify_commit = verified.bundle.snapshot.commit
    for commit in view.freeze_commits(task):
        if commit == verify_commit:
            continue
        if verify_commit is None or view.bundle.repo.holds(verify_commit, commit):
            return view.version_at(commit, task)
    return None


def _broken(view: BundleView, task: Node, parts: list[str], why_fixed: str) -> Iterator[Finding]:
    if parts:
        message = f"{', '.join(parts)} changed, but {why_fixed}"
        yield view.finding("seal_broken", task.path, task.line("status"), message, _cure(task), subject=message)


def _cure(task: Node) -> str:
    commits = remedies.steps(remedies.seal_commit(task, "refreeze"), remedies.seal_commit(task, "verify"))
    return f"with its checks passing, {commits}"


def _evidence_line(task: Node) -> int:
    return task.section("EVIDENCE").start + 1
