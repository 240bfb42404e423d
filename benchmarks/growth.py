"""How many times more a command costs when a change is four times as large. A square would give up to sixteen."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from benchmarks.generate import Files, build, git
from benchmarks.large_changes import CHANGES
from benchmarks.measure import measure_verdict
from benchmarks.tables import print_table

FACTOR = 4
COMMANDS = ["verify --rev HEAD --base main", "status", "status t0", "check", "preflight"]
HOOK = "hook pre-commit"


def report(scratch: Path) -> None:
    rows = []
    for change, size in CHANGES.items():
        small = _costs(scratch / f"{change.__name__}-small", change(size))
        large = _costs(scratch / f"{change.__name__}-large", change(size * FACTOR))
        cells = [f"{after:,.0f} ms ({after / before:.1f}×)" for before, after in zip(small, large, strict=True)]
        rows.append([f"{size * FACTOR:,} {change.__name__.replace('_', ' ')}", *cells])
    print_table(["Change", "`verify`", "`status`", "`status TASK`", "`check`", "`preflight`", "Commit hook"], rows)


def _costs(repo: Path, commits: Iterable[Files]) -> list[float]:
    build(repo, commits)
    first_commit = subprocess.check_output(["git", "rev-list", "--max-parents=0", "HEAD"], cwd=repo, text=True)
    git(repo, "switch", "-q", "-c", "work")
    git(repo, "branch", "-f", "main", first_commit.strip())
    costs = [measure_verdict(repo, "add-git", *command.split()).ms for command in COMMANDS]

    # The hook gets the whole change as one staged commit.
    git(repo, "reset", "-q", "--soft", "main")
    return [*costs, measure_verdict(repo, "add-git", *HOOK.split()).ms]
