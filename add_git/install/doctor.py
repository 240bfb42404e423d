"""`doctor`: checking each piece of a clone's wiring."""

from typing import NamedTuple

from add_git.findings.finding import Finding
from add_git.git import hasher
from add_git.git.hasher import Backend
from add_git.git.repository import Repository
from add_git.install.install import install_pieces
from add_git.install.wiring import Wiring


class Diagnosis(NamedTuple):
    changes: list[str]
    checks: dict[str, Finding | None]
    """What is wrong with each piece, by its name. A piece that is in order has None."""
    hasher: Backend

    @property
    def ok(self) -> bool:
        return not any(self.checks.values())


def doctor(repo: Repository, *, fix: bool) -> Diagnosis:
    repo.git.need_supported_version()
    pieces = Wiring(repo).pieces()
    changes = []
    if fix:
        changes = install_pieces(repo, pieces)
    return Diagnosis(changes, {piece.name: piece.check() for piece in pieces}, hasher.backend(repo))
