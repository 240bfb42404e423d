"""The pre-commit framework's `add-git-drivers` hook, which registers the merge driver."""

from add_git.git.repository import Repository
from add_git.install.install import install_pieces, install_push_recorder
from add_git.install.wiring import Wiring


def framework_drivers(repo: Repository, args: list[str]) -> int:
    """Renew the program's path at each run, since the framework moves its environments. No tracked file is written."""
    wiring = Wiring(repo)
    if wiring.has_bundle_or_store():
        install_pieces(repo, wiring.merge_pieces())
        install_push_recorder(repo)
    return 0
