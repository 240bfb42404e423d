"""The real ADD engine, run in this process."""

import importlib.util
import runpy
import sys
from pathlib import Path

ENGINE = Path(importlib.util.find_spec("add_method").origin).parent / "_bundled" / "tooling" / "cli.py"


def run_engine(args):
    saved = sys.argv, sys.path[:]
    sys.argv = [str(ENGINE), *args]
    sys.path.insert(0, str(ENGINE.parent))
    try:
        runpy.run_path(str(ENGINE), run_name="__main__")
    finally:
        sys.argv, sys.path[:] = saved
        sys.modules.pop("add", None)
