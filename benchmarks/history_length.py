"""How `verify --base` grows with the history, and with the range that it judges."""

from pathlib import Path
from typing import NamedTuple

from benchmarks import generate
from benchmarks.measure import measure
from benchmarks.tables import cell, print_table


class Shape(NamedTuple):
    commits: int
    in_range: int
    gates: int
    sources: int


SHAPES = [
    Shape(commits=1_000, in_range=100, gates=10, sources=2_000),
    Shape(commits=10_000, in_range=100, gates=10, sources=2_000),
    Shape(commits=1_000, in_range=100, gates=10, sources=20_000),
    Shape(commits=10_000, in_range=1_000, gates=10, sources=2_000),
    Shape(commits=10_000, in_range=1_000, gates=100, sources=2_000),
]


def report(scratch: Path) -> None:
    rows = []
    for number, shape in enumerate(SHAPES):
        repo = generate.build(scratch / f"history-{number}", generate.history(*shape))
        cost = measure(repo, "add-git", "verify", "--rev", "HEAD", "--base", f"HEAD~{shape.in_range}")
        figures = [f"{figure:,}" for figure in shape]
        rows.append([*figures, cell(cost)])
    print_table(["Commits", "In the range", "Gates in the range", "Source files", "`verify --base`"], rows)
