"""Moving a branch forward, together with the worktree that has it, and never over a person's work."""

from add_git.bundle.scope import is_bytecode
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.lanes.lane import Lane
from add_git.lanes.scratch import NO_HOOKS
from add_git.lanes.stops import decide, wait


def _status(lane: Lane, untracked: str) -> list[str]:
    options = ("--porcelain", "-z", "--no-renames", f"--untracked-files={untracked}")
    return Repository(lane.path).git.records("--no-optional-locks", "status", *options) if lane.path else []


def _is_litter(row: str) -> bool:
    return row.startswith("??") and is_bytecode(row[3:])


def uncommitted(lane: Lane, *, untracked: bool) -> list[str]:
    return [row[3:] for row in _status(lane, "all" if untracked else "no") if not _is_litter(row)]


def untracked_bytecode(lane: Lane) -> list[str]:
    return [row[3:] for row in _status(lane, "all") if _is_litter(row)]


def fast_forward(repo: Repository, lane: Lane, commit: str, again: str) -> Lane:
    ref, checkout = f"refs/heads/{lane.branch}", Repository(lane.path) if lane.path else None
    if repo.commit(ref) != lane.tip or (checkout and checkout.branch != lane.branch):
        raise wait(f"{lane.branch} has moved meanwhile", again)
    try:
        if checkout:
            checkout.git.text(*NO_HOOKS, "merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
        else:
            repo.git.text("update-ref", "-m", "add-git land", ref, commit, lane.tip)
    except GitFailed as error:
        raise decide(f"git would not move {lane.branch}", f"mend that, then {again}", *error.details) from None
    return lane._replace(tip=commit)
