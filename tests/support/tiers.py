"""The usual run must end within minutes, so the slowest tests take turns. THOROUGH=1 runs all."""

import os
import subprocess
import zlib
from collections import Counter

from hypothesis import settings

from support.paths import PROJECT

TURNS = 6
_SHARE_OF_EXAMPLES = 5


def is_thorough():
    return "THOROUGH" in os.environ


def examples(number):
    """Settings for a property test that tries this many examples in a thorough run."""
    if is_thorough():
        return settings(max_examples=number)
    return settings(max_examples=number // _SHARE_OF_EXAMPLES)


def turn_of_head():
    """The turn that HEAD's id chooses. Where there is no repository, as in an sdist, it is the first."""
    head = subprocess.run(["git", "rev-parse", "--verify", "-q", "HEAD"], cwd=PROJECT, capture_output=True, text=True)
    return int(head.stdout.strip() or "0", 16) % TURNS


def left_out(items, turn):
    """The rotated cases that have another turn. The cases of one test take consecutive turns."""
    earlier_cases = Counter()
    for item in items:
        if not item.get_closest_marker("rotated"):
            continue
        test = f"{item.path.name}::{item.originalname}"
        its_turn = (zlib.crc32(test.encode()) + earlier_cases[test]) % TURNS
        earlier_cases[test] += 1
        if its_turn != turn:
            yield item
