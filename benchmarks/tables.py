"""Measurements as Markdown tables."""

from collections.abc import Sequence

from benchmarks.measure import Cost


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    rule = ["---"] * len(headings)
    for cells in (headings, rule, *rows):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def cell(cost: Cost, beside: Cost | None = None) -> str:
    if beside:
        return _cell(cost, cost.ms / beside.ms)
    return _cell(cost, None)


def cell_beside_import(cost: Cost) -> str:
    return _cell(cost, cost.imports)


def _cell(cost: Cost, ratio: float | None) -> str:
    time = f"{cost.ms:,.0f} ms"
    if ratio:
        time += f" ({ratio:.2f}×)"
    return f"{time}, {cost.mb:.0f} MB"
