"""A pytest plugin that tells which file holds each test, and keeps only the selected tests.

It runs in the user's interpreter, so it must work on Python 3.7. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import pytest

_FIRST_WITH_COLLECTION_PATH = 7
_FOLDER = Path(os.environ["ADD_GIT_RESULTS"])
_REQUEST = json.loads((_FOLDER / "request.json").read_text(encoding="utf-8"))
# Broken code may change the parameters of a test, so all its cases are kept.
_FUNCTIONS = {test.partition("[")[0] for test in _REQUEST["only"]}
_OWNERS = {function.partition("::")[0] + "." for function in _FUNCTIONS}


def _is_unselected_module(collection_path: Path, config: Any) -> bool | None:
    """None leaves the choice to pytest."""
    is_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
    if not _FUNCTIONS or not is_module or config.rootpath not in collection_path.parents:
        return None
    module = _junit_id(collection_path.relative_to(config.rootpath).as_posix() + "::", config).partition("::")[0]
    if any(owner.startswith(module + ".") for owner in _OWNERS):
        return None
    return True


if int(pytest.__version__.partition(".")[0]) >= _FIRST_WITH_COLLECTION_PATH:
    pytest_ignore_collect = _is_unselected_module


def pytest_collectstart() -> None:
    """A pytest that a test starts is no part of this run. The workers of pytest-xdist have started by now."""
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace(_REQUEST["options"], "").strip()


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    if _FUNCTIONS:
        # pytest-xdist may add `@group` to a name.
        wanted = {function.partition("@")[0] for function in _FUNCTIONS} | _FUNCTIONS
        items[:] = [item for item in items if _junit_id(item.nodeid, config).partition("[")[0] in wanted]
    files = {_junit_id(item.nodeid, config): str(getattr(item, "path", None) or item.fspath) for item in items}
    (_FOLDER / f"{os.getpid()}.files").write_text(json.dumps(files), encoding="utf-8")


def _junit_id(node_id: str, config: Any) -> str:
    """As pytest's JUnit report names the test."""
    address, bracket, parameters = node_id.partition("[")
    path, *names = address.split("::")
    if path.endswith(".py"):
        path = path[: -len(".py")]
    *owners, name = [getattr(config.option, "junitprefix", ""), path.replace("/", "."), *names]
    owner = ".".join(filter(None, owners))
    return " ".join(f"{owner}::{name}{bracket}{parameters}".split())
