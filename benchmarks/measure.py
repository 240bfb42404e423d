"""The CPU time and peak memory of a command and its children."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

MIN_RUNS, MAX_RUNS, ENOUGH_MS = 3, 15, 4000


class Cost(NamedTuple):
    ms: float
    mb: float


def measure(folder: Path, *command: str, before: Callable[[], object] = lambda: None) -> Cost:
    """The median of several runs, after one that warms the disk cache. A command that fails is no measurement."""
    costs: list[Cost] = []
    while len(costs) <= MIN_RUNS or (len(costs) <= MAX_RUNS and sum(cost.ms for cost in costs) < ENOUGH_MS):
        before()
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                output.seek(0)
                raise SystemExit(f"{' '.join(command)} failed:\n{output.read().decode()[-2000:]}")
        costs.append(Cost((usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024))
    return Cost(statistics.median(cost.ms for cost in costs[1:]), max(cost.mb for cost in costs))
