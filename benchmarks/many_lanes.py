"""`preflight` with many lanes. Each changes its own folder, imports its neighbour's, and renames a name of its own."""

from pathlib import Path

from benchmarks import generate
from benchmarks.generate import add_git, git
from benchmarks.measure import measure_verdict
from benchmarks.tables import cell, print_table

LANES = 50
SOURCES = 2_000
# The trunk moves after so many lanes have opened.
LANES_FROM_ONE_COMMIT = 10


def report(scratch: Path) -> None:
    cost = measure_verdict(build(scratch / "lanes"), "add-git", "preflight")
    print_table(["Work", "Cost"], [[f"`preflight`, {LANES} lanes and {SOURCES:,} source files", cell(cost)]])


def build(folder: Path) -> Path:
    repo = generate.build(folder, [generate.bundle(LANES, SOURCES, all_open=True)])
    for number in range(LANES):
        git(repo, "switch", "-qc", f"task/{generate.task_slug(number)}", "main")
        path, _ = generate.source(number * generate.PER_FOLDER)
        imported = (number + 1) * generate.PER_FOLDER + 1
        _commit(repo, path, f"from m{number + 1:04}.f01 import TEXT_{imported} as RENAMED\n")
        git(repo, "switch", "-q", "main")
        if (number + 1) % LANES_FROM_ONE_COMMIT == 0:
            _commit(repo, *generate.source(SOURCES - 1, version=number))
    add_git(repo, "install")
    return repo


def _commit(repo: Path, path: str, text: str) -> None:
    (repo / path).write_text(text, encoding="utf-8")
    git(repo, "commit", "-qam", "work")
