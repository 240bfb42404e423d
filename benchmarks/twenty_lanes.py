"""Twenty gated lanes, landed by the merge queue and one at a time. The command only writes a report."""

import shutil
from pathlib import Path

from benchmarks.generate import add_git
from benchmarks.landing import commit, passing_run, start, write_task
from benchmarks.measure import Cost, measure_once
from benchmarks.tables import cell, print_table

SLUGS = [f"t{number:02}" for number in range(20)]


def report(scratch: Path) -> None:
    folder = scratch / "queue"
    with_tests = passing_run(scratch)
    repo = build(folder, with_tests)
    # Git records each lane's absolute path, so the copy is put back where it was made.
    saved = shutil.copytree(folder, scratch / "queue-saved")

    queue = measure_once(repo, "add-git", "land", "--all", *with_tests)
    shutil.rmtree(folder)
    shutil.copytree(saved, folder)
    singles = [measure_once(repo, "add-git", "land", slug, *with_tests) for slug in SLUGS]

    one_at_a_time = Cost(sum(cost.ms for cost in singles), max(cost.mb for cost in singles))
    rows = [
        ["`land TASK -- CMD`, for each", cell(one_at_a_time)],
        ["`land --all -- CMD`", cell(queue, one_at_a_time)],
    ]
    print_table([f"{len(SLUGS)} gated lanes", "Cost"], rows)


def build(folder: Path, with_tests: list[str]) -> Path:
    repo = start(folder)
    for slug in SLUGS:
        write_task(repo, slug)
        add_git(repo, "freeze", slug)
    commit(repo)
    for slug in SLUGS:
        lane = folder / slug
        add_git(repo, "lane", slug, "--path", str(lane))
        (lane / f"src/{slug}/code.py").write_text("CENTS = 2\n")
        add_git(lane, "run", slug, *with_tests)
        add_git(lane, "gate", slug, "PASS")
        commit(lane)
    return repo
