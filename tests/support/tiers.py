"""The usual run must end within minutes, so it takes a sample of the slowest tests. THOROUGH=1 takes all."""

import os
from collections import Counter

from hypothesis import settings

_SHARE_OF_EXAMPLES = 5


def is_thorough():
    return "THOROUGH" in os.environ


def examples(number):
    """Settings for a property test that tries this many examples in a thorough run."""
    if is_thorough():
        return settings(max_examples=number)
    return settings(max_examples=number // _SHARE_OF_EXAMPLES)


def left_out(items):
    """The tests that only a thorough run takes: those marked so, and the cases that a `sampled` test passes over."""
    seen = Counter()
    for item in items:
        function = item.path, item.originalname
        sampled = item.get_closest_marker("sampled")
        if item.get_closest_marker("thorough") or (sampled and seen[function] % sampled.kwargs["every"]):
            yield item
        seen[function] += 1
