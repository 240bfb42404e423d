"""The real ADD engine, run in this process."""

import importlib.util
import sys
from functools import cache
from pathlib import Path

ENGINE = Path(importlib.util.find_spec("add_method").origin).parent / "_bundled" / "tooling" / "cli.py"


@cache
def _engine_main():
    """The engine puts its own folder on `sys.path` as it loads."""
    saved_path = sys.path[:]
    spec = importlib.util.spec_from_file_location("add_engine_cli", ENGINE)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.path[:] = saved_path
    return module.main


def run_engine(args):
    return _engine_main()(list(args))
