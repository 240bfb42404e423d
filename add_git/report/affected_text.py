"""The output of `affected`."""

import os

from add_git.commands.affected import Affected
from add_git.report.json_output import document
from add_git.text import capped, count


def as_json(result: Affected) -> str:
    tables = {name: [row._asdict() for row in rows] for name, rows in result._asdict().items() if name != "paths"}
    return document(paths=result.paths, **tables)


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
    return [count(len(result.paths), "path"), *(lines or ["no task is affected"])]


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
        file = os.path.relpath(os.path.join(root, file))
        # pytest would read such a name as an option, or as a file of arguments.
        if file.startswith(("-", "@")):
            file = f"./{file}"
        ids.add(file + colons + test)
    return sorted(ids)


def checks_not_found(result: Affected) -> list[str]:
    lost = [check for check in result.checks if not check.id]
    return [f"add-git: no pytest test is named {check.test}, a check of {check.task}" for check in lost]
