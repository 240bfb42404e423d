"""The lines that a gate keeps under EVIDENCE."""

from add_git.bundle.node import Node

LABELS = ("receipt", "gate", "scope")


def labelled(task: Node) -> dict[str, int]:
    """Where each of them stands, counted from 0."""
    lines = (
        (line.partition(":")[0].lower(), at - 1) for at, line in task.section("EVIDENCE").numbered() if ":" in line
    )
    return {label: at for label, at in lines if label in LABELS}
