"""The failures that a user can cause, each with its cure."""

MAX_DEPTH = 64
"""Values that are nested deeper than this are refused, because the code that walks them is recursive."""


class Failure(Exception):
    """The work could not be done, or a text could not be read."""

    exit_code = 2

    def __init__(self, message: str, fix: str = "", *details: str, line: int = 0) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.details = details
        self.line = line
        """Where a text could not be read, counted from 1. It is 0 if that is not known."""
        self.facts: dict[str, object] = {}
        """More keys for its JSON document."""


class Refusal(Failure):
    """The request was understood and turned down."""

    exit_code = 1
    code = ""
    """That of the finding behind it, where a verb has refused for one."""
