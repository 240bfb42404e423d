"""The CPU time and peak memory of a command and its children."""

import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

MIN_RUNS = 3
MAX_RUNS = 15
ENOUGH_MS = 4000
IMPORT_PYGIT2 = (sys.executable, "-c", "import pygit2")

# A child's peak memory starts from its parent's, so the parent must be small.
_WATCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    ms: float
    mb: float
    # The cost in imports of pygit2. A shared machine's speed changes within seconds, so the two are run in turn.
    imports: float | None = None


def measure(folder: Path, *command: str, before: Callable[[], object] = lambda: None) -> Cost:
    """The median of several runs, after one that warms the disk cache. A command that fails is no measurement."""
    before()
    warm_up = _run_once(folder, command)
    spent_ms = warm_up.ms

    costs: list[Cost] = []
    ratios = []
    while len(costs) < MAX_RUNS:
        before()
        cost = _run_once(folder, command)
        costs.append(cost)
        ratios.append(cost.ms / _run_once(folder, IMPORT_PYGIT2).ms)
        spent_ms += cost.ms
        if len(costs) >= MIN_RUNS and spent_ms >= ENOUGH_MS:
            break

    median_ms = statistics.median(cost.ms for cost in costs)
    peak_mb = max(cost.mb for cost in costs)
    return Cost(median_ms, peak_mb, statistics.median(ratios))


def measure_once(folder: Path, *command: str) -> Cost:
    """For a command that changes what it works on."""
    return _run_once(folder, command)


def measure_verdict(folder: Path, *command: str) -> Cost:
    """One run of a command that may report errors in what it judges."""
    return _run_once(folder, command, exit_codes=(0, 1))


def _run_once(folder: Path, command: Sequence[str], exit_codes: Sequence[int] = (0,)) -> Cost:
    done = subprocess.run([sys.executable, "-S", "-c", _WATCHER, *command], cwd=folder, capture_output=True, text=True)
    if done.returncode not in exit_codes:
        output = done.stdout + done.stderr
        raise SystemExit(f"{' '.join(command)} failed:\n{output[-2000:]}")
    # The watcher's two figures follow whatever the command printed.
    ms, mb = done.stdout.split()[-2:]
    return Cost(float(ms), float(mb))
