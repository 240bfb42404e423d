"""Choosing the range to judge. One that cannot be seen whole is a failure, never a pass."""

from shlex import join, quote

from add_git.errors import Failure
from add_git.git.repository import UNSHALLOW, Repository
from add_git.git.snapshot import Snapshot
from add_git.judge import ci
from add_git.judge.trunk import Trunk
from add_git.load.change import Range

_SHALLOW = "this clone is shallow, so the commits to judge cannot all be seen"


def for_verify(snapshot: Snapshot, trunk: Trunk, job: ci.Job, base: str | None, history: bool) -> Range | None:
    repo = snapshot.repo
    if history and base is not None:
        raise Failure("--history judges every commit, so it takes no --base", "give one of them")
    if history:
        commit_range: Range | None = Range("all history", None, None, trunk.remote, audit=True)
    elif base is not None:
        commit_range = _towards(snapshot, trunk, base, _fetched(repo, base))
    else:
        commit_range = _for_job(snapshot, trunk, job) or _ahead_of(snapshot, trunk)
    if repo.shallow and not (commit_range and _is_whole(snapshot, commit_range)):
        raise Failure(_SHALLOW, UNSHALLOW)
    return commit_range


def _is_whole(snapshot: Snapshot, commit_range: Range) -> bool:
    commits = (
        snapshot.repo.git.text("rev-list", *snapshot.tips, f"^{commit_range.base}").split() if commit_range.base else []
    )
    return bool(commits) and snapshot.repo.shallow.isdisjoint(commits)


def _fetch(repo: Repository, name: str) -> str:
    remote, _, branch = name.partition("/")
    if remote not in repo.git.text("remote").split() or not branch:
        remote, branch = "origin", ""
    what = f"+refs/heads/{branch}:refs/remotes/{name}" if branch else name if len(name) >= 40 else ""
    return join(filter(None, ["git", "fetch", "--unshallow" if repo.shallow else "", remote, what]))


def _fetched(repo: Repository, *names: str) -> str:
    """The first of these that the clone has."""
    for name in names:
        if commit := repo.commit(name):
            return commit
    elsewhere = f"origin/{names[0]}"
    fix = f"give --base {quote(elsewhere)}" if repo.commit(elsewhere) else _fetch(repo, names[0])
    clone = "shallow clone" if repo.shallow else "clone"
    raise Failure(f"the base `{names[0]}` is an unknown revision in this {clone}", fix)


def _towards(snapshot: Snapshot, trunk: Trunk, label: str, target: str) -> Range:
    base = snapshot.repo.merge_base(target, *snapshot.tips)
    if not base and snapshot.repo.shallow:
        raise Failure(_SHALLOW, UNSHALLOW)
    if not base:
        raise Failure(
            f"`{label}` and this commit have unrelated histories", "give the right --base, or add-git verify --history"
        )
    return Range(label, base, target, trunk.remote, local_trunk=_beside(snapshot, trunk))


def _beside(snapshot: Snapshot, trunk: Trunk) -> str | None:
    return trunk.local if snapshot.repo.branch != trunk.name else None


def _for_job(snapshot: Snapshot, trunk: Trunk, job: ci.Job) -> Range | None:
    repo = snapshot.repo
    if job.target_branch or job.target_commit:
        target = _fetched(repo, *filter(None, [job.target_branch and f"origin/{job.target_branch}", job.target_commit]))
        # When a job is run again after the merge, the branch holds the whole change.
        if job.target_commit and snapshot.tips and repo.holds(target, snapshot.tips[0]):
            target = _fetched(repo, job.target_commit)
        return _towards(snapshot, trunk, job.target_branch or target[:10], target)
    if not job.pushed_branch:
        return None
    if job.pushed_branch != trunk.name and trunk.remote and (commit_range := _ahead_of(snapshot, trunk)):
        return commit_range
    if job.before.strip("0"):
        before = _fetched(repo, job.before)
        return Range(f"{before[:10]}, before the push", before, before, trunk.remote)
    if job.pushed_branch != trunk.name:
        return _towards(snapshot, trunk, trunk.name, _fetched(repo, f"origin/{trunk.name}"))
    return Range("an empty base", None, None) if job.before else None


def _ahead_of(snapshot: Snapshot, trunk: Trunk) -> Range | None:
    if trunk.remote and not all(snapshot.repo.holds(trunk.remote, tip) for tip in snapshot.tips):
        return _towards(snapshot, trunk, trunk.remote_name, trunk.remote)
    return None


def for_commit(snapshot: Snapshot, trunk: Trunk) -> Range:
    """What CI will judge. Where there is no trunk to measure from, this commit alone."""
    base = snapshot.repo.merge_base(trunk.tip, *snapshot.tips) if trunk.tip else None
    if base:
        return Range(trunk.label, base, trunk.tip, trunk.remote, local_trunk=_beside(snapshot, trunk))
    return Range("HEAD", snapshot.repo.head, snapshot.repo.head, trunk.remote)


def for_push(snapshot: Snapshot, trunk: Trunk, branch: str, old: str) -> Range:
    """`old` is what the remote has under that name; empty if nothing."""
    repo = snapshot.repo
    published = trunk.local if repo.is_bare else trunk.remote
    if branch != trunk.name and trunk.tip and (base := repo.merge_base(trunk.tip, *snapshot.tips)):
        return Range(trunk.label, base, trunk.tip, published, local_trunk=trunk.local)
    if old:
        if not (before := repo.commit(old)):
            raise Failure("the remote has commits that this clone lacks", "git pull, or git fetch before a forced push")
        return Range(f"the remote's {branch}", before, before, before if branch == trunk.name else published)
    if repo.shallow and branch != trunk.name:
        raise Failure(_SHALLOW, UNSHALLOW)
    return Range("an empty base", None, None if branch == trunk.name else trunk.tip)
