"""Which lane makes a batch red, given how the command fares on the trunk."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from add_git.bundle.outcomes import PASSED
from add_git.lanes.queue_batch import Merged
from add_git.lanes.queue_runs import Run
from add_git.text import capped


class Split(NamedTuple):
    """How far a batch is good."""

    good: int
    run: Run
    """Of the good lanes together."""
    objection: str = ""
    """To the lane after them. It is empty if all are good."""


def split(batch: Sequence[Merged], whole: Run, on_trunk: Run, run_on: Callable[[Sequence[Merged]], Run]) -> Split:
    """Halve a batch whose run was red, until a lane is found that is red on top of lanes that are good."""
    found = Split(0, on_trunk, _objection(whole, on_trunk, batch))
    if not found.objection:
        return Split(len(batch), whole)
    red = len(batch)
    while red - found.good > 1:
        middle = (found.good + red) // 2
        run = run_on(batch[:middle])
        objection = _objection(run, on_trunk, batch[:middle])
        if objection:
            red = middle
            found = found._replace(objection=objection)
        else:
            found = found._replace(good=middle, run=run)
    return found


def names_its_failures(run: Run) -> bool:
    """Only then can a red run be compared with another. One in which nothing passed may never have started."""
    return not run.problem and bool(run.results.failed) and any(run.results.tests.values())


def _objection(run: Run, on_trunk: Run, batch: Sequence[Merged]) -> str:
    """Why the batch may not land. It is empty if the run is green, or red only as the trunk is."""
    if run.is_green:
        return ""
    new_failures = (run.results.failed - on_trunk.results.failed) | run.failed_new_tests
    if new_failures and not run.problem:
        return f"the command fails {listed(new_failures)}"
    if run.exit != on_trunk.exit or not names_its_failures(run):
        return what_went_wrong(run)
    return _unmet_own_check(run, batch)


def what_went_wrong(run: Run) -> str:
    return run.problem or f"the command exited with {run.exit}"


def listed(tests: frozenset[str]) -> str:
    return ", ".join(capped(sorted(tests)))


def _unmet_own_check(run: Run, batch: Sequence[Merged]) -> str:
    """A red run may have stopped early, so each check must be seen to pass."""
    reported = run.results.reported()
    for merged in batch:
        for name in merged.check_names:
            if reported.outcome(name) != PASSED:
                return f"{name}, a check of {merged.work.item.id}, {reported.outcome(name)}"
    return ""
