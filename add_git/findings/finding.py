"""One thing that a check found."""

from typing import NamedTuple


class Finding(NamedTuple):
    code: str
    severity: str
    path: str
    """Relative to the repository's root."""
    line: int
    message: str
    fix: str
    details: tuple[str, ...] = ()
    subject: str = ""
    """Tells findings of one code and path apart, and stays the same when lines move."""
    lenient: bool = False
    """At most a warning, whatever severity the code has."""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.code, self.path, self.subject
