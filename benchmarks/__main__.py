"""Prints the tables of docs/limits.md, and draws its plot. Arguments choose among the parts."""

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    broken_modules,
    bundle_size,
    code_graph,
    fault_speed,
    finishing,
    growth,
    history_length,
    landing,
    many_lanes,
    other_work,
    real_changes,
    real_faults,
    status_page,
    twenty_lanes,
)

PARTS = {
    "sizes": bundle_size.report,
    "history": history_length.report,
    "others": other_work.report,
    "growth": growth.report,
    "finish": finishing.report,
    "processes": landing.report,
    "lanes": many_lanes.report,
    "page": status_page.report,
    "queue": twenty_lanes.report,
    "code": code_graph.report,
    "selection": broken_modules.report,
    "prove": real_changes.report,
    "faults": real_faults.report,
    "peers": fault_speed.report_peers,
    "unrelated": fault_speed.report_unrelated_tests,
    "overhead": fault_speed.report_overhead,
}

GIT_CONFIG = """\
[user]
name = bench
email = bench@example.invalid
[gc]
auto = 0
"""


def isolate_git(home: Path) -> None:
    config = home / "gitconfig"
    config.write_text(GIT_CONFIG)
    os.environ["GIT_CONFIG_GLOBAL"] = str(config)
    os.environ["GIT_CONFIG_NOSYSTEM"] = "1"


def print_machine() -> None:
    git_version = subprocess.check_output(["git", "--version"], text=True).strip()
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {git_version}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        isolate_git(Path(scratch))
        print_machine()
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(scratch))
