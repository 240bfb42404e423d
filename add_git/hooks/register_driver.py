"""The pre-commit framework's `add-git-drivers` hook, which registers the merge driver."""

from add_git.git.repository import Repository
from add_git.install.wiring import Wiring


def framework_drivers(repo: Repository, args: list[str]) -> int:
    """Renew the program's path at each run, since the framework moves its environments. No tracked file is written."""
    wiring = Wiring(repo)
    has_files_to_merge = bool(wiring.tracked_attributes())
    if has_files_to_merge:
        for piece in wiring.merge_pieces():
            piece.install()
    return 0
