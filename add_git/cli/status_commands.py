"""status and graph."""

from enum import StrEnum
from typing import Annotated

import typer

from add_git.cli.options import AnyTask, Format, Output, Plan
from add_git.git.choose import snapshot

Drawing = StrEnum("Drawing", ["mermaid", "dot", "json"])


def status(task: AnyTask = None, plan: Plan = None, output: Format = Output.text) -> None:
    """Show the open tasks, what blocks each and its next command; or one task, with its rules and stamps."""
    from add_git.judge import store_checks
    from add_git.lanes import overview
    from add_git.report import json_output, terminal
    from add_git.report import status_text as screen
    from add_git.work import active

    stores = store_checks.every_store(snapshot(), plan)
    store_checks.need_readable(stores)
    if task is None:
        rows = overview.open_rows(stores)
        keys, lines = {"tasks": [*map(screen.row_keys, rows)]}, screen.table(rows)
    else:
        store, item = active.need(stores, task)
        row, progress = overview.rows(store, [next(each for each in store.items if each.id == item.id)])[0]
        keys = screen.detail_keys(progress, row) if progress else screen.row_keys(row)
        lines = screen.detail(progress, row) if progress else screen.summary(row)
    terminal.say(*lines) if output == Output.text else print(json_output.document(**keys))
    terminal.warn(*(note for store in stores for note in store.notes))


def graph(
    output: Annotated[Drawing, typer.Option("--format", help="The language to draw in.")] = Drawing.mermaid,
    plan: Plan = None,
) -> None:
    """Draw the tasks and what waits for what."""
    from add_git.judge import store_checks
    from add_git.report import diagrams as drawing
    from add_git.report import json_output
    from add_git.work.store import DROPPED

    stores = store_checks.every_store(snapshot(), plan)
    store_checks.need_readable(stores)
    items = [item for store in stores for item in store.items if item.state != DROPPED]
    if output == Drawing.json:
        nodes = [{"id": item.id, "store": item.store, "title": item.title, "state": item.state} for item in items]
        edges = [{"from": items[first].id, "to": items[then].id} for first, then in drawing.arrows(items)]
        print(json_output.document(nodes=nodes, edges=edges))
    else:
        print(drawing.dot(items) if output == Drawing.dot else drawing.mermaid(items))
