"""Which branch is the trunk, and where it stands."""

from collections.abc import Callable
from typing import NamedTuple

from add_git.git.repository import Ref, Repository
from add_git.git.snapshot import Committed, Snapshot
from add_git.work import config

_USUAL_NAMES = ("main", "master", "trunk", "develop")


class Trunk(NamedTuple):
    name: str
    local: str | None
    remote: str | None
    remote_name: str
    """Such as `origin/main`."""

    @property
    def tip(self) -> str | None:
        return self.remote or self.local

    @property
    def label(self) -> str:
        if self.remote:
            return self.remote_name
        return self.name

    def is_behind(self, repo: Repository) -> bool:
        """The remote's, as last fetched, has commits that the local one lacks."""
        return bool(self.local and self.remote and not repo.holds(self.local, self.remote))


def find(repo: Repository, named_by_store: Callable[[Snapshot], str], hint: str = "") -> Trunk:
    """The default branch, unless its own configuration names another. `hint` is what a CI host calls it."""
    refs = _BranchRefs(repo)
    default = _default_branch(repo, refs, hint)
    name = _configured_name(repo, default, named_by_store)
    if not name or name == default.name:
        return default
    configured = refs.trunk(name)
    # A trunk that is not there would leave nothing to judge from.
    if default.tip and not configured.tip:
        return default
    return configured


def _configured_name(repo: Repository, default: Trunk, named_by_store: Callable[[Snapshot], str]) -> str:
    snapshot = Committed(repo, default.tip or repo.head or repo.empty_tree)
    settings = config.Config()
    if default.tip:
        settings = config.read(snapshot)
    if settings.trunk:
        return settings.trunk
    return named_by_store(snapshot) or _name_in_head(repo, default, settings)


def _name_in_head(repo: Repository, default: Trunk, settings: config.Config) -> str:
    """The default branch may lag behind the real trunk, and so lack the setting."""
    if not repo.head or repo.head == default.tip:
        return ""
    name = config.read(Committed(repo, repo.head)).trunk
    if name != repo.branch or not default.tip:
        return name
    # A branch may not name itself as the trunk once the default branch has a bundle.
    default_snapshot = Committed(repo, default.tip)
    if any(default_snapshot.is_folder(root) for root in settings.bundles):
        return ""
    return name


def _default_branch(repo: Repository, refs: "_BranchRefs", hint: str) -> Trunk:
    if repo.is_bare and repo.branch:
        names = [repo.branch, *_USUAL_NAMES]
    elif hint:
        names = [hint]
    else:
        names = [*refs.default_of_remote(), *_USUAL_NAMES]
    for name in names:
        trunk = refs.trunk(name)
        if trunk.tip:
            return trunk
    return Trunk(names[0], None, None, "")


class _BranchRefs:
    """The local and remote branches that could be the trunk. One git process lists the usual ones."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._listed = {"HEAD", *_USUAL_NAMES}
        self._refs = repo.refs(*(pattern for name in self._listed for pattern in _patterns(name)))

    def default_of_remote(self) -> list[str]:
        """The name of the remote's default branch, if git has recorded it."""
        heads = self._remote_refs("HEAD")
        head = heads.get("refs/remotes/origin/HEAD") or next(iter(heads.values()), None)
        if not head or not head.points_to:
            return []
        return [head.points_to.split("/", 3)[3]]

    def trunk(self, name: str) -> Trunk:
        if name not in self._listed:
            self._listed.add(name)
            self._refs |= self._repo.refs(*_patterns(name))
        remote_refs = self._remote_refs(name)
        preferred = ["refs/remotes/origin/" + name, *remote_refs]
        local = self._refs.get(f"refs/heads/{name}")
        local_commit = None
        if local:
            local_commit = local.commit
            # In a fork the local trunk follows the upstream repository, not origin.
            preferred.insert(0, local.upstream)
        for ref in preferred:
            if ref in remote_refs:
                return Trunk(name, local_commit, remote_refs[ref].commit, ref.removeprefix("refs/remotes/"))
        return Trunk(name, local_commit, None, "")

    def _remote_refs(self, name: str) -> dict[str, Ref]:
        remote = {path: ref for path, ref in self._refs.items() if path.startswith("refs/remotes/")}
        return {path: ref for path, ref in remote.items() if path.split("/", 3)[-1] == name}


def _patterns(name: str) -> list[str]:
    return [f"refs/heads/{name}", f"refs/remotes/*/{name}"]
