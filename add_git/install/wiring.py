"""One piece of a clone's set-up, which can say what is wrong with it, mend itself and be undone."""

from typing import NamedTuple, Protocol


class Fault(NamedTuple):
    problem: str
    fix: str = "add-git doctor --fix"


class Wiring(Protocol):
    name: str

    def fault(self) -> Fault | None: ...

    def install(self) -> list[str]:
        """Returns what it changed. What it may not change is still a fault afterwards."""

    def uninstall(self) -> list[str]: ...
