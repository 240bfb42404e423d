"""Telling whoever listens how far long work has come."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str, int, int], None]
"""It is given what is being done, how many are done, and how many there are."""

_listener: Listener | None = None


def listen(listener: Listener | None) -> None:
    global _listener
    _listener = listener


def tell(doing: str, done: int, total: int) -> None:
    if _listener:
        _listener(doing, done, total)


def counted(items: Iterable[T], total: int, doing: str) -> Iterable[T]:
    if _listener is None or total <= 1:
        return items
    return _reported(items, total, doing, _listener)


def _reported(items: Iterable[T], total: int, doing: str, listener: Listener) -> Iterator[T]:
    try:
        for done, item in enumerate(items):
            listener(doing, done, total)
            yield item
    finally:
        listener(doing, total, total)
