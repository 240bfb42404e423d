"""Work items and their order, as Mermaid or DOT."""

import re
from collections.abc import Sequence
from itertools import groupby

from add_git.report.terminal import visible
from add_git.work.store import DONE, Item


def arrows(items: Sequence[Item]) -> list[tuple[int, int]]:
    """From what comes first to what waits for it, by position."""
    position = {(item.store, item.id): at for at, item in enumerate(items)}
    return [
        (position[item.store, first], at)
        for at, item in enumerate(items)
        for first in item.after
        if (item.store, first) in position
    ]


def _groups(items: Sequence[Item]) -> list[tuple[str, list[tuple[int, Item]]]]:
    ordered = sorted(enumerate(items), key=lambda pair: pair[1].group)
    return [(group, list(pairs)) for group, pairs in groupby(ordered, lambda pair: pair[1].group)]


def _label(item: Item) -> str:
    return f"{item.id}: {item.title}" if item.title else item.id


def mermaid(items: Sequence[Item]) -> str:
    def quoted(text: str) -> str:
        # Within quotes, `#35;` is a character and nothing else is syntax.
        return '"' + re.sub(r"[^\w .,:-]|:(?! )", lambda char: f"#{ord(char[0])};", visible(text)) + '"'

    lines = ["flowchart LR"]
    for number, (group, members) in enumerate(_groups(items)):
        nodes = [f"  n{at}[{quoted(_label(item))}]{':::done' if item.state == DONE else ''}" for at, item in members]
        lines += (
            [f"  subgraph g{number}[{quoted(group)}]", *(f"  {node}" for node in nodes), "  end"] if group else nodes
        )
    lines += [f"  n{first} --> n{then}" for first, then in arrows(items)]
    return "\n".join([*lines, "  classDef done fill:#dfd,color:#000"])


def dot(items: Sequence[Item]) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", visible(text)).replace("&", "&amp;") + '"'

    lines = ["digraph work {", "  rankdir=LR;", "  node [shape=box];"]
    for number, (group, members) in enumerate(_groups(items)):
        nodes = [
            f"  n{at} [label={quoted(_label(item))}{', style=filled' if item.state == DONE else ''}];"
            for at, item in members
        ]
        cluster = [
            f"  subgraph cluster_{number} {{",
            f"    label={quoted(group)};",
            *(f"  {node}" for node in nodes),
            "  }",
        ]
        lines += cluster if group else nodes
    return "\n".join([*lines, *(f"  n{first} -> n{then};" for first, then in arrows(items)), "}"])
