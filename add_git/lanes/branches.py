"""Moving a branch forward, together with the worktree that has it, and never over a person's work."""

from add_git.bundle.scope import is_bytecode
from add_git.git.command import GitFailed
from add_git.git.repository import Repository
from add_git.lanes.lane import Lane
from add_git.lanes.scratch import NO_HOOKS
from add_git.lanes.stops import decide, wait


def uncommitted(lane: Lane, *, untracked: bool) -> list[str]:
    if not lane.path:
        return []
    options = ("--porcelain", "-z", "--no-renames", f"--untracked-files={'all' if untracked else 'no'}")
    rows = Repository(lane.path).git.records("--no-optional-locks", "status", *options)
    return [row[3:] for row in rows if not (row.startswith("??") and is_bytecode(row[3:]))]


def advanced(repo: Repository, lane: Lane, commit: str, again: str) -> Lane:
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
