"""Tasks or tickets that wait for each other in a circle."""

from collections.abc import Iterator

from add_git.findings.finding import Finding
from add_git.work import order
from add_git.work.store import Store


def dependency_cycles(store: Store) -> Iterator[Finding]:
    for cycle in order.cycles(store.waits_for()):
        place = store.place_of_wait(cycle[0], cycle[1])
        chain = " -> ".join(cycle)
        message = f"these wait for each other: {chain}"
        fix = "remove one of the refs or edges by which they wait"
        yield Finding("dependency_cycle", place.path, place.line, message, fix, subject=chain)
