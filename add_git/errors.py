"""The failures that a user can cause, each with its cure."""


class Failure(Exception):
    """The work could not be done, so nothing was judged."""

    exit_code = 2

    def __init__(self, message: str, fix: str = "", *details: str) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.details = details


class Refusal(Failure):
    """The request was understood and turned down."""

    exit_code = 1
