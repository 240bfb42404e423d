"""Which branch is the trunk, and where it stands."""

from typing import NamedTuple

from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.load import config
from add_git.work import detect

_USUAL = ("main", "master", "trunk")


class Trunk(NamedTuple):
    name: str
    local: str | None
    remote: str | None
    remote_name: str

    @property
    def tip(self) -> str | None:
        return self.remote or self.local

    @property
    def label(self) -> str:
        return self.remote_name if self.remote else self.name


def find(repo: Repository, *, hint: str = "", plan: str | None = None) -> Trunk:
    """The default branch, unless its own configuration names another. `hint` is what a CI host calls it."""
    usual = _default(repo, hint)
    theirs = config.read(Committed(repo, usual.tip)) if usual.tip else config.Config()
    stores = detect.stores(Committed(repo, usual.tip or repo.head or repo.empty_tree), plan) if not theirs.trunk else []
    name = theirs.trunk or next((store.trunk for store in stores if store.trunk), "")
    if not name and repo.head and repo.head != usual.tip:
        # The default branch may lag behind the real trunk. But if it has a bundle, no branch may crown itself.
        name = config.read(Committed(repo, repo.head)).trunk
        if name == repo.branch and usual.tip and any(map(Committed(repo, usual.tip).is_folder, theirs.bundles)):
            name = ""
    named = _named(repo, name) if name and name != usual.name else usual
    # A trunk that is not there would leave nothing to judge from.
    return named if named.tip or not usual.tip else usual


def _default(repo: Repository, hint: str) -> Trunk:
    if repo.is_bare and repo.branch:
        names = [repo.branch, *_USUAL]
    else:
        heads = repo.refs("refs/remotes/*/HEAD")
        target = heads.get("refs/remotes/origin/HEAD") or next(iter(heads.values()), None)
        names = (
            [hint]
            if hint
            else [target.points_to.split("/", 3)[3], *_USUAL]
            if target and target.points_to
            else [*_USUAL]
        )
    return next((trunk for name in names if (trunk := _named(repo, name)).tip), Trunk(names[0], None, None, ""))


def _named(repo: Repository, name: str) -> Trunk:
    refs = repo.refs(f"refs/heads/{name}", f"refs/remotes/*/{name}")
    local = refs.get(f"refs/heads/{name}")
    # In a fork the local trunk follows the upstream repository, not origin.
    wanted = [local.upstream if local else "", f"refs/remotes/origin/{name}", *refs]
    remote = next(
        (ref for ref in wanted if ref in refs and ref.startswith("refs/remotes/") and ref.endswith(f"/{name}")), ""
    )
    return Trunk(
        name, local and local.commit, refs[remote].commit if remote else None, remote.removeprefix("refs/remotes/")
    )
