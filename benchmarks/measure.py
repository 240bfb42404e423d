"""The CPU time and peak memory of a command and its children."""

import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

MIN_RUNS, MAX_RUNS, ENOUGH_MS = 3, 15, 4000

# A child's peak memory starts from its parent's, so the parent must be small.
_WATCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    ms: float
    mb: float


def measure(folder: Path, *command: str, before: Callable[[], object] = lambda: None) -> Cost:
    """The median of several runs, after one that warms the disk cache. A command that fails is no measurement."""
    costs: list[Cost] = []
    while len(costs) <= MIN_RUNS or (len(costs) <= MAX_RUNS and sum(cost.ms for cost in costs) < ENOUGH_MS):
        before()
        done = subprocess.run(
            [sys.executable, "-S", "-c", _WATCHER, *command], cwd=folder, capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{(done.stdout + done.stderr)[-2000:]}")
        costs.append(Cost(*map(float, done.stdout.split()[-2:])))
    return Cost(statistics.median(cost.ms for cost in costs[1:]), max(cost.mb for cost in costs[1:]))
