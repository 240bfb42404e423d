"""install, uninstall and doctor: three passes over one list of wiring."""

from typing import NamedTuple

from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.hooks.attributes import LocalAttributes, TrackedAttributes
from add_git.hooks.registration import Driver, Executable
from add_git.hooks.scripts import Hook, HooksFolder
from add_git.hooks.wiring import Fault, Wiring
from add_git.judge import bundles

CLIENT_HOOKS = ("pre-commit", "pre-merge-commit", "post-merge", "pre-push")


class Installed(NamedTuple):
    changes: list[str]
    faults: dict[str, Fault]
    to_commit: list[str]
    has_bundle: bool


def _roots(repo: Repository) -> list[str]:
    return [bundle.root for bundle in bundles.present(WorkingTree(repo))]


def _for_merging(repo: Repository) -> list[Wiring]:
    return [Executable(repo), Driver(repo), LocalAttributes(repo, [bundles.DEFAULT])]


def _wiring(repo: Repository) -> list[Wiring]:
    folder = HooksFolder(repo)
    tracked = (TrackedAttributes(repo, root) for root in _roots(repo))
    return [*_for_merging(repo), *tracked, *(Hook(folder, name) for name in CLIENT_HOOKS)]


def install(repo: Repository) -> Installed:
    wiring = _wiring(repo)
    changes = [change for piece in wiring for change in piece.install()]
    faults = {piece.name: fault for piece in wiring if (fault := piece.fault())}
    return Installed(changes, faults, _uncommitted(repo), bool(_roots(repo)))


def _uncommitted(repo: Repository) -> list[str]:
    """What install wrote into the working tree, which the team needs too."""
    folder = HooksFolder(repo)
    paths = [TrackedAttributes(repo, root).name for root in _roots(repo)]
    if not folder.manager() and not folder.path.is_relative_to(repo.common_dir):
        paths += [folder.shown(folder.path), folder.shown(folder.kept)]
    return [path for path in paths if repo.git.text("--no-optional-locks", "status", "--porcelain", "--", path)]


def uninstall(repo: Repository) -> list[str]:
    return [change for piece in reversed(_wiring(repo)) for change in piece.uninstall()]


def examine(repo: Repository) -> dict[str, Fault | None]:
    return {piece.name: piece.fault() for piece in _wiring(repo)}


def framework_drivers(repo: Repository, args: list[str]) -> int:
    """The framework moves its environments, so the path is renewed at each run. No tracked file is written."""
    if _roots(repo):
        for piece in _for_merging(repo):
            piece.install()
    return 0
