"""The text of the receipt that `run` writes. It is never longer than a node may be."""

import shlex
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from add_git import __version__
from add_git.base.errors import Failure
from add_git.base.text import MAX_LISTED, line_end
from add_git.bundle import contract, pins, templates, values
from add_git.bundle.node import MAX_LENGTH, Node
from add_git.bundle.receipts import stored_rows
from add_git.bundle.values import Values
from add_git.source import test_ids
from add_git.source.test_ids import Reported
from add_git.suite.reports import Results
from add_git.suite.run import Run
from add_git.tasks.signing import today

# Before the tests start, this much of a receipt must be left for what they will report.
_ROOM_FOR_RESULTS = 100_000


class Invocation(NamedTuple):
    """What a receipt says that is known before the tests start."""

    command: Sequence[str]
    reports: Sequence[str]
    folder: str
    needs: str
    base: str
    """The merge base with the trunk. It is empty if there is none."""
    head: str


def require_room(task: Node, invocation: Invocation, digest: dict[str, str]) -> None:
    if len(_text(task, invocation, {}, digest)) > MAX_LENGTH - _ROOM_FOR_RESULTS:
        raise _too_long(task, digest)


def render(task: Node, invocation: Invocation, run: Run, digest: dict[str, str]) -> str:
    """If all the results do not fit, it keeps those that decide each check. `ids` still counts them all."""
    for shortened in (False, True):
        results = _summary(run) | _named_tests(task, run.results, shortened=shortened)
        text = _text(task, invocation, results, digest)
        if len(text) <= MAX_LENGTH:
            return text
    raise _too_long(task, digest)


def _too_long(task: Node, digest: dict[str, str]) -> Failure:
    return Failure(
        f"the scope of {task.slug} has {len(digest):,} files, too many for a receipt of {MAX_LENGTH:,} characters",
        "narrow the scope, split the task, or have git ignore the files that are generated",
    )


def _text(task: Node, invocation: Invocation, results: Values, digest: dict[str, str]) -> str:
    computation = shlex.join(invocation.command)
    receipt: Values = {**results, "cwd": pins.packed([invocation.folder])}
    if not values.is_exact(computation):
        receipt["argv"] = pins.packed(invocation.command)
    receipt |= {"junit": pins.packed(invocation.reports), pins.NEEDS: invocation.needs}
    receipt |= {"base": invocation.base, "head": invocation.head}
    receipt = {key: value for key, value in receipt.items() if value}
    receipt["scope_digest"] = stored_rows(digest)
    frontmatter: Values = {
        "type": "Run",
        "runtime": "process",
        "task": f"/{task.path}",
        "computation": computation,
        "receipt": receipt,
        "generated": {"by": f"add-git/{__version__}", "at": today()},
    }
    return templates.node(frontmatter).replace("\n", line_end(task.source))


def _summary(run: Run) -> Values:
    tests = run.results.tests
    summary: Values = {"kind": "command-exit", "ids": "unknown"}
    if tests:
        summary = {"kind": "test-ids", "ids": f"{sum(tests.values())}/{len(tests)} reported"}
    summary |= {"exit": str(run.exit), "failures": str(len(run.results.failed))}
    return summary | {"changed": pins.packed(run.changed[:MAX_LISTED]), "freshness": "content", "at": today()}


def _named_tests(task: Node, results: Results, *, shortened: bool) -> Values:
    """The tests that the checks name, those that failed, and the nearest to each check that names none."""
    tests = Reported(results.tests, results.known_titles)
    parents = Reported(results.parents)
    passed = results.parents | results.tests
    kept = sorted(results.failed)
    if shortened:
        kept = kept[:MAX_LISTED]
    nearest = set()
    for check in contract.listed_checks(task):
        matches = tests.matching(check.test) or parents.matching(check.test)
        if not matches:
            nearest.update(tests.nearest(check.test))
        elif shortened:
            # False sorts first, so this is a test that did not pass if there is one.
            kept.append(min(matches, key=passed.__getitem__))
        else:
            kept += matches
    in_order = sorted(set(kept))
    return {
        "passed": [test for test in in_order if passed[test]],
        "failed": [test for test in in_order if test in results.failed],
        "skipped": [test for test in in_order if not passed[test] and test not in results.failed],
        "nearest": [*sorted(nearest)],
        "titles": pins.packed(_titles_of(in_order, results)),
    }


def _titles_of(tests: Iterable[str], results: Results) -> list[str]:
    """With these, whoever reads the receipt matches each check as the run did."""
    found = set()
    for test in map(test_ids.parse, tests):
        if test.is_joined:
            found.add(test_ids.canonical(test_ids.known_title(test, results.known_titles)))
    return sorted(found - {""})
