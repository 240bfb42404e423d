"""What a verb that writes has to say."""

from typing import NamedTuple


class Done(NamedTuple):
    lines: list[str]
    next: str = ""
    """What to do next."""
