"""What `resolve` has settled, and what it leaves to a person."""

from typing import NamedTuple

from add_git.compile.stage import Recompiled

OUTSIDE = "it is outside the bundle"
ONE_SIDED = "one side deleted or moved it, and the other changed it; git add it, or git rm it"
EDITED = "you have edited it; git add it when it is right"


class Resolution(NamedTuple):
    settled: dict[str, str]
    """What was done, by full path."""
    left: dict[str, str]
    """Why a person must see to it, by full path."""
    recompiled: list[Recompiled]
    """Every recompile that ran. Each may have a warning for the caller to show."""
    warnings: list[str]
    """What may be wrong, though git can go on."""

    def settle(self, path: str, how: str) -> None:
        self.left.pop(path, None)
        self.settled[path] = how

    def leave(self, path: str, reason: str) -> None:
        self.left[path] = reason
