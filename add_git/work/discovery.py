"""The bundles of a snapshot."""

import os

from add_git.base.errors import Failure
from add_git.bundle import layout
from add_git.git.restore import stage
from add_git.git.snapshot import Snapshot
from add_git.work import config
from add_git.work.bundle import Bundle
from add_git.work.config import Config


def configured(snapshot: Snapshot, settings: Config) -> list[Bundle]:
    are_several = len(settings.bundles) > 1
    return [Bundle(snapshot, root, settings.ignore, is_one_of_several=are_several) for root in settings.bundles]


def present(snapshot: Snapshot) -> list[Bundle]:
    """For hooks, which have nothing to do where there is no bundle."""
    return [bundle for bundle in configured(snapshot, config.read(snapshot)) if bundle.is_abf]


def required(snapshot: Snapshot, *, unless: bool = False) -> list[Bundle]:
    """With `unless`, there is a ticket store, so a bundle that was never configured may be absent."""
    settings = config.read(snapshot).checked()
    bundles = [bundle for bundle in configured(snapshot, settings) if not may_lack(bundle, settings, unless)]
    for bundle in bundles:
        require(bundle)
    return bundles


def may_lack(bundle: Bundle, settings: Config, has_store: bool) -> bool:
    is_default = settings.bundles == Config().bundles
    return has_store and is_default and not bundle.snapshot.exists(bundle.root)


def require(bundle: Bundle) -> None:
    if bundle.has(layout.OLD_STATE):
        message = f"{bundle.full(layout.OLD_STATE)} marks an ADD 2.x bundle, which is not ABF-1"
        raise Failure(message, "convert it with ADD 3's `add upgrade`")
    if not bundle.exists:
        raise _why_absent(bundle)


def _why_absent(bundle: Bundle) -> Failure:
    root = bundle.root
    commit = bundle.snapshot.commit
    if bundle.snapshot.exists(root):
        message = f"{root} is a link, a submodule or a file, not a folder"
        return Failure(message, "run add-git where the bundle is tracked")
    fix = f"add-git init, or list your bundles in {config.FILE}"
    if commit:
        return Failure(f"commit {commit[:10]} has no bundle at {root}/", fix)
    folder = bundle.repo.path(root)
    if os.path.isdir(folder) and os.listdir(folder):
        return Failure(f"git sees no bundle at {root}/: it is ignored or not staged", stage(root, force=True))
    return Failure(f"this repository has no bundle at {root}/", fix)
