"""Every store of work items that a snapshot has."""

from collections.abc import Iterable

from add_git.git.snapshot import Snapshot
from add_git.load import discovery
from add_git.load.config import Config
from add_git.work import detect, twins
from add_git.work.bundle_store import BundleStore
from add_git.work.shared_files import SharedFiles
from add_git.work.store import Store
from add_git.work.unreadable import require_none
from add_git.work.view import BundleView


def every_store(
    snapshot: Snapshot, plan: str | None = None, *, required: bool = True, trunk: str | None = None
) -> list[Store]:
    """The bundles first, and then the ticket stores. If `required`, having none is a failure.

    The commit `trunk` says which files are shared. Without it, the snapshot does.
    """
    ticket_stores = twins.joined(detect.stores(snapshot, plan))
    if required:
        bundles = discovery.required(snapshot, unless=bool(ticket_stores))
    else:
        bundles = discovery.present(snapshot)
    return [*(BundleStore(BundleView.towards(bundle, trunk)) for bundle in bundles), *ticket_stores]


def shared_among(stores: Iterable[Store], settings: Config) -> SharedFiles:
    return SharedFiles(settings, [entry for store in stores for entry in store.sensitive_paths()])


def unjoined_stores(snapshot: Snapshot) -> list[Store]:
    """Those that are there, each with its own rules for a change."""
    return [*(BundleStore(BundleView(bundle)) for bundle in discovery.present(snapshot)), *detect.stores(snapshot)]


def require_readable(stores: Iterable[Store]) -> None:
    for store in stores:
        require_none(store.unreadable())
