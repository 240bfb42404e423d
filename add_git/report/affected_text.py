"""The output of `affected`."""

from add_git.commands.affected import Affected
from add_git.report.json_output import document
from add_git.runner.user_command import file_argument
from add_git.text import capped, count

_LISTS_OF_PATHS = {"paths", "tests", "callers", "docs", "unreached"}


def as_json(result: Affected) -> str:
    lists = result._asdict()
    for name in lists.keys() - _LISTS_OF_PATHS:
        lists[name] = [row._asdict() for row in lists[name]]
    return document(**lists)


def as_lines(result: Affected) -> list[str]:
    owners = [f"{owner.task} ({owner.state}): {count(len(owner.paths), 'path')}" for owner in result.owners]
    checks = [f"{check.test} ({check.task})" for check in result.checks]
    lines = [
        *_section("Tasks that own them", owners),
        *_section("Rails", [f"{each.path} is under `{each.rail}` of {each.task}" for each in result.rails]),
        *_section("Receipts that go stale", [each.receipt for each in result.receipts]),
        *_section("Dependents", [f"{each.task} needs {each.needs}" for each in result.dependents]),
        *_section("Checks to run again", list(dict.fromkeys(checks))),
        *_section("Decisions", [f"{each.id} {each.text}" for each in result.decisions]),
    ]
    return [count(len(result.paths), "path"), *(lines or ["no task is affected"]), *_code_lines(result)]


def _code_lines(result: Affected) -> list[str]:
    done_tasks = [f"{each.task}: {', '.join(each.tests)}" for each in result.done_tasks]
    return [
        *_section("Tests to run", result.tests),
        *_section("Done tasks with checks in those tests", done_tasks),
        *_section("Unreached, so more tests are selected", result.unreached),
        *_section("Callers", result.callers),
        *_section("Docs that mention them", result.docs),
    ]


def _section(title: str, rows: list[str]) -> list[str]:
    if not rows:
        return []
    return [title, *(f"  {row}" for row in capped(rows))]


def pytest_ids(result: Affected, root: str) -> list[str]:
    """Relative to the current folder, as pytest reads them."""
    ids = set()
    for check in result.checks:
        if not check.id:
            continue
        file, colons, test = check.id.partition("::")
        ids.add(file_argument(root, file) + colons + test)
    return sorted(ids)


def selected_files(result: Affected, root: str) -> list[str]:
    return [file_argument(root, path) for path in result.tests]


def checks_not_found(result: Affected) -> list[str]:
    lost = [check for check in result.checks if not check.id]
    return [f"add-git: no pytest test is named {check.test}, a check of {check.task}" for check in lost]
