"""The range that a commit or a push is judged over: the one that CI will judge."""

from add_git.base.errors import Failure
from add_git.git.repository import UNSHALLOW, Repository
from add_git.git.snapshot import Snapshot
from add_git.work.bundle import Bundle
from add_git.work.change import Change, Range
from add_git.work.trunk import Trunk
from add_git.work.view import BundleView

SHALLOW = "this clone is shallow, so the commits to judge cannot all be seen"


def towards(snapshot: Snapshot, trunk: Trunk, label: str, target: str) -> Range | None:
    """From where the snapshot parts from the target. None if they share no commit."""
    repo = snapshot.repo
    base = repo.merge_base(target, *snapshot.tips)
    if not base:
        return None
    commit_range = Range(label, base, target, trunk.remote, target_ref=trunk.label)
    if repo.branch == trunk.name:
        return commit_range._replace(of_trunk=True)
    return commit_range._replace(local_trunk=trunk.local)


def for_commit(snapshot: Snapshot, trunk: Trunk) -> Range:
    """Where there is no trunk to measure from, it is this commit alone."""
    if trunk.tip:
        commit_range = towards(snapshot, trunk, trunk.label, trunk.tip)
        if commit_range:
            return commit_range
    head = snapshot.repo.head
    return Range("HEAD", head, head, trunk.remote)


def for_landing(snapshot: Snapshot, trunk: Trunk) -> Range:
    """As `land` will judge it: what the local trunk has gained and not yet pushed is no part of the change."""
    if trunk.local and trunk.remote and snapshot.repo.holds(trunk.local, trunk.remote):
        return towards(snapshot, trunk, trunk.name, trunk.local) or for_commit(snapshot, trunk)
    return for_commit(snapshot, trunk)


def newest_merge_base(repo: Repository, trunk: Trunk) -> str | None:
    """The newest commit that HEAD has of the trunk, local or remote."""
    if not repo.head:
        return None
    return repo.merge_base(repo.head, *filter(None, (trunk.remote, trunk.local)))


def view_for_commit(bundle: Bundle, trunk: Trunk) -> BundleView:
    """The bundle, with the change that its next commit would be judged as."""
    commit_range = for_commit(bundle.snapshot, trunk)
    return BundleView(bundle, Change(bundle, commit_range, bundle.snapshot.changed_since(commit_range.base)))


def for_push(snapshot: Snapshot, trunk: Trunk, branch: str, old: str) -> Range:
    """`old` is what the remote has under that name. It is empty if the remote has nothing."""
    if branch == trunk.name:
        return _push_to_trunk(snapshot, branch, old)._replace(of_trunk=True)
    repo = snapshot.repo
    published = trunk.remote
    if repo.is_bare:
        published = trunk.local
    if trunk.tip:
        base = repo.merge_base(trunk.tip, *snapshot.tips)
        if base:
            return Range(trunk.label, base, trunk.tip, published, local_trunk=trunk.local, target_ref=trunk.label)
    if old:
        return _since_remote(snapshot, branch, old)._replace(published=published)
    if repo.shallow:
        raise Failure(SHALLOW, UNSHALLOW)
    return Range("an empty base", None, trunk.tip)


def _push_to_trunk(snapshot: Snapshot, branch: str, old: str) -> Range:
    if old:
        return _since_remote(snapshot, branch, old)
    return Range("an empty base", None, None)


def _since_remote(snapshot: Snapshot, branch: str, old: str) -> Range:
    before = snapshot.repo.commit(old)
    if not before:
        raise Failure("the remote has commits that this clone lacks", "git pull, or git fetch before a forced push")
    return Range(f"the remote's {branch}", before, before, published=before)
