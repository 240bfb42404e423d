"""The two costs that add-git's are compared with, so that a figure means the same on another machine."""

import importlib.util
import sys
from pathlib import Path

from benchmarks.measure import IMPORT_PYGIT2, Cost, measure


def import_pygit2(folder: Path) -> Cost:
    return measure(folder, *IMPORT_PYGIT2)


def engine_doctor(repo: Path) -> Cost:
    engine = importlib.util.find_spec("add_method")
    assert engine and engine.origin
    script = Path(engine.origin).parent / "_bundled/tooling/cli.py"
    return measure(repo, sys.executable, str(script), "doctor")
