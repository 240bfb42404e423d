"""Something that is wrong, with its place and its cure."""

from typing import NamedTuple

from add_git.base.errors import Failure

ERROR, WARN, INFO, OFF = "error", "warn", "info", "off"


class Finding(NamedTuple):
    code: str
    path: str
    """Relative to the repository's root."""
    line: int
    message: str
    fix: str
    subject: str = ""
    """Tells findings of one code and path apart, and stays the same when lines move."""
    details: tuple[str, ...] = ()
    lenient: bool = False
    """At most a warning, whatever severity the code has."""
    is_advice: bool = False
    """At most an info, whatever severity the code has."""
    is_always_shown: bool = False
    """Even as an info, and without -v."""
    severity: str = ERROR
    """Only `verify/severity.py` sets this."""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.code, self.path, self.subject

    def as_failure(self) -> Failure:
        """For a command that cannot go on because of this."""
        return Failure(f"{self.path}:{self.line}: {self.message}", self.fix)
