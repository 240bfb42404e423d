"""One piece of a clone's wiring, which can be checked, installed and uninstalled."""

from typing import Protocol

from add_git.findings.finding import Finding


class Piece(Protocol):
    name: str

    def check(self) -> Finding | None:
        """Return what is wrong with the piece, if anything is."""

    def install(self) -> list[str]:
        """Return a line for each change. What the piece may not change, `check` still reports afterwards."""

    def uninstall(self) -> list[str]:
        """Return a line for each change."""


def not_wired(piece: Piece, message: str, fix: str = "add-git doctor --fix") -> Finding:
    """Make the finding for a piece. It is about the clone and not its files, so its code is in no catalog."""
    return Finding("not_wired", piece.name, 1, message, fix)
