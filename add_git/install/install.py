"""install, uninstall and doctor: three passes over one list of wiring."""

import shutil
from typing import NamedTuple

from add_git.errors import Failure
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.install.attributes import LocalAttributes, TrackedAttributes, bundle_lines
from add_git.install.registration import Driver, Executable
from add_git.install.scripts import Hook, HooksFolder
from add_git.install.wiring import Fault, Wiring
from add_git.load import cache, config, discovery
from add_git.work import detect

CLIENT_HOOKS = ("pre-commit", "pre-merge-commit", "post-merge", "post-rewrite", "pre-push")


class Installed(NamedTuple):
    changes: list[str]
    faults: dict[str, Fault]
    to_commit: list[str]
    has_bundle: bool


def _folders(repo: Repository, *, absent_too: bool = False) -> dict[str, list[str]]:
    """The attribute lines of each bundle and store, by folder."""
    if repo.is_bare:
        return {}
    snapshot = WorkingTree(repo)
    roots = (
        config.read(snapshot).checked().bundles if absent_too else [each.root for each in discovery.present(snapshot)]
    )
    stores = (store.attributes() for store in detect.stores(snapshot))
    return dict.fromkeys(roots, bundle_lines()) | {folder: lines for own in stores for folder, lines in own.items()}


def _for_merging(repo: Repository) -> list[Wiring]:
    return [Executable(repo), Driver(repo), LocalAttributes(repo, _folders(repo, absent_too=True))]


def _wiring(repo: Repository) -> list[Wiring]:
    folder = HooksFolder(repo)
    if repo.is_bare:
        return [Executable(repo), Hook(folder, "pre-receive")]
    tracked = (TrackedAttributes(repo, *place) for place in _folders(repo).items())
    return [*_for_merging(repo), *tracked, *(Hook(folder, name) for name in CLIENT_HOOKS)]


def _has_work(repo: Repository) -> bool:
    return bool(_folders(repo) or detect.stores(WorkingTree(repo)))


def wire_worktree(repo: Repository) -> list[str]:
    """Install whatever a new worktree lacks, short of its tracked files, and say what still does not work."""
    wiring = [piece for piece in _wiring(repo) if not isinstance(piece, TrackedAttributes) and piece.fault()]
    # A hooks folder within the worktree is tracked, or is another tool's to generate.
    tracked_hooks = HooksFolder(repo).path.is_relative_to(repo.root)
    changed = [piece for piece in wiring if not (tracked_hooks and isinstance(piece, Hook)) and piece.install()]
    faults = (f"warning: {piece.name}: {fault.problem}; {fault.fix}" for piece in wiring if (fault := piece.fault()))
    return ["installed the hooks and the merge driver in this clone", *faults] if changed else [*faults]


def install(repo: Repository, *, server: bool) -> Installed:
    if server and not repo.is_bare:
        raise Failure("--server is for a bare repository, and this one has a working tree", "add-git install")
    if repo.is_bare and not server:
        raise Failure("there is no working tree here", "run this in a checkout; on a server, add-git install --server")
    wiring = _wiring(repo)
    changes = [change for piece in wiring for change in piece.install()]
    faults = {piece.name: fault for piece in wiring if (fault := piece.fault())}
    return Installed(changes, faults, _uncommitted(repo), server or _has_work(repo))


def _uncommitted(repo: Repository) -> list[str]:
    """What install wrote into the working tree, which the team needs too."""
    folder = HooksFolder(repo)
    paths = [TrackedAttributes(repo, *place).name for place in _folders(repo).items()]
    if not repo.is_bare and not folder.manager() and not folder.path.is_relative_to(repo.common_dir):
        paths += [folder.shown(folder.path), folder.shown(folder.kept)]
    return [path for path in paths if repo.git.text("--no-optional-locks", "status", "--porcelain", "--", path)]


def uninstall(repo: Repository) -> list[str]:
    shutil.rmtree(cache.folder(repo), ignore_errors=True)
    return [change for piece in reversed(_wiring(repo)) for change in piece.uninstall()]


def examine(repo: Repository) -> dict[str, Fault | None]:
    return {piece.name: piece.fault() for piece in _wiring(repo)}


def framework_drivers(repo: Repository, args: list[str]) -> int:
    """The framework moves its environments, so the path is renewed at each run. No tracked file is written."""
    if _folders(repo):
        for piece in _for_merging(repo):
            piece.install()
    return 0
