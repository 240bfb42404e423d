"""Twenty finished lanes, landed by the merge queue and one at a time. Each has one small test."""

import shutil
from pathlib import Path

from benchmarks.landing import RUN_TESTS, finish_task, new_repository
from benchmarks.measure import Cost, measure_once
from benchmarks.tables import cell, print_table

SLUGS = [f"t{number:02}" for number in range(20)]


def report(scratch: Path) -> None:
    folder = scratch / "queue"
    repo = new_repository(folder)
    for slug in SLUGS:
        finish_task(repo, slug)
    # Git records each lane's absolute path, so the copy is put back where it was made.
    saved = shutil.copytree(folder, scratch / "queue-saved")

    queue = measure_once(repo, "add-git", "land", "--all", *RUN_TESTS)
    shutil.rmtree(folder)
    shutil.copytree(saved, folder)
    singles = [measure_once(repo, "add-git", "land", slug, *RUN_TESTS) for slug in SLUGS]

    one_at_a_time = Cost(sum(cost.ms for cost in singles), max(cost.mb for cost in singles))
    rows = [
        ["`land TASK -- CMD`, for each", cell(one_at_a_time)],
        ["`land --all -- CMD`", cell(queue, one_at_a_time)],
    ]
    print_table([f"{len(SLUGS)} finished lanes", "Cost"], rows)
