"""The merge driver, an ADLC store, and the commands that read every open task."""

import time
from pathlib import Path

from benchmarks import baselines, generate
from benchmarks.generate import git
from benchmarks.measure import Cost, measure
from benchmarks.tables import cell, cell_beside_import, print_table

TASK_PATH = generate.task_path(generate.OPEN_TASK)


def report(scratch: Path) -> None:
    baseline = baselines.import_pygit2(scratch)
    costs = _driver_costs(scratch) | _ticket_costs(scratch) | _open_task_costs(scratch)

    rows = [["`import pygit2`", cell(baseline)]]
    for work, cost in costs.items():
        rows.append([work, cell_beside_import(cost)])
    print_table(["Work", "Cost, beside the import"], rows)


def _driver_costs(scratch: Path) -> dict[str, Cost]:
    return {
        "A driver call on a 6 KB task": _measure_driver(scratch, 0),
        "With 10,000 more list items": _measure_driver(scratch, 10_000),
        "With 100,000": _measure_driver(scratch, 100_000),
    }


def _measure_driver(scratch: Path, items: int) -> Cost:
    """Each side adds a stamp and a list item to a task that has this many more items."""
    folder = scratch / f"driver-{items}"
    folder.mkdir()
    lessons = "".join(f"- lesson {number}\n" for number in range(items))
    base = generate.task_text(1, range(1), done=False) + lessons

    def write_versions() -> None:
        (folder / "base").write_text(base)
        for side, day in (("ours", "2026-08-01"), ("theirs", "2026-08-02")):
            stamp = f"\n  - {{ by: {side}, at: {day}, act: replan }}\n---\n"
            (folder / side).write_text(base.replace("\n---\n", stamp, 1) + f"- from {side}\n")

    return measure(folder, "add-git", "merge-driver", "base", "ours", "theirs", "7", TASK_PATH, before=write_versions)


def _ticket_costs(scratch: Path) -> dict[str, Cost]:
    costs = {}
    for tickets in (1_000, 10_000):
        entries = tickets * 10
        repo = generate.build(scratch / f"adlc-{tickets}", [generate.tickets(tickets, entries)])
        work = f"`verify`, {tickets:,} ADLC tickets and {entries:,} ledger entries"
        costs[work] = measure(repo, "add-git", "verify")
    return costs


def _open_task_costs(scratch: Path) -> dict[str, Cost]:
    repo = generate.build(scratch / "open", [generate.bundle(1_000, generate.SOURCES, all_open=True)])
    # Git reads every file that is as new as its index, which holds only in the second after a checkout.
    time.sleep(1)
    git(repo, "status")

    costs = {
        "The engine's `doctor`, 1,000 open tasks": baselines.engine_doctor(repo),
        "`preflight` there": measure(repo, "add-git", "preflight"),
        "`status` there": measure(repo, "add-git", "status"),
    }
    folders_in_scope = range(1_000 // generate.PER_FOLDER)
    (repo / TASK_PATH).write_text(generate.task_text(generate.OPEN_TASK, folders_in_scope, done=False))
    slug = generate.task_slug(generate.OPEN_TASK)
    costs["`run -- true` there, with 1,000 files in scope"] = measure(repo, "add-git", "run", slug, "--", "true")
    return costs
