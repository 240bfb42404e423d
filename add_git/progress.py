"""A line on the terminal while long work goes on."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 1.0


def counted(items: Iterable[T], total: int, doing: str) -> Iterable[T]:
    return _shown(items, total, doing) if total > 1 and sys.stderr.isatty() else items


def _shown(items: Iterable[T], total: int, doing: str) -> Iterator[T]:
    due, shown = time.monotonic() + QUIET_SECONDS, False
    try:
        for done, item in enumerate(items):
            if time.monotonic() >= due:
                due, shown = time.monotonic() + 0.1, True
                print(f"\r\x1b[Kadd-git: {doing} {done:,} of {total:,}", end="", file=sys.stderr, flush=True)
            yield item
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
