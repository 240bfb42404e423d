"""Breaks each module of a real project in turn, and sees whether every test file that fails was selected."""

import re
import statistics
import subprocess
import sys
from pathlib import Path

from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.source import import_graph
from add_git.source.reach import Reach
from benchmarks.code_graph import committed, output
from benchmarks.tables import print_table

PACKAGE = "boltons"
VERSION = "25.0.0"

PYTEST = ("-m", "pytest", "-q", "--tb=no", "-rfE", "--assert=plain", "--continue-on-collection-errors")
# Its conftest.py only leaves out the tests for Python 2, through a hook that pytest 9 refuses.
TESTS = ("--noconftest", "tests")


def report(scratch: Path) -> None:
    project = _project(scratch)
    graph = import_graph.build(WorkingTree(Repository(str(project))))
    reach = Reach(graph)
    modules = [path for path in graph.links if path.startswith(f"{PACKAGE}/")]
    already_failing = _failing(project)

    failed = []
    selected = []
    missed = []
    for module in modules:
        failing = _failing_without(project, module) - already_failing
        chosen = reach.select([module]).to_run()
        failed.append(len(failing))
        selected.append(len(chosen))
        missed += [f"{module}: {test}" for test in failing.difference(chosen)]

    row = [len(modules), len(graph.test_files), sum(failed), len(missed), sum(selected), statistics.median(selected)]
    headings = ["Modules broken", "Test files", "Failed", "Of those not selected", "Selected", "Median selected"]
    print_table(headings, [[f"{number:g}" for number in row]])
    print(*missed, sep="\n")


def _project(scratch: Path) -> Path:
    """Only the source distribution has the tests."""
    download = ("download", "--no-deps", "--no-binary", PACKAGE, f"{PACKAGE}=={VERSION}")
    output(scratch, sys.executable, "-m", "pip", *download)
    output(scratch, "tar", "-xzf", f"{PACKAGE}-{VERSION}.tar.gz")
    return committed(scratch / f"{PACKAGE}-{VERSION}")


def _failing_without(project: Path, module: str) -> set[str]:
    file = project / module
    original = file.read_bytes()
    file.write_text("raise RuntimeError('broken')\n")
    failing = _failing(project)
    file.write_bytes(original)
    return failing


def _failing(project: Path) -> set[str]:
    done = subprocess.run([sys.executable, *PYTEST, *TESTS], cwd=project, capture_output=True, text=True)
    if not re.search(r"\d (?:passed|errors?)\b.* in \d", done.stdout):
        raise SystemExit(f"pytest did not run:\n{(done.stdout + done.stderr)[-2000:]}")
    return set(re.findall(r"^(?:FAILED|ERROR) (\S+?\.py)", done.stdout, re.MULTILINE))
