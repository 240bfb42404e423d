"""What the hooks would say to the next commit and to the next push, as `status` shows it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from add_git.base.errors import Failure
from add_git.base.finding import ERROR, Finding
from add_git.git import repository
from add_git.git.snapshot import Snapshot
from add_git.git.uncommitted import Staged
from add_git.stores.project import Project
from add_git.verify import profiles, ranges
from add_git.verify.hook_verdicts import NextCommit, RefUpdate, judge_update
from add_git.verify.reports import finding_keys, finding_lines
from add_git.verify.verification import Earlier, Verification
from add_git.work.active import Activity
from add_git.work.trunk import Trunk

COMMIT = "commit"
PUSH = "push"


class Block(NamedTuple):
    stops: str
    cause: Finding | Failure
    """A failure keeps the hook from judging at all."""


def blocks(working_tree: Snapshot, main: Trunk) -> list[Block]:
    """The next commit may take what is staged, or every change in the working tree."""
    repo = working_tree.repo
    found = _blocks(COMMIT, lambda: _errors_of_index(working_tree))
    found += _blocks(COMMIT, lambda: _errors_of_commit(working_tree))
    if repo.head and repo.branch:
        update = RefUpdate(f"refs/heads/{repo.branch}", _on_remote(repo.branch, main), repo.head)
        found += _blocks(PUSH, lambda: _errors_of_push(working_tree, main, update))
    return list({_identity(block): block for block in found}.values())


def _blocks(stops: str, errors: Callable[[], list[Finding]]) -> list[Block]:
    try:
        return [Block(stops, finding) for finding in errors()]
    except Failure as failure:
        return [Block(stops, failure)]


def _identity(block: Block) -> tuple[str, ...]:
    if isinstance(block.cause, Finding):
        return block.stops, *block.cause.identity
    return (block.cause.message,)


def _errors_of_commit(snapshot: Snapshot) -> list[Finding]:
    if not snapshot.changed_since(snapshot.repo.head):
        return []
    return NextCommit(snapshot).verdict().of(ERROR)


def _errors_of_index(working_tree: Snapshot) -> list[Finding]:
    """Those that the working tree has too come again with their own cure, and replace these."""
    errors = _errors_of_commit(Staged(working_tree.repo))
    return [_cured_on_disk(error, "git add --all") for error in errors]


def _cured_on_disk(error: Finding, fix: str) -> Finding:
    return error._replace(fix=fix, details=(*error.details, "the working tree no longer has this fault"))


def _on_remote(branch: str, main: Trunk) -> str:
    """Any other branch is judged from where it parts from the trunk."""
    if branch == main.name:
        return main.remote or ""
    return ""


def _errors_of_push(working_tree: Snapshot, main: Trunk, update: RefUpdate) -> list[Finding]:
    repo = working_tree.repo
    on_trunk = update.branch == main.name
    if update.new == main.remote or (on_trunk and not repository.remote_names(repo)):
        return []
    # A trunk that is behind is pulled before it is pushed.
    if update.old and not repo.holds(update.new, update.old):
        return []
    errors = judge_update(repo, main, update).of(ERROR)
    if not errors or not working_tree.changed_since(repo.head):
        return errors

    commit_range = ranges.for_push(working_tree, main, update.branch, update.old)
    verification = Verification(Project.of(working_tree), commit_range, Activity(update.branch), on_trunk=on_trunk)
    cured = Earlier(verification.verdict(profiles.PUSH).findings).only_new(errors)
    left = [error for error in errors if error not in cured]
    return [*left, *(_cured_on_disk(error, "git add --all, then git commit") for error in cured)]


def as_lines(blocks: Sequence[Block]) -> list[str]:
    lines = []
    for stops in (COMMIT, PUSH):
        causes = [block.cause for block in blocks if block.stops == stops]
        if causes:
            lines += ["", f"the next {stops} would be blocked"]
        for cause in causes:
            lines += _cause_lines(cause)
    return lines


def _cause_lines(cause: Finding | Failure) -> list[str]:
    if isinstance(cause, Finding):
        return finding_lines(cause)
    lines = [cause.message, *(f"    {detail}" for detail in cause.details)]
    if cause.fix:
        lines.append(f"  fix: {cause.fix}")
    return lines


def as_keys(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    return [{"stops": block.stops, **_cause_keys(block.cause)} for block in blocks]


def _cause_keys(cause: Finding | Failure) -> dict[str, Any]:
    if isinstance(cause, Finding):
        return finding_keys(cause)
    message = "\n".join([cause.message, *cause.details])
    return {"code": None, "severity": ERROR, "path": None, "line": None, "message": message, "fix": cause.fix}
